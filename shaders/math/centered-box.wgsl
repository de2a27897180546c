// #include ./aabb.wgsl
// #include ./scalar.wgsl
// #include ./types.wgsl
// #include ./vec3.wgsl

// The box that holds nothing: extents of -1 at the origin.
fn centered_box_empty() -> CenteredBox {
  return CenteredBox(vec3f(), vec3f(-1.0));
}

// The same box by its centre and half sizes. An empty box stays empty.
fn centered_box_from_aabb(box: Aabb) -> CenteredBox {
  let none = centered_box_empty();
  let is_empty = aabb_is_empty(box);
  return CenteredBox(
    select(aabb_center(box), none.center, is_empty),
    select(aabb_extents(box), none.extents, is_empty),
  );
}

// The same box by its corners. An empty box stays empty.
fn centered_box_to_aabb(box: CenteredBox) -> Aabb {
  let none = aabb_empty();
  let is_empty = centered_box_is_empty(box);
  return Aabb(
    select(centered_box_min(box), none.min, is_empty),
    select(centered_box_max(box), none.max, is_empty),
  );
}

// The full width, height and depth.
fn centered_box_size(box: CenteredBox) -> vec3f {
  return 2.0 * box.extents;
}

// The corner with the lowest coordinates.
fn centered_box_min(box: CenteredBox) -> vec3f {
  return box.center - box.extents;
}

// The corner with the highest coordinates.
fn centered_box_max(box: CenteredBox) -> vec3f {
  return box.center + box.extents;
}

// How far the box reaches from its centre along a unit direction.
fn centered_box_reach(box: CenteredBox, direction: vec3f) -> f32 {
  return dot(abs(direction), box.extents);
}

// The bounds of the box under an affine matrix, which may shear or mirror; its last row is not
// read. An empty box stays empty. Nothing is padded. The translation may cancel the moved centre,
// so to cull the result, pad it from the magnitudes of the inputs.
fn centered_box_transform(box: CenteredBox, matrix: mat4x4f) -> CenteredBox {
  let linear = mat3x3f(matrix[0].xyz, matrix[1].xyz, matrix[2].xyz);
  let absolute = mat3x3f(abs(linear[0]), abs(linear[1]), abs(linear[2]));
  let none = centered_box_empty();
  let is_empty = centered_box_is_empty(box);
  return CenteredBox(
    select(linear * box.center + matrix[3].xyz, none.center, is_empty),
    select(absolute * box.extents, none.extents, is_empty),
  );
}

// Whether the point is in the box or on it.
fn centered_box_contains_point(box: CenteredBox, point: vec3f) -> bool {
  return aabb_contains_point(centered_box_to_aabb(box), point);
}

// Whether every point of `inner` is in `outer`, which holds for any empty `inner`.
fn centered_box_contains_box(outer: CenteredBox, inner: CenteredBox) -> bool {
  return aabb_contains_aabb(centered_box_to_aabb(outer), centered_box_to_aabb(inner));
}

// The squared distance to the box: 0 inside it, SCALAR_MAX when it is empty, NaN or infinite.
fn centered_box_distance_sq(box: CenteredBox, point: vec3f) -> f32 {
  let gap = max(abs(point - box.center) - box.extents, vec3f());
  return select(SCALAR_MAX, vec3_length_sq(gap), centered_box_is_valid(box));
}

// Whether some extent is negative, whatever the other numbers are.
fn centered_box_is_empty(box: CenteredBox) -> bool {
  // The negative floats run from just past -0 to -infinity; NaN lies beyond.
  let past_negative_zero = bitcast<vec3u>(box.extents) - vec3u(0x80000001u);
  return any(past_negative_zero < vec3u(SCALAR_INFINITY_BITS));
}

// Whether the box is finite and not empty.
fn centered_box_is_valid(box: CenteredBox) -> bool {
  return vec3_is_valid(box.center) & vec3_is_valid(box.extents) & !centered_box_is_empty(box);
}
