// Tests one instance's meshlets against the frustum, their cones and the depth. The includer defines
// `is_hidden`. The pads are those of docs/guarantee.md.
// #include ../../math/normal-cone.wgsl
// #include ../scene/record-window.wgsl
// #include ./layout.wgsl

override OWN_BOUNDS: bool = false;

// Covers a translation that is held as two f32, as a part of its size.
const SPLIT_SIZE = 0x1p-25f;
// More than a length loses when its squares are flushed to zero.
const LEAST_LENGTH = 0x1p-60f;

// As in scene/writable.wgsl.
@group(0) @binding(12) var<storage> own_bounds: array<u32>;

// Three planes side by side.
struct PlaneTrio {
  normals: mat3x3f,
  sizes: mat3x3f,
  offsets: vec3f,
  // How far the instance's unit sphere reaches along each.
  reaches: vec3f,
}

struct Instance {
  linear: mat3x3f,
  absolute: mat3x3f,
  translation: vec3f,
  translation_size: vec3f,
  // Of the box round its unit sphere.
  extents: vec3f,
  near_trio: PlaneTrio,
  far_trio: PlaneTrio,
  sight: mat2x4f,
  // Its meshlets' bounds cannot be trusted, so all are kept.
  is_exempt: bool,
}

fn absolute_of(matrix: mat3x3f) -> mat3x3f {
  return mat3x3f(abs(matrix[0]), abs(matrix[1]), abs(matrix[2]));
}

fn row_lengths(matrix: mat3x3f) -> vec3f {
  let squares = matrix[0] * matrix[0] + matrix[1] * matrix[1] + matrix[2] * matrix[2];
  return split_settled(sqrt(max(squares, vec3f(LEAST_LENGTH * LEAST_LENGTH))) + LEAST_LENGTH);
}

fn trio_of(a: Plane, b: Plane, c: Plane, linear: mat3x3f) -> PlaneTrio {
  let normals = transpose(mat3x3f(a.normal, b.normal, c.normal));
  let local = normals * linear;
  let settled = mat3x3f(split_settled(local[0]), split_settled(local[1]), split_settled(local[2]));
  return PlaneTrio(normals, absolute_of(normals), vec3f(a.offset, b.offset, c.offset), row_lengths(settled));
}

// A pose with bounds of its own has moved its triangles.
fn is_posed(id: u32) -> bool {
  var bits = 0u;
  for (var word = 0u; word < select(0u, 6u, OWN_BOUNDS); word++) {
    bits |= own_bounds[id * 6u + word];
  }
  return bits != 0u;
}

fn instance_of(view: ViewParams, source: Source, id: u32, tests_cones: bool) -> Instance {
  let raw = load_matrix(record_window, id);
  let is_exempt = !columns_are_valid(raw.x, raw.y, raw.z, raw.w) || source.is_unbounded || is_posed(id);
  let linear = mat3x3f(bitcast<vec3f>(raw.x.xyz), bitcast<vec3f>(raw.y.xyz), bitcast<vec3f>(raw.z.xyz));
  var translation = bitcast<vec3f>(raw.w.xyz);
  var size = abs(translation);
  if PRECISE {
    let shift = split_settled(translation - view.origin);
    let low = translation_low(id);
    size = abs(shift) + abs(low) + SPLIT_SIZE * size;
    translation = split_settled(shift + low);
  }
  let is_perspective = view.perspective != 0u;
  var sight = normal_cone_internal_sight(
    linear,
    select(view.forward, split_settled(translation - view.eye), is_perspective),
    select(abs(view.forward), size + abs(view.eye), is_perspective),
    f32(is_perspective),
  );
  sight[0] = select(vec4f(0.0), sight[0], tests_cones);
  let f = view.frustum;
  let near_trio = trio_of(f.near, f.left, f.top, linear);
  let far_trio = trio_of(f.far, f.right, f.bottom, linear);
  return Instance(linear, absolute_of(linear), translation, size, row_lengths(linear), near_trio, far_trio, sight, is_exempt);
}

