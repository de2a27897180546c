// `CulledRange` of instance-range.wgsl.

import { type Aabb, type Mat4, vec3 } from '../../index.js';
import type { GpuBounds } from './bounds.js';

const SETTINGS_OFFSET = 72;
export const BOX_OFFSET = 80;
export const BOX_BYTES = 32;

/** Makes the bits of floats compare as integers do. It is its own inverse. */
const ordered = (bits: number): number => bits ^ ((bits >> 31) & 0x7fffffff);

export function decodeBox(bytes: ArrayBuffer, offset: number): Aabb {
  const numbers = new Float32Array(
    new Int32Array(bytes, offset, BOX_BYTES / 4).map(ordered).buffer,
  );
  return { min: vec3.fromArray(numbers, 0), max: vec3.fromArray(numbers, 4) };
}

export class RangeUniform {
  readonly buffer: GPUBuffer;
  readonly #device: GPUDevice;

  constructor(device: GPUDevice) {
    const { UNIFORM, STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;
    this.#device = device;
    this.buffer = device.createBuffer({
      label: 'webgpu-cull instance range',
      size: BOX_OFFSET + BOX_BYTES,
      usage: UNIFORM | STORAGE | COPY_SRC | COPY_DST,
    });
  }

  writePlace(parent: Mat4, firstId: number, count: number): void {
    const words = new Uint32Array(SETTINGS_OFFSET / 4);
    new Float32Array(words.buffer).set(parent);
    words.set([firstId, count], 16);
    this.#device.queue.writeBuffer(this.buffer, 0, words);
  }

  /** The box starts as what is known of it, for the vertices to widen. */
  writeBounds(bounds: GpuBounds | undefined): void {
    const low = bounds?.known ? vec3.toArray(bounds.known.min) : Array<number>(3).fill(Infinity);
    const high = bounds?.known ? vec3.toArray(bounds.known.max) : Array<number>(3).fill(-Infinity);
    const box = new Int32Array(Float32Array.of(...low, 0, ...high, 0).buffer).map(ordered);
    const words = Int32Array.of(Number(bounds !== undefined), 0, ...box);
    new Float32Array(words.buffer)[1] = bounds?.reach ?? 0;
    this.#device.queue.writeBuffer(this.buffer, SETTINGS_OFFSET, words);
  }
}
