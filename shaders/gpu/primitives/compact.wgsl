// Turns a bit mask into a count and ascending indices. No atomic decides a position.
// #include ../bits.wgsl
// #include ../rows.wgsl

const GROUP_WORDS = 32u;

struct MaskLayout {
  words: u32,
  groups: u32,
  // The length of a row of `totals`.
  totals_stride: u32,
}

@group(1) @binding(0) var<uniform> mask: MaskLayout;
// For each row: the mask, then how many bits precede each word in its group.
@group(0) @binding(1) var<storage, read_write> work: array<u32>;
// For each row and group: its bits, and after the scan those of the groups before it too.
@group(0) @binding(2) var<storage, read_write> totals: array<u32>;

@compute @workgroup_size(64)
fn count_groups(@builtin(global_invocation_id) thread: vec3u) {
  let id = grid_cell(thread);
  if id.x >= mask.groups {
    return;
  }
  let start = id.y * 2u * mask.words;
  let end = start + min((id.x + 1u) * GROUP_WORDS, mask.words);
  var total = 0u;
  for (var word = start + id.x * GROUP_WORDS; word < end; word++) {
    work[word + mask.words] = total;
    total += countOneBits(work[word]);
  }
  totals[id.y * mask.totals_stride + id.x] = total;
}

@compute @workgroup_size(64)
fn write_indices(@builtin(global_invocation_id) thread: vec3u) {
  let id = grid_cell(thread);
  if id.x >= mask.words {
    return;
  }
  let row_totals = id.y * mask.totals_stride;
  if id.x == 0u {
    output[row_start(id.y)] = totals[row_totals + mask.groups - 1u];
  }
  let word = id.y * 2u * mask.words + id.x;
  var at = row_start(id.y) + 1u + work[word + mask.words];
  if id.x >= GROUP_WORDS {
    at += totals[row_totals + id.x / GROUP_WORDS - 1u];
  }
  for (var bits = work[word]; bits != 0u; bits &= bits - 1u) {
    output[at] = id.x * 32u + lowest_bit(bits);
    at++;
  }
}
