import { createBuffer } from './buffers.js';

const MIN_BYTES = 4096;
/** A larger idle buffer is left for a larger request. */
const MAX_WASTE = 4;

/** Reusable buffers of one usage. Idle ones are dropped to keep the total within a budget. */
export class BufferPool {
  readonly budget: number;
  readonly #device: GPUDevice;
  readonly #label: string;
  readonly #usage: number;
  readonly #idle: GPUBuffer[] = [];
  readonly #taken = new Set<GPUBuffer>();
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
    const index = this.#idle.findIndex(
      (idle) => idle.size >= size && idle.size <= wanted * MAX_WASTE,
    );
    let buffer: GPUBuffer;
    if (index >= 0) {
      [buffer] = this.#idle.splice(index, 1);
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
    this.#idle.push(buffer);
    this.#idleBytes += buffer.size;
    this.#trim(0);
  }

  /** Destroys every buffer, taken ones too. */
  clear(): void {
    for (const buffer of this.#taken) this.give(buffer, false);
    this.#trim(Infinity);
  }

  #trim(room: number): void {
    while (this.#idle.length > 0 && this.totalBytes + room > this.budget) {
      const oldest = this.#idle.shift()!;
      this.#idleBytes -= oldest.size;
      oldest.destroy();
    }
  }
}
