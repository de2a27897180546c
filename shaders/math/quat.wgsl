// #include ./scalar.wgsl
// #include ./types.wgsl
// #include ./vec3.wgsl

// A quaternion is a vec4f with the scalar part in w.

const QUAT_UNIT_TOLERANCE = 20.0 * 0x1p-23f;
const QUAT_OPPOSITE_GAP_SQ = 0x1p-40f;

// A quaternion from its components.
fn quat_create(x: f32, y: f32, z: f32, w: f32) -> vec4f {
  return vec4f(x, y, z, w);
}

// The rotation that turns nothing.
fn quat_identity() -> vec4f {
  return vec4f(0.0, 0.0, 0.0, 1.0);
}

// The quaternion of four packed numbers, in the order x, y, z, w.
fn quat_from_array(values: array<f32, 4>) -> vec4f {
  return vec4f(values[0], values[1], values[2], values[3]);
}

// The turn about a unit axis, anticlockwise when the axis points at the viewer.
fn quat_from_axis_angle(axis: vec3f, radians: f32) -> vec4f {
  let half_angle = scalar_cos_sin(0.5 * radians);
  return vec4f(axis * half_angle.sin, half_angle.cos);
}

// The rotation of a matrix with no scale, shear or mirror. After Shepperd, 1978.
fn quat_from_mat3(matrix: mat3x3f) -> vec4f {
  let d = vec3f(matrix[0].x, matrix[1].y, matrix[2].z);
  let below = vec3f(matrix[1].z, matrix[2].x, matrix[0].y);
  let above = vec3f(matrix[2].y, matrix[0].z, matrix[1].x);
  let sum = below + above;
  let skew = below - above;
  // Each candidate is the result times four of one component: take one that is far from zero.
  if d.x + d.y + d.z > 0.0 {
    return quat_normalize(vec4f(skew, 1.0 + d.x + d.y + d.z));
  }
  if d.x > d.y && d.x > d.z {
    return quat_normalize(vec4f(1.0 + d.x - d.y - d.z, sum.z, sum.y, skew.x));
  }
  if d.y > d.z {
    return quat_normalize(vec4f(sum.z, 1.0 - d.x + d.y - d.z, sum.x, skew.y));
  }
  return quat_normalize(vec4f(sum.y, sum.x, 1.0 - d.x - d.y + d.z, skew.z));
}

// The shortest turn from one unit vector to another. Vectors within 1e-6 of opposite give a half
// turn about vec3_perpendicular(start).
fn quat_between(start: vec3f, end: vec3f) -> vec4f {
  // Near a half turn the sum keeps the digits that 1 + dot(start, end) loses.
  let sum = start + end;
  let axis = cross(start, sum);
  if dot(axis, axis) < QUAT_OPPOSITE_GAP_SQ && dot(start, end) < 0.0 {
    return vec4f(vec3_perpendicular(start), 0.0);
  }
  return quat_normalize(vec4f(axis, 0.5 * dot(sum, sum)));
}

// The dot product, which is negative when `a` is nearer to -b than to `b`.
fn quat_dot(a: vec4f, b: vec4f) -> f32 {
  return dot(a, b);
}

// a * b: the rotation `b`, then `a`.
fn quat_mul(a: vec4f, b: vec4f) -> vec4f {
  return vec4f(cross(a.xyz, b.xyz) + a.xyz * b.w + b.xyz * a.w, a.w * b.w - dot(a.xyz, b.xyz));
}

// conjugate(a) * b: the rotation `b` as seen from `a`.
fn quat_inv_mul(a: vec4f, b: vec4f) -> vec4f {
  return quat_mul(quat_conjugate(a), b);
}

// The opposite rotation.
fn quat_conjugate(q: vec4f) -> vec4f {
  return vec4f(-q.xyz, q.w);
}

// -q, which is the same rotation.
fn quat_negate(q: vec4f) -> vec4f {
  return -q;
}

// `q` at unit length, or the identity when it is shorter than about 3e-18.
fn quat_normalize(q: vec4f) -> vec4f {
  let size_sq = dot(q, q);
  let unit = q * inverseSqrt(max(size_sq, VEC3_MIN_LENGTH_SQ));
  return select(unit, quat_identity(), size_sq <= VEC3_MIN_LENGTH_SQ);
}

// The normalised blend from `a` to `b` the short way round, for which `a` may be negated.
fn quat_nlerp(a: vec4f, b: vec4f, t: f32) -> vec4f {
  return quat_normalize(select(a, -a, dot(a, b) < 0.0) * (1.0 - t) + b * t);
}

// The vector turned by `q`.
fn quat_rotate(q: vec4f, v: vec3f) -> vec3f {
  return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + v * q.w);
}

// The vector turned back by `q`.
fn quat_inv_rotate(q: vec4f, v: vec3f) -> vec3f {
  return quat_rotate(quat_conjugate(q), v);
}

// The angle of the turn, from 0 to 2 pi. It is over pi when w is negative.
fn quat_angle(q: vec4f) -> f32 {
  return 2.0 * scalar_atan2(length(q.xyz), q.w);
}

// The unit axis together with quat_angle(q). The axis is zero when nothing turns.
fn quat_to_axis_angle(q: vec4f) -> AxisAngle {
  return AxisAngle(vec3_normalize(q.xyz), quat_angle(q));
}

// The part of the turn that is about +Z, from -pi to pi.
fn quat_twist_angle(q: vec4f) -> f32 {
  return 2.0 * scalar_atan2(select(q.z, -q.z, q.w < 0.0), abs(q.w));
}

// The angle by which the turn tilts +Z, from 0 to pi.
fn quat_swing_angle(q: vec4f) -> f32 {
  return 2.0 * scalar_atan2(length(q.xy), length(q.zw));
}

// Whether the squared length is within 20 f32 epsilons of 1.
fn quat_is_normalized(q: vec4f) -> bool {
  let is_in_range = vec3_is_in_range(q.xyz) & vec3_is_in_range(q.www);
  return is_in_range & (abs(1.0 - dot(q, q)) < QUAT_UNIT_TOLERANCE);
}

// Whether `q` is a rotation: finite and of unit length.
fn quat_is_valid(q: vec4f) -> bool {
  return quat_is_normalized(q);
}
