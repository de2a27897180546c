// #include ./quat.wgsl
// #include ./scalar.wgsl
// #include ./types.wgsl
// #include ./vec3.wgsl

// Results are rounded to f32 in either direction; the plane and frustum tests allow for that. Where
// a function does not say what NaN or infinity gives, test aabb_is_valid first.

const AABB_MAX_BOUNDED = 1e9f;

// The box that holds nothing: SCALAR_MAX..-SCALAR_MAX.
fn aabb_empty() -> Aabb {
  return Aabb(vec3f(SCALAR_MAX), vec3f(-SCALAR_MAX));
}

// The bounds of balls of one radius round the points. Repeat a point to pass fewer than eight, and
// join results with aabb_union to pass more.
fn aabb_from_points(points: array<vec3f, 8>, radius: f32) -> Aabb {
  var box = aabb_empty();
  for (var i = 0u; i < 8u; i++) {
    box = Aabb(min(box.min, points[i]), max(box.max, points[i]));
  }
  return aabb_inflate(box, radius);
}

// The middle of a box that is not empty.
fn aabb_center(box: Aabb) -> vec3f {
  return 0.5 * box.min + 0.5 * box.max;
}

// The half sizes.
fn aabb_extents(box: Aabb) -> vec3f {
  return 0.5 * box.max - 0.5 * box.min;
}

// The area of the six faces: 0 for an empty box.
fn aabb_surface_area(box: Aabb) -> f32 {
  let size = box.max - box.min;
  return select(2.0 * dot(size, size.yzx), 0.0, aabb_is_empty(box));
}

// The smallest box that holds both. One that is empty, NaN or infinite is skipped.
fn aabb_union(a: Aabb, b: Aabb) -> Aabb {
  let none = aabb_empty();
  let has_a = aabb_is_valid(a);
  let has_b = aabb_is_valid(b);
  return Aabb(
    min(select(none.min, a.min, has_a), select(none.min, b.min, has_b)),
    max(select(none.max, a.max, has_a), select(none.max, b.max, has_b)),
  );
}

// The box with every face moved outward by `amount`. An empty box stays empty.
fn aabb_inflate(box: Aabb, amount: f32) -> Aabb {
  if aabb_is_empty(box) {
    return aabb_empty();
  }
  return Aabb(box.min - amount, box.max + amount);
}

// The bounds of the box under an affine matrix, which may shear or mirror; its last row is not
// read. An empty box stays empty. After Arvo, "Transforming Axis-Aligned Bounding Boxes", 1990.
fn aabb_transform(box: Aabb, matrix: mat4x4f) -> Aabb {
  if aabb_is_empty(box) {
    return aabb_empty();
  }
  var moved = Aabb();
  for (var i = 0u; i < 3u; i++) {
    let from_min = matrix[i].xyz * box.min[i];
    let from_max = matrix[i].xyz * box.max[i];
    // Chosen by the sign of the entry, because min and max would drop a NaN.
    let mirrors = matrix[i].xyz < vec3f();
    moved.min += select(from_min, from_max, mirrors);
    moved.max += select(from_max, from_min, mirrors);
  }
  return Aabb(moved.min + matrix[3].xyz, moved.max + matrix[3].xyz);
}

// The bounds of the box after a rotation and a translation. An empty box stays empty.
fn aabb_transform_rigid(box: Aabb, transform: Transform) -> Aabb {
  let x = vec4f(quat_rotate(transform.rotation, vec3f(1.0, 0.0, 0.0)), 0.0);
  let y = vec4f(quat_rotate(transform.rotation, vec3f(0.0, 1.0, 0.0)), 0.0);
  let z = vec4f(quat_rotate(transform.rotation, vec3f(0.0, 0.0, 1.0)), 0.0);
  return aabb_transform(box, mat4x4f(x, y, z, vec4f(transform.translation, 1.0)));
}

// Whether the point is in the box or on it.
fn aabb_contains_point(box: Aabb, point: vec3f) -> bool {
  return all((box.min <= point) & (point <= box.max));
}

// Whether every point of `inner` is in `outer`, which holds for any empty `inner`.
fn aabb_contains_aabb(outer: Aabb, inner: Aabb) -> bool {
  return aabb_is_empty(inner) | all((outer.min <= inner.min) & (inner.max <= outer.max));
}

// Whether the boxes share a point. Touching counts; an empty box overlaps nothing.
fn aabb_overlaps(a: Aabb, b: Aabb) -> bool {
  return all(max(a.min, b.min) <= min(a.max, b.max));
}

// The nearest point of a box that is not empty: `point` itself when it is inside.
fn aabb_closest_point(box: Aabb, point: vec3f) -> vec3f {
  return vec3_clamp(point, box.min, box.max);
}

// The squared distance to the box: 0 inside it, SCALAR_MAX when it is empty, NaN or infinite.
fn aabb_distance_sq(box: Aabb, point: vec3f) -> f32 {
  let distance_sq = vec3_distance_sq(aabb_closest_point(box, point), point);
  return select(SCALAR_MAX, distance_sq, aabb_is_valid(box));
}

// Whether min > max on some axis, whatever the other axes hold. Either may be infinite.
fn aabb_is_empty(box: Aabb) -> bool {
  let min_bits = bitcast<vec3i>(box.min);
  let max_bits = bitcast<vec3i>(box.max);
  let min_magnitude = min_bits & vec3i(i32(SCALAR_MAGNITUDE_MASK));
  let max_magnitude = max_bits & vec3i(i32(SCALAR_MAGNITUDE_MASK));
  // Signed magnitudes order as the floats do, with -0 equal to 0.
  let lower = select(min_magnitude, -min_magnitude, min_bits < vec3i());
  let upper = select(max_magnitude, -max_magnitude, max_bits < vec3i());
  let has_no_nan = max(min_magnitude, max_magnitude) <= vec3i(i32(SCALAR_INFINITY_BITS));
  return any((lower > upper) & has_no_nan);
}

// Whether the box is finite and not empty.
fn aabb_is_valid(box: Aabb) -> bool {
  return vec3_is_valid(box.min) & vec3_is_valid(box.max) & all(box.min <= box.max);
}

// Whether the box reaches no further than 1e9 from the origin along any axis.
fn aabb_is_bounded(box: Aabb) -> bool {
  return all((box.min >= vec3f(-AABB_MAX_BOUNDED)) & (box.max <= vec3f(AABB_MAX_BOUNDED)));
}

// Whether the box is both valid and bounded.
fn aabb_is_sane(box: Aabb) -> bool {
  return aabb_is_valid(box) & aabb_is_bounded(box);
}

// Whether all six numbers are within 2^40 of zero. Any other box is culled only when empty.
fn aabb_is_in_range(box: Aabb) -> bool {
  return vec3_is_in_range(box.min) & vec3_is_in_range(box.max);
}

// The furthest corner along `direction` of a box that is not empty. A tie goes to `max`.
fn aabb_support(box: Aabb, direction: vec3f) -> vec3f {
  return select(box.max, box.min, direction < vec3f());
}
