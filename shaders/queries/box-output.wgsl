// Writes boxes as six words each. Infinities are written as bits, as WGSL has none.
// #include ../gpu/precision.wgsl
// #include ../gpu/rows.wgsl

fn store_corners(index: u32, low: vec3u, high: vec3u) {
  let at = rows.first_word + index * 6u;
  output[at] = low.x;
  output[at + 1u] = low.y;
  output[at + 2u] = low.z;
  output[at + 3u] = high.x;
  output[at + 4u] = high.y;
  output[at + 5u] = high.z;
}

// An unusable box is written as +Infinity..-Infinity if it is empty, and as all of space if not.
fn store_box(index: u32, low: vec3f, high: vec3f, usable: bool, empty: bool) {
  let unusable = vec3u(select(SCALAR_INFINITY_BITS | SIGN_BIT, SCALAR_INFINITY_BITS, empty));
  store_corners(
    index,
    select(unusable, bitcast<vec3u>(low), usable),
    select(unusable ^ vec3u(SIGN_BIT), bitcast<vec3u>(high), usable),
  );
}
