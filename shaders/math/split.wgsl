// Arithmetic on pairs of f32, for the world functions and the kernels. It has no CPU counterpart.

// The position high + low, where low is what narrowing it to f32 lost. `world.split` makes one.
struct WorldPosition {
  high: vec3f,
  low: vec3f,
}

// The value as it stands, up to 3e38. A compiler may regroup whatever is equal in exact arithmetic,
// but only a rounded number has bits. The min keeps the two casts from cancelling.
fn split_settled(v: vec3f) -> vec3f {
  return bitcast<vec3f>(min(bitcast<vec3i>(v), vec3i(0x7f61b1e6)));
}

// Knuth's two-sum: the rounded sum, and what rounding lost. That is exact where sums round to
// nearest, and otherwise within 2^-44 of the sizes of a and b together.
fn split_sum(a: vec3f, b: vec3f) -> WorldPosition {
  let high = split_settled(a + b);
  let part_of_b = split_settled(high - a);
  let part_of_a = split_settled(high - part_of_b);
  let low = split_settled(a - part_of_a) + split_settled(b - part_of_b);
  return WorldPosition(high, split_settled(low));
}

fn split_negate(value: WorldPosition) -> WorldPosition {
  return WorldPosition(-value.high, -value.low);
}

fn split_add(a: WorldPosition, b: WorldPosition) -> WorldPosition {
  let highs = split_sum(a.high, b.high);
  let lows = split_sum(a.low, b.low);
  let sum = split_sum(highs.high, split_settled(highs.low + lows.high));
  return split_sum(sum.high, split_settled(sum.low + lows.low));
}

// The leading 12 bits. The product of two such numbers, or of what they leave, is exact.
fn split_top(v: vec3f) -> vec3f {
  return bitcast<vec3f>(bitcast<vec3u>(v) & vec3u(0xfffff000u));
}

// After Dekker, "A Floating-Point Technique for Extending the Available Precision", 1971.
fn split_scale(value: WorldPosition, factor: f32) -> WorldPosition {
  let top = split_top(value.high);
  let rest = split_settled(value.high - top);
  let factor_top = split_top(vec3f(factor));
  let factor_rest = split_settled(factor - factor_top);
  let smallest = split_settled(rest * factor_rest + value.low * factor);
  return split_add(
    split_sum(split_settled(top * factor_top), split_settled(top * factor_rest)),
    split_sum(split_settled(rest * factor_top), smallest),
  );
}

// The least f32 that is not under the number, given that low is within a step of zero.
fn split_round_up(value: WorldPosition) -> vec3f {
  let bits = bitcast<vec3u>(value.high);
  let next = bitcast<vec3f>(select(bits - 1u, bits + 1u, value.high > vec3f(0.0)));
  return select(value.high, next, (value.low > vec3f(0.0)) & (value.high != vec3f(0.0)));
}

fn split_round_down(value: WorldPosition) -> vec3f {
  return -split_round_up(split_negate(value));
}

// The least f32 that is not under the exact value + term.
fn split_sum_rounded_up(value: WorldPosition, term: vec3f) -> vec3f {
  let highs = split_sum(value.high, split_settled(term));
  let lows = split_sum(highs.low, value.low);
  let sum = split_sum(highs.high, lows.high);
  // Only the sign of the remainder matters, and rounding keeps that.
  return split_round_up(WorldPosition(sum.high, sum.low + lows.low));
}
