// A `BatchedMesh` has one list of draws, and one flag for its edits, for all the renderers that draw it.

import type { BatchedMesh, DataTexture, Texture } from 'three/webgpu';
import { type Batch, openBatch } from './internals.js';

const shared = new WeakMap<BatchedMesh, BatchDraws>();
const owners = new WeakMap<Texture, BatchDraws>();

/** Switches a batch between three.js's own list of draws and a plain one, in which each draw is its instance. */
export class BatchDraws {
  readonly batch: Batch;
  readonly #mesh: BatchedMesh;
  readonly #restore: () => void;
  #users = 0;
  #edits = 0;
  #isCulling = false;
  /** three.js's own list is not up to date. */
  #isStockStale = false;
  #plainTextures = new WeakSet<Texture>();

  /** Match it with a `release`. */
  static hold(mesh: BatchedMesh): BatchDraws {
    const draws = shared.get(mesh) ?? new BatchDraws(mesh);
    draws.#users++;
    return draws;
  }

  static isPlain(texture: Texture): boolean {
    const owner = owners.get(texture);
    return owner !== undefined && owner.#plainTextures.has(texture);
  }

  private constructor(mesh: BatchedMesh) {
    const batch = (this.batch = openBatch(mesh));
    const [stock, isOwn] = [
      batch._updateDrawParameters!,
      Object.hasOwn(batch, '_updateDrawParameters'),
    ];
    // Compiles and other renderers come here too.
    batch._updateDrawParameters = (...args) => {
      if (this.#isCulling) return this.#makePlain(args[4] ?? batch._indirectTexture);
      this.#handBack();
      stock.apply(batch, args);
      this.#isStockStale = false;
    };
    this.#restore = () => {
      if (isOwn) batch._updateDrawParameters = stock;
      else delete batch._updateDrawParameters;
    };
    this.#mesh = mesh;
    shared.set(mesh, this);
  }

  /** Rises with every edit but those of matrices and colours. */
  countEdits(): number {
    if (this.batch._visibilityChanged) [this.#edits, this.#isStockStale] = [this.#edits + 1, true];
    this.batch._visibilityChanged = false;
    return this.#edits;
  }

  /** Has `draw` find the plain list, or three.js's own. */
  around(isCulled: boolean, draw: () => void): void {
    const wasCulling = this.#isCulling;
    this.#isCulling = isCulled;
    if (isCulled) this.#makePlain(this.batch._indirectTexture);
    try {
      draw();
    } finally {
      this.#isCulling = wasCulling;
    }
  }

  release(): void {
    if (--this.#users > 0) return;
    this.#handBack();
    this.#restore();
    shared.delete(this.#mesh);
  }

  #handBack(): void {
    const { batch } = this;
    this.countEdits();
    if (this.#isStockStale) batch._visibilityChanged = batch._indirectTexture.needsUpdate = true;
    this.#plainTextures = new WeakSet();
  }

  /** The shader then finds an instance by the index that the culler's list gives it. */
  #makePlain(texture: DataTexture): void {
    [this.batch._mergedDrawCount, this.#isStockStale] = [0, true];
    if (this.#plainTextures.has(texture)) return;
    const entries = texture.image.data as Uint32Array;
    for (let index = 0; index < entries.length; index++) entries[index] = index;
    texture.needsUpdate = true;
    this.#plainTextures.add(texture);
    owners.set(texture, this);
  }
}
