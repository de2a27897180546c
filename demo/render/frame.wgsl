// Mirrored by `frameUniforms` in frame.ts.
struct Frame {
  view_projection: mat4x4f,
  eye: vec3f,
  far: f32,
  forward: vec3f,
  is_observer: f32,
  right: vec3f,
  up: vec3f,
  // The frustum that is culled for: its planes, then its apex and four far corners.
  planes: array<vec4f, 6>,
  corners: array<vec4f, 5>,
}

@group(0) @binding(0) var<uniform> frame: Frame;

// Positive within the frustum that is culled for.
fn frustum_clearance(position: vec3f) -> f32 {
  var least = 1e9;
  for (var side = 0; side < 6; side++) {
    least = min(least, dot(frame.planes[side].xyz, position) - frame.planes[side].w);
  }
  return least;
}
