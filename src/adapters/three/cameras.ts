import { type Camera, type PerspectiveCamera, WebGPUCoordinateSystem } from 'three/webgpu';
import type { Sight } from '../core/lens.js';
import type { DepthConvention } from '../../index.js';
import type { RenderContext } from './internals.js';

/** The renderer rewrites a camera's projection when it first meets it, so this is read every time. */
function depthOf(camera: Camera): DepthConvention {
  if (camera.reversedDepth) return 'reversed';
  return camera.coordinateSystem === WebGPUCoordinateSystem ? 'zero-to-one' : 'minus-one-to-one';
}

export function sightOf(camera: Camera, { viewportValue }: RenderContext): Sight {
  const { x, y, z: width, w: height } = viewportValue;
  return {
    viewMatrix: camera.matrixWorldInverse.elements,
    projectionMatrix: camera.projectionMatrix.elements,
    depth: depthOf(camera),
    viewport: { x, y, width, height },
    zoom: (camera as PerspectiveCamera).zoom,
    // One list serves all the cameras of an array, and they need not look the same way.
    seesAll: 'isArrayCamera' in camera,
  };
}
