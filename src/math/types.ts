/** A point or direction. Vectors of three.js, Babylon and PlayCanvas pass as they are. */
export interface Vec3 {
  /** The first component. */
  readonly x: number;
  /** The second component. */
  readonly y: number;
  /** The third component. */
  readonly z: number;
}

/** A rotation, of unit length. `w` is the scalar part. */
export interface Quat {
  /** The axis's x, times the sine of half the angle. */
  readonly x: number;
  /** The axis's y, times the sine of half the angle. */
  readonly y: number;
  /** The axis's z, times the sine of half the angle. */
  readonly z: number;
  /** The cosine of half the angle. */
  readonly w: number;
}

/** Sixteen numbers, column-major. Vectors are columns, so the translation is at 12, 13 and 14. */
export type Mat4 = ArrayLike<number>;

/** An axis-aligned box, faces included. It is empty when `min > max` on any axis. */
export interface Aabb {
  /** The lowest corner. */
  readonly min: Vec3;
  /** The highest corner. */
  readonly max: Vec3;
}

/** An axis-aligned box by its centre and half sizes. It is empty when any extent is negative. */
export interface CenteredBox {
  /** Midway between the corners. */
  readonly center: Vec3;
  /** Half the size on each axis. */
  readonly extents: Vec3;
}

/** A ball, surface included. It is empty when the radius is negative. */
export interface Sphere {
  /** The middle of the ball. */
  readonly center: Vec3;
  /** From the centre to the surface. */
  readonly radius: number;
}

/**
 * A plane with signed distance `dot(normal, p) - offset`. A zero normal with a negative offset is
 * the plane at infinity, which has every point in front of it.
 */
export interface Plane {
  /** Points to the front. Distances are true when it has unit length. */
  readonly normal: Vec3;
  /** How far the plane lies from the origin, along the normal. */
  readonly offset: number;
}

/** A sphere round some triangles, and a cone round their normals. */
export interface NormalCone {
  /** Of the sphere. */
  readonly center: Vec3;
  /** Of the sphere. */
  readonly radius: number;
  /** The middle of the normals, of unit length or less. */
  readonly axis: Vec3;
  /** The sine of the cone's half angle. 1 means no cone. */
  readonly cutoff: number;
}

/** Six planes with inward normals: near, far, left, right, top, bottom. Touching is inside. */
export interface Frustum {
  /** Near, far, left, right, top, bottom. */
  readonly planes: readonly Plane[];
}

/** Where the casters of a frustum's shadows can lie. */
export interface CasterVolume {
  /** Twelve, with inward unit normals. Those that are not needed are at infinity. */
  readonly planes: readonly Plane[];
}

/** The shadow map of a directional or a spot light. */
export interface ShadowMap {
  /** From world space to the light's clip space. */
  readonly viewProjection: Mat4;
  /** Tells at which end the light is. Without it, casters are kept on both sides of the receivers. */
  readonly depth?: DepthConvention;
  /** In texels. */
  readonly width: number;
  /** In texels. */
  readonly height: number;
  /** How far the filter's taps lie from a receiver's place in the map, along each axis. Default 0. */
  readonly texels?: number;
}

/** One of the six planes of a frustum. */
export type FrustumSide = 'near' | 'far' | 'left' | 'right' | 'top' | 'bottom';

/** The depths that a projection gives to its near and far planes: 0 and 1, -1 and 1, or 1 and 0. */
export type DepthConvention = 'zero-to-one' | 'minus-one-to-one' | 'reversed';

/** With +X right and +Y up, a right-handed camera looks down -Z and a left-handed one down +Z. */
export type Handedness = 'right' | 'left';

/** A symmetric perspective view. */
export interface Perspective {
  /** The full vertical field of view, in radians. */
  readonly fovY: number;
  /** Width over height. */
  readonly aspect: number;
  /** The distance to the near plane, above 0. */
  readonly near: number;
  /** May be `Infinity`. */
  readonly far: number;
  /** Default `'right'`. */
  readonly handedness?: Handedness;
}

/** A perspective view placed in the world. The directions may have any length. */
export interface PerspectiveCamera extends Perspective {
  /** Where the eye is. */
  readonly position: Vec3;
  /** The direction of the view. */
  readonly forward: Vec3;
  /** Any direction that is not parallel to `forward`. */
  readonly up: Vec3;
}

/** A rectangle on the near plane in view space, and two distances along the view direction. */
export interface ViewVolume {
  /** The x of the left edge. */
  readonly left: number;
  /** The x of the right edge. */
  readonly right: number;
  /** The y of the bottom edge. */
  readonly bottom: number;
  /** The y of the top edge. */
  readonly top: number;
  /** The distance to the near plane. */
  readonly near: number;
  /** The distance to the far plane. */
  readonly far: number;
  /** Default `'right'`. */
  readonly handedness?: Handedness;
}

/** What a projection matrix needs besides the shape of the view. */
export interface DepthOptions {
  /** Default `'zero-to-one'`, as in WebGPU. */
  readonly depth?: DepthConvention;
}

/** Where a shape lies relative to a frustum. */
export const Containment = { Outside: 0, Intersecting: 1, Inside: 2 } as const;

/** One of the values of `Containment`. */
export type Containment = (typeof Containment)[keyof typeof Containment];

/** A point or direction in two dimensions. */
export interface Vec2 {
  /** The first component. */
  readonly x: number;
  /** The second component. */
  readonly y: number;
}

/** The cosine and sine of one angle. */
export interface CosSin {
  /** The cosine. */
  readonly cos: number;
  /** The sine. */
  readonly sin: number;
}

/** A turn about a unit axis, in radians, anticlockwise when the axis points at the viewer. */
export interface AxisAngle {
  /** Of unit length. */
  readonly axis: Vec3;
  /** In radians. */
  readonly angle: number;
}

/** Nine numbers, column-major, with no padding. Vectors are columns. */
export type Mat3 = ArrayLike<number>;

/** A rigid motion: the rotation, then the translation. */
export interface Transform {
  /** Applied second. */
  readonly translation: Vec3;
  /** Applied first, about the origin. */
  readonly rotation: Quat;
}

/** The closest points of two lines or segments, and how far along its own each one lies. */
export interface SegmentDistance {
  /** On the first line or segment. */
  readonly point1: Vec3;
  /** Where `point1` lies: 0 at the start, 1 at the end. */
  readonly fraction1: number;
  /** On the second line or segment. */
  readonly point2: Vec3;
  /** Where `point2` lies: 0 at the start, 1 at the end. */
  readonly fraction2: number;
}

/** A convex shape, given by its furthest point along a direction of any length. */
export type SupportFunction = (direction: Vec3) => Vec3;
