// Builds the pyramid: its base from the depth texture, then each level from the one below.
// #include ./pyramid.wgsl

// Pixels each way under a texel of the base.
override FOOTPRINT: u32 = 1u;
override SAMPLES: u32 = 1u;
override REVERSED: bool = false;

// The level to write, and the one below it.
@group(0) @binding(0) var<uniform> levels: array<Level, 2>;
@group(0) @binding(1) var depth: texture_2d<f32>;
@group(0) @binding(2) var depth_samples: texture_multisampled_2d<f32>;

fn farness(value: f32) -> f32 {
  return select(value, -value, REVERSED);
}

// Past the edge this repeats the last pixel, which changes no maximum.
fn pixel_under(texel: vec2u, index: u32, size: vec2u) -> vec2u {
  return min(texel * FOOTPRINT + vec2u(index % FOOTPRINT, index / FOOTPRINT), size - 1u);
}

@compute @workgroup_size(64)
fn reduce_depth(@builtin(global_invocation_id) id: vec3u) {
  let level = levels[0];
  let size = textureDimensions(depth);
  let texel = min(id.xy, vec2u(level.width, level.height) - 1u);
  var farthest = -1.0;
  for (var index = 0u; index < FOOTPRINT * FOOTPRINT; index++) {
    farthest = max(farthest, farness(textureLoad(depth, pixel_under(texel, index, size), 0).x));
  }
  store_texel(level, id.xy, farthest);
}

@compute @workgroup_size(64)
fn reduce_samples(@builtin(global_invocation_id) id: vec3u) {
  let level = levels[0];
  let size = textureDimensions(depth_samples);
  let texel = min(id.xy, vec2u(level.width, level.height) - 1u);
  var farthest = -1.0;
  for (var index = 0u; index < FOOTPRINT * FOOTPRINT; index++) {
    let pixel = pixel_under(texel, index, size);
    for (var sample_index = 0u; sample_index < SAMPLES; sample_index++) {
      farthest = max(farthest, farness(textureLoad(depth_samples, pixel, sample_index).x));
    }
  }
  store_texel(level, id.xy, farthest);
}

@compute @workgroup_size(64)
fn reduce_level(@builtin(global_invocation_id) id: vec3u) {
  let below = levels[1];
  let last = vec2u(below.width, below.height) - 1u;
  let low = min(id.xy * 2u, last);
  let high = min(low + 1u, last);
  let top = below.first + low.y * below.width;
  let bottom = below.first + high.y * below.width;
  let farthest = max(max(pyramid[top + low.x], pyramid[top + high.x]), max(pyramid[bottom + low.x], pyramid[bottom + high.x]));
  store_texel(levels[0], id.xy, farthest);
}

fn store_texel(level: Level, texel: vec2u, value: f32) {
  if texel.x < level.width {
    pyramid[level.first + texel.y * level.width + texel.x] = value;
  }
}
