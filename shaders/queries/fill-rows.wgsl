// Gives every word of the rows one value. A clear could not, and the caller's buffer may not allow one.
// #include ../gpu/rows.wgsl
// #include ../gpu/spread.wgsl

struct Fill {
  value: u32,
}

@group(1) @binding(0) var<uniform> fill: Fill;

@compute @workgroup_size(64)
fn fill_rows(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let share = spread(rows.count * rows.stride_words, id.x, groups.x);
  let first = rows.first_word;
  let value = fill.value;
  for (var word = share.first; word < share.end; word += SPREAD_STEP) {
    output[first + word] = value;
  }
}
