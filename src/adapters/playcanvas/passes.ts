import type { AppBase, Camera } from 'playcanvas';
import type { Pass } from '../gather/engine.js';
import type { Sight } from '../core/lens.js';
import { mat4 } from '../../index.js';
import { sentMatricesOf, type Viewer, viewportOf } from './internals.js';

/** The first that draws to the canvas, or else the first. */
function mainCameraOf({ scene }: AppBase): Camera | undefined {
  const { cameras } = scene.layers;
  return (cameras.find(({ renderTarget }) => !renderTarget) ?? cameras.at(0))?.camera;
}

function sightOf(
  { graphicsDevice }: AppBase,
  { node, projectionMatrix, rect, renderTarget }: Camera,
): Sight {
  const { width, height } = renderTarget ?? graphicsDevice;
  return {
    // The renderer ignores the scale of a camera's entity.
    viewMatrix: mat4.invert(
      mat4.compose(node.getPosition(), node.getRotation(), { x: 1, y: 1, z: 1 }),
    ),
    projectionMatrix: projectionMatrix.data.slice(),
    depth: 'minus-one-to-one',
    viewport: { width: Math.floor(rect.z * width), height: Math.floor(rect.w * height) },
  };
}

export function mainPassOf(app: AppBase): Pass | undefined {
  const camera = mainCameraOf(app);
  return camera && { camera, sight: sightOf(app, camera) };
}

/** The one that is being drawn. The shadows of local lights take their LODs from the main camera. */
export function currentPassOf(app: AppBase, viewer: Viewer): Pass {
  const { viewMatrix, projectionMatrix } = sentMatricesOf(app);
  const sight = { viewMatrix, projectionMatrix, viewport: viewportOf(app) };
  const camera = viewer.camera ?? mainCameraOf(app);
  const served = viewer.isShadow && (camera ? sightOf(app, camera) : sight);
  return { camera: camera ?? app, sight, shadow: served ? { served, margin: 0 } : undefined };
}
