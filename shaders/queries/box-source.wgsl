// Reads a window of a box set, whichever way it is stored.
// #include ../math/aabb.wgsl
// #include ../gpu/precision.wgsl

const FORM_MIN_MAX = 0u;
const FORM_CENTER_EXTENTS = 1u;
const FORM_ANCHORED = 2u;
const FORM_CENTER_RADIUS = 3u;
// Each box is a cube that stands for the sphere inside it.
override ROUND: bool = false;
override FORM: u32 = FORM_MIN_MAX;
// Boxes are tightly packed from the binding's start.
override PACKED: bool = true;
// A culler's boxes are read by id, or far faster in the order of their slots.
const LIVE_BY_ID = 1u;
const LIVE_BY_SLOT = 2u;
override LIVE: u32 = 0u;
// Only those in some layers count.
override LAYERED: bool = false;

const NO_BOX = 0xffffffffu;

struct BoxWindow {
  count: u32,
  // The index, in the whole set, of the window's first box.
  first: u32,
  first_word: u32,
  stride_words: u32,
  // For a culler's boxes: where the directory's parts by id start, and the layers that count.
  first_slot: u32,
  first_layers: u32,
  layers: u32,
}

struct QuadWords {
  a: vec4u,
  b: vec4u,
  c: vec4u,
  d: vec4u,
  e: vec4u,
  f: vec4u,
}

@group(1) @binding(0) var<uniform> window: BoxWindow;
@group(0) @binding(1) var<storage> box_words: array<u32>;
@group(0) @binding(2) var<storage> box_quads: array<QuadWords>;
@group(0) @binding(3) var<storage> anchors: array<f32>;
@group(0) @binding(4) var<storage> directory: array<u32>;

// The box from anchor + local.min to anchor + local.max. Its numbers mean nothing unless it is usable.
struct StoredBox {
  anchor: vec3f,
  local: Aabb,
  usable: bool,
  // An unusable box is either empty or invalid.
  empty: bool,
}

// For a window of a culler's slots: see scene/layout.wgsl.
fn id_at(index: u32) -> u32 {
  return directory[window.first + index] - 1u;
}

// A culler's box is a centre and extents. `at` is its slot in what is bound.
fn decode_live_box(id: u32, at: u32, center: vec3u, extent_bits: vec3u) -> StoredBox {
  let extents = bitcast<vec3f>(extent_bits);
  var empty = id == NO_BOX || extents.x < 0.0;
  if LAYERED {
    empty = empty || ((directory[window.first_layers + id] ^ 1u) & window.layers) == 0u;
  }
  var low = vec3f();
  if FORM == FORM_ANCHORED {
    low = vec3f(anchors[at * 3u], anchors[at * 3u + 1u], anchors[at * 3u + 2u]);
  }
  return StoredBox(bitcast<vec3f>(center), Aabb(low - extents, low + extents), !empty && extents.x < 0x1p61f, empty);
}

fn load_box(index: u32) -> StoredBox {
  if LIVE == LIVE_BY_ID {
    let slot_plus_one = directory[window.first_slot + window.first + index];
    let slot = max(slot_plus_one, 1u) - 1u;
    let center = vec3u(box_words[slot * 6u], box_words[slot * 6u + 1u], box_words[slot * 6u + 2u]);
    let extents = vec3u(box_words[slot * 6u + 3u], box_words[slot * 6u + 4u], box_words[slot * 6u + 5u]);
    return decode_live_box(select(window.first + index, NO_BOX, slot_plus_one == 0u), slot, center, extents);
  }
  let at = window.first_word + index * window.stride_words;
  let first = vec3u(box_words[at], box_words[at + 1u], box_words[at + 2u]);
  if FORM == FORM_CENTER_RADIUS {
    return decode_box(index, first, vec3u(box_words[at + 3u]));
  }
  return decode_box(index, first, vec3u(box_words[at + 3u], box_words[at + 4u], box_words[at + 5u]));
}

struct BoxQuad {
  a: StoredBox,
  b: StoredBox,
  c: StoredBox,
  d: StoredBox,
}

// Four boxes that must all exist. Every index into a buffer is bounds-checked, so one is faster than 24.
fn load_quad(quad: u32) -> BoxQuad {
  let index = quad * 4u;
  if PACKED {
    let words = &box_quads[quad];
    let a = (*words).a;
    let b = (*words).b;
    let c = (*words).c;
    let d = (*words).d;
    let e = (*words).e;
    let f = (*words).f;
    return BoxQuad(
      decode_box(index, a.xyz, vec3u(a.w, b.xy)),
      decode_box(index + 1u, vec3u(b.zw, c.x), c.yzw),
      decode_box(index + 2u, d.xyz, vec3u(d.w, e.xy)),
      decode_box(index + 3u, vec3u(e.zw, f.x), f.yzw),
    );
  }
  return BoxQuad(load_box(index), load_box(index + 1u), load_box(index + 2u), load_box(index + 3u));
}

fn decode_box(index: u32, first: vec3u, high: vec3u) -> StoredBox {
  if LIVE == LIVE_BY_SLOT {
    return decode_live_box(id_at(index), index, first, high);
  }
  var low = first;
  var anchor = vec3f(0.0);
  if FORM == FORM_CENTER_EXTENTS || FORM == FORM_CENTER_RADIUS {
    anchor = bitcast<vec3f>(low);
    low = high ^ vec3u(SIGN_BIT);
  } else if FORM == FORM_ANCHORED {
    anchor = vec3f(anchors[index * 3u], anchors[index * 3u + 1u], anchors[index * 3u + 2u]);
  }

  let local = Aabb(bitcast<vec3f>(low), bitcast<vec3f>(high));
  let corners = max(low & vec3u(SCALAR_MAGNITUDE_MASK), high & vec3u(SCALAR_MAGNITUDE_MASK));
  let largest = max(corners, bitcast<vec3u>(anchor) & vec3u(SCALAR_MAGNITUDE_MASK));
  let valid = max(max(largest.x, largest.y), largest.z) <= MAX_MAGNITUDE_BITS;
  var empty = any(local.min > local.max);
  if !valid {
    empty = corners_are_empty(low, high);
  }
  return StoredBox(anchor, local, valid && !empty, empty);
}

// A box measured from an origin, and the size of the numbers that were rounded on the way.
struct RelativeBox {
  bounds: Aabb,
  magnitude: vec3f,
}

// Only anchored sets are given an origin other than zero.
fn relative_box(box: StoredBox, origin: vec3f) -> RelativeBox {
  let size = max(abs(box.local.min), abs(box.local.max));
  if FORM == FORM_MIN_MAX {
    return RelativeBox(box.local, size);
  }
  let shift = split_settled(box.anchor - origin);
  let moved = Aabb(split_settled(box.local.min + shift), split_settled(box.local.max + shift));
  return RelativeBox(moved, size + abs(shift));
}

// A box measured from a point. A smaller box never comes out larger, as each step is kept apart.
fn box_from(box: StoredBox, point: WorldPosition) -> Aabb {
  let shift = split_settled(box.anchor - point.high);
  return Aabb(
    split_settled(split_settled(box.local.min + shift) - point.low),
    split_settled(split_settled(box.local.max + shift) - point.low),
  );
}

fn box_distance_sq(box: StoredBox, point: WorldPosition) -> f32 {
  let gap = aabb_closest_point(box_from(box, point), vec3f());
  let squares = split_settled(gap * gap);
  return split_settled(squares.xxx + squares.y).x + squares.z;
}
