// #include ../core/place.wgsl
// #include ./instance-texture.wgsl

@group(0) @binding(2) var matrices: texture_2d<u32>;

fn matrix_column(first_id: u32, index: u32, column: u32) -> vec3f {
  return bitcast<vec3f>(culled_texel(matrices, 4u * index + column).xyz);
}
