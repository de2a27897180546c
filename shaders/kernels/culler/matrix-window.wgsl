// Reads the instance matrices that fit one binding.
// #include ./scene.wgsl

struct MatrixWindow {
  first_id: u32,
  count: u32,
  first_column: u32,
  stride_columns: u32,
}

@group(0) @binding(10) var<uniform> matrix_window: MatrixWindow;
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

// A mesh's padded box in the world, in the form that slots hold.
fn world_box(matrix: RawMatrix, center: vec3f, extents: vec3f) -> CenteredBox {
  let linear = mat3x3f(bitcast<vec3f>(matrix.x.xyz), bitcast<vec3f>(matrix.y.xyz), bitcast<vec3f>(matrix.z.xyz));
  let absolute = mat3x3f(abs(linear[0]), abs(linear[1]), abs(linear[2]));
  let translation = bitcast<vec3f>(matrix.w.xyz);
  let size = absolute * (abs(center) + extents) + abs(translation);
  let valid = columns_are_valid(matrix.x, matrix.y, matrix.z, matrix.w)
    & (max(max(size.x, size.y), max(size.z, extents.x)) <= 0x1p40f);
  return CenteredBox(
    select(vec3f(), split_settled(linear * center + translation), valid),
    select(vec3f(INVALID_EXTENT), split_settled(absolute * extents + rounding_pad(size)), valid),
  );
}
