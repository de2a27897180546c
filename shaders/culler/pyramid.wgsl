// A pyramid of the farthest depths. It lives in a buffer, as compatibility mode cannot read one mip
// level while it writes another. Reversed depths are negated, so that greater is always farther.

struct Level {
  first: u32,
  width: u32,
  height: u32,
  // A texel covers 2^shift pixels each way. The last ones cover fewer.
  shift: u32,
}

// The top level is repeated to the end.
@group(1) @binding(2) var<uniform> levels: array<Level, 16>;
