// Step 2 of a cull in the order of the ids. It moves what the test has marked to working memory, as the
// test and the scan of another view would leave it, and clears the marks.
// #include ./id-order.wgsl
// #include ../gpu/primitives/scan-lanes.wgsl

fn take(index: u32) -> u32 {
  let value = atomicLoad(&state.history[index]);
  if value != 0u {
    atomicStore(&state.history[index], 0u);
  }
  return value;
}

fn scan_totals(view: ViewParams, lod: u32, lane: u32) {
  let groups = scene.cluster_count / GROUP_CLUSTERS;
  let share = (groups + SCAN_LANES - 1u) / SCAN_LANES;
  let end = min((lane + 1u) * share, groups);
  var total = 0u;
  for (var group = lane * share; group < end; group++) {
    total += atomicLoad(&state.history[marked_total_index(view, lod, group)]);
  }
  var running = total_before(lane, total);
  for (var group = lane * share; group < end; group++) {
    running += take(marked_total_index(view, lod, group));
    work[total_index(view, lod, group)] = running;
  }
}

fn move_marks(view: ViewParams, lod: u32, group: u32) {
  let words = 2u * GROUP_CLUSTERS;
  var before = 0u;
  for (var word = group * words; word < (group + 1u) * words; word++) {
    let mask = take(marks_index(view, lod, word));
    work[mask_index(view, lod, word)] = mask;
    work[mask_index(view, lod, word) + 1u] = before;
    before += countOneBits(mask);
  }
}

// The first workgroups each scan a LOD. In the others, a thread takes a group in one LOD.
@compute @workgroup_size(128)
fn rank_ids(@builtin(workgroup_id) workgroup_id: vec3u, @builtin(local_invocation_index) lane: u32) {
  let view = view_params;
  if workgroup_id.x < LODS {
    scan_totals(view, workgroup_id.x, lane);
    return;
  }
  let thread = (workgroup_id.x - LODS) * SCAN_LANES + lane;
  if thread / LODS < scene.cluster_count / GROUP_CLUSTERS {
    move_marks(view, thread % LODS, thread / LODS);
  }
}
