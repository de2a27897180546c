// Step 5, for views that output matrices: copies those of the listed ids, one LOD at a time.
// #include ./lists.wgsl
// #include ./matrix-window.wgsl

override CAMERA_RELATIVE: bool = false;


struct Gather {
  eye_high: vec3f,
  lod: u32,
  eye_low: vec3f,
  // The entries that the bound part of the output holds.
  first: u32,
  count: u32,
}

@group(0) @binding(22) var<uniform> gather: Gather;
@group(0) @binding(23) var<storage, read_write> gathered: array<RawMatrix>;
@group(0) @binding(24) var<storage> translation_lows: array<LowPart>;

fn relative_translation(id: u32, column: vec4u) -> vec4u {
  var low = vec3f();
  if PRECISE {
    let part = translation_lows[id];
    low = vec3f(part.x, part.y, part.z);
  }
  let high = split_settled(bitcast<vec3f>(column.xyz) - gather.eye_high);
  let moved = bitcast<vec3u>(high + split_settled(low - gather.eye_low));
  return select(column, vec4u(moved, column.w), all(magnitude_bits(column) <= vec4u(MAX_MAGNITUDE_BITS)));
}

fn gather_cluster(cluster: u32, lane: u32) {
  let count = count_bits(listed_slots(cluster, gather.lod));
  if count == 0u {
    return;
  }
  let room = cluster_room(cluster, gather.lod);
  let window = matrix_window;
  let first = gather.first;
  let base = gather.lod * list.lod_stride;
  let end = min(min(room.first + count, room.end), first + gather.count);
  for (var entry = max(room.first, first) + lane; entry < end; entry += LANES) {
    let id = ids[base + entry];
    if is_in_window(window, id) {
      var matrix = load_matrix(window, id);
      if CAMERA_RELATIVE {
        matrix.w = relative_translation(id, matrix.w);
      }
      gathered[entry - first] = matrix;
    }
  }
}

@compute @workgroup_size(64)
fn gather_matrices(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let count = survivor_count();
  for (var index = id.x / LANES; index < count; index += groups.x * 64u / LANES) {
    gather_cluster(survivor(index), id.x % LANES);
  }
}
