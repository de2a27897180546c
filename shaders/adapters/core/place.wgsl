// Takes a mesh's matrices into the culler's space, for `drive` to read.
// #include ../pull/instance-texture.wgsl

// Of a record, and of its matrix within it.
override STRIDE_WORDS: u32 = 16u;
override MATRIX_WORD: u32 = 0u;

@group(0) @binding(0) var<uniform> crowd: CulledCrowd;
// A binding starts at a multiple of four ids.
@group(0) @binding(1) var<storage, read_write> placed: array<mat4x4f>;
@group(0) @binding(2) var matrices: texture_2d<u32>;
// By id.
@group(0) @binding(3) var<storage> records: array<f32>;

fn place(own: CulledCrowd, index: u32, x: vec3f, y: vec3f, z: vec3f, w: vec3f) {
  placed[own.first_id % 4u + index] = own.parent * mat4x4f(vec4f(x, 0.0), vec4f(y, 0.0), vec4f(z, 0.0), vec4f(w, 1.0));
}

fn mirrored_column(texel: u32) -> vec3f {
  return bitcast<vec3f>(culled_texel(matrices, texel).xyz);
}

fn recorded_column(word: u32) -> vec3f {
  return vec3f(records[word], records[word + 1u], records[word + 2u]);
}

@compute @workgroup_size(64)
fn place_mirrored(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let own = crowd;
  for (var index = thread.x; index < own.count; index += 64u * groups.x) {
    let at = 4u * index;
    place(own, index, mirrored_column(at), mirrored_column(at + 1u), mirrored_column(at + 2u), mirrored_column(at + 3u));
  }
}

@compute @workgroup_size(64)
fn place_recorded(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let own = crowd;
  for (var index = thread.x; index < own.count; index += 64u * groups.x) {
    let at = (own.first_id + index) * STRIDE_WORDS + MATRIX_WORD;
    place(own, index, recorded_column(at), recorded_column(at + 4u), recorded_column(at + 8u), recorded_column(at + 12u));
  }
}
