// The closest boxes to each point, or the first on each ray. A thread walks the tree nearer child
// first, with a trail of bits for a stack. A stale order, or many boxes at about one distance, can
// make it visit them all, which would trip a GPU's watchdog. So it gives up after a number of steps,
// and a whole workgroup then shares the tree.
// Values are compared as bits, in which Infinity is safe.
// #include ../gpu/bits.wgsl
// #include ./box-tree.wgsl
// #include ../gpu/rows.wgsl

override RAYS: bool = false;

// Keeps a ray that grazes an edge from missing by rounding.
const GRAZE = 1.0 + 0x1p-20f;
const MISS = SCALAR_INFINITY_BITS;
const NO_ANSWER = vec2u(MISS, NO_BOX);
const SEARCH_LANES = 128u;

struct Probe {
  high: vec3f,
  low: vec3f,
  // One over each part of the unit direction, or zero where the ray is parallel.
  inverse: vec3f,
}

struct Search {
  // The probes of this dispatch: few enough that it ends in time even if each visits every box.
  first: u32,
  end: u32,
  k: u32,
  limit: f32,
  // The nodes and boxes that `search_tree` may visit for a probe.
  steps: u32,
  // Differs from one search to the next.
  stamp: u32,
}

@group(1) @binding(6) var<storage> probes: array<Probe>;
@group(1) @binding(7) var<uniform> search: Search;
// The stamp if any probe was given up, and then for each whether it was. A stamp needs no clearing,
// which would end the pass, and if old bytes happen to match it they only cost a look at the flags.
@group(0) @binding(8) var<storage, read_write> unfinished_out: array<atomic<u32>>;
@group(0) @binding(9) var<storage> unfinished: array<u32>;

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

// A thread's answers so far, as pairs of a value and an index, closest first.
var<private> best: array<vec2u, 32>;

fn answer_index(probe: u32, place: u32) -> u32 {
  return rows.first_word + (probe * search.k + place) * 2u;
}

fn answer(probe: u32, place: u32) -> vec2u {
  return vec2u(output[answer_index(probe, place)], output[answer_index(probe, place) + 1u]);
}

fn begin_answers(probe: u32, go_on: bool) {
  for (var place = 0u; place < search.k; place++) {
    best[place] = select(NO_ANSWER, answer(probe, place), go_on);
  }
}

fn limit() -> vec2u {
  return vec2u(bitcast<u32>(search.limit), NO_BOX);
}

// By index, as another pipeline may round the same distance differently.
fn is_answer(probe: u32, index: u32) -> bool {
  var found = false;
  for (var place = 0u; place < search.k; place++) {
    found = found || answer(probe, place).y == index;
  }
  return found;
}

fn set_answer(probe: u32, place: u32, rank: vec2u) {
  output[answer_index(probe, place)] = rank.x;
  output[answer_index(probe, place) + 1u] = rank.y;
}

fn first_of(a: vec2u, b: vec2u) -> vec2u {
  return select(b, a, precedes(a, b));
}

// Returns the last answer.
fn insert(rank: vec2u) -> vec2u {
  var place = search.k - 1u;
  for (; place > 0u; place--) {
    let before = best[place - 1u];
    if !precedes(rank, before) {
      break;
    }
    best[place] = before;
  }
  best[place] = rank;
  return best[search.k - 1u];
}

// Adds the boxes under `root` that precede `bar` to the answers, and says whether `steps` were enough.
fn walk(number: u32, root: u32, bar: vec2u, steps: u32) -> bool {
  let probe = probes[number];
  let leaves = first_leaf();
  var worst = first_of(bar, best[search.k - 1u]);
  var node = root;
  // A bit for each level above, set where a sibling is still to be visited.
  var trail = 0u;
  var taken = 0u;
  loop {
    var open = precedes(node_rank(probe, node), worst);
    while open & (node < leaves) {
      let left = node_rank(probe, 2u * node);
      let right = node_rank(probe, 2u * node + 1u);
      let right_first = precedes(right, left);
      open = precedes(select(left, right, right_first), worst);
      trail = (trail << 1u) | u32(precedes(select(right, left, right_first), worst));
      node = 2u * node + u32(right_first);
      taken++;
    }
    let end = select(0u, min((node - leaves + 1u) * LEAF_SIZE, window.count), open);
    for (var slot = (node - leaves) * LEAF_SIZE; slot < end; slot++) {
      let index = box_in_slot(slot);
      let rank = vec2u(value_of(probe, load_box(index)), window.first + index);
      // A second walk meets the answers of the first again.
      if precedes(rank, worst) && (root == 1u || !is_answer(number, rank.y)) {
        worst = first_of(bar, insert(rank));
      }
    }
    taken += select(1u, 1u + LEAF_SIZE, open);
    if trail == 0u || taken > steps {
      break;
    }
    let climb = lowest_bit(trail);
    node = (node >> climb) ^ 1u;
    trail = (trail >> climb) ^ 1u;
  }
  return trail == 0u;
}

@compute @workgroup_size(64)
fn search_tree(@builtin(global_invocation_id) id: vec3u) {
  let probe = search.first + id.x;
  if probe >= search.end {
    return;
  }
  // Later windows go on from the answers of earlier ones.
  begin_answers(probe, window.first != 0u);
  let is_finished = walk(probe, 1u, limit(), search.steps);
  atomicStore(&unfinished_out[1u + probe], u32(!is_finished));
  if !is_finished {
    atomicStore(&unfinished_out[0], search.stamp);
  }
  for (var place = 0u; place < search.k; place++) {
    set_answer(probe, place, best[place]);
  }
}

var<workgroup> heads: array<vec2u, SEARCH_LANES>;
// FXC refuses a loop round a barrier if its bound also bounds a loop in varying flow, as `search.k` does.
var<workgroup> shared_k: u32;

// Each lane walks one subtree. Then, for each answer, the lanes offer their best, and the first wins.
fn finish_probe(probe: u32, lane: u32) {
  begin_answers(probe, lane == 0u);
  walk(probe, SEARCH_LANES + lane, first_of(limit(), answer(probe, search.k - 1u)), 0xffffffffu);
  storageBarrier();
  if lane == 0u {
    shared_k = search.k;
  }
  let k = workgroupUniformLoad(&shared_k);
  var offered = 0u;
  for (var place = 0u; place < k; place++) {
    let own = best[offered];
    heads[lane] = own;
    workgroupBarrier();
    var winner = NO_ANSWER;
    for (var other = 0u; other < SEARCH_LANES; other++) {
      winner = first_of(heads[other], winner);
    }
    workgroupBarrier();
    offered += u32(all(own == winner));
    if lane == 0u {
      set_answer(probe, place, winner);
    }
  }
}

@compute @workgroup_size(128)
fn finish_search(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
  if unfinished[0] != search.stamp {
    return;
  }
  // Neighbours go to different workgroups, as the long searches tend to lie together.
  for (var probe = search.first + group.x; probe < search.end; probe += groups.x) {
    if unfinished[1u + probe] != 0u {
      finish_probe(probe, lane);
    }
  }
}
