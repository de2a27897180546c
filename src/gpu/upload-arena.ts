import { CullError } from '../errors.js';
import {
  alignUp,
  BINDING_ALIGNMENT,
  createBuffer,
  type BufferSlice,
  STORAGE_USAGE,
  Usage,
  writeBytes,
} from './buffers.js';
import { captureErrors } from './failures.js';
import { type Tuning, tuningOf } from './tuning.js';

const PAGE_BYTES = 64 * 1024;
/** An encoder may wait for this many later calls, unless they upload more than `MAX_BYTES`. */
const KEPT_CALLS = 128;
const MAX_BYTES = 32 * 1024 * 1024;
const KEPT_BUFFERS = 3;
/** Bounds a loop that records and submits without ever yielding. */
const MAX_BYTES_A_TASK = 8 * 1024 * 1024;
const LABEL = 'parameters (freed in time: submit an encoder before recording many later ones)';

/** A buffer, or several. */
export interface Destructible {
  readonly size: number;
  destroy(): void;
}

/** A buffer that no later call will use, with the last call that could have. */
interface Retired {
  readonly buffer: Destructible;
  readonly encoder?: GPUCommandEncoder;
  readonly call: number;
  readonly task: number;
}

/**
 * Memory that lives for one recorded call. We never learn when, or whether, a caller submits, so
 * no byte is ever written twice: old pages are destroyed instead. An encoder that is held for
 * too long then fails validation rather than running with another call's camera.
 */
export class UploadArena {
  readonly device: GPUDevice;
  readonly tuning: Tuning;
  readonly #forCaller: boolean;
  /** The open page on the CPU, so that a call's parameters take one write. */
  readonly #words = new Uint32Array(PAGE_BYTES / 4);
  readonly #floats = new Float32Array(this.#words.buffer);
  #page?: GPUBuffer;
  #used = 0;
  #sent = 0;
  #scratch?: GPUBuffer;
  #retired: Retired[] = [];
  #retiredBytes = 0;
  #encoder?: GPUCommandEncoder;
  #call = 0;
  #task = 0;
  #taskEnding = false;

  /** `forCaller` is for encoders that we do not submit, where no error scope of ours is open. */
  constructor(device: GPUDevice, { forCaller = false } = {}) {
    this.device = device;
    this.tuning = tuningOf(device);
    this.#forCaller = forCaller;
  }

  /** Starts a call, and frees what has waited long enough. */
  begin(encoder: GPUCommandEncoder): void {
    this.#encoder = encoder;
    this.#call++;
    while (this.#retired.length > 0 && this.#hasExpired(this.#retired[0])) {
      const { buffer } = this.#retired.shift()!;
      this.#retiredBytes -= buffer.size;
      buffer.destroy();
    }
  }

  /**
   * Has `fill` write up to a page of bytes, which reach the GPU with `send`. Those past `filled` are
   * bound but never read, so the next call takes them.
   */
  stage(
    size: number,
    fill: (words: Uint32Array, floats: Float32Array, first: number) => void,
    filled = size,
  ): BufferSlice {
    if (!this.#page || this.#used + size > PAGE_BYTES) {
      this.send();
      if (this.#page) this.retire(this.#page);
      this.#page = undefined;
      this.#used = 0;
      this.#sent = 0;
      this.#page = this.#createPage(PAGE_BYTES);
    }
    const offset = this.#used;
    this.#used += alignUp(filled, BINDING_ALIGNMENT);
    fill(this.#words, this.#floats, offset / 4);
    return { buffer: this.#page, offset, size };
  }

  upload(data: ArrayBufferView): BufferSlice {
    const size = data.byteLength;
    const bytes = new Uint8Array(data.buffer, data.byteOffset, size);
    if (size <= PAGE_BYTES)
      return this.stage(size, (words, _, first) =>
        new Uint8Array(words.buffer).set(bytes, first * 4),
      );
    const buffer = this.#createPage(size);
    this.retire(buffer);
    writeBytes(this.device, buffer, 0, data);
    return { buffer, offset: 0, size };
  }

  send(): void {
    const first = this.#sent;
    const size = this.#used - this.#sent;
    if (this.#page && size > 0)
      this.device.queue.writeBuffer(this.#page, first, this.#words.buffer, first, size);
    this.#sent = this.#used;
  }

  /** We have submitted the call ourselves, so its memory is free: the queue keeps the order. */
  submitted(): void {
    for (const { buffer } of this.#retired) buffer.destroy();
    this.#retired = [];
    this.#retiredBytes = 0;
    this.#used = 0;
    this.#sent = 0;
  }

  /** Working memory of any content. Every call gives the same bytes, as passes run in order. */
  scratch(size: number): BufferSlice {
    if (!this.#scratch || this.#scratch.size < size) {
      const larger = this.#create('scratch', size);
      if (this.#scratch) this.retire(this.#scratch);
      this.#scratch = larger;
    }
    return { buffer: this.#scratch, offset: 0, size };
  }

  /** Destroys a buffer later, as commands that are not yet submitted may still use it. */
  retire(buffer: Destructible): void {
    this.#retired.push({ buffer, encoder: this.#encoder, call: this.#call, task: this.#task });
    this.#retiredBytes += buffer.size;
    if (this.#taskEnding) return;
    this.#taskEnding = true;
    queueMicrotask(() => {
      this.#task++;
      this.#taskEnding = false;
    });
  }

  /** Frees everything now. The object stays usable. */
  clear(): void {
    this.submitted();
    this.#page?.destroy();
    this.#scratch?.destroy();
    this.#page = undefined;
    this.#scratch = undefined;
    this.#encoder = undefined;
  }

  #hasExpired({ encoder, call, task }: Retired): boolean {
    if (encoder === this.#encoder) return false;
    if (this.#retiredBytes > MAX_BYTES && this.#retired.length > KEPT_BUFFERS) return true;
    const recent = task === this.#task && this.#retiredBytes <= MAX_BYTES_A_TASK;
    return !recent && this.#call - call >= KEPT_CALLS;
  }

  #createPage(size: number): GPUBuffer {
    return this.#create(LABEL, size, STORAGE_USAGE | Usage.UNIFORM);
  }

  /** A buffer that found no memory spoils the encoders that have it, but is given to no more. */
  #create(label: string, size: number, usage?: number): GPUBuffer {
    if (!this.#forCaller) return createBuffer(this.device, label, size, usage);
    let buffer: GPUBuffer | undefined;
    const create = (): void => {
      buffer = createBuffer(this.device, label, size, usage);
    };
    void captureErrors(this.device, create).then((error) => error && this.#discard(buffer));
    if (!buffer) throw new CullError('out-of-memory', `no memory for ${size} bytes of ${label}`);
    return buffer;
  }

  #discard(buffer: GPUBuffer | undefined): void {
    buffer?.destroy();
    if (this.#scratch === buffer) this.#scratch = undefined;
    if (this.#page === buffer) this.#page = undefined;
  }
}
