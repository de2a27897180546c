// Reads a window of a box set, whichever way it is stored.
// #include ../../math/aabb.wgsl
// #include ./precision.wgsl

const FORM_MIN_MAX = 0u;
const FORM_CENTER_EXTENTS = 1u;
const FORM_ANCHORED = 2u;
override FORM: u32 = FORM_MIN_MAX;
// Offset and stride are even, so words can be fetched two at a time.
override PAIRED: bool = true;

struct BoxWindow {
  count: u32,
  // The index, in the whole set, of the window's first box.
  first: u32,
  first_word: u32,
  stride_words: u32,
}

@group(0) @binding(0) var<uniform> window: BoxWindow;
@group(0) @binding(1) var<storage> box_words: array<u32>;
@group(0) @binding(2) var<storage> box_pairs: array<vec2u>;
@group(0) @binding(3) var<storage> anchors: array<f32>;

// The box from anchor + local.min to anchor + local.max. Its numbers mean nothing unless it is usable.
struct StoredBox {
  anchor: vec3f,
  local: Aabb,
  usable: bool,
  // An unusable box is either empty or invalid.
  empty: bool,
}

// Integers in the order of the floats, as comparing infinities may give anything.
fn float_order(bits: vec3u) -> vec3i {
  let magnitude = vec3i(bits & vec3u(~SIGN_BIT));
  return select(magnitude, -magnitude, bits >= vec3u(SIGN_BIT));
}

fn load_box(index: u32) -> StoredBox {
  let at = window.first_word + index * window.stride_words;
  var low: vec3u;
  var high: vec3u;
  if PAIRED {
    let pair = at >> 1u;
    let middle = box_pairs[pair + 1u];
    low = vec3u(box_pairs[pair], middle.x);
    high = vec3u(middle.y, box_pairs[pair + 2u]);
  } else {
    low = vec3u(box_words[at], box_words[at + 1u], box_words[at + 2u]);
    high = vec3u(box_words[at + 3u], box_words[at + 4u], box_words[at + 5u]);
  }

  var anchor = vec3f(0.0);
  if FORM == FORM_CENTER_EXTENTS {
    anchor = bitcast<vec3f>(low);
    low = high ^ vec3u(SIGN_BIT);
  } else if FORM == FORM_ANCHORED {
    anchor = vec3f(anchors[index * 3u], anchors[index * 3u + 1u], anchors[index * 3u + 2u]);
  }

  let local = Aabb(bitcast<vec3f>(low), bitcast<vec3f>(high));
  let corners = max(low & vec3u(~SIGN_BIT), high & vec3u(~SIGN_BIT));
  let largest = max(corners, bitcast<vec3u>(anchor) & vec3u(~SIGN_BIT));
  let valid = max(max(largest.x, largest.y), largest.z) <= MAX_MAGNITUDE_BITS;
  var empty = any(local.min > local.max);
  if !valid {
    empty = any((float_order(low) > float_order(high)) & (corners <= vec3u(INFINITY_BITS)));
  }
  return StoredBox(anchor, local, valid & !empty, empty);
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
  let shift = settled(box.anchor - origin);
  return RelativeBox(Aabb(settled(box.local.min + shift), settled(box.local.max + shift)), size + abs(shift));
}
