import { Object3D } from 'three/webgpu';
import { isSameMatrix } from '../../core/matrices.js';
import type { Drawable } from './fitness.js';
import type { Members } from './members.js';
import { NO_SLOT, type SceneMirror, type SceneNode } from './scene-mirror.js';
import { Flag } from './sightings.js';

/** As they are at the import, since a program may patch the class itself. */
const STOCK = /* @__PURE__ */ (() => {
  const { updateMatrix, updateMatrixWorld } = Object3D.prototype as Record<keyof Object3D, unknown>;
  return { updateMatrix, updateMatrixWorld };
})();

const MAX_STAMP = 2 ** 30;
let stampCount = 0;

/**
 * `scene.updateMatrixWorld()`, with the same results. Going over a large scene is bound by memory, so this reads each
 * member while it is in the cache, and does not write the matrices of one that has not moved.
 */
export class MatrixUpdate {
  readonly #mirror: SceneMirror;
  readonly #members: Members;

  constructor(mirror: SceneMirror, members: Members) {
    this.#mirror = mirror;
    this.#members = members;
  }

  run(scene: Object3D): void {
    this.#update(this.#mirror.nodeOf(scene), false, true);
  }

  #update(node: SceneNode, isForced: boolean, isParentShown: boolean): void {
    const { object } = node;
    if (object.updateMatrixWorld !== STOCK.updateMatrixWorld || object.children.length === 0)
      return object.updateMatrixWorld(isForced);
    const mirror = this.#mirror;
    const isUpdated = updateOwn(object, isForced);
    const isShown = isParentShown && object.visible;
    const known = mirror.childrenOf(node);
    if (!isSameMatrix(known.world, object.matrixWorld.elements)) {
      object.matrixWorld.toArray(known.world);
      stampCount = (stampCount % MAX_STAMP) + 1;
      known.stamp = stampCount;
    }
    const { children } = object;
    for (let index = 0; index < children.length; index++) {
      const child = children[index];
      const slot = mirror.slotOf(known, index, child);
      if (slot === NO_SLOT || child.children.length > 0)
        this.#update(known.nodes[index], isUpdated, isShown);
      else this.#updateMember(slot, child as Drawable, isUpdated, known.stamp, isShown);
    }
    mirror.trim(known, children.length);
  }

  #updateMember(
    slot: number,
    object: Drawable,
    isForced: boolean,
    parentStamp: number,
    isShown: boolean,
  ): void {
    const members = this.#members;
    const { seen } = members;
    const isComposed =
      object.matrixAutoUpdate &&
      object.matrixWorldAutoUpdate &&
      object.pivot === null &&
      object.updateMatrix === STOCK.updateMatrix &&
      object.updateMatrixWorld === STOCK.updateMatrixWorld;
    // A call of the user's may have left the matrices of another pose.
    const isInPlace =
      isComposed &&
      seen.takePose(slot, object) &&
      seen.parentStamps[slot] === parentStamp &&
      !object.matrixWorldNeedsUpdate &&
      seen.hasSameMatrix(slot, object);
    if (!isInPlace) {
      object.updateMatrixWorld(isForced);
      seen.takeMatrix(slot, object);
      seen.parentStamps[slot] = isComposed ? parentStamp : 0;
    }
    if (!isShown) return;
    const { epoch } = this.#mirror;
    // It is then likely to be in view again. If it is as it was, so is its sphere.
    const wasInView = seen.has(slot, Flag.wasInView);
    seen.set(slot, Flag.wasInView, false);
    if (wasInView && members.checkSettled(slot, object) && seen.has(slot, Flag.inSphere))
      seen.glance(slot, object, epoch);
    else seen.look(slot, object, epoch);
  }
}

/** Says whether its children must follow. */
function updateOwn(object: Object3D, isForced: boolean): boolean {
  if (object.matrixAutoUpdate) object.updateMatrix();
  if (!isForced && !object.matrixWorldNeedsUpdate) return false;
  const { parent, matrix, matrixWorld } = object;
  object.matrixWorldNeedsUpdate = false;
  if (object.matrixWorldAutoUpdate && parent)
    matrixWorld.multiplyMatrices(parent.matrixWorld, matrix);
  else if (object.matrixWorldAutoUpdate) matrixWorld.copy(matrix);
  return true;
}
