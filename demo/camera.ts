import { frustum, mat4, scalar, vec3, type Frustum, type Vec3 } from 'webgpu-cull';

export const UP: Vec3 = { x: 0, y: 1, z: 0 };
const NEAR = 0.5;
const MIN_HEIGHT = 1.8;
const MIN_DISTANCE = 5;
export const MAX_PITCH = 1.5;

/** Where a camera is. It orbits the point `distance` ahead. A positive pitch looks down. */
export interface Pose {
  readonly eye: Vec3;
  readonly yaw: number;
  readonly pitch: number;
  readonly distance: number;
}

/** Where a pose may be: in a box that stands on the origin, and so far from its pivot. */
export interface Limits {
  readonly halfWidth: number;
  readonly height: number;
  readonly distance: number;
}

export interface Lens {
  /** Vertical, in degrees. */
  readonly fov: number;
  readonly aspect: number;
  readonly far: number;
}

/** A camera with reversed depth. */
export interface Camera {
  readonly eye: Vec3;
  readonly far: number;
  readonly viewMatrix: number[];
  readonly projectionMatrix: number[];
  readonly frustum: Frustum;
  readonly forward: Vec3;
  /** From the centre of the image to its right and top edges, one unit ahead. */
  readonly right: Vec3;
  readonly up: Vec3;
}

function axes({ yaw, pitch }: Pose): { forward: Vec3; right: Vec3; up: Vec3 } {
  const level = Math.cos(pitch);
  const forward = vec3.create(-Math.sin(yaw) * level, -Math.sin(pitch), -Math.cos(yaw) * level);
  const right = vec3.create(Math.cos(yaw), 0, -Math.sin(yaw));
  return { forward, right, up: vec3.cross(right, forward) };
}

export function createCamera(pose: Pose, { fov, aspect, far }: Lens): Camera {
  const { eye } = pose;
  const { forward, right, up } = axes(pose);
  const fovY = fov * scalar.DEG_TO_RAD;
  const halfHeight = Math.tan(fovY / 2);
  const viewMatrix = mat4.lookAt(eye, vec3.add(eye, forward), UP);
  const projectionMatrix = mat4.perspective({ fovY, aspect, near: NEAR, far, depth: 'reversed' });
  return {
    eye,
    far,
    viewMatrix,
    projectionMatrix,
    frustum: frustum.fromMatrices(viewMatrix, projectionMatrix, 'reversed'),
    forward,
    right: vec3.scale(right, halfHeight * aspect),
    up: vec3.scale(up, halfHeight),
  };
}

/** The direction through a point of the image, whose coordinates run from -1 to 1. */
export function rayThrough({ forward, right, up }: Camera, x: number, y: number): Vec3 {
  return vec3.add(forward, vec3.blend(right, x, up, y));
}

/** Where a point is in the image, as `rayThrough` takes it, or nothing if it is out of sight. */
export function project(
  { eye, forward, right, up }: Camera,
  point: Vec3,
): { x: number; y: number } | undefined {
  const offset = vec3.sub(point, eye);
  const depth = vec3.dot(offset, forward);
  const along = (axis: Vec3): number => vec3.dot(offset, axis) / (vec3.dot(axis, axis) * depth);
  const x = along(right);
  const y = along(up);
  return depth > 0 && Math.abs(x) <= 1 && Math.abs(y) <= 1 ? { x, y } : undefined;
}

function withEye(pose: Pose, eye: Vec3): Pose {
  return { ...pose, eye: { ...eye, y: Math.max(eye.y, MIN_HEIGHT) } };
}

function pivot(pose: Pose): Vec3 {
  return vec3.addScaled(pose.eye, axes(pose).forward, pose.distance);
}

function facing(pose: Pose, target: Vec3): Pose {
  return withEye(pose, vec3.subScaled(target, axes(pose).forward, pose.distance));
}

/** Turns on the spot. */
export function look(pose: Pose, yaw: number, pitch: number): Pose {
  return {
    ...pose,
    yaw: pose.yaw + yaw,
    pitch: scalar.clamp(pose.pitch + pitch, -MAX_PITCH, MAX_PITCH),
  };
}

export function orbit(pose: Pose, yaw: number, pitch: number): Pose {
  return facing(look(pose, yaw, pitch), pivot(pose));
}

/** How far the eye can back away before it meets a limit. */
function roomBehind(pose: Pose, limits: Limits): number {
  const { eye } = pose;
  const back = vec3.scale(axes(pose).forward, -1);
  const toSide = (at: number, speed: number): number =>
    (limits.halfWidth - at * Math.sign(speed)) / Math.abs(speed);
  const toCeiling = back.y > 0 ? (limits.height - eye.y) / back.y : Infinity;
  return Math.min(toSide(eye.x, back.x), toSide(eye.z, back.z), toCeiling);
}

/** It stops at the limits, as sliding along them would drag the pivot away. */
export function zoom(pose: Pose, factor: number, limits: Limits): Pose {
  const most = Math.min(limits.distance, pose.distance + roomBehind(pose, limits));
  const distance = Math.max(MIN_DISTANCE, Math.min(pose.distance * factor, most));
  return facing({ ...pose, distance }, pivot(pose));
}

/** The nearest pose within the limits. */
export function confine(pose: Pose, { halfWidth, height, distance }: Limits): Pose {
  const { x, y, z } = pose.eye;
  const eye = vec3.create(
    scalar.clamp(x, -halfWidth, halfWidth),
    Math.min(y, height),
    scalar.clamp(z, -halfWidth, halfWidth),
  );
  return { ...pose, eye, distance: Math.min(pose.distance, distance) };
}

/** Moves by x to the right, y upwards and z ahead. With `isLevel`, ahead keeps the height. */
export function move(pose: Pose, step: Vec3, isLevel: boolean): Pose {
  const { forward, right } = axes(isLevel ? { ...pose, pitch: 0 } : pose);
  const offset = vec3.addScaled(vec3.blend(right, step.x, forward, step.z), UP, step.y);
  return withEye(pose, vec3.add(pose.eye, offset));
}

/** A pose behind and above a camera, from which the first `reach` units of its frustum show. */
export function overlook(pose: Pose, reach: number, turn: number, pitch: number): Pose {
  const target = { ...move(pose, vec3.create(0, 0, reach * 0.36), true).eye, y: 0 };
  return facing(
    { ...pose, yaw: pose.yaw + turn, pitch, distance: reach * 1.1 + pose.eye.y },
    target,
  );
}
