export * from './types.js';

/** Boxes as two corners. */
export * as aabb from './aabb.js';
/** Which shadow casters can shade a frustum. */
export * as casterVolume from './caster-volume.js';
/** Boxes as a centre and half sizes. */
export * as centeredBox from './centered-box.js';
/** View volumes of six planes, and what lies in them. */
export * as frustum from './frustum.js';
/** Whether two convex shapes meet. */
export * as gjk from './gjk.js';
/** 3x3 matrices. */
export * as mat3 from './mat3.js';
/** 4x4 matrices, views and projections. */
export * as mat4 from './mat4.js';
/** Whether triangles face away from a camera. */
export * as normalCone from './normal-cone.js';
/** Planes and the half-spaces in front of them. */
export * as plane from './plane.js';
/** Rotations as unit quaternions. */
export * as quat from './quat.js';
/** Single numbers. */
export * as scalar from './scalar.js';
/** Closest points of segments and lines. */
export * as segment from './segment.js';
/** Balls. */
export * as sphere from './sphere.js';
/** Rigid motions. */
export * as transform from './transform.js';
/** Points and directions. */
export * as vec3 from './vec3.js';
/** Positions and transforms far from the origin. */
export * as world from './world.js';
