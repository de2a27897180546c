import { type Patches, replaceMethod } from './patches.js';

/** Told of the bytes from `first` to before `end`. `bytes` are those written, if they came from the CPU. */
export type Listener = (first: number, end: number, bytes?: Uint8Array) => void;

/** What an encoder, and then its command buffer, may write to. */
interface Recorded {
  readonly buffers: Set<GPUBuffer>;
  /** It may write to any storage buffer. */
  hasCompute: boolean;
}

/** The commands that write to a buffer, each with the way to find that among its arguments. */
const TARGETS = /* @__PURE__ */ Object.entries({
  clearBuffer: (args: unknown[]) => args[0],
  copyBufferToBuffer: (args: unknown[]) => (typeof args[1] === 'number' ? args[2] : args[1]),
  copyTextureToBuffer: (args: unknown[]) => (args[1] as GPUTexelCopyBufferInfo).buffer,
  resolveQuerySet: (args: unknown[]) => args[3],
});

const isStorage = ({ usage }: GPUBuffer): boolean => (usage & GPUBufferUsage.STORAGE) !== 0;

function bytesOf(data: ArrayBufferLike | ArrayBufferView, first = 0, size?: number): Uint8Array {
  const isView = ArrayBuffer.isView(data);
  const unit = (data as Partial<Float32Array>).BYTES_PER_ELEMENT ?? 1;
  const skipped = unit * first;
  return new Uint8Array(
    isView ? data.buffer : data,
    (isView ? data.byteOffset : 0) + skipped,
    size === undefined ? data.byteLength - skipped : unit * size,
  );
}

/** An encoder is short-lived, so there is nothing to undo. */
function after(
  encoder: object,
  name: string,
  observe: (args: unknown[], result: unknown) => void,
): void {
  const stock = Reflect.get(encoder, name) as (...args: unknown[]) => unknown;
  replaceMethod(encoder, name, (...args: unknown[]) => {
    const result = stock.apply(encoder, args);
    observe(args, result);
    return result;
  });
}

/** One of an engine's buffers, from when it was first asked for. */
export class WatchedBuffer {
  readonly buffer: GPUBuffer;
  readonly listeners = new Set<Listener>();
  /** It has had a write that did not come from the CPU. */
  isWrittenByGpu = false;
  readonly #counter?: { readonly blindPasses: number };
  #writes = 0;

  constructor(buffer: GPUBuffer, counter: { readonly blindPasses: number }) {
    this.buffer = buffer;
    this.#counter = isStorage(buffer) ? counter : undefined;
  }

  /** How many compute passes may have written to it. Listeners are not told of those. */
  get blindPasses(): number {
    return this.#counter?.blindPasses ?? 0;
  }

  /** Rises whenever it may have changed. */
  get revision(): number {
    return this.#writes + this.blindPasses;
  }

  noteWrite(first: number, end: number, bytes?: Uint8Array): void {
    this.#writes++;
    this.isWrittenByGpu ||= !bytes;
    for (const listener of this.listeners) listener(first, end, bytes);
  }
}

/** Follows what anyone writes to a device's vertex buffers, so that culling sees the very data that is drawn. */
export class BufferWrites {
  /** How many submits have had a compute pass whose buffers are not known. */
  blindPasses = 0;
  readonly #watched = new WeakMap<GPUBuffer, WatchedBuffer>();
  readonly #finished = new WeakMap<GPUCommandBuffer, Recorded>();
  readonly #unsubmitted = new Set<Recorded>();
  #knowsCompute = false;

  constructor(device: GPUDevice, patches: Patches) {
    const { queue } = device;
    // Dawn for Node gives another object each time that it is asked.
    const owner = queue === device.queue ? queue : (Object.getPrototypeOf(queue) as GPUQueue);
    const watched = this.#watched;
    const noteSubmit = (commands: GPUCommandBuffer): void => this.#noteSubmit(commands);
    patches.wrapPrototype(
      owner,
      'writeBuffer',
      (stock) =>
        function (this: GPUQueue, buffer, offset, data, first, size) {
          stock.call(this, buffer, offset, data as ArrayBuffer, first, size);
          const own = watched.get(buffer);
          const bytes = own && bytesOf(data, first, size);
          own?.noteWrite(offset, offset + bytes!.length, bytes);
        },
    );
    patches.wrapPrototype(
      owner,
      'submit',
      (stock) =>
        function (this: GPUQueue, given) {
          const all = [...given];
          stock.call(this, all);
          all.forEach(noteSubmit);
        },
    );
    patches.wrap(device, 'createCommandEncoder', (stock) => (descriptor) => {
      const encoder = stock(descriptor);
      if (!isOurs(descriptor)) this.#follow(encoder);
      return encoder;
    });
  }

  /** Whether a write has been recorded, and has yet to run. */
  get hasUnsubmitted(): boolean {
    return this.#unsubmitted.size > 0;
  }

  watch(buffer: GPUBuffer): WatchedBuffer {
    let watched = this.#watched.get(buffer);
    if (watched) return watched;
    watched = new WatchedBuffer(buffer, this);
    this.#watched.set(buffer, watched);
    return watched;
  }

  awaitsWrite(buffer: GPUBuffer): boolean {
    for (const { buffers, hasCompute } of this.#unsubmitted)
      if (buffers.has(buffer) || (hasCompute && isStorage(buffer))) return true;
    return false;
  }

  /** Call it once the engine has submitted. What is left belongs to others, who may never submit it. */
  forgetUnsubmitted(): void {
    this.#unsubmitted.clear();
  }

  /** `record` makes compute passes whose writes the caller will note. */
  exceptCompute(record: () => void): void {
    this.#knowsCompute = true;
    try {
      record();
    } finally {
      this.#knowsCompute = false;
    }
  }

  #follow(encoder: GPUCommandEncoder): void {
    let recorded: Recorded | undefined;
    const record = (): Recorded => {
      recorded ??= { buffers: new Set(), hasCompute: false };
      this.#unsubmitted.add(recorded);
      return recorded;
    };
    for (const [name, targetOf] of TARGETS)
      after(encoder, name, (args) => {
        const buffer = targetOf(args) as GPUBuffer;
        if (buffer.usage & GPUBufferUsage.VERTEX) record().buffers.add(buffer);
      });
    after(encoder, 'beginComputePass', ([descriptor]) => {
      if (!this.#knowsCompute && !isOurs(descriptor as GPUObjectDescriptorBase))
        record().hasCompute = true;
    });
    after(encoder, 'finish', (_, commands) => {
      if (recorded) this.#finished.set(commands as GPUCommandBuffer, recorded);
    });
  }

  #noteSubmit(commands: GPUCommandBuffer): void {
    const recorded = this.#finished.get(commands);
    if (!recorded) return;
    this.#unsubmitted.delete(recorded);
    if (recorded.hasCompute) this.blindPasses++;
    for (const buffer of recorded.buffers) this.#watched.get(buffer)?.noteWrite(0, buffer.size);
  }
}

/** This library writes to none of an engine's buffers. */
const isOurs = (descriptor?: GPUObjectDescriptorBase): boolean =>
  descriptor?.label?.startsWith('webgpu-cull') === true;
