// The squared distance from a point to every box.
// #include ./box-source.wgsl
// #include ../gpu/rows.wgsl
// #include ../gpu/spread.wgsl

@group(1) @binding(6) var<storage> queries: array<WorldPosition>;

@compute @workgroup_size(64)
fn distance_sq(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let share = spread(window.count, id.x, groups.x);
  let point = queries[id.y];
  let start = row_start(id.y) + window.first;
  for (var index = share.first; index < share.end; index += SPREAD_STEP) {
    let box = load_box(index);
    let bits = select(SCALAR_INFINITY_BITS, bitcast<u32>(box_distance_sq(box, point)), box.usable);
    if LIVE != LIVE_BY_SLOT {
      output[start + index] = bits;
    } else if box.usable {
      output[row_start(id.y) + id_at(index)] = bits;
    }
  }
}
