import { CullError } from '../errors.js';
import {
  alignUp,
  BINDING_ALIGNMENT,
  createBuffer,
  type Range,
  STORAGE_USAGE,
  Usage,
  writeBytes,
} from './buffers.js';
import { captureErrors } from './failures.js';

const PAGE_BYTES = 32 * 1024;
const KEPT_PAGES = 4;
/** Bounds a loop that records and submits without ever yielding. */
const MAX_BYTES_A_TASK = 8 * 1024 * 1024;
const LABEL = 'parameters (freed in time: submit an encoder before recording many later ones)';

interface Page {
  readonly buffer: GPUBuffer;
  encoder?: GPUCommandEncoder;
  task: number;
}

/**
 * Memory that lives for one recorded call. We never learn when, or whether, a caller submits, so
 * no byte is ever written twice: old pages are destroyed instead. An encoder that is held for
 * too long then fails validation rather than running with another call's camera.
 */
export class Transients {
  readonly #device: GPUDevice;
  readonly #unguarded: boolean;
  #pages: Page[] = [];
  #open?: Page;
  #used = 0;
  #scratch?: GPUBuffer;
  #task = 0;
  #taskEnding = false;

  /** `unguarded` is for a caller's encoders, where no error scope of ours hears of a failure. */
  constructor(device: GPUDevice, { unguarded = false } = {}) {
    this.#device = device;
    this.#unguarded = unguarded;
  }

  upload(encoder: GPUCommandEncoder, data: ArrayBufferView): Range {
    const size = data.byteLength;
    let page: Page;
    let offset = 0;
    if (size > PAGE_BYTES) {
      page = this.#addPage(encoder, this.#createPage(size));
    } else {
      if (!this.#open || this.#used + size > PAGE_BYTES) {
        this.#open = this.#addPage(encoder, this.#createPage(PAGE_BYTES));
        this.#used = 0;
      }
      page = this.#open;
      offset = this.#used;
      this.#used += alignUp(size, BINDING_ALIGNMENT);
      this.#touch(page, encoder);
    }
    writeBytes(this.#device, page.buffer, offset, data);
    return { buffer: page.buffer, offset, size };
  }

  /** Working memory of any content. Every call gives the same bytes, as passes run in order. */
  scratch(encoder: GPUCommandEncoder, size: number): Range {
    if (!this.#scratch || this.#scratch.size < size) {
      if (this.#scratch) this.retire(this.#scratch, encoder);
      this.#scratch = this.#create('scratch', size);
    }
    return { buffer: this.#scratch, offset: 0, size };
  }

  /** Destroys a buffer later, as commands that are not yet submitted may still use it. */
  retire(buffer: GPUBuffer, encoder?: GPUCommandEncoder): void {
    this.#addPage(encoder, buffer);
  }

  /** Frees everything now. The object stays usable. */
  clear(): void {
    for (const page of this.#pages) page.buffer.destroy();
    this.#scratch?.destroy();
    this.#pages = [];
    this.#open = this.#scratch = undefined;
  }

  #createPage(size: number): GPUBuffer {
    return this.#create(LABEL, size, STORAGE_USAGE | Usage.UNIFORM);
  }

  /** A buffer that found no memory spoils the encoders that have it, but is given to no more. */
  #create(label: string, size: number, usage?: number): GPUBuffer {
    if (!this.#unguarded) return createBuffer(this.#device, label, size, usage);
    let buffer: GPUBuffer | undefined;
    const create = (): unknown => (buffer = createBuffer(this.#device, label, size, usage));
    void captureErrors(this.#device, create).then((error) => error && this.#discard(buffer));
    if (!buffer) throw new CullError('out-of-memory', `no memory for ${size} bytes of ${label}`);
    return buffer;
  }

  #discard(buffer: GPUBuffer | undefined): void {
    buffer?.destroy();
    if (this.#scratch === buffer) this.#scratch = undefined;
    if (this.#open?.buffer === buffer) this.#open = undefined;
  }

  #addPage(encoder: GPUCommandEncoder | undefined, buffer: GPUBuffer): Page {
    // Filling the ring at once keeps memory flat from the first frame on.
    while (this.#pages.length < KEPT_PAGES - 1)
      this.#pages.push({ buffer: this.#createPage(PAGE_BYTES), task: -1 });
    let bytes = this.#pages.reduce((sum, page) => sum + page.buffer.size, 0);
    while (this.#pages.length >= KEPT_PAGES) {
      const [oldest] = this.#pages;
      const recent = oldest.task === this.#task && bytes <= MAX_BYTES_A_TASK;
      if (recent || (encoder && oldest.encoder === encoder)) break;
      this.#pages.shift();
      bytes -= oldest.buffer.size;
      // The open page may have been used since the pages behind it were made.
      if (oldest === this.#open) this.#pages.push(oldest);
      else oldest.buffer.destroy();
    }
    const page = { buffer, task: 0 };
    this.#touch(page, encoder);
    this.#pages.push(page);
    return page;
  }

  #touch(page: Page, encoder: GPUCommandEncoder | undefined): void {
    page.encoder = encoder;
    page.task = this.#task;
    if (this.#taskEnding) return;
    this.#taskEnding = true;
    queueMicrotask(() => {
      this.#task++;
      this.#taskEnding = false;
    });
  }
}
