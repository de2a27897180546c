// The bounds of every box under an affine matrix, padded to enclose the exact result.
// #include ./box-source.wgsl
// #include ./box-output.wgsl
// #include ../gpu/spread.wgsl
// #include ../math/centered-box.wgsl

// Each matrix is followed by what narrowing it to f32 lost.
override SPLIT_MATRICES: bool = false;
// Writes boxes relative to anchors. Otherwise a precise result is narrowed outward.
override ANCHOR_RESULT: bool = false;

struct MatrixWindow {
  first_column: u32,
  // Zero when all boxes share one matrix.
  stride_columns: u32,
}

@group(1) @binding(6) var<uniform> matrix_window: MatrixWindow;
@group(0) @binding(7) var<storage> columns: array<vec4u>;
@group(0) @binding(8) var<storage, read_write> result_anchors: array<f32>;

struct StoredMatrix {
  value: mat4x4f,
  valid: bool,
}

fn load_matrix(at: u32) -> StoredMatrix {
  let x = columns[at];
  let y = columns[at + 1u];
  let z = columns[at + 2u];
  let w = columns[at + 3u];
  let value = mat4x4f(bitcast<vec4f>(x), bitcast<vec4f>(y), bitcast<vec4f>(z), bitcast<vec4f>(w));
  return StoredMatrix(value, columns_are_valid(x, y, z, w));
}

fn term_sizes(m: mat4x4f, size: vec3f) -> vec3f {
  return abs(m[0].xyz) * size.x + abs(m[1].xyz) * size.y + abs(m[2].xyz) * size.z + abs(m[3].xyz);
}

// The pad comes from the inputs, not the result: M * c + t can cancel.
fn enclose(bounds: Aabb, magnitude: vec3f, m: mat4x4f, slack: vec3f) -> Aabb {
  let center = 0.5 * (bounds.min + bounds.max);
  let extents = 0.5 * (bounds.max - bounds.min);
  let moved = m[0].xyz * center.x + m[1].xyz * center.y + m[2].xyz * center.z + m[3].xyz;
  let reach = abs(m[0].xyz) * extents.x + abs(m[1].xyz) * extents.y + abs(m[2].xyz) * extents.z;
  let padded = reach + rounding_pad(term_sizes(m, magnitude)) + slack;
  return Aabb(moved - padded, moved + padded);
}

fn add_exact(sum: WorldPosition, term: vec3f) -> WorldPosition {
  let next = split_sum(sum.high, split_settled(term));
  return WorldPosition(next.high, split_settled(sum.low + next.low));
}

// sum + (column + column_low) * factor. Halves of 12 bits multiply without rounding.
fn add_product(sum: WorldPosition, column: vec3f, column_low: vec3f, factor: f32) -> WorldPosition {
  let column_top = split_top(column);
  let column_rest = split_settled(column - column_top);
  let factor_top = split_top(vec3f(factor));
  let factor_rest = split_settled(factor - factor_top);
  var next = add_exact(sum, column_top * factor_top);
  next = add_exact(next, column_top * factor_rest);
  next = add_exact(next, column_rest * factor_top);
  let low = next.low + column_rest * factor_rest + column_low * factor;
  return WorldPosition(next.high, split_settled(low));
}

// Moves the anchor in about 40 bits, and the small box round it in f32.
fn transform_precisely(box: StoredBox, m: mat4x4f, low: mat4x4f) -> StoredBox {
  var anchor = WorldPosition(m[3].xyz, low[3].xyz);
  if FORM != FORM_MIN_MAX {
    anchor = add_product(anchor, m[0].xyz, low[0].xyz, box.anchor.x);
    anchor = add_product(anchor, m[1].xyz, low[1].xyz, box.anchor.y);
    anchor = add_product(anchor, m[2].xyz, low[2].xyz, box.anchor.z);
  }
  let size = max(abs(box.local.min), abs(box.local.max));
  let slack = term_sizes(m, abs(box.anchor)) * 0x1p-37f;
  let local = enclose(box.local, size, mat4x4f(m[0], m[1], m[2], vec4f(anchor.low, 1.0)), slack);
  return StoredBox(anchor.high, local, box.usable, box.empty);
}

fn transform_box(index: u32) {
  let box = load_box(index);
  let at = matrix_window.first_column + index * matrix_window.stride_columns;
  let matrix = load_matrix(at);
  let usable = box.usable & matrix.valid;
  if !ANCHOR_RESULT && !SPLIT_MATRICES && FORM != FORM_ANCHORED {
    let relative = relative_box(box, vec3f(0.0));
    let result = enclose(relative.bounds, relative.magnitude, matrix.value, vec3f(0.0));
    store_box(index, result.min, result.max, usable, box.empty);
    return;
  }

  var low = mat4x4f();
  if SPLIT_MATRICES {
    low = load_matrix(at + 4u).value;
  }
  var result = transform_precisely(box, matrix.value, low);
  if ANCHOR_RESULT {
    let anchor = select(vec3f(0.0), result.anchor, usable);
    result_anchors[index * 3u] = anchor.x;
    result_anchors[index * 3u + 1u] = anchor.y;
    result_anchors[index * 3u + 2u] = anchor.z;
  } else {
    result.local.min = split_round_down(split_sum(result.anchor, result.local.min));
    result.local.max = split_round_up(split_sum(result.anchor, result.local.max));
  }
  store_box(index, result.local.min, result.local.max, usable, box.empty);
}

@compute @workgroup_size(64)
fn transform_boxes(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let share = spread(window.count, id.x, groups.x);
  for (var index = share.first; index < share.end; index += SPREAD_STEP) {
    transform_box(index);
  }
}
