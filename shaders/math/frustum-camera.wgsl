// #include ./conventions.wgsl
// #include ./frustum-planes.wgsl
// #include ./mat4-algebra.wgsl
// #include ./plane.wgsl
// #include ./types.wgsl
// #include ./vec3.wgsl

// Planes come from matrices as in Gribb and Hartmann, "Fast Extraction of Viewing Frustum Planes
// from the World-View-Projection Matrix", 2001.
//
// The planes built here carry f32 error that the pad of the tests does not cover. To be sure that
// nothing visible is culled, build the frustum on the CPU and upload it. A shader cannot throw:
// arguments that the CPU functions reject give a meaningless frustum here.

const FRUSTUM_F32_NOISE = 4.0 * 0x1p-23f;
const FRUSTUM_F64_NOISE = 16.0 * 0x1p-52f;

// What a view-projection matrix sees, with unit normals. A far plane that the matrix cannot tell
// from an infinite one becomes plane_at_infinity().
fn frustum_from_matrix(view_projection: mat4x4f, depth: u32) -> Frustum {
  return frustum_from_matrices(mat4_identity(), view_projection, depth);
}

// As frustum_from_matrix of projection * view, but more precise far from the origin.
fn frustum_from_matrices(view: mat4x4f, projection: mat4x4f, depth: u32) -> Frustum {
  let rows = transpose(projection);
  let range = DEPTH_RANGES[depth];
  let toward_far = sign(range.y - range.x);
  let near = toward_far * (rows[2] - range.x * rows[3]);
  let far = toward_far * (range.y * rows[3] - rows[2]);
  // At infinity the z and w rows cancel, and what rounding leaves of the normal points anywhere.
  // At depth 0 nothing is subtracted, so even a tiny normal keeps all of its digits.
  let noise = select(FRUSTUM_F32_NOISE, FRUSTUM_F64_NOISE, range.y == 0.0) * length(rows[3].xyz);
  let is_infinite = length(far.xyz) <= noise;
  return frustum_create(
    plane_from_coefficients(near * view),
    plane_from_coefficients(select(far, vec4f(0.0, 0.0, 0.0, 1.0), is_infinite) * view),
    plane_from_coefficients((rows[3] + rows[0]) * view),
    plane_from_coefficients((rows[3] - rows[0]) * view),
    plane_from_coefficients((rows[3] - rows[1]) * view),
    plane_from_coefficients((rows[3] + rows[1]) * view),
  );
}

// What a perspective camera sees, with no matrix in between. `far` may be FAR_INFINITE.
fn frustum_from_camera(camera: PerspectiveCamera) -> Frustum {
  let forward = vec3_normalize(camera.forward);
  let side = vec3_normalize(cross(forward, camera.up));
  let right = side * -HANDEDNESS_FORWARD_Z[camera.handedness];
  let up = cross(side, forward);
  let slope_y = tan(camera.fov_y / 2.0);
  let slope_x = slope_y * camera.aspect;
  let start = dot(forward, camera.position);
  var far = plane_at_infinity();
  if camera.far < FAR_INFINITE {
    far = Plane(-forward, -(start + camera.far));
  }
  return frustum_create(
    Plane(forward, start + camera.near),
    far,
    plane_from_point_normal(camera.position, forward * slope_x + right),
    plane_from_point_normal(camera.position, forward * slope_x - right),
    plane_from_point_normal(camera.position, forward * slope_y - up),
    plane_from_point_normal(camera.position, forward * slope_y + up),
  );
}

// What a parallel projection sees, in view space. `near` may be negative and `far` FAR_INFINITE.
fn frustum_orthographic(volume: ViewVolume) -> Frustum {
  let x = sign(volume.right - volume.left);
  let y = sign(volume.top - volume.bottom);
  let z = HANDEDNESS_FORWARD_Z[volume.handedness];
  var far = plane_at_infinity();
  if volume.far < FAR_INFINITE {
    far = Plane(vec3f(0.0, 0.0, -z), -volume.far);
  }
  return frustum_create(
    Plane(vec3f(0.0, 0.0, z), volume.near),
    far,
    Plane(vec3f(x, 0.0, 0.0), x * volume.left),
    Plane(vec3f(-x, 0.0, 0.0), -x * volume.right),
    Plane(vec3f(0.0, -y, 0.0), -y * volume.top),
    Plane(vec3f(0.0, y, 0.0), y * volume.bottom),
  );
}
