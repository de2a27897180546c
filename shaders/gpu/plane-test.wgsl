// The conservative test of a box against six planes.
// #include ../math/centered-box.wgsl
// #include ../math/plane.wgsl
// #include ./precision.wgsl

// A Frustum with its planes named: compilers keep an array in memory and copy it in a loop.
struct Planes {
  near: Plane,
  far: Plane,
  left: Plane,
  right: Plane,
  top: Plane,
  bottom: Plane,
}

// Unit planes, in a space whose zero is the origin.
struct FrustumQuery {
  frustum: Planes,
  origin: vec3f,
}

fn padded_box(bounds: Aabb, magnitude: vec3f) -> CenteredBox {
  return CenteredBox(0.5 * (bounds.min + bounds.max), 0.5 * (bounds.max - bounds.min) + rounding_pad(magnitude));
}

// The signed distances of the box's farthest and nearest points.
fn plane_span(plane: Plane, box: CenteredBox) -> vec2f {
  let distance = plane_signed_distance(plane, box.center);
  let reach = centered_box_reach(box, plane.normal);
  return vec2f(distance + reach, distance - reach);
}

fn frustum_span(f: Planes, box: CenteredBox) -> vec2f {
  let depth = min(plane_span(f.near, box), plane_span(f.far, box));
  let across = min(plane_span(f.left, box), plane_span(f.right, box));
  let upward = min(plane_span(f.top, box), plane_span(f.bottom, box));
  return min(depth, min(across, upward));
}

fn padded_is_outside(f: Planes, box: CenteredBox) -> bool {
  return frustum_span(f, box).x < 0.0;
}

// A padded box, grown by a radius.
struct Shape {
  box: CenteredBox,
  radius: f32,
}

// With `round`, the sphere inside the bounds: the cube was rounded outward, so its least side will do.
fn padded_shape(bounds: Aabb, magnitude: vec3f, round: bool) -> Shape {
  let box = padded_box(bounds, magnitude);
  if !round {
    return Shape(box, 0.0);
  }
  let sides = bounds.max - bounds.min;
  return Shape(CenteredBox(box.center, rounding_pad(magnitude)), 0.5 * min(min(sides.x, sides.y), sides.z));
}

fn shape_span(f: Planes, bounds: Aabb, magnitude: vec3f, round: bool) -> vec2f {
  let shape = padded_shape(bounds, magnitude, round);
  return frustum_span(f, shape.box) + vec2f(shape.radius, -shape.radius);
}

fn span_containment(span: vec2f) -> u32 {
  return select(select(CONTAINMENT_INTERSECTING, CONTAINMENT_INSIDE, span.y >= 0.0), CONTAINMENT_OUTSIDE, span.x < 0.0);
}

fn behind(plane: Plane, shape: Shape) -> u32 {
  return u32(plane_span(plane, shape.box).x + shape.radius < 0.0);
}

fn planes_outside(f: Planes, shape: Shape) -> u32 {
  return behind(f.near, shape) + behind(f.far, shape) + behind(f.left, shape)
    + behind(f.right, shape) + behind(f.top, shape) + behind(f.bottom, shape);
}
