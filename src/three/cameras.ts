import { type Camera, Matrix4, WebGPUCoordinateSystem } from 'three/webgpu';
import type { CullRequest } from '../culler/types.js';
import * as mat4 from '../math/mat4.js';
import type { DepthConvention } from '../math/types.js';

const REACH = 2 ** 41;
const EVERYTHING = mat4.orthographic({
  left: -REACH,
  right: REACH,
  bottom: -REACH,
  top: REACH,
  near: -REACH,
  far: REACH,
});

const modelView = new Matrix4();

/** The renderer rewrites a camera's projection when it first meets it, so this is read every time. */
function depthOf(camera: Camera): DepthConvention {
  if (camera.reversedDepth) return 'reversed';
  return camera.coordinateSystem === WebGPUCoordinateSystem ? 'zero-to-one' : 'minus-one-to-one';
}

/** The camera in the mesh's own space, where the instances are. `seesAll` if it cannot be put there. */
export function localCamera(
  camera: Camera,
  matrixWorld: Matrix4,
): { request: Omit<CullRequest, 'view'>; seesAll: boolean } {
  modelView.multiplyMatrices(camera.matrixWorldInverse, matrixWorld);
  const eye = mat4.invert(modelView.elements).slice(12, 15);
  const lodScale = Math.cbrt(Math.abs(matrixWorld.determinant()));
  // A mesh that is scaled flat, or to nothing, has no such space.
  if (!(lodScale > 0 && Math.hypot(...eye) < REACH / 4 && modelView.determinant() !== 0)) {
    return {
      request: { viewMatrix: mat4.identity(), projectionMatrix: EVERYTHING, lodScale: 0 },
      seesAll: true,
    };
  }
  const viewMatrix = modelView.toArray();
  // One list serves all the cameras of an array, and they need not look the same way.
  if ('isArrayCamera' in camera)
    return { request: { viewMatrix, projectionMatrix: EVERYTHING, lodScale }, seesAll: true };
  return {
    request: {
      viewMatrix,
      projectionMatrix: camera.projectionMatrix.toArray(),
      depth: depthOf(camera),
      lodScale,
    },
    seesAll: false,
  };
}
