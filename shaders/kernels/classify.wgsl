// Tests every box against a frustum, and writes a byte a box.
// #include ./lib/box-source.wgsl
// #include ./lib/plane-test.wgsl
// #include ./lib/rows.wgsl
// #include ./lib/spread.wgsl

// Counts the planes that a box is behind, instead of giving its containment.
override COUNT_PLANES: bool = false;

@group(0) @binding(6) var<storage> queries: array<FrustumQuery>;

fn classify_box(query: FrustumQuery, index: u32) -> u32 {
  let stored = load_box(index);
  let relative = relative_box(stored, query.origin);
  let box = padded_box(relative.bounds, relative.magnitude);
  if COUNT_PLANES {
    return select(select(0u, 6u, stored.empty), padded_planes_outside(query.frustum, box), stored.usable);
  }
  let unusable = select(CONTAINMENT_INTERSECTING, CONTAINMENT_OUTSIDE, stored.empty);
  return select(unusable, padded_containment(query.frustum, box), stored.usable);
}

@compute @workgroup_size(64)
fn classify(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let share = spread((window.count + 3u) / 4u, id.x, groups.x);
  let query = queries[id.y];
  let start = row_start(id.y) + window.first / 4u;
  let last = window.count - 1u;
  for (var word = share.first; word < share.end; word += SPREAD_STEP) {
    let index = word * 4u;
    let bytes = classify_box(query, index)
      | (classify_box(query, min(index + 1u, last)) << 8u)
      | (classify_box(query, min(index + 2u, last)) << 16u)
      | (classify_box(query, min(index + 3u, last)) << 24u);
    output[start + word] = bytes & (0xffffffffu >> (8u * (3u - min(last - index, 3u))));
  }
}
