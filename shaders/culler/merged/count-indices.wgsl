// Step 1 of a merge: how many indices each listed instance has. A scan of the blocks' totals follows.
// #include ./numbering.wgsl
// #include ../bins.wgsl
// #include ../scene/record-window.wgsl

// The layout of the view's lists: see output.wgsl.
struct Lists {
  lod_count: u32,
  lod_stride: u32,
  first_range_start: u32,
}

@group(1) @binding(1) var<uniform> lists: Lists;
@group(0) @binding(4) var<storage> ids: array<u32>;
@group(0) @binding(5) var<storage> bins: array<u32>;

// Scaled, so that the determinant of a tiny matrix does not underflow.
fn direction_of(column: vec4u) -> vec3f {
  let axis = bitcast<vec3f>(column.xyz);
  return axis / max(max(abs(axis.x), abs(axis.y)), max(abs(axis.z), 1e-30));
}

fn mirrors(id: u32) -> bool {
  let matrix = load_matrix(record_window, id);
  return dot(cross(direction_of(matrix.x), direction_of(matrix.y)), direction_of(matrix.z)) < 0.0;
}

@compute @workgroup_size(64)
fn count_indices(@builtin(global_invocation_id) thread: vec3u) {
  if thread.x >= numbering.block_count {
    return;
  }
  let batch = batches[batch_of[thread.x]];
  let lod = (thread.x - batch.first_block) / batch.lod_blocks;
  let skipped = (thread.x - batch.first_block) % batch.lod_blocks * BLOCK;
  let listed = bins[count_word(batch.mesh * lists.lod_count + lod)];
  let first = lod * lists.lod_stride + bins[lists.first_range_start + batch.mesh] + skipped;
  let count = min(max(listed, skipped) - skipped, BLOCK);
  var total = 0u;
  for (var entry = 0u; entry < count; entry++) {
    let id = ids[first + entry];
    total += spans[id * numbering.spans_an_id + lod].count;
    let flag = select(0u, MIRRORED, batch.corners == 3u && mirrors(id));
    numbers[entry_index(thread.x, entry)] = total;
    numbers[entry_index(thread.x, entry) + 1u] = id | (lod << ENTRY_ID_BITS) | flag;
  }
  // No search comes to a block without indices.
  for (var entry = select(count, BLOCK, total == 0u); entry < BLOCK; entry++) {
    numbers[entry_index(thread.x, entry)] = total;
  }
  numbers[thread.x] = total;
}
