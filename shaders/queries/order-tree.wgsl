// The two ends of a box set's sort: its centres go in, and the tree's order comes out.
// #include ./box-source.wgsl
// #include ../gpu/sort-points.wgsl
// #include ../gpu/spread.wgsl

// As in box-tree.wgsl.
@group(0) @binding(11) var<storage, read_write> order: array<u32>;

@compute @workgroup_size(64)
fn locate_boxes(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let share = spread(window.count, id.x, groups.x);
  for (var index = share.first; index < share.end; index += SPREAD_STEP) {
    let box = load_box(index);
    let center = box.anchor + 0.5 * (box.local.min + box.local.max);
    points[index] = select(NO_POINT, vec4f(center, POINT_STILL), box.usable);
  }
}

@compute @workgroup_size(64)
fn store_order(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let share = spread(window.count, id.x, groups.x);
  for (var slot = share.first; slot < share.end; slot += SPREAD_STEP) {
    order[slot] = pairs[slot].y ^ slot;
  }
}
