// Copies each listed instance's record, so that per-instance vertex data follows the list.

struct RecordLayout {
  words: u32,
  first_word: u32,
}

@group(1) @binding(0) var<uniform> record: RecordLayout;
// The arguments of the draw: the instance count is their second word.
@group(0) @binding(1) var<storage> args: array<u32>;
@group(0) @binding(2) var<storage> ids: array<u32>;
@group(0) @binding(3) var<storage> records: array<u32>;
@group(0) @binding(4) var<storage, read_write> gathered: array<u32>;

@compute @workgroup_size(64)
fn gather_records(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let words = record.words;
  let count = args[record.first_word + 1u];
  for (var entry = id.x; entry < count; entry += groups.x * 64u) {
    let first = ids[entry] * words;
    for (var word = 0u; word < words; word++) {
      gathered[entry * words + word] = records[first + word];
    }
  }
}
