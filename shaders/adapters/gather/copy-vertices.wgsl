// Copies bytes out of a buffer that only a draw can read. Each point carries 64 of them.
// #include ../core/points.wgsl

@group(0) @binding(0) var<storage, read_write> copied: array<u32>;

struct Chunk {
  @builtin(position) position: vec4f,
  @location(0) @interpolate(flat, either) first_word: u32,
  @location(1) @interpolate(flat, either) a: vec4u,
  @location(2) @interpolate(flat, either) b: vec4u,
  @location(3) @interpolate(flat, either) c: vec4u,
  @location(4) @interpolate(flat, either) d: vec4u,
}

// The draw's first instance is the word at which its first chunk lands.
@vertex
fn read_chunk(
  @builtin(vertex_index) chunk: u32,
  @builtin(instance_index) first_word: u32,
  @location(0) a: vec4u,
  @location(1) b: vec4u,
  @location(2) c: vec4u,
  @location(3) d: vec4u,
) -> Chunk {
  return Chunk(point_position(chunk), first_word + 16u * chunk, a, b, c, d);
}

fn store_words(at: u32, words: vec4u) {
  copied[at] = words.x;
  copied[at + 1u] = words.y;
  copied[at + 2u] = words.z;
  copied[at + 3u] = words.w;
}

@fragment
fn write_chunk(chunk: Chunk) {
  store_words(chunk.first_word, chunk.a);
  store_words(chunk.first_word + 4u, chunk.b);
  store_words(chunk.first_word + 8u, chunk.c);
  store_words(chunk.first_word + 12u, chunk.d);
}
