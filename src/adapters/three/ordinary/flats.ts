// Where flat meshes overlap in one plane, as decals and the layers of a drawing do, depth ties everywhere.
// Only three.js's own order then tells which shows.

import { Box3, type BufferGeometry, type Material, Vector3 } from 'three/webgpu';
import { isOrderFree, materialsOf } from '../materials.js';
import { hasInstances } from '../scan.js';
import type { Drawable } from './fitness.js';

/** As a share of a size or a distance. */
const TOLERANCE = 1e-6;
const MOST_SAMPLES = 4096;
const DIRECTION_STEPS = 256;

/** In a geometry's own space. */
export interface Flat {
  readonly origin: Vector3;
  readonly tangent: Vector3;
  readonly bitangent: Vector3;
  readonly box: Box3;
}

/** A flat mesh in the world. */
export interface Patch {
  readonly object: Drawable;
  readonly material: Material | Material[];
  /** Only two with the same one can tie. It stands for the normal, and for being in a bundle, as those are drawn last. */
  readonly facing: number;
  /** The least and the greatest along its normal, and then along each of the two axes that it faces least. */
  readonly bounds: readonly number[];
}

const [first, second, point, normal] = /* @__PURE__ */ Array.from(
  { length: 4 },
  () => new Vector3(),
);
const box = /* @__PURE__ */ new Box3();

/** Whether it is drawn among the merged meshes, where its geometry and its matrix say. */
export const canTie = (object: Drawable): boolean =>
  object.isMesh === true &&
  object.geometry?.attributes.position !== undefined &&
  !hasInstances(object) &&
  materialsOf(object.material).some(isOrderFree);

/** It ends at the first vertex off the plane, which in a solid comes soon. */
export function flatOf({ attributes: { position } }: BufferGeometry): Flat | null {
  if (!position.array?.length) return null;
  const step = Math.ceil(position.count / MOST_SAMPLES);
  let known = 0;
  box.makeEmpty();
  for (let index = 0; index < position.count; index += step) {
    const z = position.itemSize > 2 ? position.getZ(index) : 0;
    box.expandByPoint(point.set(position.getX(index), position.getY(index), z));
    if (known === 0) first.copy(point);
    const distance = point.sub(first).length();
    if (known === 3 && !(Math.abs(normal.dot(point)) <= TOLERANCE * (distance + first.length())))
      return null;
    if (known === 2 && normal.crossVectors(second, point).length() > 1e-3 * distance) {
      normal.normalize();
      known++;
    } else if (known === 0 || (known === 1 && distance > 0)) {
      second.copy(point).normalize();
      known++;
    }
  }
  if (known < 3) return null;
  const bitangent = normal.clone().cross(second);
  return { origin: first.clone(), tangent: second.clone(), bitangent, box: box.clone() };
}

/** Nothing if its matrix leaves it no area. Its sides are drawn in a little, so that tiles which touch do not overlap. */
export function patchOf(object: Drawable, flat: Flat, isBundled: boolean): Patch | undefined {
  const { matrixWorld, material } = object;
  first.copy(flat.tangent).transformDirection(matrixWorld);
  second.copy(flat.bitangent).transformDirection(matrixWorld);
  normal.crossVectors(first, second).normalize();
  const steps = point.copy(normal).multiplyScalar(DIRECTION_STEPS).round();
  const most = Math.max(Math.abs(steps.x), Math.abs(steps.y), Math.abs(steps.z));
  const axis = Math.abs(steps.x) === most ? 0 : Math.abs(steps.y) === most ? 1 : 2;
  const sign = Math.sign(steps.getComponent(axis));
  const base = 2 * DIRECTION_STEPS + 1;
  const direction = sign * ((steps.x * base + steps.y) * base + steps.z);

  const offset = sign * point.copy(flat.origin).applyMatrix4(matrixWorld).dot(normal);
  const { min, max } = box.copy(flat.box).applyMatrix4(matrixWorld);
  const slack = 4 * TOLERANCE * Math.max(min.length(), max.length());
  if (!(most > 0 && Number.isFinite(slack))) return undefined;
  const bounds = [offset - slack / 2, offset + slack / 2];
  for (const side of [(axis + 1) % 3, (axis + 2) % 3])
    bounds.push(min.getComponent(side) + slack, max.getComponent(side) - slack);
  return { object, material, facing: 2 * direction + Number(isBundled), bounds };
}
