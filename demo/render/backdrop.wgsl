// The sky and the ground, as one triangle behind everything.

struct Backdrop {
  @builtin(position) clip: vec4f,
  @location(0) ray: vec3f,
}

@vertex
fn backdrop_vertex(@builtin(vertex_index) corner: u32) -> Backdrop {
  let at = array(vec2f(-1, -1), vec2f(3, -1), vec2f(-1, 3))[corner];
  return Backdrop(vec4f(at, 0, 1), frame.forward + frame.right * at.x + frame.up * at.y);
}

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

// Positive within the frustum that is culled for.
fn frustum_clearance(position: vec3f) -> f32 {
  var least = 1e9;
  for (var side = 0; side < 6; side++) {
    least = min(least, dot(frame.planes[side].xyz, position) - frame.planes[side].w);
  }
  return least;
}

fn ground(position: vec3f, blur: vec2f) -> vec3f {
  var color: vec3f;
  if all(abs(position.xz) < vec2f(frame.city_radius)) { color = streets(position.xz, blur); } else { color = grass(position.xz); }
  color *= daylight(vec3f(0, 1, 0));
  let pixel = max(blur.x, blur.y);
  if frame.color_mode != COLOR_LIT { color = vec3f(0.8, 0.9, 1.2) * dot(color, vec3f(0.15)); }
  if frame.color_mode == COLOR_DISTANCE {
    let away = distance(position, frame.point.xyz);
    color = mix(color, PALETTE_NEAR * 2.0, stripe(away, 3.0, pixel) + stripe(away - 12.0, 0.6, pixel));
  }
  if frame.is_observer != 0.0 {
    let clearance = frustum_clearance(position);
    color = select(vec3f(0.7, 0.85, 1.3) * dot(color, vec3f(0.1)), color * 1.3 + vec3f(0.05, 0.035, 0.01), clearance > 0.0);
    color = mix(color, vec3f(1.5, 1.0, 0.3), stripe(clearance, pixel * 0.4, pixel));
  }
  return color;
}

@fragment
fn backdrop_fragment(in: Backdrop) -> @location(0) vec4f {
  let ray = normalize(in.ray);
  let position = frame.eye + ray * frame.eye.y / max(-ray.y, 1e-4);
  let blur = max(fwidth(position.xz), vec2f(1e-3));
  if ray.y < 0.0 { return to_screen(with_fog(ground(position, blur), position)); }

  let overhead = ray.xz / (ray.y + 0.12) * vec2f(1.1, 2.6);
  let density = 0.6 * noise(overhead) + 0.28 * noise(overhead * 2.7) + 0.12 * noise(overhead * 7.1);
  let cloud = smoothstep(0.52, 0.85, density) * smoothstep(0.03, 0.25, ray.y);
  let disc = smoothstep(0.9994, 0.9997, dot(ray, SUN)) * vec3f(6, 4, 2);
  return to_screen(mix(sky(ray), vec3f(1.0, 0.62, 0.5), cloud * 0.6) + disc);
}
