// The conservative test of a box against six planes.
// #include ../../math/centered-box.wgsl
// #include ../../math/plane.wgsl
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

fn padded_containment(f: Planes, box: CenteredBox) -> u32 {
  let span = frustum_span(f, box);
  return select(select(CONTAINMENT_INTERSECTING, CONTAINMENT_INSIDE, span.y >= 0.0), CONTAINMENT_OUTSIDE, span.x < 0.0);
}

fn behind(plane: Plane, box: CenteredBox) -> u32 {
  return u32(plane_span(plane, box).x < 0.0);
}

fn padded_planes_outside(f: Planes, box: CenteredBox) -> u32 {
  return behind(f.near, box) + behind(f.far, box) + behind(f.left, box)
    + behind(f.right, box) + behind(f.top, box) + behind(f.bottom, box);
}
