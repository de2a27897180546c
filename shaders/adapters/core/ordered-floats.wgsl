// Makes the bits of floats compare as integers do, with a NaN at either end. It is its own inverse.
fn ordered_bits(bits: vec3i) -> vec3i {
  return bits ^ ((bits >> vec3u(31u)) & vec3i(0x7fffffff));
}
