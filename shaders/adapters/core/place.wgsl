// Takes a mesh's matrices into the culler's space, for `drive` to read. The file that includes it
// defines `matrix_column`. Its twin is src/adapters/core/placing.ts.
// #include ./instance-range.wgsl
// #include ./ordered-floats.wgsl

// Covers the rounding of a box's centre, and of the matrix that moves it.
const BOX_SLACK = 0x1p-20f;
const AFFINE_SLACK = 0x1p-22f;
// The culler keeps whatever is this far out.
const KEPT = 0x1p50f;

@group(0) @binding(0) var<uniform> instance_range: CulledRange;
// A binding starts at a multiple of four ids.
@group(0) @binding(1) var<storage, read_write> placed: array<mat4x4f>;

// From the box that the culler takes the mesh for to its real one.
fn box_matrix(range: CulledRange) -> mat4x4f {
  var center = vec3f();
  var extents = vec3f(1.0);
  if range.has_box != 0u {
    let low_bits = ordered_bits(range.low);
    let high_bits = ordered_bits(range.high);
    // Arithmetic on a NaN or an infinity may give anything, so they are found by their bits.
    let reach_bits = max(low_bits & vec3i(0x7fffffff), high_bits & vec3i(0x7fffffff));
    let farthest = max(reach_bits.x, max(reach_bits.y, reach_bits.z));
    let is_finite = farthest < bitcast<i32>(KEPT);
    let low = bitcast<vec3f>(low_bits);
    let high = bitcast<vec3f>(high_bits);
    let grown = 0.5 * (high - low) + range.reach + BOX_SLACK * bitcast<f32>(farthest);
    center = select(vec3f(), 0.5 * (low + high), is_finite);
    extents = select(vec3f(KEPT), grown, is_finite);
  }
  return mat4x4f(
    vec4f(extents.x, 0.0, 0.0, 0.0),
    vec4f(0.0, extents.y, 0.0, 0.0),
    vec4f(0.0, 0.0, extents.z, 0.0),
    vec4f(center, 1.0),
  );
}

// A matrix of zeros is not: it is a common way to hide an instance.
fn is_projective(m: mat4x4f) -> bool {
  let is_affine = all(vec3f(m[0].w, m[1].w, m[2].w) == vec3f()) && abs(m[3].w - 1.0) <= AFFINE_SLACK;
  return !is_affine && any(abs(m[0]) + abs(m[1]) + abs(m[2]) + abs(m[3]) != vec4f());
}

@compute @workgroup_size(64)
fn place(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let range = instance_range;
  let box = box_matrix(range);
  for (var index = thread.x; index < range.count; index += 64u * groups.x) {
    let own = mat4x4f(
      matrix_column(range.first_id, index, 0u),
      matrix_column(range.first_id, index, 1u),
      matrix_column(range.first_id, index, 2u),
      matrix_column(range.first_id, index, 3u),
    );
    let affine = mat4x4f(vec4f(own[0].xyz, 0.0), vec4f(own[1].xyz, 0.0), vec4f(own[2].xyz, 0.0), vec4f(own[3].xyz, 1.0));
    var matrix = range.parent * affine * box;
    matrix[3].x = select(matrix[3].x, KEPT, is_projective(own));
    placed[range.first_id % 4u + index] = matrix;
  }
}
