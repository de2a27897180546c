// #include ./aabb.wgsl
// #include ./centered-box.wgsl
// #include ./mat4-algebra.wgsl
// #include ./scalar.wgsl
// #include ./types.wgsl
// #include ./vec3.wgsl

// The tests on shapes grow the shape by a pad, so that rounding never excludes one that touches.
// With u = 2^-23 and S = dot(abs(normal), magnitude of the shape), the answer is in doubt only when
// abs(offset) is about S or less. Then, in any order of evaluation, the products, the sums and the
// narrowing of the plane to f32 err by under 16u * S, a sphere's square root included. The relative
// pad is 32u. The absolute pad covers flushed subnormals, for unit normals and magnitudes to 2^40.
const PLANE_RELATIVE_PAD = 0x1p-18f;
const PLANE_ABSOLUTE_PAD = 0x1p-32f;

// The plane that has every point in front of it: an infinite far plane, in finite numbers.
fn plane_at_infinity() -> Plane {
  return Plane(vec3f(), -1.0);
}

// The plane through `point` that faces along `normal`, which may have any length.
fn plane_from_point_normal(point: vec3f, normal: vec3f) -> Plane {
  return plane_normalize(Plane(normal, dot(normal, point)));
}

// The normalised plane whose front is dot(coefficients, vec4f(p, 1)) >= 0.
fn plane_from_coefficients(coefficients: vec4f) -> Plane {
  return plane_normalize(Plane(coefficients.xyz, -coefficients.w));
}

// The same plane with a unit normal. A zero normal stays zero.
fn plane_normalize(plane: Plane) -> Plane {
  if plane_is_at_infinity(plane) {
    return plane_at_infinity();
  }
  let size_sq = vec3_length_sq(plane.normal);
  let scale = inverseSqrt(select(size_sq, 1.0, size_sq == 0.0));
  return Plane(plane.normal * scale, plane.offset * scale);
}

// The plane moved by an invertible matrix, normalised. What was in front stays in front.
fn plane_transform(plane: Plane, matrix: mat4x4f) -> Plane {
  return plane_from_coefficients(vec4f(plane.normal, -plane.offset) * mat4_invert(matrix));
}

// How far the point is in front of the plane, in lengths of the normal. Negative behind it.
fn plane_signed_distance(plane: Plane, point: vec3f) -> f32 {
  return dot(plane.normal, point) - plane.offset;
}

// Whether all of the sphere is certainly behind the plane: true when empty, false out of range.
fn plane_excludes_sphere(plane: Plane, sphere: Sphere) -> bool {
  let bounds = CenteredBox(sphere.center, vec3f(sphere.radius));
  let is_in_range = vec3_is_in_range(bounds.center) & vec3_is_in_range(bounds.extents);
  let magnitude = abs(sphere.center) + sphere.radius;
  let pad = max(PLANE_RELATIVE_PAD * magnitude, vec3f(PLANE_ABSOLUTE_PAD));
  let reach = sphere.radius * length(plane.normal) + dot(abs(plane.normal), pad);
  let is_behind = plane_signed_distance(plane, sphere.center) + reach < 0.0;
  return centered_box_is_empty(bounds) | (is_in_range & is_behind);
}

// Whether all of the box is certainly behind the plane: true when empty, false out of range.
fn plane_excludes_aabb(plane: Plane, box: Aabb) -> bool {
  let pad = max(PLANE_RELATIVE_PAD * max(abs(box.min), abs(box.max)), vec3f(PLANE_ABSOLUTE_PAD));
  let foremost = select(box.max + pad, box.min - pad, plane.normal < vec3f());
  let is_behind = plane_signed_distance(plane, foremost) < 0.0;
  return aabb_is_empty(box) | (aabb_is_in_range(box) & is_behind);
}

// Whether all of the box is certainly in front of the plane: false when empty or out of range.
fn plane_includes_aabb(plane: Plane, box: Aabb) -> bool {
  let pad = max(PLANE_RELATIVE_PAD * max(abs(box.min), abs(box.max)), vec3f(PLANE_ABSOLUTE_PAD));
  let hindmost = select(box.min - pad, box.max + pad, plane.normal < vec3f());
  let is_in_front = plane_signed_distance(plane, hindmost) >= 0.0;
  return !aabb_is_empty(box) & aabb_is_in_range(box) & is_in_front;
}

// Whether the normals and the offsets are exactly equal.
fn plane_equals(a: Plane, b: Plane) -> bool {
  return vec3_equals(a.normal, b.normal) & (a.offset == b.offset);
}

// Whether the normal is zero and the offset negative, so that nothing is behind the plane.
fn plane_is_at_infinity(plane: Plane) -> bool {
  return vec3_is_valid(plane.normal) & all(plane.normal == vec3f()) & (plane.offset < 0.0);
}

// Whether the plane is finite, and either has a unit normal or is at infinity.
fn plane_is_valid(plane: Plane) -> bool {
  let has_valid_normal = vec3_is_normalized(plane.normal) | plane_is_at_infinity(plane);
  return scalar_is_valid(plane.offset) & has_valid_normal;
}
