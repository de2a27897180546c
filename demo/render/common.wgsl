// Mirrored by `lookUniforms` in uniforms.ts.
struct Look {
  // What distances are measured from.
  point: vec3f,
  color_mode: f32,
  // 0 in the field.
  city_radius: f32,
}

@group(0) @binding(3) var<uniform> look: Look;

// Thinner where colours carry meaning.
fn with_fog(color: vec3f, position: vec3f) -> vec3f {
  let is_plain = look.color_mode == COLOR_LIT && frame.is_observer == 0.0;
  return fogged(color, position, select(3.0, 1.35, is_plain));
}
