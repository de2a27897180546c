// Writes records to scattered places in a buffer: one upload instead of one for each.
// #include ../spread.wgsl

override RECORD_WORDS: u32 = 1u;

struct Scatter {
  count: u32,
  // The records that the bound part of the buffer holds.
  first: u32,
  length: u32,
}

@group(1) @binding(0) var<uniform> part: Scatter;
// No index occurs twice.
@group(0) @binding(0) var<storage> indices: array<u32>;
@group(0) @binding(1) var<storage> values: array<u32>;
@group(0) @binding(2) var<storage, read_write> records: array<u32>;

@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let bound = part;
  let copiers = copiers_of(RECORD_WORDS);
  let share = spread(bound.count * copiers, id.x, groups.x);
  for (var item = share.first; item < share.end; item += SPREAD_STEP) {
    let entry = item / copiers;
    let index = indices[entry] - bound.first;
    if index < bound.length {
      for (var word = item % copiers; word < RECORD_WORDS; word += copiers) {
        records[index * RECORD_WORDS + word] = values[entry * RECORD_WORDS + word];
      }
    }
  }
}
