// The indices of all listed instances are numbered in one sequence: batch by batch, LOD by LOD, and then in
// the order of the list. So the threads can share them evenly, however long each instance is.

// So many entries of a list share a total, which the scan turns into their place in the sequence.
const BLOCK = 16u;
// An entry's second word is its id, its LOD above these bits, and this flag.
const ENTRY_ID_BITS = 24u;
const MIRRORED = 0x80000000u;

// A merged mesh.
struct Batch {
  mesh: u32,
  // Each of its LODs has `lod_blocks` of them.
  first_block: u32,
  end_block: u32,
  lod_blocks: u32,
  // Its part of the output, as if that were one buffer.
  start: u32,
  room: u32,
  // It has a draw for each buffer that its part lies in.
  first_draw: u32,
  corners: u32,
  // 0 if it has no indices.
  index_bytes: u32,
}

struct IndexSpan {
  first: u32,
  count: u32,
  base_vertex: u32,
}

struct Numbering {
  block_count: u32,
  // Where the entries begin in `numbers`.
  first_entry: u32,
  spans_an_id: u32,
}

@group(1) @binding(0) var<uniform> numbering: Numbering;
@group(0) @binding(0) var<storage> batches: array<Batch>;
// The batch of each block, and then of each draw.
@group(0) @binding(1) var<storage> batch_of: array<u32>;
// By id and LOD.
@group(0) @binding(2) var<storage> spans: array<IndexSpan>;
// The total of each block. Then two words for each entry, of which the first is where it ends in its block.
@group(0) @binding(3) var<storage, read_write> numbers: array<u32>;

fn entry_index(block_index: u32, entry: u32) -> u32 {
  return numbering.first_entry + 2u * (block_index * BLOCK + entry);
}
