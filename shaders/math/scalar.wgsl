// #include ./scalar-trig.wgsl

// The least magnitude that vec3_safe_scale gives.
const SCALAR_MIN_SCALE = 0.01f;

// The largest f32. It stands in for infinity, on which WGSL arithmetic may give any value.
const SCALAR_MAX = 0x1.fffffep127f;

// Comparisons with NaN are unreliable too, so validity is read from the bits. Without the sign they
// order as the magnitudes do, with NaN above infinity.
const SCALAR_MAGNITUDE_MASK = 0x7fffffffu;
const SCALAR_INFINITY_BITS = 0x7f800000u;

// Whether the number is neither NaN nor infinite.
fn scalar_is_valid(value: f32) -> bool {
  return (bitcast<u32>(value) & SCALAR_MAGNITUDE_MASK) < SCALAR_INFINITY_BITS;
}

// The nearest number to `value` from `lower` to `upper`.
fn scalar_clamp(value: f32, lower: f32, upper: f32) -> f32 {
  return min(max(value, lower), upper);
}

// `a` at t = 0 and `b` at t = 1.
fn scalar_lerp(a: f32, b: f32, t: f32) -> f32 {
  return (1.0 - t) * a + t * b;
}
