// Arithmetic whose rounding is under our control.
// #include ../../math/plane.wgsl
// #include ../../math/scalar.wgsl
// #include ../../math/split.wgsl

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
