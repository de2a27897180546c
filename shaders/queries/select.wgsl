// The list queries: each writes a bit a box, for compact.wgsl.
// #include ../gpu/bits.wgsl
// #include ./box-tree.wgsl
// #include ../gpu/plane-test.wgsl
// #include ../gpu/rows.wgsl
// #include ../math/frustum.wgsl

const IN_FRUSTUM = 0u;
const IN_FRUSTUM_EXACTLY = 1u;
const WITHIN_RADIUS = 2u;
const REACHING_BOUNDS = 3u;
override KIND: u32 = IN_FRUSTUM;
// Boxes a thread of `mark_boxes`. Under 32, threads share a word of the marks, which start cleared.
override MARKED: u32 = 32u;

struct Selection {
  frustum: Planes,
  // The frustum's origin, the sphere's centre, or what a box's min may not be over.
  first_high: vec3f,
  radius_sq: f32,
  first_low: vec3f,
  // What a box's max may not be under.
  second_high: vec3f,
  second_low: vec3f,
}

@group(1) @binding(6) var<storage> queries: array<Selection>;
@group(0) @binding(7) var<storage, read_write> marks: array<atomic<u32>>;

fn at_most(a: WorldPosition, b: WorldPosition) -> bool {
  return all((a.high < b.high) | ((a.high == b.high) & (a.low <= b.low)));
}

fn corner(box: StoredBox, local: vec3f) -> WorldPosition {
  if FORM == FORM_MIN_MAX {
    return WorldPosition(local, vec3f());
  }
  return split_sum(box.anchor, local);
}

// For a usable box. What a node's bounds fail, all of its boxes fail.
fn passes(query: Selection, box: StoredBox, round: bool) -> bool {
  let first = WorldPosition(query.first_high, query.first_low);
  if KIND == WITHIN_RADIUS {
    return box_distance_sq(box, first) <= query.radius_sq;
  }
  if KIND == REACHING_BOUNDS {
    let second = WorldPosition(query.second_high, query.second_low);
    return at_most(corner(box, box.local.min), first) & at_most(second, corner(box, box.local.max));
  }
  let relative = relative_box(box, query.first_high);
  return shape_span(query.frustum, relative.bounds, relative.magnitude, round).x >= 0.0;
}

fn mark_of(query: Selection, box: StoredBox) -> u32 {
  return u32(select(!box.empty & (KIND <= IN_FRUSTUM_EXACTLY), passes(query, box, ROUND), box.usable));
}

// Clears the marks of boxes `first + bit` that pass every plane and yet miss the frustum.
fn refine(query: Selection, first: u32, marked: u32) -> u32 {
  if KIND != IN_FRUSTUM_EXACTLY {
    return marked;
  }
  let f = query.frustum;
  var kept = marked;
  for (var left = marked; left != 0u; left &= left - 1u) {
    let stored = load_box(first + lowest_bit(left));
    let relative = relative_box(stored, query.first_high);
    let box = padded_box(relative.bounds, relative.magnitude);
    if stored.usable && frustum_span(f, box).y < 0.0 {
      let frustum = frustum_create(f.near, f.far, f.left, f.right, f.top, f.bottom);
      if !frustum_intersects_aabb_exact(frustum, Aabb(box.center - box.extents, box.center + box.extents)) {
        kept ^= 1u << lowest_bit(left);
      }
    }
  }
  return kept;
}

@compute @workgroup_size(64)
fn mark_boxes(@builtin(global_invocation_id) thread: vec3u) {
  let id = grid_cell(thread);
  let first = id.x * MARKED;
  if first >= window.count {
    return;
  }
  let query = queries[id.y];
  let count = min(window.count - first, MARKED);
  var mask = 0u;
  for (var quad = 0u; quad < count / 4u; quad++) {
    let boxes = load_quad(first / 4u + quad);
    let bits = mark_of(query, boxes.a) | (mark_of(query, boxes.b) << 1u)
      | (mark_of(query, boxes.c) << 2u) | (mark_of(query, boxes.d) << 3u);
    mask |= bits << (quad * 4u);
  }
  for (var bit = count & ~3u; bit < count; bit++) {
    mask |= mark_of(query, load_box(first + bit)) << bit;
  }
  let kept = refine(query, first, mask);
  let start = row_start(id.y) + window.first / 32u;
  if LIVE == LIVE_BY_SLOT {
    for (var left = kept; left != 0u; left &= left - 1u) {
      add_mark(row_start(id.y), id_at(first + lowest_bit(left)), 1u);
    }
  } else if MARKED == 32u {
    atomicStore(&marks[start + id.x], kept);
  } else if kept != 0u {
    add_mark(start, first, kept);
  }
}

fn add_mark(start: u32, index: u32, mark: u32) {
  atomicOr(&marks[start + index / 32u], mark << (index % 32u));
}

fn mark_cluster(query: Selection, start: u32, node: Node, cluster: u32) {
  let first = cluster * LEAF_SIZE * CLUSTER_LEAVES;
  let end = min(first + LEAF_SIZE * CLUSTER_LEAVES, window.count);
  let relative = relative_box(node_box(node), query.first_high);
  let inside = (KIND <= IN_FRUSTUM_EXACTLY) & (node.holds == 0u)
    & (shape_span(query.frustum, relative.bounds, relative.magnitude, false).y >= 0.0);
  for (var slot = select(end, first, inside); slot < end; slot++) {
    add_mark(start, box_in_slot(slot), 1u);
  }
  for (var slot = select(first, end, inside); slot < end; slot++) {
    let index = box_in_slot(slot);
    add_mark(start, index, refine(query, index, mark_of(query, load_box(index))));
  }
}

// The same through the tree, into cleared marks. A thread has up to 32 clusters.
@compute @workgroup_size(64)
fn mark_clusters(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let query = queries[id.y];
  let first_node = first_leaf() / CLUSTER_LEAVES;
  let threads = groups.x * 64u;
  // Neighbours in the order go to different threads, as the clusters that pass lie together.
  let count = (window.count + LEAF_SIZE * CLUSTER_LEAVES - 1u) / (LEAF_SIZE * CLUSTER_LEAVES);
  var open = 0u;
  var bit = 1u;
  for (var cluster = id.x; cluster < count; cluster += threads) {
    let node = nodes[first_node + cluster];
    let box = node_box(node);
    open |= select(0u, bit, (box.usable & passes(query, box, false)) | ((node.holds & HOLDS_INVALID) != 0u));
    bit <<= 1u;
  }
  for (; open != 0u; open &= open - 1u) {
    let cluster = id.x + lowest_bit(open) * threads;
    mark_cluster(query, row_start(id.y) + window.first / 32u, nodes[first_node + cluster], cluster);
  }
}
