// A `BatchedMesh` has one list of draws, and one flag for its edits, for all the renderers that draw it.

import type { BatchedMesh, DataTexture, Material, Object3D, Texture } from 'three/webgpu';
import { Patches } from '../core/patches.js';
import { type Inside, internals } from './internals.js';

const lists = new WeakMap<Object3D, BatchDrawList>();
/** For each texture that was made plain, the set that has it for as long as it stays so. */
const plainSets = new WeakMap<Texture, Set<Texture>>();
const plainCopies = new WeakSet<GPUTexture>();

/** Switches a batch between three.js's own list of draws and a plain one, in which each draw is its instance. */
export class BatchDrawList {
  /** three.js then draws nothing of it. */
  isPlain = false;
  readonly #mesh: BatchedMesh;
  readonly #batch: Inside<'BatchedMesh'>;
  readonly #patches = new Patches();
  readonly #plainTextures = new Set<Texture>();
  #users = 0;
  #edits = 0;
  /** Of the render that is drawing it. Compiles and other renderers have none. */
  #willCull?: (material: Material) => boolean;
  /** three.js's own list is not up to date. */
  #isStockStale = false;

  static of(mesh: Object3D): BatchDrawList | undefined {
    return lists.get(mesh);
  }

  /** Match it with a `release`. */
  static hold(mesh: BatchedMesh): BatchDrawList {
    const list = lists.get(mesh) ?? new BatchDrawList(mesh);
    list.#users++;
    return list;
  }

  /** A batch asks for its list to be uploaded in every frame, but a plain one never changes. */
  static isUploaded(texture: Texture, copy: GPUTexture): boolean {
    const wasPlain = plainCopies.delete(copy);
    if (!plainSets.get(texture)?.has(texture)) return false;
    plainCopies.add(copy);
    return wasPlain;
  }

  private constructor(mesh: BatchedMesh) {
    const batch = internals.open('BatchedMesh', mesh);
    this.#mesh = mesh;
    this.#batch = batch;
    this.#patches.wrap(batch, '_updateDrawParameters', (stock) => (...args) => {
      const [, , material, , texture = batch._indirectTexture] = args;
      if (this.#willCull?.(material)) return this.#makePlain(texture);
      this.#handBack();
      stock(...args);
      this.#isStockStale = false;
    });
    lists.set(mesh, this);
  }

  /** Rises with every edit but those of matrices and colours. */
  countEdits(): number {
    const batch = this.#batch;
    if (!batch._visibilityChanged) return this.#edits;
    batch._visibilityChanged = false;
    // three.js would have taken the flag as its cue to look at the mesh again.
    batch._indirectTexture.needsUpdate = true;
    this.#isStockStale = true;
    return ++this.#edits;
  }

  /** Has `draw` find the plain list wherever `willCull` says so. */
  during(willCull: (material: Material) => boolean, expectsCull: boolean, draw: () => void): void {
    const outer = this.#willCull;
    this.#willCull = willCull;
    // three.js asks for the list again only if something has changed.
    if (expectsCull !== this.isPlain) this.#batch._indirectTexture.needsUpdate = true;
    // Nor does it ask a mesh that has become static, which would keep the plain list.
    const isThawed = this.isPlain && this.#mesh.static;
    if (isThawed) this.#mesh.static = false;
    try {
      draw();
    } finally {
      if (isThawed) this.#mesh.static = true;
      this.#willCull = outer;
    }
  }

  release(): void {
    if (--this.#users > 0) return;
    // A batch that has been disposed of has no textures.
    if (this.#batch._indirectTexture) this.#handBack();
    this.#patches.undo();
    lists.delete(this.#mesh);
  }

  #handBack(): void {
    this.countEdits();
    this.isPlain = false;
    this.#plainTextures.clear();
    if (!this.#isStockStale) return;
    this.#batch._visibilityChanged = true;
    this.#batch._indirectTexture.needsUpdate = true;
  }

  /** The shader then finds an instance by the index that the culler's list gives it. */
  #makePlain(texture: DataTexture): void {
    this.#batch._mergedDrawCount = 0;
    this.#isStockStale = true;
    this.isPlain = true;
    if (this.#plainTextures.has(texture)) return;
    const entries = texture.image.data as Uint32Array;
    for (let index = 0; index < entries.length; index++) entries[index] = index;
    texture.needsUpdate = true;
    this.#plainTextures.add(texture);
    plainSets.set(texture, this.#plainTextures);
  }
}
