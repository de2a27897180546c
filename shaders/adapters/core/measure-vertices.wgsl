// Widens the box of a `CulledRange` to hold each vertex that is drawn.
// #include ./ordered-floats.wgsl
// #include ./points.wgsl

const LOW_WORD = 20u;
const HIGH_WORD = 24u;

@group(0) @binding(0) var<storage, read_write> range_words: array<atomic<i32>>;

struct Vertex {
  @builtin(position) position: vec4f,
  @location(0) @interpolate(flat, either) ordered: vec3i,
}

fn vertex_of(index: u32, position: vec3f) -> Vertex {
  return Vertex(point_position(index), ordered_bits(bitcast<vec3i>(position)));
}

@vertex
fn read_float(@builtin(vertex_index) index: u32, @location(0) position: vec3f) -> Vertex {
  return vertex_of(index, position);
}

@vertex
fn read_sint(@builtin(vertex_index) index: u32, @location(0) position: vec3i) -> Vertex {
  return vertex_of(index, vec3f(position));
}

@vertex
fn read_uint(@builtin(vertex_index) index: u32, @location(0) position: vec3u) -> Vertex {
  return vertex_of(index, vec3f(position));
}

// Few vertices widen the box, and the others need not wait for each other.
fn widen(axis: u32, value: i32) {
  if value < atomicLoad(&range_words[LOW_WORD + axis]) {
    atomicMin(&range_words[LOW_WORD + axis], value);
  }
  if value > atomicLoad(&range_words[HIGH_WORD + axis]) {
    atomicMax(&range_words[HIGH_WORD + axis], value);
  }
}

@fragment
fn widen_box(point: Vertex) {
  widen(0u, point.ordered.x);
  widen(1u, point.ordered.y);
  widen(2u, point.ordered.z);
}
