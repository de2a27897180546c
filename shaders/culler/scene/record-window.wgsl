// Reads records by id, such as the instances' matrices: as many as fit one binding.

struct RecordWindow {
  first_id: u32,
  count: u32,
  first_word: u32,
  stride_words: u32,
}

@group(1) @binding(10) var<uniform> record_window: RecordWindow;
// The same bytes, for matrices and for other records.
@group(0) @binding(14) var<storage> columns: array<vec4u>;
@group(0) @binding(15) var<storage> record_words: array<u32>;

struct RawMatrix {
  x: vec4u,
  y: vec4u,
  z: vec4u,
  w: vec4u,
}

fn is_in_window(window: RecordWindow, id: u32) -> bool {
  return id - window.first_id < window.count;
}

fn record_start(window: RecordWindow, id: u32) -> u32 {
  return window.first_word + (id - window.first_id) * window.stride_words;
}

fn load_matrix(window: RecordWindow, id: u32) -> RawMatrix {
  let at = record_start(window, id) / 4u;
  return RawMatrix(columns[at], columns[at + 1u], columns[at + 2u], columns[at + 3u]);
}
