/** All that the CPU knows of the instances: which ids are in use, and their meshes. */
export class Roster {
  count = 0;
  /** No id from here on has been in use. */
  idEnd = 0;
  /** For each mesh, its instances, and the places that it has given out since the last sort. */
  readonly counts: Uint32Array;
  readonly places: Uint32Array;
  placeCount = 0;
  /** A bit an id. */
  readonly inUse: Int32Array;
  readonly meshOf: Uint16Array;

  constructor(capacity: number, meshCount: number) {
    this.counts = new Uint32Array(meshCount);
    this.places = new Uint32Array(meshCount);
    this.inUse = new Int32Array(Math.ceil(capacity / 32));
    // Whole words, for the GPU.
    this.meshOf = new Uint16Array(capacity + (capacity % 2));
  }

  has(id: number): boolean {
    return (this.inUse[id >> 5] & (1 << id)) !== 0;
  }

  /** Replaces everything by ids 0 to `count - 1`. */
  load(count: number, meshIds: ArrayLike<number> | undefined): void {
    const { counts, meshOf } = this;
    this.inUse.fill(0).fill(-1, 0, count >> 5);
    if (count % 32 > 0) this.inUse[count >> 5] = ~(-1 << count);
    counts.fill(0);
    if (meshIds) {
      for (let id = 0; id < count; id++) counts[(meshOf[id] = meshIds[id])]++;
    } else {
      meshOf.fill(0, 0, count);
      counts[0] = count;
    }
    this.count = this.idEnd = count;
    this.closeHoles();
  }

  /** Adds an id or changes its mesh, and returns its place there. */
  place(id: number, mesh: number): number {
    if (this.has(id)) this.counts[this.meshOf[id]]--;
    else {
      this.inUse[id >> 5] |= 1 << id;
      this.count++;
      if (id >= this.idEnd) this.idEnd = id + 1;
    }
    this.meshOf[id] = mesh;
    this.counts[mesh]++;
    this.placeCount++;
    return this.places[mesh]++;
  }

  remove(id: number): void {
    this.inUse[id >> 5] &= ~(1 << id);
    this.counts[this.meshOf[id]]--;
    this.count--;
  }

  /** A sort has given each mesh's instances its first places. */
  closeHoles(): void {
    this.places.set(this.counts);
    this.placeCount = this.count;
  }
}
