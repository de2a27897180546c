// #include ./conventions.wgsl
// #include ./mat4-algebra.wgsl
// #include ./types.wgsl
// #include ./vec3.wgsl

// A shader cannot throw: arguments that the CPU functions reject give a meaningless matrix here.

// The view matrix, from world to view space, of a camera at `eye` that faces `focus`.
fn mat4_look_at(eye: vec3f, focus: vec3f, up: vec3f, handedness: u32) -> mat4x4f {
  let forward = vec3_normalize(focus - eye);
  let side = vec3_normalize(cross(forward, up));
  let x = side * -HANDEDNESS_FORWARD_Z[handedness];
  let y = cross(side, forward);
  let z = forward * HANDEDNESS_FORWARD_Z[handedness];
  return transpose(mat4x4f(
    vec4f(x, -dot(x, eye)),
    vec4f(y, -dot(y, eye)),
    vec4f(z, -dot(z, eye)),
    vec4f(0.0, 0.0, 0.0, 1.0),
  ));
}

// A symmetric perspective projection. `far` may be FAR_INFINITE.
fn mat4_perspective(view: Perspective, depth: u32) -> mat4x4f {
  let top = view.near * tan(view.fov_y / 2.0);
  let right = top * view.aspect;
  let volume = ViewVolume(-right, right, -top, top, view.near, view.far, view.handedness);
  return mat4_perspective_off_axis(volume, depth);
}

// A perspective projection through any rectangle on the near plane. `far` may be FAR_INFINITE.
fn mat4_perspective_off_axis(view: ViewVolume, depth: u32) -> mat4x4f {
  let size = vec2f(view.right - view.left, view.top - view.bottom);
  let skew = vec2f(view.right + view.left, view.top + view.bottom) / size;
  let z = HANDEDNESS_FORWARD_Z[view.handedness];
  let range = DEPTH_RANGES[depth];
  let span = range.y - range.x;
  let k = select(view.near / (view.far - view.near), 0.0, view.far >= FAR_INFINITE);
  return mat4x4f(
    vec4f(2.0 * view.near / size.x, 0.0, 0.0, 0.0),
    vec4f(0.0, 2.0 * view.near / size.y, 0.0, 0.0),
    vec4f(-skew, range.y + span * k, 1.0) * z,
    vec4f(0.0, 0.0, -span * view.near * (1.0 + k), 0.0),
  );
}

// A parallel projection. `near` may be negative; `far` is finite, as depth is linear.
fn mat4_orthographic(view: ViewVolume, depth: u32) -> mat4x4f {
  let size = vec2f(view.right - view.left, view.top - view.bottom);
  let shift = vec2f(view.right + view.left, view.top + view.bottom) / size;
  let range = DEPTH_RANGES[depth];
  let slope = (range.y - range.x) / (view.far - view.near);
  var matrix = mat4_from_scale(vec3f(2.0 / size, HANDEDNESS_FORWARD_Z[view.handedness] * slope));
  matrix[3] = vec4f(-shift, range.x - slope * view.near, 1.0);
  return matrix;
}

// The projection with `near_plane` as its near plane, for mirrors and portals. The plane is in view
// space and faces away from the camera. The far plane tilts, but cuts nothing from the old view.
// After Lengyel, "Oblique View Frustum Depth Projection and Clipping", 2005.
fn mat4_oblique(projection: mat4x4f, near_plane: Plane, depth: u32) -> mat4x4f {
  let range = DEPTH_RANGES[depth];
  let row = vec4f(near_plane.normal, -near_plane.offset);
  let clip = row * mat4_invert(projection);
  let at_farthest_corner = abs(clip.x) + abs(clip.y) + clip.z * range.y + clip.w;
  var rows = transpose(projection);
  rows[2] = range.x * rows[3] + (range.y - range.x) / at_farthest_corner * row;
  return transpose(rows);
}
