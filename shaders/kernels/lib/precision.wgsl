// Arithmetic whose rounding is under our control.
// #include ../../math/plane.wgsl

const INFINITY_BITS = 0x7f800000u;
const SIGN_BIT = 0x80000000u;
// 2^40: larger magnitudes, infinities and NaNs all have greater bits than this.
const MAX_MAGNITUDE_BITS = 0x53800000u;

// The value as it stands. Compilers regroup sums, but not across a min.
fn settled(v: vec3f) -> vec3f {
  return min(v, vec3f(3e38));
}

// The number high + low.
struct Split {
  high: vec3f,
  low: vec3f,
}

// Knuth's two-sum: the rounded sum, and what rounding lost.
fn split_sum(a: vec3f, b: vec3f) -> Split {
  let high = settled(a + b);
  let part_of_b = settled(high - a);
  let part_of_a = settled(high - part_of_b);
  return Split(high, settled(settled(a - part_of_a) + settled(b - part_of_b)));
}

// The least f32 that is not under the number, given that low is within a step of zero.
fn round_up(value: Split) -> vec3f {
  let bits = bitcast<vec3u>(value.high);
  let next = bitcast<vec3f>(select(bits - 1u, bits + 1u, value.high > vec3f(0.0)));
  return select(value.high, next, (value.low > vec3f(0.0)) & (value.high != vec3f(0.0)));
}

fn round_down(value: Split) -> vec3f {
  return -round_up(Split(-value.high, -value.low));
}

// The margin that covers every rounding of a test on numbers up to this size: docs/guarantee.md.
fn rounding_pad(magnitude: vec3f) -> vec3f {
  return max(magnitude * PLANE_RELATIVE_PAD, vec3f(PLANE_ABSOLUTE_PAD));
}

fn magnitude_bits(v: vec4u) -> vec4u {
  return v & vec4u(~SIGN_BIT);
}

fn columns_are_valid(a: vec4u, b: vec4u, c: vec4u, d: vec4u) -> bool {
  let largest = max(max(magnitude_bits(a), magnitude_bits(b)), max(magnitude_bits(c), magnitude_bits(d)));
  return all(largest <= vec4u(MAX_MAGNITUDE_BITS));
}
