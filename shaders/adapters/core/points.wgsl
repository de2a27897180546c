// Points are spread over a target of 256 x 256, as those of one pixel would wait for each other.
fn point_position(index: u32) -> vec4f {
  let pixel = vec2f(vec2u(index, index / 256u) % 256u) + 0.5;
  return vec4f(pixel / 128.0 - 1.0, 0.5, 1.0);
}
