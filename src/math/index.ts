export * from './types.js';

/** Boxes as two corners. */
export * as aabb from './aabb.js';
/** Boxes as a centre and half sizes. */
export * as centeredBox from './centered-box.js';
/** View volumes of six planes, and what lies in them. */
export * as frustum from './frustum.js';
/** 4x4 matrices, views and projections. */
export * as mat4 from './mat4.js';
/** Planes and the half-spaces in front of them. */
export * as plane from './plane.js';
/** Single numbers. */
export * as scalar from './scalar.js';
/** Points and directions. */
export * as vec3 from './vec3.js';
