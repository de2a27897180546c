// #include ../core/place.wgsl
// #include ./instance-texture.wgsl

@group(0) @binding(2) var matrices: texture_2d<u32>;

// three.js leaves out a matrix's last row.
fn matrix_column(first_id: u32, index: u32, column: u32) -> vec4f {
  return vec4f(bitcast<vec3f>(culled_texel(matrices, 4u * index + column).xyz), f32(column == 3u));
}
