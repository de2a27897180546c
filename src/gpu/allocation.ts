import { CullError } from '../errors.js';
import { createBuffer } from './buffers.js';
import { captureErrors } from './failures.js';
import type { Dependency } from './readback/jobs.js';

/** For a buffer that allocations share, how many have it besides the first. */
const sharers = new WeakMap<GPUBuffer, number>();

/** Buffers that are freed together, once their owner and every job that uses them have let go. */
export class Allocation implements Dependency {
  /** Why the content is wrong, until it is next written whole. */
  writeFailure?: CullError;
  /** Settles once it is known whether the buffers made so far could be allocated. */
  created: Promise<unknown> = Promise.resolve();
  /** A caller's encoder has been given these buffers. */
  isRecorded = false;
  readonly device: GPUDevice;
  #allocationFailure?: CullError;
  readonly #all: Set<Allocation>;
  readonly #made: WeakSet<GPUBuffer>;
  readonly #buffers = new Set<GPUBuffer>();
  #holders = 1;

  /** It is in `all` while it has buffers, and adds those to `made`. */
  constructor(device: GPUDevice, all: Set<Allocation>, made: WeakSet<GPUBuffer>) {
    this.device = device;
    this.#all = all;
    this.#made = made;
  }

  get failure(): CullError | undefined {
    return this.#allocationFailure ?? this.writeFailure;
  }

  /** A buffer could not be made, which no later write mends. */
  get isIncomplete(): boolean {
    return this.#allocationFailure !== undefined;
  }

  /** It has not been freed, and nothing is known to be wrong with it. */
  get isUsable(): boolean {
    return this.#buffers.size > 0 && !this.failure;
  }

  get bytes(): number {
    return [...this.#buffers].reduce((sum, { size }) => sum + size, 0);
  }

  /** Runs GPU calls that write these buffers. A failure is kept for whoever reads them next. */
  guard(action: () => void): void {
    void captureErrors(this.device, action).then((error) => {
      this.writeFailure ??= error;
    });
  }

  create(label: string, size: number, usage?: number): GPUBuffer {
    return this.createMany(1, label, size, () => createBuffer(this.device, label, size, usage))[0];
  }

  /** They share their error scopes, which cost more than a small buffer does. */
  createMany(count: number, label: string, size: number, make: () => GPUBuffer): GPUBuffer[] {
    const buffers: GPUBuffer[] = [];
    if (count === 0) return buffers;
    const created = captureErrors(this.device, () => {
      while (buffers.length < count) buffers.push(make());
    }).then((error) => {
      this.#allocationFailure ??= error;
    });
    this.created = Promise.all([this.created, created]).then(() => {});
    for (const buffer of buffers) {
      this.#buffers.add(buffer);
      this.#made.add(buffer);
    }
    if (buffers.length > 0) this.#all.add(this);
    if (buffers.length < count)
      throw new CullError('out-of-memory', `no memory for ${size} bytes of ${label}`);
    return buffers;
  }

  /** Holds another allocation's buffer too. It lasts until both have let go. */
  share(buffer: GPUBuffer): void {
    sharers.set(buffer, (sharers.get(buffer) ?? 0) + 1);
    this.#buffers.add(buffer);
    this.#all.add(this);
  }

  /** Lets go of one buffer. */
  drop(buffer: GPUBuffer): void {
    this.#buffers.delete(buffer);
    const others = sharers.get(buffer) ?? 0;
    if (others > 0) sharers.set(buffer, others - 1);
    else buffer.destroy();
  }

  /** Hands a buffer over to another owner. */
  disown(buffer: GPUBuffer): GPUBuffer {
    this.#buffers.delete(buffer);
    return buffer;
  }

  retain(): void {
    this.#holders++;
  }

  release(): void {
    this.#holders--;
    if (this.#holders === 0) this.free();
  }

  free(): void {
    for (const buffer of this.#buffers) this.drop(buffer);
    this.#all.delete(this);
  }
}

/** Where the buffers of one culler or service come from, so that all can be freed with it. */
export class Allocator {
  readonly device: GPUDevice;
  readonly #all = new Set<Allocation>();
  readonly #made = new WeakSet<GPUBuffer>();

  constructor(device: GPUDevice) {
    this.device = device;
  }

  allocate(): Allocation {
    return new Allocation(this.device, this.#all, this.#made);
  }

  hasMade(buffer: GPUBuffer): boolean {
    return this.#made.has(buffer);
  }

  freeAll(): void {
    for (const allocation of this.#all) allocation.free();
  }
}
