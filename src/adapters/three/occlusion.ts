import {
  type Camera,
  type NodeFrame,
  type Object3D,
  PassNode,
  type RenderTarget,
  type Scene,
  type WebGPURenderer,
} from 'three/webgpu';
import { badArgument, describe } from '../core/arguments.js';
import { CullError } from '../../index.js';
import { checkRenderer } from './culled-mesh.js';
import { Driver } from './driver.js';

function withOcclusion(
  renderer: WebGPURenderer,
  occlusion: Driver['occlusion'],
  render: () => void,
): void {
  const driver = Driver.find(renderer);
  const outer = driver?.occlusion;
  if (driver) driver.occlusion = occlusion;
  try {
    render();
  } finally {
    if (driver) driver.occlusion = outer;
  }
}

/**
 * Renders a scene to a target as `renderer.render` would, leaving out the opaque culled instances that
 * are hidden. Everything opaque in the scene acts as an occluder.
 */
export function renderWithOcclusion(
  renderer: WebGPURenderer,
  scene: Scene,
  camera: Camera,
  target: RenderTarget,
): void {
  checkRenderer(renderer);
  if (!target?.isRenderTarget || !target.depthBuffer) {
    throw badArgument(
      `target is ${describe(target)} with no depth buffer; pass a RenderTarget that has one`,
    );
  }
  if (renderer.logarithmicDepthBuffer) {
    throw new CullError(
      'unsupported',
      'occlusion cannot read a logarithmic depth buffer; use reversedDepthBuffer instead',
    );
  }
  const { autoClear } = renderer;
  const previousTarget = renderer.getRenderTarget();
  // The scene's `onAfterRender` can tell by this that the late phase is drawn, and add to the picture.
  const afterDraws = (): void => void (renderer.autoClear = false);
  try {
    renderer.setRenderTarget(target);
    withOcclusion(renderer, { scene, camera, afterDraws }, () => renderer.render(scene, camera));
  } finally {
    renderer.autoClear = autoClear;
    renderer.setRenderTarget(previousTarget);
  }
}

class OcclusionPassNode extends PassNode {
  override updateBefore(frame: NodeFrame): undefined {
    const { scene, camera } = this;
    withOcclusion(frame.renderer as WebGPURenderer, { scene, camera }, () =>
      super.updateBefore(frame),
    );
  }
}

/** In place of TSL's `pass`: it also leaves out the culled instances that are hidden. */
export function occlusionPass(
  scene: Object3D,
  camera: Camera,
  options?: ConstructorParameters<typeof PassNode>[3],
): PassNode {
  if (!scene?.isObject3D)
    throw badArgument(`scene is ${describe(scene)}; pass the Scene to render`);
  if (!camera?.isCamera) throw badArgument(`camera is ${describe(camera)}; pass a Camera`);
  return new OcclusionPassNode(PassNode.COLOR, scene, camera, options);
}
