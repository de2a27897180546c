// Gives the tree's nodes their bounds, from the leaves up.
// #include ./lib/box-tree.wgsl

// The nodes to fit are `first` to `2 * first`.
struct Tier {
  first: u32,
}

@group(0) @binding(6) var<uniform> tier: Tier;

const BLANK_NODE = Node(vec3f(0x1p62f), NO_BOX, vec3f(-0x1p62f), 0u);

fn join(a: Node, b: Node) -> Node {
  return Node(min(a.min, b.min), min(a.lowest_index, b.lowest_index), max(a.max, b.max), a.holds | b.holds);
}

fn node_of(index: u32) -> Node {
  let box = load_box(index);
  var bounds = box.local;
  if FORM != FORM_MIN_MAX {
    bounds = Aabb(split_round_down(split_sum(box.anchor, bounds.min)), split_round_up(split_sum(box.anchor, bounds.max)));
  }
  return Node(
    select(BLANK_NODE.min, bounds.min, box.usable),
    select(NO_BOX, window.first + index, box.usable),
    select(BLANK_NODE.max, bounds.max, box.usable),
    select(select(HOLDS_INVALID, HOLDS_EMPTY, box.empty), 0u, box.usable),
  );
}

@compute @workgroup_size(64)
fn fit_leaves(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= first_leaf() {
    return;
  }
  var node = BLANK_NODE;
  let end = min((id.x + 1u) * LEAF_SIZE, window.count);
  for (var slot = id.x * LEAF_SIZE; slot < end; slot++) {
    node = join(node, node_of(order[slot]));
  }
  nodes[first_leaf() + id.x] = node;
}

@compute @workgroup_size(64)
fn fit_tier(@builtin(global_invocation_id) id: vec3u) {
  if id.x < tier.first {
    let node = tier.first + id.x;
    nodes[node] = join(nodes[2u * node], nodes[2u * node + 1u]);
  }
}
