// The output of queries that share a dispatch: workgroup row y writes result y.

struct Rows {
  first_word: u32,
  stride_words: u32,
}

@group(0) @binding(4) var<uniform> rows: Rows;
@group(0) @binding(5) var<storage, read_write> output: array<u32>;

fn row_start(row: u32) -> u32 {
  return rows.first_word + row * rows.stride_words;
}
