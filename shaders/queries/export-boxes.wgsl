// Writes any box set as plain min-max floats, measured from an origin and rounded outward.
// #include ./box-source.wgsl
// #include ./box-output.wgsl
// #include ../gpu/spread.wgsl

@group(1) @binding(6) var<uniform> origin: WorldPosition;

// The low parts are themselves rounded, so the result is nudged the way it must err.
fn measure(anchor: vec3f, corner: vec3f, outward: f32) -> WorldPosition {
  let shift = split_sum(anchor, -origin.high);
  let sum = split_sum(shift.high, corner);
  let slack = (abs(sum.low) + abs(shift.low) + abs(origin.low)) * 0x1p-20f;
  return split_sum(sum.high, split_settled(sum.low + shift.low - origin.low + outward * slack));
}

@compute @workgroup_size(64)
fn export_boxes(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let share = spread(window.count, id.x, groups.x);
  for (var index = share.first; index < share.end; index += SPREAD_STEP) {
    let box = load_box(index);
    let low = split_round_down(measure(box.anchor, box.local.min, -1.0));
    let high = split_round_up(measure(box.anchor, box.local.max, 1.0));
    store_box(index, low, high, box.usable, box.empty);
  }
}
