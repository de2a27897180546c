// The late phase asks whether a box is certainly behind what the pyramid holds,
// after Greene, Kass and Miller, "Hierarchical Z-Buffer Visibility", 1993.
// #include ./pyramid.wgsl
// #include ./view-state.wgsl

const LATE = true;

// Covers our rounding and as much again in the vertex shader: docs/guarantee.md.
const PROJECTION_ERROR = 0x1p-19f;
// Rasterisers snap vertices to a sixteenth of a pixel or finer.
const SNAP_PIXELS = 0.125;
// The box is compared with at most this many texels each way.
const TEXELS_ACROSS = 4u;

struct Projection {
  // From the origin to clip space, with z as the pyramid holds it.
  clip: mat4x4f,
  viewport: vec4f,
  // How much nearer than the truth the texture's format may store a depth.
  depth_step: f32,
  // Added to extents, for a renderer that is less precise than we are.
  margin: f32,
}

@group(1) @binding(1) var<uniform> projection: Projection;

fn is_behind_pixels(first: vec2u, last: vec2u, nearest: f32) -> bool {
  let span = max(last.x - first.x, last.y - first.y);
  let wanted = 32u - countLeadingZeros(span / (TEXELS_ACROSS - 1u));
  // The top level serves for those above it.
  let index = min(max(wanted, levels.shift) - levels.shift, levels.count - 1u);
  let start = work[levels.first_start + index];
  let edge = level_edge(index);
  let shift = vec2u(levels.shift + index);
  let low = min(first >> shift, edge);
  let high = min(last >> shift, edge);
  var farthest = -1.0;
  for (var y = low.y; (y <= high.y) & (farthest < nearest); y++) {
    let row = start + y * (edge.x + 1u);
    for (var x = low.x; x <= high.x; x++) {
      farthest = max(farthest, bitcast<f32>(work[row + x]));
    }
  }
  return farthest < nearest;
}

struct Span {
  low: vec3f,
  high: vec3f,
}

fn edge_span(middle: vec4f, half: vec4f) -> Span {
  let a = (middle.xyz + half.xyz) / (middle.w + half.w);
  let b = (middle.xyz - half.xyz) / (middle.w - half.w);
  return Span(min(a, b), max(a, b));
}

fn join(a: Span, b: Span) -> Span {
  return Span(min(a.low, b.low), max(a.high, b.high));
}

fn is_hidden(box: CenteredBox) -> bool {
  let clip = projection.clip;
  let extents = box.extents + projection.margin;
  let size = abs(box.center) + extents;
  let error = PROJECTION_ERROR * (abs(clip[0]) * size.x + abs(clip[1]) * size.y + abs(clip[2]) * size.z + abs(clip[3]));
  let center = clip * vec4f(box.center, 1.0);
  let x = clip[0] * extents.x;
  let y = clip[1] * extents.y;
  let z = clip[2] * extents.z;
  let least_w = center.w - abs(x.w) - abs(y.w) - abs(z.w) - error.w;
  // A box that reaches behind the camera has no bounded image.
  if is_invalid(box) || least_w <= error.w {
    return false;
  }

  let span = join(
    join(edge_span(center + x + y, z), edge_span(center + x - y, z)),
    join(edge_span(center - x + y, z), edge_span(center - x - y, z)),
  );
  let slack = (error.xyz + max(abs(span.low), abs(span.high)) * error.w) / least_w;
  let low = span.low - slack;
  let high = span.high + slack;
  let corner = projection.viewport.xy;
  let pixels = projection.viewport.zw;
  let first = corner + saturate(0.5 + 0.5 * vec2f(low.x, -high.y)) * pixels - SNAP_PIXELS;
  let last = corner + saturate(0.5 + 0.5 * vec2f(high.x, -low.y)) * pixels + SNAP_PIXELS;
  let least = floor(corner);
  let most = ceil(corner + pixels) - 1.0;
  // One that crosses the near plane comes out nearer than any stored depth.
  return is_behind_pixels(vec2u(clamp(first, least, most)), vec2u(clamp(last, least, most)), low.z - projection.depth_step);
}
