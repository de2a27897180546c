// Gives the tree's nodes their bounds, from the leaves up.
// #include ./box-tree.wgsl

const TIER_SPAN = 32u;

struct Fit {
  // The nodes of the level that the dispatch starts from.
  count: u32,
  only_if_stale: u32,
}

@group(1) @binding(6) var<uniform> fit: Fit;

// Node 0 is no part of the tree. Its `holds` is set by a whole fit, and cleared before a change.
fn is_needless() -> bool {
  return fit.only_if_stale != 0u && nodes[0].holds != 0u;
}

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
  if id.x >= fit.count || is_needless() {
    return;
  }
  var node = BLANK_NODE;
  let end = min((id.x + 1u) * LEAF_SIZE, window.count);
  for (var slot = id.x * LEAF_SIZE; slot < end; slot++) {
    node = join(node, node_of(box_in_slot(slot)));
  }
  nodes[first_leaf() + id.x] = node;
}

// A thread fits the five levels over 32 nodes.
@compute @workgroup_size(64)
fn fit_tiers(@builtin(global_invocation_id) id: vec3u) {
  let span = min(fit.count, TIER_SPAN);
  if id.x * span >= fit.count || is_needless() {
    return;
  }
  var first = fit.count + id.x * span;
  for (var width = span / 2u; width > 0u; width /= 2u) {
    first /= 2u;
    for (var node = first; node < first + width; node++) {
      nodes[node] = join(nodes[2u * node], nodes[2u * node + 1u]);
    }
  }
  if first == 1u && fit.only_if_stale == 0u {
    nodes[0].holds = 1u;
  }
}
