// A buffer's copy in a texture, row by row: see src/adapters/pull/instance-texture.ts.
// #include ../core/instance-range.wgsl

fn culled_texel(copy: texture_2d<u32>, index: u32) -> vec4u {
  return textureLoad(copy, vec2u(index % 4096u, index / 4096u), 0);
}
