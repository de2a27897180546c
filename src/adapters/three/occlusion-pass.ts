import { type Camera, type Object3D, PassNode } from 'three/webgpu';
import { badArgument, describe } from '../core/arguments.js';

const targets = new WeakSet<object>();

/** Whether a render target is that of an `occlusionPass`. */
export const hasOcclusion = (target: object | null): boolean =>
  target !== null && targets.has(target);

/** In place of TSL's `pass`: it gives occlusion to this pass alone, in a scene that `cullScene` culls. */
export function occlusionPass(
  scene: Object3D,
  camera: Camera,
  options?: ConstructorParameters<typeof PassNode>[3],
): PassNode {
  if (!scene?.isObject3D)
    throw badArgument(`scene is ${describe(scene)}; pass the Scene to render`);
  if (!camera?.isCamera) throw badArgument(`camera is ${describe(camera)}; pass a Camera`);
  const pass = new PassNode(PassNode.COLOR, scene, camera, options);
  targets.add(pass.renderTarget);
  return pass;
}
