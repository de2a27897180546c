// Arithmetic whose rounding is under our control.
// #include ../math/plane.wgsl
// #include ../math/scalar.wgsl
// #include ../math/split.wgsl

const SIGN_BIT = ~SCALAR_MAGNITUDE_MASK;
// 2^40: larger magnitudes, infinities and NaNs all have greater bits than this.
const MAX_MAGNITUDE_BITS = 0x53800000u;

// The margin that covers every rounding of a test on numbers up to this size: docs/guarantee.md.
fn rounding_pad(magnitude: vec3f) -> vec3f {
  return max(magnitude * PLANE_RELATIVE_PAD, vec3f(PLANE_ABSOLUTE_PAD));
}

fn magnitude_bits(v: vec4u) -> vec4u {
  return v & vec4u(SCALAR_MAGNITUDE_MASK);
}

fn columns_are_valid(a: vec4u, b: vec4u, c: vec4u, d: vec4u) -> bool {
  let largest = max(max(magnitude_bits(a), magnitude_bits(b)), max(magnitude_bits(c), magnitude_bits(d)));
  return all(largest <= vec4u(MAX_MAGNITUDE_BITS));
}

// Integers in the order of the floats, as comparing infinities may give anything.
fn float_order(bits: vec3u) -> vec3i {
  let magnitude = vec3i(bits & vec3u(SCALAR_MAGNITUDE_MASK));
  return select(magnitude, -magnitude, bits >= vec3u(SIGN_BIT));
}

// Whether min is over max on an axis that has no NaN.
fn corners_are_empty(low: vec3u, high: vec3u) -> bool {
  let sizes = max(low & vec3u(SCALAR_MAGNITUDE_MASK), high & vec3u(SCALAR_MAGNITUDE_MASK));
  return any((float_order(low) > float_order(high)) & (sizes <= vec3u(SCALAR_INFINITY_BITS)));
}
