// The conservative test of a box against six planes.
// #include ../../math/centered-box.wgsl
// #include ../../math/plane.wgsl
// #include ./precision.wgsl

// Unit planes, in a space whose zero is the origin.
struct FrustumQuery {
  frustum: Frustum,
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

// Unrolled, as a loop would index a copy of the planes in memory.
fn frustum_span(f: Frustum, box: CenteredBox) -> vec2f {
  let depth = min(plane_span(f.planes[0], box), plane_span(f.planes[1], box));
  let across = min(plane_span(f.planes[2], box), plane_span(f.planes[3], box));
  let upward = min(plane_span(f.planes[4], box), plane_span(f.planes[5], box));
  return min(depth, min(across, upward));
}

fn padded_is_outside(f: Frustum, box: CenteredBox) -> bool {
  return frustum_span(f, box).x < 0.0;
}

fn padded_containment(f: Frustum, box: CenteredBox) -> u32 {
  let span = frustum_span(f, box);
  return select(select(CONTAINMENT_INTERSECTING, CONTAINMENT_INSIDE, span.y >= 0.0), CONTAINMENT_OUTSIDE, span.x < 0.0);
}

fn behind(plane: Plane, box: CenteredBox) -> u32 {
  return u32(plane_span(plane, box).x < 0.0);
}

fn padded_planes_outside(f: Frustum, box: CenteredBox) -> u32 {
  return behind(f.planes[0], box) + behind(f.planes[1], box) + behind(f.planes[2], box)
    + behind(f.planes[3], box) + behind(f.planes[4], box) + behind(f.planes[5], box);
}
