// Turns a bit mask into a count and ascending indices. It uses no barriers, which are slow on
// software adapters, and no atomics, which would shuffle the order.
// #include ./lib/bits.wgsl
// #include ./lib/rows.wgsl

const BLOCK_WORDS = 32u;

struct MaskLayout {
  words: u32,
  blocks: u32,
}

@group(0) @binding(0) var<uniform> mask: MaskLayout;
// For each row: the mask, then how many bits precede each word in its block, then each block.
@group(0) @binding(1) var<storage, read_write> work: array<u32>;

fn mask_start(row: u32) -> u32 {
  return row * (2u * mask.words + mask.blocks);
}

@compute @workgroup_size(64)
fn count_blocks(@builtin(global_invocation_id) thread: vec3u) {
  let id = grid_cell(thread);
  if id.x >= mask.blocks {
    return;
  }
  let start = mask_start(id.y);
  let end = start + min((id.x + 1u) * BLOCK_WORDS, mask.words);
  var total = 0u;
  for (var word = start + id.x * BLOCK_WORDS; word < end; word++) {
    work[word + mask.words] = total;
    total += countOneBits(work[word]);
  }
  work[start + 2u * mask.words + id.x] = total;
}

@compute @workgroup_size(64)
fn scan_blocks(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= rows.count {
    return;
  }
  let start = mask_start(id.x) + 2u * mask.words;
  var total = 0u;
  for (var at = start; at < start + mask.blocks; at++) {
    let count = work[at];
    work[at] = total;
    total += count;
  }
  output[row_start(id.x)] = total;
}

@compute @workgroup_size(64)
fn write_indices(@builtin(global_invocation_id) thread: vec3u) {
  let id = grid_cell(thread);
  if id.x >= mask.words {
    return;
  }
  let start = mask_start(id.y);
  var bits = work[start + id.x];
  var at = row_start(id.y) + 1u + work[start + mask.words + id.x] + work[start + 2u * mask.words + id.x / BLOCK_WORDS];
  while bits != 0u {
    output[at] = id.x * 32u + lowest_bit(bits);
    at++;
    bits &= bits - 1u;
  }
}
