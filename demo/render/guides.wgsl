// The frustum as an observer sees it.
// #include frame.wgsl

struct Guide {
  @builtin(position) clip: vec4f,
  @location(0) height: f32,
  @location(1) opacity: f32,
}

fn guide_at(position: vec3f, opacity: f32) -> Guide {
  return Guide(frame.view_projection * vec4f(position, 1), position.y, opacity);
}

@vertex
fn edge_vertex(@builtin(vertex_index) index: u32) -> Guide {
  return guide_at(frame.corners[array(0, 1, 0, 2, 0, 3, 0, 4, 1, 2, 2, 3, 3, 4, 4, 1)[index]].xyz, 0.95);
}

@vertex
fn side_vertex(@builtin(vertex_index) index: u32) -> Guide {
  let corner = array(0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 1)[index];
  return guide_at(frame.corners[corner].xyz, select(0.01, 0.1, corner == 0));
}

@fragment
fn guide_fragment(in: Guide) -> @location(0) vec4f {
  return vec4f(1, 0.85, 0.5, 1) * in.opacity * step(0.0, in.height);
}
