import { createBuffer } from './buffers.js';

const MIN_BYTES = 4096;
/** A larger idle buffer is left for a larger request. */
const MAX_WASTE = 4;
/** A buffer that this many requests have passed over is what a burst has left. */
const KEPT_TAKES = 256;

/** Reusable buffers of one usage. Idle ones are dropped with age, or to keep within a budget. */
export class BufferPool {
  readonly budget: number;
  readonly #device: GPUDevice;
  readonly #label: string;
  readonly #usage: number;
  /** Oldest first, each with the count of takes at which it came back. */
  readonly #idle: { readonly buffer: GPUBuffer; readonly since: number }[] = [];
  readonly #taken = new Set<GPUBuffer>();
  #takes = 0;
  #takenBytes = 0;
  #idleBytes = 0;

  constructor(device: GPUDevice, label: string, usage: number, budget: number) {
    this.#device = device;
    this.#label = label;
    this.#usage = usage;
    this.budget = budget;
  }

  get takenBytes(): number {
    return this.#takenBytes;
  }

  get totalBytes(): number {
    return this.#takenBytes + this.#idleBytes;
  }

  /** The most that can be taken now without passing the budget. */
  get availableBytes(): number {
    return this.budget - this.#takenBytes;
  }

  take(size: number): GPUBuffer {
    const wanted = Math.max(size, MIN_BYTES);
    this.#takes++;
    const index = this.#smallestIdle(size, wanted * MAX_WASTE);
    let buffer: GPUBuffer;
    if (index >= 0) {
      buffer = this.#idle[index].buffer;
      this.#idle.splice(index, 1);
      this.#idleBytes -= buffer.size;
    } else {
      const rounded = Math.max(
        size,
        Math.min(2 ** Math.ceil(Math.log2(wanted)), this.availableBytes),
      );
      this.#trim(rounded);
      buffer = createBuffer(this.#device, this.#label, rounded, this.#usage);
    }
    this.#taken.add(buffer);
    this.#takenBytes += buffer.size;
    return buffer;
  }

  /** Takes a buffer back. One that was part of a failure may be invalid, and is not kept. */
  give(buffer: GPUBuffer, reusable: boolean): void {
    if (!this.#taken.delete(buffer)) return;
    this.#takenBytes -= buffer.size;
    if (!reusable) return buffer.destroy();
    this.#idle.push({ buffer, since: this.#takes });
    this.#idleBytes += buffer.size;
    this.#trim(0);
  }

  /** Destroys every buffer, taken ones too. */
  clear(): void {
    for (const buffer of this.#taken) this.give(buffer, false);
    this.#trim(Infinity);
  }

  /** The newest of equals, so that spare ones age. */
  #smallestIdle(least: number, most: number): number {
    let found = -1;
    let limit = most;
    for (const [index, { buffer }] of this.#idle.entries())
      if (buffer.size >= least && buffer.size <= limit) {
        found = index;
        limit = buffer.size;
      }
    return found;
  }

  #trim(room: number): void {
    while (this.#idle.length > 0) {
      const [{ buffer, since }] = this.#idle;
      if (this.totalBytes + room <= this.budget && this.#takes - since < KEPT_TAKES) return;
      this.#idle.shift();
      this.#idleBytes -= buffer.size;
      buffer.destroy();
    }
  }
}
