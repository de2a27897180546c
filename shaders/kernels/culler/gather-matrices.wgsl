// For views that output matrices: copies those of the listed ids, one LOD at a time.
// #include ./ranks.wgsl
// #include ../scene/record-window.wgsl

override CAMERA_RELATIVE: bool = false;

struct Gather {
  eye_high: vec3f,
  lod: u32,
  eye_low: vec3f,
  // The entries that the bound part of the output holds.
  first: u32,
  count: u32,
}

@group(1) @binding(1) var<uniform> gather: Gather;
@group(0) @binding(12) var<storage, read_write> gathered: array<RawMatrix>;

fn relative_translation(id: u32, column: vec4u) -> vec4u {
  let high = split_settled(bitcast<vec3f>(column.xyz) - gather.eye_high);
  let moved = bitcast<vec3u>(high + split_settled(translation_low(id) - gather.eye_low));
  return select(column, vec4u(moved, column.w), all(magnitude_bits(column) <= vec4u(MAX_MAGNITUDE_BITS)));
}

fn emit(lod_start: u32, entry: u32, id: u32) {
  let window = record_window;
  if entry - gather.first < gather.count && is_in_window(window, id) {
    var matrix = load_matrix(window, id);
    if CAMERA_RELATIVE {
      matrix.w = relative_translation(id, matrix.w);
    }
    gathered[entry - gather.first] = matrix;
  }
}

@compute @workgroup_size(128)
fn gather_matrices(@builtin(global_invocation_id) id: vec3u) {
  if id.x < scene.cluster_count / GROUP_CLUSTERS * LANES {
    emit_group(view_params, gather.lod, id.x);
  }
}
