// The output of queries that share a dispatch: workgroup row y writes result y.

struct Rows {
  first_word: u32,
  stride_words: u32,
  count: u32,
  // Rows lie along x instead, so that many queries on a few boxes fill their workgroups.
  transposed: u32,
}

@group(1) @binding(4) var<uniform> rows: Rows;
@group(0) @binding(5) var<storage, read_write> output: array<u32>;

// A thread's item and row. A thread with no row gets an item past any end.
fn grid_cell(thread: vec3u) -> vec2u {
  let cell = select(thread.xy, thread.yx, rows.transposed != 0u);
  return select(vec2u(1u << 26u, 0u), cell, cell.y < rows.count);
}

fn row_start(row: u32) -> u32 {
  return rows.first_word + row * rows.stride_words;
}
