// Writes scattered records into a buffer: one upload instead of one for each.

struct PatchLayout {
  count: u32,
  record_words: u32,
  // The records that the bound part of the buffer holds.
  first: u32,
  length: u32,
}

@group(0) @binding(0) var<uniform> patch_layout: PatchLayout;
// Each is an index, then a record.
@group(0) @binding(1) var<storage> entries: array<u32>;
@group(0) @binding(2) var<storage, read_write> records: array<u32>;

@compute @workgroup_size(64)
fn apply_patch(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= patch_layout.count {
    return;
  }
  let words = patch_layout.record_words;
  let entry = id.x * (words + 1u);
  let index = entries[entry] - patch_layout.first;
  if index >= patch_layout.length {
    return;
  }
  for (var word = 0u; word < words; word++) {
    records[index * words + word] = entries[entry + 1u + word];
  }
}
