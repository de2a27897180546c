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

// The cosine and sine of one angle.
struct CosSin {
  cos: f32,
  sin: f32,
}

// A turn about a unit axis, in radians, anticlockwise when the axis points at the viewer.
struct AxisAngle {
  axis: vec3f,
  angle: f32,
}

// A rigid motion: the rotation, a unit quaternion with the scalar part in w, then the translation.
struct Transform {
  translation: vec3f,
  rotation: vec4f,
}

// The closest points of two lines or segments, and how far along its own each one lies.
struct SegmentDistance {
  point1: vec3f,
  fraction1: f32,
  point2: vec3f,
  fraction2: f32,
}
