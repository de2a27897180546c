// The main page's ground, under the sky.

fn grass(at: vec2f) -> vec3f {
  return mix(vec3f(0.09, 0.22, 0.04), vec3f(0.32, 0.33, 0.08), 0.75 * noise(at / 70.0) + 0.25 * noise(at / 11.0));
}

fn streets(at: vec2f, blur: vec2f) -> vec3f {
  let offset = abs(fract(at / BLOCK_PITCH + 0.5) - 0.5) * BLOCK_PITCH;
  // Across and along the nearest road.
  let is_x = offset.x < offset.y;
  let road = select(offset.yx, offset, is_x);
  let width = select(blur.yx, blur, is_x);
  var color = vec3f(0.3, 0.28, 0.27);
  if all(abs(at) < vec2f(BLOCK_PITCH)) && road.x > 10.5 { color = grass(at); }
  color = mix(color, vec3f(0.05, 0.055, 0.065), stripe(road.x, 7.5, width.x));
  let between_junctions = step(13.0, road.y);
  let dashes = stripe(road.x - 3.7, 0.1, width.x) * step(0.5, fract(road.y / 6.0));
  let bars = mix(step(0.5, fract(road.x / 1.4)), 0.5, saturate(width.x));
  let crossing = stripe(road.y - 10.0, 1.5, width.y) * step(road.x, 7.0) * bars;
  color = mix(color, vec3f(0.75), dashes * between_junctions + crossing);
  return mix(color, vec3f(0.9, 0.6, 0.1), stripe(road.x, 0.18, width.x) * between_junctions);
}

fn ground(position: vec3f, blur: vec2f) -> vec3f {
  var color: vec3f;
  if all(abs(position.xz) < vec2f(look.city_radius)) { color = streets(position.xz, blur); } else { color = grass(position.xz); }
  color *= daylight(vec3f(0, 1, 0));
  let pixel = max(blur.x, blur.y);
  if look.color_mode != COLOR_LIT { color = vec3f(0.8, 0.9, 1.2) * dot(color, vec3f(0.15)); }
  if look.color_mode == COLOR_DISTANCE {
    let away = distance(position.xz, look.point.xz);
    color = mix(color, PALETTE_NEAR * 2.0, stripe(away, 3.0, pixel) + stripe(away - 12.0, 0.6, pixel));
  }
  return with_frustum(color, position, pixel);
}

@fragment
fn backdrop_fragment(in: Backdrop) -> @location(0) vec4f {
  let ray = normalize(in.ray);
  let position = ground_under(ray);
  let blur = max(fwidth(position.xz), vec2f(1e-3));
  if ray.y < 0.0 { return to_screen(with_fog(ground(position, blur), position)); }
  return to_screen(cloudy_sky(ray));
}

// Stands over the point that distances start from.
@vertex
fn beam_vertex(@builtin(vertex_index) index: u32) -> Guide {
  let corner = array(vec2f(0, 0), vec2f(3, 220), vec2f(-3, 220))[index];
  let offset = normalize(frame.right) * corner.x + vec3f(0, corner.y, 0);
  return guide_at(look.point + offset, select(0.0, 1.0, index == 0u));
}
