// An axis-aligned box, faces included. It is empty when min > max on any axis.
struct Aabb {
  min: vec3f,
  max: vec3f,
}

// An axis-aligned box by its centre and half sizes. It is empty when any extent is negative.
struct CenteredBox {
  center: vec3f,
  extents: vec3f,
}

// A ball, surface included. It is empty when the radius is negative.
struct Sphere {
  center: vec3f,
  radius: f32,
}

// A plane with signed distance dot(normal, p) - offset. A zero normal with a negative offset is the
// plane at infinity, which has every point in front of it.
struct Plane {
  normal: vec3f,
  offset: f32,
}

// Six planes with inward normals: near, far, left, right, top, bottom. Touching is inside.
struct Frustum {
  planes: array<Plane, 6>,
}

const CONTAINMENT_OUTSIDE = 0u;
const CONTAINMENT_INTERSECTING = 1u;
const CONTAINMENT_INSIDE = 2u;
