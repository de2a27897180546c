// Makes what `GLTFLoader` gives fit to be copied, and drawn by `WebGPURenderer`.

import type { GLTF } from 'three/addons/loaders/GLTFLoader.js';
import { Line, type LineLoop, type Object3D, type SkinnedMesh } from 'three/webgpu';
import { FileError, quoted } from './files.js';
import { checkCount, MAX_MESHES, MAX_PRIMITIVES } from './gltf-checks.js';
import { createModel, drawablesOf, type Model } from './model.js';
import { nameOf } from './part.js';

function checkJoints(scene: Object3D): void {
  const inScene = new Set(scene.getObjectsByProperty('isBone', true));
  for (const mesh of scene.getObjectsByProperty('isSkinnedMesh', true) as SkinnedMesh[]) {
    if (mesh.skeleton?.bones.every((bone) => inScene.has(bone))) continue;
    throw new FileError(`The joints of ${quoted([nameOf(mesh)])} are not in its scene.`);
  }
}

/** WebGPU has no loops, so this one becomes a strip that ends where it began. */
function replaceLoop(loop: LineLoop): void {
  const { index, attributes } = loop.geometry;
  const corners = Array.from(index?.array ?? Array(attributes.position.count).keys());
  const strip = new Line().copy(loop, false);
  strip.geometry = loop.geometry.clone().setIndex([...corners, ...corners.slice(0, 1)]);
  for (const child of loop.children.slice()) strip.add(child);
  loop.parent!.add(strip).remove(loop);
}

/** Of its default scene or, if that is empty, the first that is not. */
export function modelOf(name: string, gltf: Partial<GLTF>): Model {
  const scenes = [gltf.scene ?? [], gltf.scenes ?? []].flat();
  const scene = scenes.find((one) => drawablesOf(one).length > 0);
  if (!scene) throw new FileError('It has nothing to draw.');
  checkJoints(scene);
  for (const loop of scene.getObjectsByProperty('isLineLoop', true)) replaceLoop(loop as LineLoop);
  // Each copy of a light would be in every shader, so the viewer's own light the model.
  for (const light of scene.getObjectsByProperty('isLight', true)) light.layers.disableAll();
  const model = createModel(name, scene);
  if (model.bounds.isEmpty()) throw new FileError('It has nothing to draw at a finite position.');
  checkCount(model.meshCount, MAX_MESHES, 'meshes');
  checkCount(model.primitiveCount, MAX_PRIMITIVES, 'triangles, lines and points');
  return model;
}
