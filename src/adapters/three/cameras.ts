import {
  type Camera,
  Frustum,
  Matrix4,
  type PerspectiveCamera,
  type Vector4,
  WebGLCoordinateSystem,
  WebGPUCoordinateSystem,
} from 'three/webgpu';
import type { DepthConvention, Viewport } from '../../index.js';
import type { CameraState } from '../core/camera.js';
import { isSameMatrix } from '../core/matrices.js';

/** The renderer rewrites a camera's projection when it first meets it, so this is read every time. */
function depthOf(camera: Camera): DepthConvention {
  if (camera.reversedDepth) return 'reversed';
  return camera.coordinateSystem === WebGPUCoordinateSystem ? 'zero-to-one' : 'minus-one-to-one';
}

export const viewportOf = ({ x, y, z: width, w: height }: Vector4): Viewport => ({
  x,
  y,
  width,
  height,
});

export function cameraStateOf(camera: Camera, viewport: Vector4): CameraState {
  return {
    viewMatrix: camera.matrixWorldInverse.elements.slice(),
    projectionMatrix: camera.projectionMatrix.elements.slice(),
    depth: depthOf(camera),
    viewport: viewportOf(viewport),
    zoom: (camera as PerspectiveCamera).zoom,
    // One list serves all the cameras of an array, and they need not look the same way.
    seesAll: 'isArrayCamera' in camera,
  };
}

export function frustumOf({ viewMatrix, projectionMatrix, depth }: CameraState): Frustum {
  const matrix = new Matrix4().fromArray(projectionMatrix);
  matrix.multiply(new Matrix4().fromArray(viewMatrix));
  const system = depth === 'minus-one-to-one' ? WebGLCoordinateSystem : WebGPUCoordinateSystem;
  return new Frustum().setFromProjectionMatrix(matrix, system, depth === 'reversed');
}

export const isCameraAsIn = (camera: Camera, state: CameraState): boolean =>
  isSameMatrix(camera.matrixWorldInverse.elements, state.viewMatrix) &&
  isSameMatrix(camera.projectionMatrix.elements, state.projectionMatrix);
