// Takes a mesh's matrices into the culler's space, for `drive` to read. The file that includes it
// defines `matrix_column`.
// #include ./instance-range.wgsl

@group(0) @binding(0) var<uniform> instance_range: CulledRange;
// A binding starts at a multiple of four ids.
@group(0) @binding(1) var<storage, read_write> placed: array<mat4x4f>;

@compute @workgroup_size(64)
fn place(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let range = instance_range;
  for (var index = thread.x; index < range.count; index += 64u * groups.x) {
    placed[range.first_id % 4u + index] = range.parent * mat4x4f(
      vec4f(matrix_column(range.first_id, index, 0u), 0.0),
      vec4f(matrix_column(range.first_id, index, 1u), 0.0),
      vec4f(matrix_column(range.first_id, index, 2u), 0.0),
      vec4f(matrix_column(range.first_id, index, 3u), 1.0),
    );
  }
}
