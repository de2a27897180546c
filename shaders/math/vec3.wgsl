// #include ./scalar.wgsl

const VEC3_MIN_LENGTH_SQ = 1000.0 * 0x1p-126f;
const VEC3_UNIT_TOLERANCE = 100.0 * 0x1p-23f;
const VEC3_MAX_MAGNITUDE = 0x1p40f;

struct LengthAndDirection {
  length: f32,
  direction: vec3f,
}

// A vector from its components.
fn vec3_create(x: f32, y: f32, z: f32) -> vec3f {
  return vec3f(x, y, z);
}

// The vector of three packed numbers.
fn vec3_from_array(values: array<f32, 3>) -> vec3f {
  return vec3f(values[0], values[1], values[2]);
}

// The three numbers, which pack into 12 bytes with no alignment to 16.
fn vec3_to_array(v: vec3f) -> array<f32, 3> {
  return array(v.x, v.y, v.z);
}

// a + b.
fn vec3_add(a: vec3f, b: vec3f) -> vec3f {
  return a + b;
}

// a - b.
fn vec3_sub(a: vec3f, b: vec3f) -> vec3f {
  return a - b;
}

// The product of each pair of components.
fn vec3_mul(a: vec3f, b: vec3f) -> vec3f {
  return a * b;
}

// -v.
fn vec3_negate(v: vec3f) -> vec3f {
  return -v;
}

// v * s.
fn vec3_scale(v: vec3f, s: f32) -> vec3f {
  return v * s;
}

// a + b * s.
fn vec3_add_scaled(a: vec3f, b: vec3f, s: f32) -> vec3f {
  return a + b * s;
}

// a - b * s.
fn vec3_sub_scaled(a: vec3f, b: vec3f, s: f32) -> vec3f {
  return a - b * s;
}

// a * s + b * t.
fn vec3_blend(a: vec3f, s: f32, b: vec3f, t: f32) -> vec3f {
  return a * s + b * t;
}

// `a` at t = 0 and `b` at t = 1.
fn vec3_lerp(a: vec3f, b: vec3f, t: f32) -> vec3f {
  return vec3_blend(a, 1.0 - t, b, t);
}

// The dot product.
fn vec3_dot(a: vec3f, b: vec3f) -> f32 {
  return dot(a, b);
}

// The cross product: +X by +Y is +Z.
fn vec3_cross(a: vec3f, b: vec3f) -> vec3f {
  return cross(a, b);
}

// The Euclidean length.
fn vec3_length(v: vec3f) -> f32 {
  return length(v);
}

// The squared length.
fn vec3_length_sq(v: vec3f) -> f32 {
  return dot(v, v);
}

// The distance between two points.
fn vec3_distance(a: vec3f, b: vec3f) -> f32 {
  return length(a - b);
}

// The squared distance between two points.
fn vec3_distance_sq(a: vec3f, b: vec3f) -> f32 {
  return vec3_length_sq(a - b);
}

// The unit vector along `v`, or zero when `v` is shorter than about 3e-18.
fn vec3_normalize(v: vec3f) -> vec3f {
  let size_sq = vec3_length_sq(v);
  let direction = v * inverseSqrt(max(size_sq, VEC3_MIN_LENGTH_SQ));
  return select(direction, vec3f(), size_sq <= VEC3_MIN_LENGTH_SQ);
}

// The length of `v` together with its unit vector.
fn vec3_length_and_direction(v: vec3f) -> LengthAndDirection {
  return LengthAndDirection(length(v), vec3_normalize(v));
}

// A unit vector at a right angle to `v`, or zero when `v` has no direction.
fn vec3_perpendicular(v: vec3f) -> vec3f {
  // Keeping the larger of x and z keeps the result away from zero.
  return vec3_normalize(select(vec3f(0.0, v.z, -v.y), vec3f(v.y, -v.x, 0.0), abs(v.x) > abs(v.z)));
}

// The absolute value of each component.
fn vec3_abs(v: vec3f) -> vec3f {
  return abs(v);
}

// -1 for each negative component and 1 for the others, zero included.
fn vec3_sign(v: vec3f) -> vec3f {
  return select(vec3f(1.0), vec3f(-1.0), v < vec3f());
}

// The smaller of each pair of components.
fn vec3_min(a: vec3f, b: vec3f) -> vec3f {
  return min(a, b);
}

// The larger of each pair of components.
fn vec3_max(a: vec3f, b: vec3f) -> vec3f {
  return max(a, b);
}

// Each component held between those of `lower` and `upper`.
fn vec3_clamp(v: vec3f, lower: vec3f, upper: vec3f) -> vec3f {
  return min(max(v, lower), upper);
}

// A scale that can be inverted: each component keeps its sign and stays 0.01 from zero.
fn vec3_safe_scale(v: vec3f) -> vec3f {
  return vec3_sign(v) * max(abs(v), vec3f(SCALAR_MIN_SCALE));
}

// Whether the components are exactly equal.
fn vec3_equals(a: vec3f, b: vec3f) -> bool {
  return all(a == b);
}

// Whether the squared length is within 100 f32 epsilons of 1.
fn vec3_is_normalized(v: vec3f) -> bool {
  return vec3_is_in_range(v) & (abs(1.0 - vec3_length_sq(v)) < VEC3_UNIT_TOLERANCE);
}

// Whether no component is NaN or infinite.
fn vec3_is_valid(v: vec3f) -> bool {
  return all((bitcast<vec3u>(v) & vec3u(SCALAR_MAGNITUDE_MASK)) < vec3u(SCALAR_INFINITY_BITS));
}

// Whether every component is within 2^40 of zero, the range in which culling is exact enough.
fn vec3_is_in_range(v: vec3f) -> bool {
  let magnitude = bitcast<vec3u>(v) & vec3u(SCALAR_MAGNITUDE_MASK);
  return all(magnitude <= vec3u(bitcast<u32>(VEC3_MAX_MAGNITUDE)));
}
