// Mirrored by `frameUniforms` in uniforms.ts.
struct Frame {
  view_projection: mat4x4f,
  eye: vec3f,
  far: f32,
  forward: vec3f,
  color_mode: f32,
  right: vec3f,
  is_observer: f32,
  up: vec3f,
  // 0 in the field.
  city_radius: f32,
  // What distances are measured from.
  point: vec4f,
  // The frustum that is culled for: its planes, then its apex and four far corners.
  planes: array<vec4f, 6>,
  corners: array<vec4f, 5>,
}

@group(0) @binding(0) var<uniform> frame: Frame;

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

// Complete at the far plane, so that nothing pops there. Thinner where colours carry meaning.
fn with_fog(color: vec3f, position: vec3f) -> vec3f {
  let offset = position - frame.eye;
  let depth = min(length(offset) / frame.far, 1.0);
  let is_plain = frame.color_mode == COLOR_LIT && frame.is_observer == 0.0;
  let amount = smoothstep(0.0, 1.0, pow(depth, select(3.0, 1.35, is_plain)));
  return mix(color, sky(normalize(offset)), amount);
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
