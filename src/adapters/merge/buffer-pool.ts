import { checkedByGpu } from '../core/gpu-errors.js';
import { FreeSpans } from './free-spans.js';
import { type Steps, waitFor } from '../../slices.js';

const GROWTH = 1.125;
/** A larger buffer would take long to copy as it grows. */
const MOST_BYTES = 2 ** 28;
/** The most that one call of `stage` can take. */
export const STAGED_BYTES = 2 ** 20;

/** A buffer that is handed out in runs of units, and grows between frames. */
export class BufferPool {
  buffer?: GPUBuffer;
  readonly mostUnits: number;
  readonly #device: GPUDevice;
  readonly #label: string;
  readonly #usage: number;
  readonly #unitBytes: number;
  readonly #spans = new FreeSpans();
  /** Neighbouring writes go together, as each has a fixed cost. */
  #staging?: ArrayBuffer;
  #stagedFirst = 0;
  #stagedBytes = 0;

  constructor(device: GPUDevice, label: string, usage: number, unitBytes: number) {
    this.mostUnits = Math.floor(Math.min(device.limits.maxBufferSize, MOST_BYTES) / unitBytes);
    this.#device = device;
    this.#label = `webgpu-cull ${label}`;
    this.#usage = usage | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    this.#unitBytes = unitBytes;
  }

  get usedBytes(): number {
    return (this.#spans.length - this.#spans.freeLength) * this.#unitBytes;
  }

  get staging(): ArrayBuffer {
    this.#staging ??= new ArrayBuffer(STAGED_BYTES);
    return this.#staging;
  }

  /** Gives the first unit, or -1 if it must grow first. */
  take(units: number): number {
    return this.#spans.take(units);
  }

  give(first: number, units: number): void {
    this.#spans.give(first, units);
  }

  /** Makes room for `units` in one run, and as far as it can for `upcoming` in all. Says whether the run fits. */
  *grow(units: number, upcoming: number): Steps<boolean> {
    const { length, freeLength } = this.#spans;
    if (length + units > this.mostUnits) return false;
    const wanted = Math.max(length + units, length - freeLength + upcoming, length * GROWTH);
    const grown = Math.min(Math.ceil(wanted), this.mostUnits);
    const device = this.#device;
    const label = this.#label;
    const size = grown * this.#unitBytes;
    const { made, verdict } = checkedByGpu(device, () =>
      device.createBuffer({ label, size, usage: this.#usage }),
    );
    let unused: GPUBuffer | undefined = made;
    try {
      yield* waitFor(verdict);
      this.flush();
      unused = this.buffer;
      this.buffer = made;
      this.#spans.grow(grown);
      if (!unused) return true;
      const encoder = device.createCommandEncoder({ label });
      encoder.copyBufferToBuffer(unused, 0, made, 0, unused.size);
      device.queue.submit([encoder.finish()]);
      return true;
    } finally {
      unused?.destroy();
    }
  }

  /** Gives the byte of `staging` from which the caller must fill in these units. */
  stage(first: number, units: number): number {
    const offset = first * this.#unitBytes;
    const bytes = units * this.#unitBytes;
    const follows = offset === this.#stagedFirst + this.#stagedBytes;
    if (!follows || this.#stagedBytes + bytes > STAGED_BYTES) {
      this.flush();
      this.#stagedFirst = offset;
    }
    this.#stagedBytes += bytes;
    return this.#stagedBytes - bytes;
  }

  flush(): void {
    if (this.#stagedBytes === 0) return;
    this.#device.queue.writeBuffer(
      this.buffer!,
      this.#stagedFirst,
      this.staging,
      0,
      this.#stagedBytes,
    );
    this.#stagedFirst += this.#stagedBytes;
    this.#stagedBytes = 0;
  }

  /** Nothing more will be written for a while. */
  rest(): void {
    this.flush();
    this.#staging = undefined;
  }

  destroy(): void {
    this.buffer?.destroy();
  }
}
