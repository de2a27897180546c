// A tree over the boxes of one window. Node 1 is the root, the children of node i are 2i and
// 2i + 1, and the leaves hold runs of a sorted order.
// #include ./box-source.wgsl

const LEAF_SIZE = 8u;
const CLUSTER_LEAVES = 8u;

const HOLDS_EMPTY = 1u;
const HOLDS_INVALID = 2u;

// The bounds of the usable boxes under it.
struct Node {
  min: vec3f,
  // In the whole set. NO_BOX if no box is usable, and then the bounds mean nothing.
  lowest_index: u32,
  max: vec3f,
  holds: u32,
}

@group(0) @binding(10) var<storage, read_write> nodes: array<Node>;
// Indices in the window, each XOR its slot, so that a new buffer is an order already.
@group(0) @binding(11) var<storage> order: array<u32>;

fn box_in_slot(slot: u32) -> u32 {
  return order[slot] ^ slot;
}

fn first_leaf() -> u32 {
  return arrayLength(&nodes) / 2u;
}

fn node_box(node: Node) -> StoredBox {
  return StoredBox(vec3f(), Aabb(node.min, node.max), node.lowest_index != NO_BOX, true);
}
