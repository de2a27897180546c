// A pyramid of the farthest depths. It lives in a buffer, as compatibility mode cannot read one mip
// level while it writes another. Reversed depths are negated, so that greater is always farther.

// The levels lie one after another, from the base up to one texel. They are no array here, as some
// drivers misread a uniform array at an index that differs by thread.
struct Levels {
  // Of the base: its first word, and its texels each way.
  first: u32,
  width: u32,
  height: u32,
  // A texel of the base covers 2^shift pixels each way. The last ones cover fewer.
  shift: u32,
  count: u32,
  // Where the build notes the first word of each level, in the same buffer.
  first_start: u32,
  is_reversed: u32,
}

@group(1) @binding(2) var<uniform> levels: Levels;

// A level's last texel each way.
fn level_edge(index: u32) -> vec2u {
  return (vec2u(levels.width, levels.height) - 1u) >> vec2u(index);
}
