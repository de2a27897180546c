import { IdRuns } from './id-runs.js';
import { hasBit, resized } from './typed-arrays.js';
import type { SceneSizes } from './layout.js';

/** What a call has given new places. The arrays are valid until the next call. */
export interface Relocation {
  readonly ids: Uint32Array;
  /** An entry and a place for each. */
  readonly values: Uint32Array;
  /** Those that were not in use. */
  readonly added: Uint32Array;
  /** The meshes that have gained instances. */
  readonly gained: readonly number[];
}

/** Fresh memory would cost a call more than its work, so lists up to this length share one. */
const reused = new Uint32Array(4 * 32768);

function workspace(words: number): Uint32Array {
  return words <= reused.length ? reused : new Uint32Array(words);
}

/** All that the CPU knows of the instances: which ids are in use, and their meshes. */
export class InstanceTable {
  count = 0;
  /** No id from here on has been in use. */
  idEnd = 0;
  /** For each mesh, its instances, and the places that it has given out since the last sort. */
  counts = new Uint32Array(0);
  places = new Uint32Array(0);
  placeCount = 0;
  /** The meshes that have taken places since this was cleared, with whether they had any before. */
  readonly grown = new Map<number, boolean>();
  /** A bit an id. */
  inUse = new Int32Array(0);
  meshOf = new Uint16Array(0);
  readonly runs = new IdRuns(this);
  /** For each mesh, the latest call that gave it a place. */
  #lastGain = new Uint32Array(0);
  #calls = 0;
  /** No id from here on is in use now. */
  #usedEnd = 0;

  resize({ capacity, meshCapacity }: SceneSizes): void {
    this.counts = resized(this.counts, meshCapacity);
    this.places = resized(this.places, meshCapacity);
    this.#lastGain = new Uint32Array(meshCapacity);
    this.inUse = resized(this.inUse, Math.ceil(capacity / 32));
    // Whole words, for the GPU.
    this.meshOf = resized(this.meshOf, capacity + (capacity % 2));
    this.idEnd = Math.min(this.idEnd, capacity);
    this.runs.forget();
    this.#usedEnd = Math.min(this.#usedEnd, capacity);
    for (const mesh of this.grown.keys()) if (mesh >= meshCapacity) this.grown.delete(mesh);
  }

  has(id: number): boolean {
    return hasBit(this.inUse, id);
  }

  /** One more than the highest id in use. Freed ids are passed over only once. */
  findEnd(): number {
    let word = (this.#usedEnd - 1) >> 5;
    while (word >= 0 && this.inUse[word] === 0) word--;
    this.#usedEnd = word < 0 ? 0 : 32 * (word + 1) - Math.clz32(this.inUse[word]);
    return this.#usedEnd;
  }

  /** Replaces everything by ids 0 to `count - 1`. */
  load(count: number, meshIds: ArrayLike<number> | undefined, counts: Uint32Array): void {
    this.inUse.fill(0).fill(-1, 0, count >> 5);
    if (count % 32 > 0) this.inUse[count >> 5] = ~(-1 << count);
    this.counts.set(counts);
    if (meshIds) this.meshOf.set(meshIds);
    else this.meshOf.fill(0, 0, count);
    this.count = count;
    this.idEnd = count;
    this.runs.forget();
    this.#usedEnd = count;
    this.closeHoles();
  }

  /** Gives a new place to each id that is added or changes its mesh. Its entry is its mesh plus `base`. */
  relocate(
    ids: ArrayLike<number>,
    meshIds: ArrayLike<number> | undefined,
    base: number,
  ): Relocation {
    const { inUse, meshOf, counts, places } = this;
    const { length } = ids;
    const lastGain = this.#lastGain;
    const call = ++this.#calls;
    const gained: number[] = [];
    const space = workspace(4 * length);
    let count = 0;
    let added = 0;
    let end = this.#usedEnd;
    for (let i = 0; i < length; i++) {
      const id = ids[i] | 0;
      const word = inUse[id >> 5];
      const mesh = meshIds ? meshIds[i] | 0 : 0;
      if ((word & (1 << id)) === 0) {
        inUse[id >> 5] = word | (1 << id);
        space[3 * length + added++] = id;
        if (id >= end) end = id + 1;
      } else if (!meshIds || mesh === meshOf[id]) continue;
      else counts[meshOf[id]]--;
      if (lastGain[mesh] !== call) {
        lastGain[mesh] = call;
        gained.push(mesh);
        if (!this.grown.has(mesh)) this.grown.set(mesh, places[mesh] > 0);
      }
      meshOf[id] = mesh;
      counts[mesh]++;
      space[2 * count] = base + mesh;
      space[2 * count + 1] = places[mesh]++;
      space[2 * length + count++] = id;
    }
    this.#usedEnd = end;
    this.idEnd = Math.max(this.idEnd, end);
    this.count += added;
    this.placeCount += count;
    const relocated = space.subarray(2 * length, 2 * length + count);
    if (count > 0) this.runs.noteAssigned(relocated);
    return {
      values: space.subarray(0, 2 * count),
      ids: relocated,
      added: space.subarray(3 * length, 3 * length + added),
      gained,
    };
  }

  /** Returns those that were in use, until the next call. */
  remove(ids: ArrayLike<number>): Uint32Array {
    const { inUse, meshOf, counts, places } = this;
    const { length } = ids;
    const removed = workspace(length);
    let count = 0;
    for (let i = 0; i < length; i++) {
      const id = ids[i] | 0;
      const word = inUse[id >> 5];
      if ((word & (1 << id)) === 0) continue;
      inUse[id >> 5] = word & ~(1 << id);
      removed[count++] = id;
      const mesh = meshOf[id];
      counts[mesh]--;
      if (counts[mesh] > 0) continue;
      // Its slots are all holes, so it can use them again without a sort.
      this.placeCount -= places[mesh];
      places[mesh] = 0;
    }
    this.count -= count;
    this.runs.noteRemoval();
    return removed.subarray(0, count);
  }

  /** A sort has given each mesh's instances its first places. */
  closeHoles(): void {
    this.places.set(this.counts);
    this.placeCount = this.count;
  }
}
