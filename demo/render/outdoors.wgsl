// The light, the fog and the sky of every scene.
// #include frame.wgsl

const SUN = normalize(vec3f(-0.5, 0.3, -0.8));
const SUNLIGHT = vec3f(1.9, 1.25, 0.7);

fn hash(cell: vec2f) -> f32 {
  let seed = bitcast<vec2u>(vec2i(floor(cell))) * vec2u(1597334677u, 3812015801u);
  let mixed = (seed.x ^ seed.y) * 1597334677u;
  return f32(((mixed ^ (mixed >> 15u)) * 2246822519u) >> 8u) / 16777216.0;
}

fn noise(position: vec2f) -> f32 {
  let t = smoothstep(vec2f(0), vec2f(1), fract(position));
  let low = mix(hash(position), hash(position + vec2f(1, 0)), t.x);
  let high = mix(hash(position + vec2f(0, 1)), hash(position + vec2f(1, 1)), t.x);
  return mix(low, high, t.y);
}

fn sky(direction: vec3f) -> vec3f {
  let toward_sun = max(dot(direction, SUN), 0.0);
  let glow = toward_sun * toward_sun * toward_sun;
  let horizon = mix(vec3f(0.5, 0.42, 0.52), vec3f(1.15, 0.6, 0.3), glow);
  let height = 1.0 - exp(-5.0 * max(direction.y, 0.0));
  return mix(horizon, vec3f(0.06, 0.17, 0.46), height) + vec3f(0.9, 0.5, 0.2) * pow(toward_sun, 90.0);
}

fn daylight(normal: vec3f) -> vec3f {
  let ambient = mix(vec3f(0.13, 0.14, 0.22), vec3f(0.42, 0.47, 0.64), normal.y * 0.5 + 0.5);
  let bounce = vec3f(0.16, 0.1, 0.07) * max(dot(normal, vec3f(-0.7, 0, 0.7)), 0.0);
  return ambient + bounce + SUNLIGHT * max(dot(normal, SUN), 0.0);
}

// Complete at the far plane, so that nothing pops there. A higher `clarity` starts it later.
fn fogged(color: vec3f, position: vec3f, clarity: f32) -> vec3f {
  let offset = position - frame.eye;
  let depth = min(length(offset) / frame.far, 1.0);
  return mix(color, sky(normalize(offset)), smoothstep(0.0, 1.0, pow(depth, clarity)));
}

fn to_screen(color: vec3f) -> vec4f {
  let compressed = color / sqrt(1.0 + color * color * 0.6);
  return vec4f(pow(max(compressed, vec3f(0)), vec3f(1.0 / 2.2)), 1);
}

// How much of a pixel `blur` wide lies within `half_width` of 0.
fn stripe(offset: f32, half_width: f32, blur: f32) -> f32 {
  let low = max(offset - blur * 0.5, -half_width);
  let high = min(offset + blur * 0.5, half_width);
  return saturate((high - low) / blur);
}

// One triangle behind everything.
struct Backdrop {
  @builtin(position) clip: vec4f,
  @location(0) ray: vec3f,
}

@vertex
fn backdrop_vertex(@builtin(vertex_index) corner: u32) -> Backdrop {
  let at = array(vec2f(-1, -1), vec2f(3, -1), vec2f(-1, 3))[corner];
  return Backdrop(vec4f(at, 0, 1), frame.forward + frame.right * at.x + frame.up * at.y);
}

fn ground_under(ray: vec3f) -> vec3f {
  return frame.eye + ray * frame.eye.y / max(-ray.y, 1e-4);
}

// Shows an observer which part of the ground is in the frustum.
fn with_frustum(ground_color: vec3f, position: vec3f, pixel: f32) -> vec3f {
  if frame.is_observer == 0.0 { return ground_color; }
  let clearance = frustum_clearance(position);
  let outside = vec3f(0.7, 0.85, 1.3) * dot(ground_color, vec3f(0.1));
  let color = select(outside, ground_color * 1.3 + vec3f(0.05, 0.035, 0.01), clearance > 0.0);
  return mix(color, vec3f(1.5, 1.0, 0.3), stripe(clearance, pixel * 0.4, pixel));
}

fn cloudy_sky(ray: vec3f) -> vec3f {
  let overhead = ray.xz / (ray.y + 0.12) * vec2f(1.1, 2.6);
  let density = 0.6 * noise(overhead) + 0.28 * noise(overhead * 2.7) + 0.12 * noise(overhead * 7.1);
  let cloud = smoothstep(0.52, 0.85, density) * smoothstep(0.03, 0.25, ray.y);
  let disc = smoothstep(0.9994, 0.9997, dot(ray, SUN)) * vec3f(6, 4, 2);
  return mix(sky(ray), vec3f(1.0, 0.62, 0.5), cloud * 0.6) + disc;
}
