// Tests every box against a frustum, and writes a bit a box for compact.wgsl.
// #include ./lib/box-source.wgsl
// #include ./lib/plane-test.wgsl
// #include ./lib/rows.wgsl

@group(0) @binding(6) var<storage> queries: array<FrustumQuery>;

fn is_kept(query: FrustumQuery, index: u32) -> bool {
  let stored = load_box(index);
  let relative = relative_box(stored, query.origin);
  let outside = padded_is_outside(query.frustum, padded_box(relative.bounds, relative.magnitude));
  return select(!stored.empty, !outside, stored.usable);
}

@compute @workgroup_size(64)
fn mark_visible(@builtin(global_invocation_id) id: vec3u) {
  let first = id.x * 32u;
  if first >= window.count {
    return;
  }
  let query = queries[id.y];
  let count = min(window.count - first, 32u);
  var mask = 0u;
  for (var bit = 0u; bit < count; bit++) {
    mask |= u32(is_kept(query, first + bit)) << bit;
  }
  output[row_start(id.y) + window.first / 32u + id.x] = mask;
}
