// The closest boxes to each point, or the first on each ray. A thread walks the tree nearer child
// first, with a trail of bits for a stack.
// Values are compared as bits, in which Infinity is safe.
// #include ./lib/bits.wgsl
// #include ./lib/box-tree.wgsl
// #include ./lib/rows.wgsl

override RAYS: bool = false;

// Keeps a ray that grazes an edge from missing by rounding.
const GRAZE = 1.0 + 0x1p-20f;
const MISS = SCALAR_INFINITY_BITS;

struct Probe {
  high: vec3f,
  low: vec3f,
  // One over each part of the unit direction, or zero where the ray is parallel.
  inverse: vec3f,
}

struct Search {
  count: u32,
  k: u32,
  limit: f32,
}

@group(1) @binding(6) var<storage> probes: array<Probe>;
@group(1) @binding(7) var<uniform> search: Search;

fn ray_distance(box: Aabb, inverse: vec3f) -> u32 {
  let parallel = inverse == vec3f();
  let a = box.min * inverse;
  let b = box.max * inverse;
  let near = min(a, b);
  let far = select(max(a, b), vec3f(1e37), parallel);
  let enter = max(max(near.x, near.y), max(near.z, 0.0));
  let beside = any(parallel & ((box.min > vec3f()) | (box.max < vec3f())));
  return select(MISS, bitcast<u32>(enter) & SCALAR_MAGNITUDE_MASK, !beside & (enter <= min(min(far.x, far.y), far.z) * GRAZE));
}

fn value_of(probe: Probe, box: StoredBox) -> u32 {
  let point = WorldPosition(probe.high, probe.low);
  if RAYS {
    return select(MISS, ray_distance(box_from(box, point), probe.inverse), box.usable);
  }
  return select(MISS, bitcast<u32>(box_distance_sq(box, point)), box.usable);
}

// The least value and index that a box under the node can have.
fn node_rank(probe: Probe, index: u32) -> vec2u {
  let node = nodes[index];
  var box = node_box(node);
  if FORM != FORM_MIN_MAX {
    // Its boxes are measured by other sums, which round differently.
    let slack = (abs(node.min - probe.high) + abs(node.max - probe.high) + node.max - node.min) * 0x1p-20f;
    box.local = Aabb(node.min - slack, node.max + slack);
  }
  return vec2u(value_of(probe, box), node.lowest_index);
}

fn precedes(a: vec2u, b: vec2u) -> bool {
  return (a.x < b.x) | ((a.x == b.x) & (a.y < b.y));
}

// A probe's answers lie in the output as pairs of a value and an index, closest first.
fn answer(at: u32) -> vec2u {
  return vec2u(output[at], output[at + 1u]);
}

fn set_answer(at: u32, rank: vec2u) {
  output[at] = rank.x;
  output[at + 1u] = rank.y;
}

fn insert(first: u32, last: u32, rank: vec2u) {
  var at = last;
  for (; at > first; at -= 2u) {
    let before = answer(at - 2u);
    if !precedes(rank, before) {
      break;
    }
    set_answer(at, before);
  }
  set_answer(at, rank);
}

// What a box has to precede to be an answer.
fn bar(last: u32) -> vec2u {
  let worst = answer(last);
  return select(worst, vec2u(bitcast<u32>(search.limit), NO_BOX), worst.y == NO_BOX);
}

@compute @workgroup_size(64)
fn search_tree(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= search.count {
    return;
  }
  let probe = probes[id.x];
  let first = rows.first_word + id.x * search.k * 2u;
  let last = first + search.k * 2u - 2u;
  // Later windows go on from the answers of earlier ones.
  for (var at = first; (at <= last) & (window.first == 0u); at += 2u) {
    set_answer(at, vec2u(MISS, NO_BOX));
  }

  let leaves = first_leaf();
  var worst = bar(last);
  var node = 1u;
  // A bit for each level above, set where a sibling is still to be visited.
  var trail = 0u;
  loop {
    var open = precedes(node_rank(probe, node), worst);
    while open & (node < leaves) {
      let left = node_rank(probe, 2u * node);
      let right = node_rank(probe, 2u * node + 1u);
      let right_first = precedes(right, left);
      open = precedes(select(left, right, right_first), worst);
      trail = (trail << 1u) | u32(precedes(select(right, left, right_first), worst));
      node = 2u * node + u32(right_first);
    }
    let end = select(0u, min((node - leaves + 1u) * LEAF_SIZE, window.count), open);
    for (var slot = (node - leaves) * LEAF_SIZE; slot < end; slot++) {
      let index = box_in_slot(slot);
      let rank = vec2u(value_of(probe, load_box(index)), window.first + index);
      if precedes(rank, worst) {
        insert(first, last, rank);
        worst = bar(last);
      }
    }
    if trail == 0u {
      break;
    }
    let climb = lowest_bit(trail);
    node = (node >> climb) ^ 1u;
    trail = (trail >> climb) ^ 1u;
  }
}
