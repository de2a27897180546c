// #include ./plane.wgsl
// #include ./types.wgsl

// These tests take one plane at a time and pad the shape, so they never reject one that touches the
// frustum, but may keep one that lies just outside, or a large one that passes outside an edge or a
// corner. A shape with a NaN or a magnitude beyond 2^40 is behind no plane, unless it is empty.

// How many planes the point is behind, 0 to 6.
fn frustum_classify_point(frustum: Frustum, point: vec3f) -> u32 {
  return frustum_classify_sphere(frustum, Sphere(point, 0.0));
}

// How many planes all of the sphere is behind: 6 when it is empty.
fn frustum_classify_sphere(frustum: Frustum, sphere: Sphere) -> u32 {
  var count = 0u;
  for (var i = 0u; i < 6u; i++) {
    count += u32(plane_excludes_sphere(frustum.planes[i], sphere));
  }
  return count;
}

// How many planes all of the box is behind: 6 when it is empty.
fn frustum_classify_aabb(frustum: Frustum, box: Aabb) -> u32 {
  var count = 0u;
  for (var i = 0u; i < 6u; i++) {
    count += u32(plane_excludes_aabb(frustum.planes[i], box));
  }
  return count;
}

// Whether the point is behind no plane. The surface is inside.
fn frustum_contains_point(frustum: Frustum, point: vec3f) -> bool {
  return frustum_classify_point(frustum, point) == 0u;
}

// False only when the sphere is empty or wholly behind one plane.
fn frustum_intersects_sphere(frustum: Frustum, sphere: Sphere) -> bool {
  return frustum_classify_sphere(frustum, sphere) == 0u;
}

// False only when the box is empty or wholly behind one plane.
fn frustum_intersects_aabb(frustum: Frustum, box: Aabb) -> bool {
  return frustum_classify_aabb(frustum, box) == 0u;
}

// Where the box lies, as a CONTAINMENT constant. Outside and inside are reported only when certain.
fn frustum_containment(frustum: Frustum, box: Aabb) -> u32 {
  var is_inside = true;
  for (var i = 0u; i < 6u; i++) {
    is_inside &= plane_includes_aabb(frustum.planes[i], box);
  }
  let when_kept = select(CONTAINMENT_INTERSECTING, CONTAINMENT_INSIDE, is_inside);
  return select(CONTAINMENT_OUTSIDE, when_kept, frustum_intersects_aabb(frustum, box));
}
