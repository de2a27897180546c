// Builds the pyramid in two dispatches: four levels from the depth texture, and then the rest.
// #include ./pyramid.wgsl

const TILE = 8u;
const TILE_LEVELS = 4u;

@group(0) @binding(0) var<storage, read_write> pyramid: array<u32>;
@group(0) @binding(1) var depth: texture_2d<f32>;
@group(0) @binding(2) var depth_samples: texture_multisampled_2d<f32>;
// All layers are bound, as compatibility mode cannot bind one alone.
@group(0) @binding(3) var depth_layers: texture_2d_array<f32>;
@group(1) @binding(3) var<uniform> layer: u32;

var<workgroup> tile: array<f32, 64>;

fn pyramid_depth(value: f32) -> f32 {
  return select(value, -value, levels.is_reversed != 0u);
}

// Past the edge this repeats the last pixel, which changes no maximum.
fn pixel_under(texel: vec2u, index: u32, size: vec2u) -> vec2u {
  let shift = levels.shift;
  return min((texel << vec2u(shift)) + vec2u(index & ((1u << shift) - 1u), index >> shift), size - 1u);
}

fn pixels_a_texel() -> u32 {
  return 1u << (2u * levels.shift);
}

fn texel_of(corner: vec2u, lane: u32) -> vec2u {
  return corner * TILE + vec2u(lane % TILE, lane / TILE);
}

fn level_texels(index: u32) -> u32 {
  let size = level_edge(index) + 1u;
  return size.x * size.y;
}

fn level_start(index: u32) -> u32 {
  var start = levels.first;
  for (var below = 0u; below < index; below++) {
    start += level_texels(below);
  }
  return start;
}

// `index` may be past the top level.
fn store_texel(index: u32, texel: vec2u, value: f32) {
  let edge = level_edge(index);
  if index < levels.count && all(texel <= edge) {
    pyramid[level_start(index) + texel.y * (edge.x + 1u) + texel.x] = bitcast<u32>(value);
  }
}

// Lanes 0 to 15 take the tile's second level, 16 to 19 its third and 20 its fourth.
fn reduce_tile(corner: vec2u, lane: u32, own: f32) {
  if all(corner == vec2u()) && lane < levels.count {
    pyramid[levels.first_start + lane] = level_start(lane);
  }
  store_texel(0u, texel_of(corner, lane), own);
  tile[lane] = own;
  workgroupBarrier();
  let index = 1u + u32(lane >= 16u) + u32(lane >= 20u);
  let across = TILE >> index;
  let place = lane - select(0u, 8u + 4u * index, index > 1u);
  let texel = vec2u(place & (across - 1u), place >> (3u - index));
  var farthest = -1.0;
  for (var part = 0u; part < select(0u, 1u << (2u * index), lane <= 20u); part++) {
    let at = (texel << vec2u(index)) + vec2u(part & ((1u << index) - 1u), part >> index);
    farthest = max(farthest, tile[at.y * TILE + at.x]);
  }
  if lane <= 20u {
    store_texel(index, corner * across + texel, farthest);
  }
}

@compute @workgroup_size(64)
fn reduce_depth(@builtin(workgroup_id) corner: vec3u, @builtin(local_invocation_index) lane: u32) {
  let size = textureDimensions(depth);
  let texel = texel_of(corner.xy, lane);
  var farthest = -1.0;
  for (var index = 0u; index < pixels_a_texel(); index++) {
    farthest = max(farthest, pyramid_depth(textureLoad(depth, pixel_under(texel, index, size), 0).x));
  }
  reduce_tile(corner.xy, lane, farthest);
}

@compute @workgroup_size(64)
fn reduce_layer(@builtin(workgroup_id) corner: vec3u, @builtin(local_invocation_index) lane: u32) {
  let size = textureDimensions(depth_layers);
  let texel = texel_of(corner.xy, lane);
  var farthest = -1.0;
  for (var index = 0u; index < pixels_a_texel(); index++) {
    farthest = max(farthest, pyramid_depth(textureLoad(depth_layers, pixel_under(texel, index, size), layer, 0).x));
  }
  reduce_tile(corner.xy, lane, farthest);
}

@compute @workgroup_size(64)
fn reduce_samples(@builtin(workgroup_id) corner: vec3u, @builtin(local_invocation_index) lane: u32) {
  let size = textureDimensions(depth_samples);
  let texel = texel_of(corner.xy, lane);
  var farthest = -1.0;
  for (var index = 0u; index < pixels_a_texel(); index++) {
    let pixel = pixel_under(texel, index, size);
    for (var sample_index = 0u; sample_index < textureNumSamples(depth_samples); sample_index++) {
      farthest = max(farthest, pyramid_depth(textureLoad(depth_samples, pixel, sample_index).x));
    }
  }
  reduce_tile(corner.xy, lane, farthest);
}

fn farther_of(row: u32, left: u32, right: u32) -> f32 {
  return max(bitcast<f32>(pyramid[row + left]), bitcast<f32>(pyramid[row + right]));
}

@compute @workgroup_size(128)
fn reduce_levels(@builtin(local_invocation_index) lane: u32) {
  var below = level_start(TILE_LEVELS - 1u);
  for (var index = TILE_LEVELS; index < levels.count; index++) {
    let edge_below = level_edge(index - 1u);
    let start = below + level_texels(index - 1u);
    let size = level_edge(index) + 1u;
    for (var at = lane; at < size.x * size.y; at += 128u) {
      let low = 2u * vec2u(at % size.x, at / size.x);
      let high = min(low + 1u, edge_below);
      let top = below + low.y * (edge_below.x + 1u);
      let bottom = below + high.y * (edge_below.x + 1u);
      pyramid[start + at] = bitcast<u32>(max(farther_of(top, low.x, high.x), farther_of(bottom, low.x, high.x)));
    }
    below = start;
    storageBarrier();
  }
}
