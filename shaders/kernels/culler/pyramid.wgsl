// A pyramid of the farthest depths. It lives in a buffer, as compatibility mode cannot read one mip
// level while it writes another. Reversed depths are negated, so that greater is always farther.

struct Level {
  first: u32,
  width: u32,
  height: u32,
  // A texel covers 2^shift pixels each way. The last ones cover fewer.
  shift: u32,
}

@group(0) @binding(25) var<storage, read_write> pyramid: array<f32>;
