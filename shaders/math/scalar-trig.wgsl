// #include ./types.wgsl

// The built-in sin and cos may be off by 5e-4, and by anything outside -pi..pi. These use the series
// of the CPU functions, and take finite arguments. A device may fuse operations, so the last bit can
// differ between devices.

const SCALAR_PI = 3.14159265358979f;
const SCALAR_DEG_TO_RAD = 0.0174532925199433f;
const SCALAR_RAD_TO_DEG = 57.2957795130823f;

// Takes the whole turns off an angle of 0.5 or more either way, and counts the rest in 2^-32 turns.
// After Payne and Hanek, "Radian Reduction for Trigonometric Functions", 1983.
fn scalar_internal_phase(radians: f32) -> i32 {
  // The bits of 1 / (2 pi), from 32 before the point.
  const TURNS = array(
    0u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u, 0x4f10e410u,
  );
  let bits = bitcast<u32>(radians);
  let mantissa = (bits & 0x7fffffu) | 0x800000u;
  let start = max((bits >> 23u) & 0xffu, 118u) - 118u;
  let word = start / 32u;
  let shift = start % 32u;
  let upper = vec2u(TURNS[word], TURNS[word + 1u]);
  let lower = vec2u(TURNS[word + 1u], TURNS[word + 2u]);
  // Two shifts, because one by 32 would wrap to none.
  let window = (upper << vec2u(shift)) | ((lower >> vec2u(1u)) >> vec2u(31u - shift));
  let m = vec2u(mantissa >> 16u, mantissa & 0xffffu);
  let w = vec2u(window.y >> 16u, window.y & 0xffffu);
  let carry = m.x * w.x + ((m.x * w.y) >> 16u) + ((m.y * w.x) >> 16u);
  let phase = bitcast<i32>(mantissa * window.x + carry);
  return select(phase, -phase, radians < 0.0);
}

// The radians in a phase. The leading product is exact, so the result is rounded about once.
fn scalar_internal_radians(phase: i32) -> f32 {
  const UNIT = 6.283185307179586 * 0x1p-32;
  const LEADING = 6.28125 * 0x1p-32;
  let coarse = (phase / 65536) * 65536;
  return f32(coarse) * LEADING + (f32(coarse) * (UNIT - LEADING) + f32(phase - coarse) * UNIT);
}

// The same direction as an angle from -pi to pi.
fn scalar_unwind_angle(radians: f32) -> f32 {
  let unwound = scalar_internal_radians(scalar_internal_phase(radians));
  return select(unwound, radians, abs(radians) <= SCALAR_PI);
}

// The cosine and sine of an angle of any size, within about 1e-7.
fn scalar_cos_sin(radians: f32) -> CosSin {
  var quarters = 0i;
  var r = radians;
  if abs(radians) > SCALAR_PI / 4.0 {
    let phase = scalar_internal_phase(radians);
    quarters = (phase + 0x20000000) >> 30u;
    r = scalar_internal_radians(phase - (quarters << 30u));
  }
  // Later terms are too small for f32.
  var series = vec2f(-1.0 / 3628800.0, -1.0 / 39916800.0);
  let r_sq = r * r;
  series = series * r_sq + vec2f(1.0 / 40320.0, 1.0 / 362880.0);
  series = series * r_sq - vec2f(1.0 / 720.0, 1.0 / 5040.0);
  series = series * r_sq + vec2f(1.0 / 24.0, 1.0 / 120.0);
  series = series * r_sq - vec2f(1.0 / 2.0, 1.0 / 6.0);
  var point = vec2f(1.0, r) + vec2f(1.0, r) * (series * r_sq);
  point = select(point, vec2f(-point.y, point.x), (quarters & 1) != 0);
  point = select(point, -point, (quarters & 2) != 0);
  return CosSin(point.x, point.y);
}

// The sine from scalar_cos_sin.
fn scalar_sin(radians: f32) -> f32 {
  return scalar_cos_sin(radians).sin;
}

// The cosine from scalar_cos_sin.
fn scalar_cos(radians: f32) -> f32 {
  return scalar_cos_sin(radians).cos;
}

// The angle of the point (x, y) from -pi to pi, within about 4e-7: f32 steps by 2.4e-7 near pi.
// The origin gives 0, and -0 counts as 0.
fn scalar_atan2(y: f32, x: f32) -> f32 {
  let small = min(abs(x), abs(y));
  let large = max(abs(x), abs(y));
  if large == 0.0 {
    return 0.0;
  }
  // Division is accurate only for divisors up to 2^126.
  let shrink = select(1.0, 0.25, large > 0x1p126f);
  let slope = (small * shrink) / (large * shrink);
  // Steep slopes are measured from the diagonal, where the series is quick.
  let is_steep = slope > sqrt(2.0) - 1.0;
  let t = select(slope, (slope - 1.0) / (slope + 1.0), is_steep);
  var series = 0.0;
  for (var n = 17; n > 0; n -= 2) {
    series = 1.0 / f32(n) - t * t * series;
  }
  var angle = select(0.0, SCALAR_PI / 4.0, is_steep) + t * series;
  angle = select(angle, SCALAR_PI / 2.0 - angle, abs(y) > abs(x));
  angle = select(angle, SCALAR_PI - angle, x < 0.0);
  return select(angle, -angle, y < 0.0);
}
