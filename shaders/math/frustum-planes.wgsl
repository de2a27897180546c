// #include ./mat4-algebra.wgsl
// #include ./plane.wgsl
// #include ./scalar.wgsl
// #include ./types.wgsl
// #include ./vec3.wgsl

const FRUSTUM_NEAR = 0u;
const FRUSTUM_FAR = 1u;
const FRUSTUM_LEFT = 2u;
const FRUSTUM_RIGHT = 3u;
const FRUSTUM_TOP = 4u;
const FRUSTUM_BOTTOM = 5u;

// A frustum of six planes with inward normals, one argument each.
fn frustum_create(
  near: Plane,
  far: Plane,
  left: Plane,
  right: Plane,
  top: Plane,
  bottom: Plane,
) -> Frustum {
  return Frustum(array(near, far, left, right, top, bottom));
}

// A frustum of six planes: near, far, left, right, top, bottom.
fn frustum_from_planes(planes: array<Plane, 6>) -> Frustum {
  return Frustum(planes);
}

// The plane on one side, such as FRUSTUM_NEAR.
fn frustum_get_plane(frustum: Frustum, side: u32) -> Plane {
  return frustum.planes[side];
}

// The frustum with the plane on one side replaced.
fn frustum_with_plane(frustum: Frustum, side: u32, replacement: Plane) -> Frustum {
  var result = frustum;
  result.planes[side] = replacement;
  return result;
}

// The same frustum with unit normals, which the camera and matrix factories already give.
fn frustum_normalize(frustum: Frustum) -> Frustum {
  var result = frustum;
  for (var i = 0u; i < 6u; i++) {
    result.planes[i] = plane_normalize(result.planes[i]);
  }
  return result;
}

// The frustum with every plane moved outward by a distance, or inward by a negative one.
fn frustum_expand(frustum: Frustum, amount: f32) -> Frustum {
  var result = frustum;
  for (var i = 0u; i < 6u; i++) {
    result.planes[i].offset -= amount * length(result.planes[i].normal);
  }
  return result;
}

// The frustum moved by an invertible matrix, as points are. Normals stay unit and inward.
fn frustum_transform(frustum: Frustum, matrix: mat4x4f) -> Frustum {
  let inverse = mat4_invert(matrix);
  var result = frustum;
  for (var i = 0u; i < 6u; i++) {
    let plane = result.planes[i];
    result.planes[i] = plane_from_coefficients(vec4f(plane.normal, -plane.offset) * inverse);
  }
  return result;
}

// Whether the planes are finite and no normal is zero, except for an infinite far plane.
fn frustum_is_valid(frustum: Frustum) -> bool {
  var is_valid = true;
  for (var i = 0u; i < 6u; i++) {
    let plane = frustum.planes[i];
    is_valid &= vec3_is_valid(plane.normal) & scalar_is_valid(plane.offset);
    is_valid &= any(plane.normal != vec3f()) | ((i == FRUSTUM_FAR) & plane_is_at_infinity(plane));
  }
  return is_valid;
}

// Whether all six pairs of planes are exactly equal.
fn frustum_equals(a: Frustum, b: Frustum) -> bool {
  var is_equal = true;
  for (var i = 0u; i < 6u; i++) {
    is_equal &= plane_equals(a.planes[i], b.planes[i]);
  }
  return is_equal;
}
