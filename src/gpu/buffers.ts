import { badArgument, describe } from '../validate/arguments.js';

/** The spec's flag values, so that no GPU global is needed. */
export const Usage = {
  MAP_READ: 0x1,
  COPY_SRC: 0x4,
  COPY_DST: 0x8,
  INDEX: 0x10,
  VERTEX: 0x20,
  UNIFORM: 0x40,
  STORAGE: 0x80,
  INDIRECT: 0x100,
  QUERY_RESOLVE: 0x200,
} as const;

export const STORAGE_USAGE: number = Usage.STORAGE | Usage.COPY_SRC | Usage.COPY_DST;

/** The coarsest offset alignment that a device may ask of a binding. */
export const BINDING_ALIGNMENT = 256;

/** Bytes of a buffer. */
export interface BufferSlice {
  readonly buffer: GPUBuffer;
  readonly offset: number;
  readonly size: number;
}

export function alignUp(value: number, step: number): number {
  return Math.ceil(value / step) * step;
}

export function whole(buffer: GPUBuffer): BufferSlice {
  return { buffer, offset: 0, size: buffer.size };
}

/** Lays arrays of the given sizes out in one buffer, so that each can be bound alone. */
export function carve<Name extends string>(
  sizes: Readonly<Record<Name, number>>,
  create: (size: number) => GPUBuffer,
): Record<Name, BufferSlice> {
  let end = 0;
  const parts = Object.entries<number>(sizes).map(([name, size]) => {
    const offset = alignUp(end, BINDING_ALIGNMENT);
    end = offset + size;
    return { name, offset, size };
  });
  const buffer = create(end);
  const ranges = parts.map(({ name, offset, size }) => [name, { buffer, offset, size }]);
  return Object.fromEntries(ranges) as Record<Name, BufferSlice>;
}

/** A legal binding that covers a range at any offset, and the word in it where the range starts. */
export function bindable({ buffer, offset, size }: BufferSlice): {
  binding: BufferSlice;
  firstWord: number;
} {
  const lead = offset % BINDING_ALIGNMENT;
  return { binding: { buffer, offset: offset - lead, size: size + lead }, firstWord: lead / 4 };
}

/** The most bytes that a range at any offset can have and still be bound. */
export function maxBindingBytes({ limits }: GPUDevice): number {
  return Math.min(limits.maxStorageBufferBindingSize, limits.maxBufferSize) - BINDING_ALIGNMENT;
}

export function createBuffer(
  device: GPUDevice,
  label: string,
  size: number,
  usage = STORAGE_USAGE,
): GPUBuffer {
  // A binding cannot be smaller than one of its elements, even when nothing is read from it.
  return device.createBuffer({ label: `webgpu-cull ${label}`, size: Math.max(size, 64), usage });
}

export function writeBytes(
  device: GPUDevice,
  buffer: GPUBuffer,
  offset: number,
  data: ArrayBufferView,
): void {
  if (data.byteLength === 0) return;
  const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  // Dawn's binding for Node refuses a SharedArrayBuffer.
  const source = bytes.buffer instanceof ArrayBuffer ? bytes : bytes.slice();
  device.queue.writeBuffer(buffer, offset, source.buffer, source.byteOffset, source.byteLength);
}

export function checkDevice(device: GPUDevice): void {
  if (typeof device?.createComputePipeline !== 'function') {
    throw badArgument(
      `device is ${describe(device)}; pass a GPUDevice, from await adapter.requestDevice()`,
    );
  }
}

export function checkEncoder(encoder: GPUCommandEncoder): void {
  if (typeof encoder?.beginComputePass !== 'function') {
    throw badArgument(
      `encoder is ${describe(encoder)}; pass a GPUCommandEncoder that has no open pass`,
    );
  }
}
