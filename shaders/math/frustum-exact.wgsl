// #include ./aabb.wgsl
// #include ./frustum-queries.wgsl
// #include ./plane.wgsl
// #include ./types.wgsl

// The separating axes of a box and a frustum are the frustum's normals, each of its edges crossed
// with a box axis, and the box axes. The half-space that bounds the frustum along each of them is a
// sum of one, two or three of its planes with weights that are not negative (Farkas' lemma). Such a
// sum holds the frustum however its weights are rounded, and needs no corners, finite or not.

// Whether the box and the frustum share a point. It never rejects a box that touches, and may keep
// one that misses by about 2^-17 of its coordinates, or more past a sharp edge. Oblique and infinite
// frustums are as exact. An empty box is outside; one with a NaN or beyond 2^40 is kept.
fn frustum_intersects_aabb_exact(frustum: Frustum, box: Aabb) -> bool {
  let by_planes = frustum_containment(frustum, box);
  if by_planes != CONTAINMENT_INTERSECTING {
    return by_planes == CONTAINMENT_INSIDE;
  }
  if !aabb_is_in_range(box) {
    return true;
  }
  // Each plane is padded before the sum, because cancelling normals do not cancel their errors.
  let magnitude = max(abs(box.min), abs(box.max));
  var padded: array<vec4f, 6>;
  for (var i = 0u; i < 6u; i++) {
    let plane = frustum.planes[i];
    let pad = PLANE_RELATIVE_PAD * (dot(abs(plane.normal), magnitude) + abs(plane.offset));
    padded[i] = vec4f(plane.normal, plane.offset - pad);
  }
  for (var i = 0u; i < 6u; i++) {
    for (var j = i + 1u; j < 6u; j++) {
      // The last round, with k = 6, sums the pair alone.
      for (var k = j + 1u; k <= 6u; k++) {
        let planes = mat3x4f(padded[i], padded[j], padded[min(k, 5u)]);
        let rows = transpose(planes);
        for (var axis = 0u; axis < 3u; axis++) {
          // These weights cancel one component of a pair's normal, or two of a triple's.
          let other = select(rows[(axis + 1u) % 3u], vec3f(0.0, 0.0, 1.0), k == 6u);
          let weights = abs(cross(rows[axis], other));
          let largest = max(max(weights.x, weights.y), max(weights.z, 0x1p-60f));
          let sum = planes * (weights / largest);
          if dot(sum.xyz, aabb_support(box, sum.xyz)) + PLANE_ABSOLUTE_PAD < sum.w {
            return false;
          }
        }
      }
    }
  }
  return true;
}
