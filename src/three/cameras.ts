import { type Camera, Matrix4, type PerspectiveCamera, WebGPUCoordinateSystem } from 'three/webgpu';
import type { Lens } from '../engines/lists.js';
import { type DepthConvention, mat4, type Vec3 } from '../index.js';
import type { RenderContext } from './internals.js';

const REACH = 2 ** 41;
const EVERYTHING = /* @__PURE__ */ mat4.orthographic({
  left: -REACH,
  right: REACH,
  bottom: -REACH,
  top: REACH,
  near: -REACH,
  far: REACH,
});

const view = /* @__PURE__ */ new Matrix4();

/** The renderer rewrites a camera's projection when it first meets it, so this is read every time. */
function depthOf(camera: Camera): DepthConvention {
  if (camera.reversedDepth) return 'reversed';
  return camera.coordinateSystem === WebGPUCoordinateSystem ? 'zero-to-one' : 'minus-one-to-one';
}

/** A copy of the camera as it is now, in a space whose zero is `origin`. */
export function lensOf(camera: Camera, { viewportValue }: RenderContext, origin: Vec3): Lens {
  view.makeTranslation(origin.x, origin.y, origin.z).premultiply(camera.matrixWorldInverse);
  const [viewMatrix, projectionMatrix] = [view.toArray(), camera.projectionMatrix.toArray()];
  const { x, y, z: width, w: height } = viewportValue;
  const viewport = { x, y, width: Math.max(width, 1), height: Math.max(height, 1) };
  const { zoom: given } = camera as PerspectiveCamera;
  const zoom = given > 2 ** -40 && given < Infinity ? given : 1;
  const isPlaced =
    Math.abs(view.determinant()) > 2 ** -100 &&
    Math.hypot(...view.invert().elements.slice(12, 15)) < REACH / 4;
  // One list serves all the cameras of an array, and they need not look the same way.
  if (isPlaced && !('isArrayCamera' in camera) && projectionMatrix.every(Number.isFinite))
    return { viewMatrix, projectionMatrix, depth: depthOf(camera), viewport, zoom, seesAll: false };
  const placed = isPlaced ? viewMatrix : mat4.identity();
  return { viewMatrix: placed, projectionMatrix: EVERYTHING, viewport, zoom, seesAll: true };
}
