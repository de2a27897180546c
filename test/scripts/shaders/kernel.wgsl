// #include ./middle.wgsl
// #include ./base.wgsl

const PLANES = 2u * 3u;
const WIDE = LANES * 2u;
alias Word = u32;

struct Params {
  count: Word,
  matrix: mat3x3<f32>,
  planes: array<vec4f, PLANES>,
  bias: vec2i,
  span: Span,
  @size(16) last: f32,
}

struct Tally {
  total: atomic<u32>,
  points: array<vec3<f32>>,
}

struct Flagged { on: bool }
struct HoldsFlagged { inner: Flagged }
struct Ids { @builtin(global_invocation_id) id: vec3u }

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> spans: array<Span>;
@group(0) @binding(2) var<storage, read> points: array<vec3f>;
@group(0) @binding(3) var<storage, read_write> words: array<u32>;
@group(0) @binding(5) var<storage, read_write> tally: Tally;
@group(0) @binding(6) var depth: texture_2d<f32>;
@group(0) @binding(7) var samples: texture_multisampled_2d<f32>;

fn outer() -> f32 { return inner(); }
fn inner() -> f32 { return span_end(spans[0]); }
fn twice(points: u32) -> u32 { return 2u * points; }

@compute @workgroup_size(LANES)
fn calls(ids: Ids) {
  words[ids.id.x] = twice(u32(outer()));
}

@compute @workgroup_size(WIDE)
fn pointers() {
  let total = &tally.total;
  atomicAdd(total, arrayLength(&spans));
  _ = &params;
}

@compute @workgroup_size(8, 2)
fn shadows() {
  // spans[0] in a comment, /* and depth */ in another.
  let params = 1u;
  for (var spans = 0u; spans < 2u; spans++) {
    var<function> words: u32 = spans;
    tally.points[words + params] = vec3f();
  }
}

@compute @workgroup_size(16u)
fn scopes_end() {
  for (var words = 0u; words < 2u; words++) {}
  { let params = 0u; }
  let spans = spans[params.count];
  words[0] = spans.length;
}

@compute @workgroup_size(1)
fn control_flow() {
  loop {
    switch params.count {
      case 0u: { words[textureDimensions(depth).x]++; }
      default: { if false {} else if textureNumSamples(samples) > 1u {} }
    }
    continuing { break if points[0].x >= 0.0; }
  }
}
