// Tests every box against a frustum, and writes a byte a box.
// #include ../gpu/bits.wgsl
// #include ./box-source.wgsl
// #include ../gpu/plane-test.wgsl
// #include ../gpu/rows.wgsl
// #include ../gpu/spread.wgsl

// Counts the planes that a box is behind, instead of giving its containment.
override COUNT_PLANES: bool = false;

@group(1) @binding(6) var<storage> queries: array<FrustumQuery>;

fn classify_box(query: FrustumQuery, stored: StoredBox) -> u32 {
  let relative = relative_box(stored, query.origin);
  if COUNT_PLANES {
    let shape = padded_shape(relative.bounds, relative.magnitude, ROUND);
    return select(select(0u, 6u, stored.empty), planes_outside(query.frustum, shape), stored.usable);
  }
  let unusable = select(CONTAINMENT_INTERSECTING, CONTAINMENT_OUTSIDE, stored.empty);
  let span = shape_span(query.frustum, relative.bounds, relative.magnitude, ROUND);
  return select(unusable, span_containment(span), stored.usable);
}

fn classify_quad(query: FrustumQuery, quad: u32) -> u32 {
  let boxes = load_quad(quad);
  return classify_box(query, boxes.a) | (classify_box(query, boxes.b) << 8u)
    | (classify_box(query, boxes.c) << 16u) | (classify_box(query, boxes.d) << 24u);
}

@compute @workgroup_size(64)
fn classify(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let whole_words = window.count / 4u;
  let share = spread(whole_words, id.x, groups.x);
  let query = queries[id.y];
  let start = row_start(id.y) + window.first / 4u;
  for (var word = share.first; word < share.end; word += SPREAD_STEP) {
    output[start + word] = classify_quad(query, word);
  }
  if id.x == 0u && window.count % 4u != 0u {
    var bytes = 0u;
    for (var byte = 0u; byte < window.count % 4u; byte++) {
      bytes |= classify_box(query, load_box(whole_words * 4u + byte)) << (8u * byte);
    }
    output[start + whole_words] = bytes;
  }
}

// The output again, already filled with the answer for an empty box.
@group(0) @binding(7) var<storage, read_write> scattered: array<atomic<u32>>;

// For a culler's slots, whose number is a multiple of four.
@compute @workgroup_size(64)
fn classify_slots(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let share = spread(window.count / 4u, thread.x, groups.x);
  let query = queries[thread.y];
  let start = row_start(thread.y);
  for (var quad = share.first; quad < share.end; quad += SPREAD_STEP) {
    var changes = classify_quad(query, quad) ^ select(0u, 0x06060606u, COUNT_PLANES);
    while changes != 0u {
      let byte = lowest_bit(changes) / 8u;
      let id = id_at(quad * 4u + byte);
      atomicXor(&scattered[start + id / 4u], ((changes >> (8u * byte)) & 255u) << (id % 4u * 8u));
      changes &= ~(255u << (8u * byte));
    }
  }
}
