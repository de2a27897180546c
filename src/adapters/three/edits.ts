// What `setMatrixAt` and `setColorAt` of a `CulledMesh` have changed. Meshes may share an attribute.

import {
  Box3,
  type BufferAttribute,
  DynamicDrawUsage,
  Vector3,
  type WebGPURenderer,
} from 'three/webgpu';
import { isStorage } from './bounds.js';
import { bufferOf } from './internals.js';

/** More items than this are uploaded as a whole array, as each range is a call. */
const MAX_RANGES = 512;
/** An array that has not changed for this many looks is measured again. */
const QUIET_LOOKS = 100;

const point = /* @__PURE__ */ new Vector3();
const all = new WeakMap<BufferAttribute, Edits>();

export class Edits {
  readonly #attribute: BufferAttribute;
  readonly #marked = new Set<number>();
  /** The last that is accounted for. Nothing until the first look. */
  #version?: number;
  #isWholeDue = true;
  /** The array as it was, but for the marked items. */
  #copy?: BufferAttribute['array'];
  /** Round the translations, and the most that a matrix stretches. */
  #places?: Box3;
  #stretch = 0;
  #quietLooks = QUIET_LOOKS;

  static of(attribute: BufferAttribute): Edits {
    return all.get(attribute) ?? new Edits(attribute);
  }

  private constructor(attribute: BufferAttribute) {
    this.#attribute = attribute;
    all.set(attribute, this);
  }

  mark(index: number): void {
    const { array, itemSize } = this.#attribute;
    // Until the first look, the whole array is due.
    if (this.#version === undefined) return;
    if (this.#marked.size <= MAX_RANGES) this.#marked.add(index);
    else this.#copy = undefined;
    this.#copy?.set(array.subarray(index * itemSize, (index + 1) * itemSize), index * itemSize);
    if (this.#places) this.#include(index);
  }

  /** Has three.js upload the marked items in the draw that follows. */
  send(renderer: WebGPURenderer): void {
    const attribute = this.#attribute;
    const { itemSize, updateRanges, usage } = attribute;
    this.#look();
    if (this.#marked.size > 0) {
      const isWhole = updateRanges.length === 0 && (this.#isWholeDue || usage === DynamicDrawUsage);
      if (this.#marked.size > MAX_RANGES || !bufferOf(renderer, attribute))
        attribute.clearUpdateRanges();
      else if (!isWhole)
        for (const index of this.#marked) attribute.addUpdateRange(index * itemSize, itemSize);
      attribute.needsUpdate = true;
      this.#marked.clear();
    }
    [this.#version, this.#isWholeDue] = [attribute.version, false];
  }

  /**
   * Accounts for `needsUpdate`. Programs set it after a few calls of `setMatrixAt`, and only a look at the
   * array tells whether they also wrote to it. In every other case it is uploaded unseen.
   */
  #look(): void {
    const { version, array, updateRanges } = this.#attribute;
    if (version === this.#version) return;
    const isFirst = this.#version === undefined;
    const isAfterFew =
      this.#marked.size > 0 && this.#marked.size <= MAX_RANGES && updateRanges.length === 0;
    this.#version = version;
    if (isAfterFew && this.#markDifferences()) return;
    this.#copy = isFirst || isAfterFew ? array.slice() : undefined;
    this.#isWholeDue = true;
    if (!isFirst) [this.#places, this.#quietLooks] = [undefined, 0];
  }

  /** A box round spheres of this radius under all the matrices, if it can be had without a pass each frame. */
  boundsOfMatrices(radius: number, target: Box3): Box3 | undefined {
    const attribute = this.#attribute;
    if (attribute.usage === DynamicDrawUsage || isStorage(attribute)) return undefined;
    this.#look();
    if (!this.#places && this.#quietLooks++ >= QUIET_LOOKS) {
      [this.#places, this.#stretch] = [new Box3(), 0];
      for (let index = 0; index < attribute.count; index++) this.#include(index);
    }
    return this.#places && target.copy(this.#places).expandByScalar(radius * this.#stretch);
  }

  /** Says whether they were few. */
  #markDifferences(): boolean {
    const [{ array, itemSize }, copy] = [this.#attribute, this.#copy];
    if (copy?.length !== array.length) return false;
    for (let at = 0; at < array.length && this.#copy; at++)
      if (array[at] !== copy[at]) this.mark(Math.floor(at / itemSize));
    return this.#copy !== undefined;
  }

  #include(index: number): void {
    const { array } = this.#attribute;
    let squares = 0;
    for (let at = 16 * index; at < 16 * index + 12; at++) squares += array[at] * array[at];
    this.#stretch = Math.max(this.#stretch, Math.sqrt(squares));
    this.#places!.expandByPoint(point.fromArray(array, 16 * index + 12));
  }
}
