import { writeBytes } from '../../gpu/buffers.js';
import { resized } from '../../gpu/replaceable.js';
import { slotLayoutFor, type Sizes } from './layout.js';
import { Partition } from './partition.js';
import type { Roster } from './roster.js';
import type { Storage } from './storage.js';

/** Gives each mesh a run of slots for its places. */
export class MeshSlots extends Partition {
  readonly #roster: Roster;
  /** The bounds that the GPU has. */
  #sent = new Uint32Array(0);
  #sentVersion = -1;

  constructor(roster: Roster, sizes: Sizes) {
    super(sizes.meshRoom, totalFor(sizes), 1, 0);
    this.#roster = roster;
  }

  /** Only a sort can make room for all the places. */
  get isFull(): boolean {
    return this.#roster.placeCount > this.total;
  }

  /** Holes take half of the spare slots. */
  get isCrowded(): boolean {
    const { placeCount, count } = this.#roster;
    return 2 * (placeCount - count) > this.total - count;
  }

  follow(sizes: Sizes): void {
    this.resize(sizes.meshRoom, totalFor(sizes));
  }

  /** After a sort, each mesh needs only its instances' slots. */
  pack(): void {
    this.#roster.closeHoles();
    this.#roster.grown.clear();
    this.share(this.#roster.places, { keepTail: true });
  }

  /** Makes room for new places. If that moves any instance's slot, returns how far, for each mesh. */
  makeRoom(): Uint32Array | undefined {
    const { places, grown } = this.#roster;
    const shiftOf = (mesh: number): number => this.firstOf(mesh) - (this.#sent[2 * mesh] ?? 0);
    const changed = this.fit(places, grown.keys());
    const moves =
      changed === 'all' || changed.some((mesh) => grown.get(mesh) && shiftOf(mesh) !== 0);
    grown.clear();
    return moves ? places.map((_, mesh) => shiftOf(mesh)) : undefined;
  }

  send(device: GPUDevice, storage: Storage): void {
    if (this.version === this.#sentVersion) return;
    for (const buffer of storage.meshSlotBuffers())
      writeBytes(device, buffer, 0, this.bounds.subarray(0, buffer.size / 4));
    (this.#sent = resized(this.#sent, this.bounds.length)).set(this.bounds);
    this.#sentVersion = this.version;
  }
}

/** The end of a mesh's slots has a rank too, so it must be a slot. */
function totalFor({ capacity }: Sizes): number {
  return slotLayoutFor(capacity).slotCount - 1;
}
