// Boxes round what a geometry draws. They come from its vertices, as three.js never asks that its own be fresh.

import {
  type BatchedMesh,
  Box3,
  type BufferGeometry,
  DynamicDrawUsage,
  Matrix4,
  type SkinnedMesh,
  Vector3,
} from 'three/webgpu';
import type { Batch, Uploaded } from './internals.js';

type Attribute = BufferGeometry['attributes'][string];

const uploadedOf = (attribute: Attribute): Uploaded =>
  'isInterleavedBufferAttribute' in attribute ? attribute.data : attribute;

export const isStorage = (attribute: object): boolean =>
  'isStorageBufferAttribute' in attribute || 'isStorageInstancedBufferAttribute' in attribute;

/** Remembers what is made from some attributes, until one of them may have changed. */
export class Derived<Value> {
  readonly #known = new WeakMap<Attribute, { value: Value; stamp: unknown[] }>();

  get(attributes: readonly Attribute[], frame: number, make: () => Value): Value {
    const stamp: unknown[] = [];
    for (const attribute of attributes) {
      const { version, array, usage } = uploadedOf(attribute);
      stamp.push(version, array, usage === DynamicDrawUsage && frame);
    }
    const known = this.#known.get(attributes[0]);
    if (known?.stamp.every((part, index) => part === stamp[index])) return known.value;
    const value = make();
    this.#known.set(attributes[0], { value, stamp });
    return value;
  }
}

const boxes = /* @__PURE__ */ new Derived<Box3>();
const boneBoxes = /* @__PURE__ */ new Derived<{ byBone: Box3[]; weightError: number }>();
const [point, box, matrix] = /* @__PURE__ */ (() =>
  [new Vector3(), new Box3(), new Matrix4()] as const)();

function readPoint(position: Attribute, index: number): Vector3 {
  const z = position.itemSize > 2 ? position.getZ(index) : 0;
  return point.set(position.getX(index), position.getY(index), z);
}

function measure(position: Attribute, first: number, count: number): Box3 {
  const bounds = new Box3();
  for (let index = first; index < first + count; index++)
    bounds.expandByPoint(readPoint(position, index));
  return bounds;
}

/** Nothing if the CPU cannot know where the vertices are. */
export function vertexBounds(
  { attributes: { position } }: BufferGeometry,
  frame: number,
): Box3 | undefined {
  if (!position || isStorage(position)) return undefined;
  return boxes.get([position], frame, () => measure(position, 0, position.count));
}

/** Those of each geometry of a `BatchedMesh`. */
export class BatchBounds {
  readonly #mesh: BatchedMesh;
  readonly #batch: Batch;
  /** By three.js's own box, which is replaced whenever a geometry is set. */
  #measured = new WeakMap<Box3, Box3>();
  #seen?: { position: Attribute; version: number; frame: number };

  constructor(mesh: BatchedMesh, batch: Batch) {
    this.#mesh = mesh;
    this.#batch = batch;
  }

  hasChanged(frame: number): boolean {
    return this.#editsBy(frame) > 0;
  }

  /** Setting a geometry is one edit. If there were others, any vertex may have moved. */
  measure(frame: number): Box3[] {
    const { position } = this.#mesh.geometry.attributes;
    const infos = this.#batch._geometryInfo;
    const set = infos.filter((one) => one.active && !this.#measured.has(one.boundingBox!));
    if (this.#editsBy(frame) > set.length) this.#measured = new WeakMap();
    this.#seen = { position, version: uploadedOf(position).version, frame };
    return infos.map((info, shape) => {
      if (!info.active) return new Box3();
      this.#mesh.getBoundingBoxAt(shape, box);
      const bounds =
        this.#measured.get(info.boundingBox!) ??
        measure(position, info.vertexStart, info.vertexCount);
      this.#measured.set(info.boundingBox!, bounds);
      return bounds;
    });
  }

  #editsBy(frame: number): number {
    const [{ position }, seen] = [this.#mesh.geometry.attributes, this.#seen];
    if (!seen || position !== seen.position) return Infinity;
    const { version, usage } = uploadedOf(position);
    return usage === DynamicDrawUsage && frame !== seen.frame ? Infinity : version - seen.version;
  }
}

/** The bounds that were set by hand, or that three.js has worked out. */
export function statedBounds({ boundingBox, boundingSphere }: BufferGeometry): Box3 | undefined {
  if (boundingBox && !boundingBox.isEmpty()) return boundingBox;
  return boundingSphere && !boundingSphere.isEmpty()
    ? boundingSphere.getBoundingBox(box)
    : undefined;
}

/** A skinned vertex is a weighted mean of where its bones take it, so it is within the box round all those. */
export function posedBounds(
  geometry: BufferGeometry,
  mesh: SkinnedMesh,
  frame: number,
): Box3 | undefined {
  const { position, skinIndex, skinWeight } = geometry.attributes;
  const attributes = [position, skinIndex, skinWeight];
  if (!mesh.skeleton || attributes.some((one) => !one || isStorage(one))) return undefined;
  const { byBone, weightError } = boneBoxes.get(attributes, frame, () => {
    const found = { byBone: [] as Box3[], weightError: 0 };
    for (let index = 0; index < position.count; index++) {
      let [sum, negative] = [0, 0];
      for (let slot = 0; slot < 4; slot++) {
        const weight = skinWeight.getComponent(index, slot);
        [sum, negative] = [sum + weight, negative - Math.min(weight, 0)];
        if (weight !== 0)
          (found.byBone[skinIndex.getComponent(index, slot)] ??= new Box3()).expandByPoint(
            readPoint(position, index),
          );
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
