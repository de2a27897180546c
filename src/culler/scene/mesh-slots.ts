import { writeBytes } from '../../gpu/buffers.js';
import { resized } from './typed-arrays.js';
import { slotLayoutFor, type SceneSizes } from './layout.js';
import { Partition } from './partition.js';
import type { InstanceTable } from './instance-table.js';
import type { MeshBuffers } from './buffers.js';
import type { Ids } from './slots.js';

/** Gives each mesh a run of slots for its places. */
export class MeshSlots extends Partition {
  readonly #instances: InstanceTable;
  /** The bounds that the GPU has. */
  #sent = new Uint32Array(0);
  #sentVersion = -1;
  /** Earlier buffers of the same instances' meshes, which an unsubmitted cull may have. */
  #others: MeshBuffers[] = [];

  constructor(instances: InstanceTable, sizes: SceneSizes) {
    super(sizes.meshCapacity, totalFor(sizes), 1, 0);
    this.#instances = instances;
  }

  /** Only a sort can make room for all the places. */
  get isFull(): boolean {
    return this.#instances.placeCount > this.total;
  }

  /** Holes take half of the spare slots. */
  get isCrowded(): boolean {
    const { placeCount, count } = this.#instances;
    return 2 * (placeCount - count) > this.total - count;
  }

  follow(sizes: SceneSizes): void {
    this.resize(sizes.meshCapacity, totalFor(sizes));
  }

  /** After a sort, each mesh needs only its instances' slots. */
  pack(): void {
    this.#instances.closeHoles();
    this.#instances.grown.clear();
    this.share(this.#instances.places, { keepTail: true });
  }

  /** Makes room for new places. If that moves any instance's slot, returns how far, for each mesh. */
  makeRoom(): Uint32Array | undefined {
    const { places, grown } = this.#instances;
    const shiftOf = (mesh: number): number => this.firstOf(mesh) - (this.#sent[2 * mesh] ?? 0);
    const changed = this.fit(places, grown.keys());
    const moves =
      changed === 'all' || changed.some((mesh) => grown.get(mesh) && shiftOf(mesh) !== 0);
    grown.clear();
    return moves ? places.map((_, mesh) => shiftOf(mesh)) : undefined;
  }

  /** The runs of slots that these meshes use. */
  slotsOf(meshes: ReadonlySet<number>): Ids[] {
    return Array.from(meshes, (mesh) => ({
      first: this.firstOf(mesh),
      count: this.#instances.places[mesh] ?? 0,
      inSlots: true,
    }));
  }

  alsoSendTo(buffers: MeshBuffers): void {
    this.#others.push(buffers);
  }

  forgetOtherBuffers(): void {
    this.#others = [];
  }

  send(device: GPUDevice, current: MeshBuffers): void {
    if (this.version === this.#sentVersion) return;
    this.#others = this.#others.filter((other) => other !== current && other.allocation.isUsable);
    for (const { resources } of [current, ...this.#others]) {
      const { buffer } = resources.mesh_slots;
      writeBytes(device, buffer, 0, this.bounds.subarray(0, buffer.size / 4));
    }
    this.#sent = resized(this.#sent, this.bounds.length);
    this.#sent.set(this.bounds);
    this.#sentVersion = this.version;
  }
}

/** The end of a mesh's slots has a rank too, so it must be a slot. */
function totalFor({ capacity }: SceneSizes): number {
  return slotLayoutFor(capacity).slotCount - 1;
}
