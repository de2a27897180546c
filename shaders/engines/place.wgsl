// Takes a mesh's matrices into the culler's space, for `drive` to read.
// #include ./mirror.wgsl

@group(0) @binding(0) var<uniform> crowd: CulledCrowd;
@group(0) @binding(1) var matrices: texture_2d<u32>;
// A binding starts at a multiple of four ids.
@group(0) @binding(2) var<storage, read_write> placed: array<mat4x4f>;

@compute @workgroup_size(64)
fn place(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let own = crowd;
  for (var index = thread.x; index < own.count; index += 64u * groups.x) {
    let x = bitcast<vec3f>(culled_texel(matrices, 4u * index).xyz);
    let y = bitcast<vec3f>(culled_texel(matrices, 4u * index + 1u).xyz);
    let z = bitcast<vec3f>(culled_texel(matrices, 4u * index + 2u).xyz);
    let w = bitcast<vec3f>(culled_texel(matrices, 4u * index + 3u).xyz);
    placed[own.first_id % 4u + index] = own.parent * mat4x4f(vec4f(x, 0.0), vec4f(y, 0.0), vec4f(z, 0.0), vec4f(w, 1.0));
  }
}
