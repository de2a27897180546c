// An id's state has these bits, of which shaders/kernels/scene/order-scene.wgsl reads the last two.
const IN_USE = 0x8000;
const MOVES_OFTEN = 0x4000;
/** The cull before which it last moved. Wrapping round only misjudges a hint. */
const CLOCK_BITS = 0x3fff;
/** An id moves often if it does so twice within this many culls. */
export const RECENT_CULLS = 32;

/** What `noteMoves` found. */
export interface Moves {
  /** The ids that are not in use. */
  readonly unused: number;
  /** Those that a sort would have put among the still ones. */
  readonly strays: number;
  /** An id may have moved already since the last cull. */
  readonly mayRepeat: boolean;
}

/** All that the CPU knows of the instances: which ids are in use, their meshes, and who moves. */
export class Roster {
  count = 0;
  /** No id from here on has been in use. */
  idEnd = 0;
  /** Counts culls. */
  clock = 0;
  /** For each mesh, its instances, and the places that it has given out since the last sort. */
  readonly counts: Uint32Array;
  readonly places: Uint32Array;
  placeCount = 0;
  readonly states: Uint16Array;
  readonly #meshOf: Uint16Array;

  constructor(capacity: number, meshCount: number) {
    this.counts = new Uint32Array(meshCount);
    this.places = new Uint32Array(meshCount);
    // Whole words, for the GPU.
    this.states = new Uint16Array(capacity + (capacity % 2));
    this.#meshOf = new Uint16Array(capacity);
  }

  has(id: number): boolean {
    return this.states[id] >= IN_USE;
  }

  meshOf(id: number): number {
    return this.#meshOf[id];
  }

  /** Replaces everything by ids 0 to `count - 1`, and returns each one's mesh plus `base`. */
  load(count: number, meshIds: ArrayLike<number> | undefined, base: number): Uint32Array {
    const { counts } = this;
    const entries = new Uint32Array(count);
    this.states.fill(IN_USE | this.#longAgo(), 0, count).fill(0, count);
    counts.fill(0);
    if (meshIds) {
      const meshOf = this.#meshOf;
      meshOf.set(meshIds);
      for (let id = 0; id < count; id++) {
        counts[meshOf[id]]++;
        entries[id] = meshOf[id] + base;
      }
    } else {
      this.#meshOf.fill(0, 0, count);
      entries.fill(base);
      counts[0] = count;
    }
    this.count = this.idEnd = count;
    this.closeHoles();
    return entries;
  }

  /** Adds an id or changes its mesh, and returns its place there. */
  place(id: number, mesh: number): number {
    if (this.has(id)) this.counts[this.#meshOf[id]]--;
    else {
      this.states[id] |= IN_USE;
      this.count++;
      if (id >= this.idEnd) this.idEnd = id + 1;
    }
    this.#meshOf[id] = mesh;
    this.counts[mesh]++;
    this.placeCount++;
    return this.places[mesh]++;
  }

  remove(id: number): void {
    this.states[id] &= ~IN_USE;
    this.counts[this.#meshOf[id]]--;
    this.count--;
  }

  /** One visit an id, which is all that a frame of moves costs beyond its upload. */
  noteMoves(ids: ArrayLike<number>): Moves {
    const { states } = this;
    const now = this.clock & CLOCK_BITS;
    let used = 0;
    let often = 0;
    let repeats = 0;
    for (let i = 0; i < ids.length; i++) {
      const state = states[ids[i]];
      const age = (now - state) & CLOCK_BITS;
      // These are sign bits, as a branch on the state would stall the loop at each cache miss.
      const recent = ((age - RECENT_CULLS - 1) >> 31) & MOVES_OFTEN;
      states[ids[i]] = (state & IN_USE) | (recent & (state >> 1)) | now;
      used += state >> 15;
      often += (state & recent) >> 14;
      repeats |= age - 1;
    }
    return { unused: ids.length - used, strays: ids.length - often, mayRepeat: repeats < 0 };
  }

  /** A sort has given each mesh's instances its first places. */
  closeHoles(): void {
    this.places.set(this.counts);
    this.placeCount = this.count;
  }

  #longAgo(): number {
    return (this.clock - 2 * RECENT_CULLS) & CLOCK_BITS;
  }
}
