import { mat4, vec3 } from 'webgpu-cull';
import { rayThrough, type Camera } from '../camera.js';

/** Whose eyes a pass draws for: the camera that is culled for, or one that looks on. */
export type Role = 'subject' | 'observer';

export const FRAME_BYTES = 304;
const IMAGE_CORNERS = [
  [-1, -1],
  [1, -1],
  [1, 1],
  [-1, 1],
];

/** The `Frame` of frame.wgsl, for drawing from `camera` what was culled for `subject`. */
export function frameUniforms(camera: Camera, subject: Camera): Float32Array<ArrayBuffer> {
  const farCorners = IMAGE_CORNERS.map(([x, y]) =>
    vec3.addScaled(subject.eye, rayThrough(subject, x, y), subject.far),
  );
  // prettier-ignore
  return Float32Array.of(
    ...mat4.mul(camera.projectionMatrix, camera.viewMatrix),
    ...vec3.toArray(camera.eye), camera.far,
    ...vec3.toArray(camera.forward), Number(camera !== subject),
    ...vec3.toArray(camera.right), 0,
    ...vec3.toArray(camera.up), 0,
    ...subject.frustum.planes.flatMap(({ normal, offset }) => [...vec3.toArray(normal), offset]),
    ...[subject.eye, ...farCorners].flatMap((corner) => [...vec3.toArray(corner), 1]),
  );
}
