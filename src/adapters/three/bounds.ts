// Boxes round what a geometry draws. They come from its vertices, as three.js never asks that its own be fresh.

import {
  Box3,
  type BufferGeometry,
  DynamicDrawUsage,
  Matrix4,
  type SkinnedMesh,
  Vector3,
} from 'three/webgpu';
import { areAlike } from '../core/shapes.js';
import type { Uploaded } from './internals.js';
import type { Uploads } from './uploads.js';

/** A pose gets this much room, so that an animation seldom changes the bounds. */
const POSE_SLACK = 0.1;
const SKIN_ATTRIBUTES = ['position', 'skinIndex', 'skinWeight'];

export type Attribute = BufferGeometry['attributes'][string];

export const uploadedOf = (attribute: Attribute): Uploaded =>
  'isInterleavedBufferAttribute' in attribute ? attribute.data : attribute;

/** Whether its array still tells what the GPU has. */
export function hasTrueArray(attribute: Attribute | undefined, uploads: Uploads): boolean {
  const uploaded = attribute && uploadedOf(attribute);
  if (!uploaded?.array?.length || 'isStorageBufferAttribute' in uploaded) return false;
  return uploads.isAsSent(uploaded);
}

/** Some of these change when one of the attributes may have. */
function stampOf(attributes: readonly Attribute[], frame: number): unknown[] {
  const stamp: unknown[] = [];
  for (const attribute of attributes) {
    const { version, array, usage } = uploadedOf(attribute);
    stamp.push(version, array, usage === DynamicDrawUsage && frame);
  }
  return stamp;
}

/** Remembers what is made from some attributes, until one of them may have changed. */
class Derived<Value> {
  readonly #known = new WeakMap<Attribute, { value: Value; stamp: unknown[] }>();

  get(attributes: readonly Attribute[], frame: number, make: () => Value): Value {
    const stamp = stampOf(attributes, frame);
    const known = this.#known.get(attributes[0]);
    if (known && areAlike(known.stamp, stamp, Object.is)) return known.value;
    const value = make();
    this.#known.set(attributes[0], { value, stamp });
    return value;
  }
}

const boneBoxes = /* @__PURE__ */ new Derived<{ byBone: Box3[]; weightError: number }>();
const wholeBoxes = /* @__PURE__ */ new Derived<Box3>();
const point = /* @__PURE__ */ new Vector3();
const box = /* @__PURE__ */ new Box3();
const matrix = /* @__PURE__ */ new Matrix4();

function readPoint(position: Attribute, index: number): Vector3 {
  const z = position.itemSize > 2 ? position.getZ(index) : 0;
  return point.set(position.getX(index), position.getY(index), z);
}

export function measure(position: Attribute, first: number, count: number): Box3 {
  const bounds = new Box3();
  for (let index = first; index < first + count; index++)
    bounds.expandByPoint(readPoint(position, index));
  return bounds;
}

/** Round all its vertices. It must not be uploaded in every frame. */
export const measuredBounds = (position: Attribute): Box3 =>
  wholeBoxes.get([position], 0, () => measure(position, 0, position.count));

/** The bounds that were set by hand, or that three.js has worked out. */
export function statedBounds({ boundingBox, boundingSphere }: BufferGeometry): Box3 | undefined {
  if (boundingBox && !boundingBox.isEmpty()) return boundingBox.clone();
  return boundingSphere && !boundingSphere.isEmpty()
    ? boundingSphere.getBoundingBox(new Box3())
    : undefined;
}

/** A skinned vertex is a weighted mean of where its bones take it, so it is within the box round all those. */
function posedBounds(geometry: BufferGeometry, mesh: SkinnedMesh, frame: number): Box3 | undefined {
  const attributes = SKIN_ATTRIBUTES.map((name) => geometry.attributes[name]);
  const [position, skinIndex, skinWeight] = attributes;
  const { byBone, weightError } = boneBoxes.get(attributes, frame, () => {
    const found = { byBone: [] as Box3[], weightError: 0 };
    for (let index = 0; index < position.count; index++) {
      let sum = 0;
      let negative = 0;
      for (let slot = 0; slot < 4; slot++) {
        const weight = skinWeight.getComponent(index, slot);
        sum += weight;
        negative -= Math.min(weight, 0);
        if (weight === 0) continue;
        const bone = skinIndex.getComponent(index, slot);
        found.byBone[bone] ??= new Box3();
        found.byBone[bone].expandByPoint(readPoint(position, index));
      }
      found.weightError = Math.max(found.weightError, Math.abs(sum - 1) + 2 * negative);
    }
    return found;
  });

  const { bones, boneInverses } = mesh.skeleton;
  const bounds = new Box3();
  byBone.forEach((own, index) => {
    matrix.identity();
    if (boneInverses[index]) matrix.copy(boneInverses[index]);
    if (bones[index]) matrix.premultiply(bones[index].matrixWorld);
    matrix.multiply(mesh.bindMatrix).premultiply(mesh.bindMatrixInverse);
    bounds.union(box.copy(own).applyMatrix4(matrix));
  });
  // Weights that do not add up to 1 move a vertex towards the origin, or away from it.
  const reach = Math.max(bounds.min.length(), bounds.max.length(), bounds.getSize(point).length());
  return bounds.isEmpty() ? undefined : bounds.expandByScalar(2 * weightError * reach);
}

const diagonalOf = ({ min, max }: Box3): number => min.distanceTo(max);

/** Boxes round the poses of a skinned mesh, each kept for as long as it fits. */
export class PosedBounds {
  readonly #mesh: SkinnedMesh;
  readonly #uploads: Uploads;
  readonly #kept = new WeakMap<BufferGeometry, Box3>();

  constructor(mesh: SkinnedMesh, uploads: Uploads) {
    this.#uploads = uploads;
    this.#mesh = mesh;
  }

  of(geometry: BufferGeometry, frame: number): Box3 | undefined {
    const isKnown = SKIN_ATTRIBUTES.every((name) =>
      hasTrueArray(geometry.attributes[name], this.#uploads),
    );
    const posed = isKnown && this.#mesh.skeleton && posedBounds(geometry, this.#mesh, frame);
    if (!posed) return undefined;
    const kept = this.#kept.get(geometry);
    if (kept?.containsBox(posed) && diagonalOf(kept) < 2 * diagonalOf(posed)) return kept;
    this.#kept.set(geometry, posed.expandByScalar(POSE_SLACK * diagonalOf(posed)));
    return posed;
  }
}
