// Each string is complete: it holds one namespace's functions and everything that they need.

import aabbModule from '../../shaders/math/aabb.wgsl';
import casterVolumeModule from '../../shaders/math/caster-volume.wgsl';
import centeredBoxModule from '../../shaders/math/centered-box.wgsl';
import frustumModule from '../../shaders/math/frustum.wgsl';
import mat3Module from '../../shaders/math/mat3.wgsl';
import mat4Module from '../../shaders/math/mat4.wgsl';
import normalConeModule from '../../shaders/math/normal-cone.wgsl';
import planeModule from '../../shaders/math/plane.wgsl';
import quatModule from '../../shaders/math/quat.wgsl';
import scalarModule from '../../shaders/math/scalar.wgsl';
import segmentModule from '../../shaders/math/segment.wgsl';
import sphereModule from '../../shaders/math/sphere.wgsl';
import transformModule from '../../shaders/math/transform.wgsl';
import vec3Module from '../../shaders/math/vec3.wgsl';
import worldModule from '../../shaders/math/world.wgsl';
import { publish } from './combine.js';

export { combine } from './combine.js';

/** Boxes as two corners: the struct `Aabb`. WGSL functions `aabb_*`. */
export const aabb: string = /* @__PURE__ */ publish(aabbModule);
/** Tests of shadow casters: the struct `CasterVolume`. WGSL functions `caster_volume_*`. */
export const casterVolume: string = /* @__PURE__ */ publish(casterVolumeModule);
/** Boxes as a centre and half sizes: the struct `CenteredBox`. WGSL functions `centered_box_*`. */
export const centeredBox: string = /* @__PURE__ */ publish(centeredBoxModule);
/** View volumes: the struct `Frustum`. WGSL functions `frustum_*`. */
export const frustum: string = /* @__PURE__ */ publish(frustumModule);
/** 3x3 matrices, as `mat3x3f`. WGSL functions `mat3_*`. */
export const mat3: string = /* @__PURE__ */ publish(mat3Module);
/** 4x4 matrices, views and projections, as `mat4x4f`. WGSL functions `mat4_*`. */
export const mat4: string = /* @__PURE__ */ publish(mat4Module);
/** Backface tests: the struct `NormalCone`. WGSL functions `normal_cone_*`. */
export const normalCone: string = /* @__PURE__ */ publish(normalConeModule);
/** Planes: the struct `Plane`. WGSL functions `plane_*`. */
export const plane: string = /* @__PURE__ */ publish(planeModule);
/** Rotations, as `vec4f`. WGSL functions `quat_*`. */
export const quat: string = /* @__PURE__ */ publish(quatModule);
/** Single numbers. WGSL functions `scalar_*`. */
export const scalar: string = /* @__PURE__ */ publish(scalarModule);
/** Closest points of lines and segments. WGSL functions `segment_*`. */
export const segment: string = /* @__PURE__ */ publish(segmentModule);
/** Balls: the struct `Sphere`. WGSL functions `sphere_*`. */
export const sphere: string = /* @__PURE__ */ publish(sphereModule);
/** Rigid motions: the struct `Transform`. WGSL functions `transform_*`. */
export const transform: string = /* @__PURE__ */ publish(transformModule);
/** Points and directions, as `vec3f`. WGSL functions `vec3_*`. */
export const vec3: string = /* @__PURE__ */ publish(vec3Module);
/** Large worlds: the structs `WorldPosition` and `WorldTransform`. WGSL functions `world_*`. */
export const world: string = /* @__PURE__ */ publish(worldModule);
