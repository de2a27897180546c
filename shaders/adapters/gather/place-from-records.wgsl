// #include ../core/place.wgsl

// Of a record, and of its matrix within it.
override STRIDE_WORDS: u32 = 16u;
override MATRIX_WORD: u32 = 0u;

// By id.
@group(0) @binding(2) var<storage> records: array<f32>;

fn matrix_column(first_id: u32, index: u32, column: u32) -> vec4f {
  let word = (first_id + index) * STRIDE_WORDS + MATRIX_WORD + 4u * column;
  return vec4f(records[word], records[word + 1u], records[word + 2u], records[word + 3u]);
}
