import { alignUp } from '../../gpu/buffers.js';
import { MATRIX_BYTES } from '../../packing/matrices.js';

/** Rooms are multiples of this many ids, so that each can be bound as storage. */
export const ROOM_STEP = 64;
const HEADROOM = 1.125;
/** Up to this many entries, every mesh simply gets room for all instances. */
const SMALL_TOTAL = 65536;

/** How the fixed size of a view's output is shared among the meshes. */
export class Reservations {
  readonly total: number;
  readonly rooms: Uint32Array;
  version = 0;

  constructor(capacity: number, meshCount: number, maxBufferSize: number) {
    const everything = alignUp(Math.max(capacity, 1), ROOM_STEP) * meshCount;
    const least = alignUp(capacity, ROOM_STEP) + meshCount * ROOM_STEP;
    // Headroom gives way where it alone would stop a LOD's matrices from fitting one buffer.
    const roomy = Math.max(
      least,
      Math.min(least + capacity * (HEADROOM - 1), maxBufferSize / MATRIX_BYTES),
    );
    this.total = Math.min(
      everything,
      everything <= SMALL_TOTAL ? Infinity : Math.floor(roomy / ROOM_STEP) * ROOM_STEP,
    );
    this.rooms = new Uint32Array(meshCount);
    this.#share(this.rooms);
  }

  /** Shares the room out again if a mesh has outgrown its part, and says whether it did. */
  follow(counts: Uint32Array): boolean {
    if (counts.every((count, mesh) => count <= this.rooms[mesh])) return false;
    this.#share(counts);
    this.version++;
    return true;
  }

  /** Half of what is spare goes to all meshes alike, and half to the large, which grow fastest. */
  #share(counts: Uint32Array): void {
    const needs = counts.map((count) => Math.max(alignUp(count, ROOM_STEP), ROOM_STEP));
    const needed = needs.reduce((sum, need) => sum + need, 0);
    const spareSteps = (this.total - needed) / ROOM_STEP;
    needs.forEach((need, mesh) => {
      const steps = (spareSteps * (needed + need * needs.length)) / (2 * needed * needs.length);
      this.rooms[mesh] = need + Math.floor(steps) * ROOM_STEP;
    });
  }
}
