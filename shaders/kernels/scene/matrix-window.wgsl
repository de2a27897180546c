// Reads the instance matrices that fit one binding.

struct MatrixWindow {
  first_id: u32,
  count: u32,
  first_column: u32,
  stride_columns: u32,
}

@group(1) @binding(10) var<uniform> matrix_window: MatrixWindow;
@group(0) @binding(11) var<storage> columns: array<vec4u>;

struct RawMatrix {
  x: vec4u,
  y: vec4u,
  z: vec4u,
  w: vec4u,
}

fn is_in_window(window: MatrixWindow, id: u32) -> bool {
  return id - window.first_id < window.count;
}

fn load_matrix(window: MatrixWindow, id: u32) -> RawMatrix {
  let at = window.first_column + (id - window.first_id) * window.stride_columns;
  return RawMatrix(columns[at], columns[at + 1u], columns[at + 2u], columns[at + 3u]);
}
