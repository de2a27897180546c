// A buffer's copy in a texture, row by row: see src/adapters/pull/instance-texture.ts.

fn culled_texel(mirror: texture_2d<u32>, index: u32) -> vec4u {
  return textureLoad(mirror, vec2u(index % 4096u, index / 4096u), 0);
}

// What a shader needs to know of one mesh's instances.
struct CulledCrowd {
  // From the instances' space to the culler's.
  parent: mat4x4f,
  first_id: u32,
  count: u32,
}
