// Tests every box against a frustum, and writes a bit a box for compact.wgsl.
// #include ./lib/box-source.wgsl
// #include ./lib/plane-test.wgsl
// #include ./lib/rows.wgsl

@group(0) @binding(6) var<storage> queries: array<FrustumQuery>;

fn kept_bit(query: FrustumQuery, stored: StoredBox) -> u32 {
  let relative = relative_box(stored, query.origin);
  let outside = padded_is_outside(query.frustum, padded_box(relative.bounds, relative.magnitude));
  return u32(!select(stored.empty, outside, stored.usable));
}

@compute @workgroup_size(64)
fn mark_visible(@builtin(global_invocation_id) thread: vec3u) {
  let id = grid_cell(thread);
  let first = id.x * 32u;
  if first >= window.count {
    return;
  }
  let query = queries[id.y];
  let count = min(window.count - first, 32u);
  var mask = 0u;
  for (var quad = 0u; quad < count / 4u; quad++) {
    let boxes = load_quad(first / 4u + quad);
    let bits = kept_bit(query, boxes.a) | (kept_bit(query, boxes.b) << 1u)
      | (kept_bit(query, boxes.c) << 2u) | (kept_bit(query, boxes.d) << 3u);
    mask |= bits << (quad * 4u);
  }
  for (var bit = count & ~3u; bit < count; bit++) {
    mask |= kept_bit(query, load_box(first + bit)) << bit;
  }
  output[row_start(id.y) + window.first / 32u + id.x] = mask;
}