// One whose numbers were not valid has a radius of -1, and zeros.
fn meshlet_at(index: u32) -> NormalCone {
  let sphere = bitcast<vec4f>(meshlet_table[index]);
  let cone = bitcast<vec4f>(meshlet_table[index + 1u]);
  return NormalCone(sphere.xyz, sphere.w, cone.xyz, cone.w);
}

// Its centre in the world, with the pad for extents. Those are negative if it must be kept.
fn place_meshlet(instance: Instance, meshlet: NormalCone) -> CenteredBox {
  let size = instance.absolute * (abs(meshlet.center) + meshlet.radius) + instance.translation_size;
  let is_testable = !instance.is_exempt & (meshlet.radius >= 0.0) & all(size <= vec3f(0x1p41f));
  let center = split_settled(instance.linear * meshlet.center + instance.translation);
  return CenteredBox(center, select(vec3f(-1.0), split_settled(rounding_pad(size)), is_testable));
}

fn farthest_reach(trio: PlaneTrio, placed: CenteredBox, radius: f32) -> vec3f {
  return trio.normals * placed.center - trio.offsets + trio.sizes * placed.extents + trio.reaches * radius;
}

// A bit for each of `count` meshlets: those outside the frustum, and the others that face away.
fn sift_meshlets(instance: Instance, first: u32, count: u32) -> vec2u {
  var masks = vec2u();
  for (var index = 0u; index < count; index++) {
    let meshlet = meshlet_at(first + 2u * index);
    let placed = place_meshlet(instance, meshlet);
    let reach = min(farthest_reach(instance.near_trio, placed, meshlet.radius), farthest_reach(instance.far_trio, placed, meshlet.radius));
    let is_outside = any(reach < vec3f(0.0));
    let faces_away = normal_cone_internal_faces_away(meshlet, instance.sight) & !is_outside;
    masks |= select(vec2u(), vec2u(u32(is_outside), u32(faces_away)) << vec2u(index), placed.extents.x >= 0.0);
  }
  return masks;
}

// Those of the mask that are behind one of six planes.
fn behind_among(instance: Instance, f: Planes, first: u32, mask: u32) -> u32 {
  let near_trio = trio_of(f.near, f.left, f.top, instance.linear);
  let far_trio = trio_of(f.far, f.right, f.bottom, instance.linear);
  var found = 0u;
  for (var left = mask; left != 0u; left &= left - 1u) {
    let meshlet = meshlet_at(first + 2u * lowest_bit(left));
    let placed = place_meshlet(instance, meshlet);
    let reach = min(farthest_reach(near_trio, placed, meshlet.radius), farthest_reach(far_trio, placed, meshlet.radius));
    found |= select(0u, left & (~left + 1u), (placed.extents.x >= 0.0) & any(reach < vec3f(0.0)));
  }
  return found;
}

// Adds to the masks of `sift_meshlets`: a meshlet that can shade no receiver counts as outside.
fn sift_casters(instance: Instance, first: u32, mask: u32, sifted: vec2u) -> vec2u {
  var outside = sifted.x;
  outside |= behind_among(instance, view_params.casters.first, first, mask & ~outside);
  outside |= behind_among(instance, view_params.casters.second, first, mask & ~outside);
  return vec2u(outside, sifted.y & ~outside);
}

fn hidden_among(instance: Instance, first: u32, mask: u32) -> u32 {
  var hidden = 0u;
  for (var left = mask; left != 0u; left &= left - 1u) {
    let meshlet = meshlet_at(first + 2u * lowest_bit(left));
    let placed = place_meshlet(instance, meshlet);
    let box = CenteredBox(placed.center, placed.extents + instance.extents * meshlet.radius);
    hidden |= select(0u, left & (~left + 1u), (placed.extents.x >= 0.0) & is_hidden(box));
  }
  return hidden;
}
