const LANES = 32u;

struct Span {
  start: vec3f,
  length: u32,
}
