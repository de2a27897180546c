import type { Mesh, Vec3 } from '../../index.js';
import { Crowd } from '../core/crowd.js';
import type { Lists, Style } from '../core/lists.js';
import { MATRIX_BYTES, type MatrixSource } from '../core/movers.js';
import { Pool } from '../core/pool.js';
import type { Instancing } from './engine.js';

/** What the meshes of a depot have in common. A list's memory follows all of it. */
export interface Layout {
  readonly strides: readonly number[];
  readonly matrixOffset: number;
  readonly lodCount: number;
  readonly style: Style;
}

export const layoutOf = (
  { streams, matrixOffset }: Instancing,
  lodCount: number,
  style: Style,
): Layout => ({ strides: streams.map(({ stride }) => stride), matrixOffset, lodCount, style });

/** The most instances in a depot: their records fit a binding, and a list fits a buffer after growth. */
export function mostInstances({ limits }: GPUDevice, { strides }: Layout): number {
  const bytes = Math.min(limits.maxStorageBufferBindingSize, limits.maxBufferSize / 2);
  return Math.floor(bytes / Math.max(...strides, MATRIX_BYTES)) - 64;
}

/** A pool whose instances all have records of one layout, with a copy of those by id for its lists to gather. */
export class Depot implements MatrixSource {
  readonly key: string;
  readonly pool: Pool;
  readonly lists: Lists;
  readonly stage: MatrixSource['stage'];
  /** One for each stream. */
  records: GPUBuffer[] = [];
  readonly #layout: Layout;
  #capacity = 0;

  constructor(device: GPUDevice, origin: Vec3, layout: Layout) {
    const { strides, matrixOffset, lodCount } = layout;
    // Unless they are packed, each LOD needs room for every instance.
    const packed = lodCount > 1 && device.features.has('indirect-first-instance');
    this.key = JSON.stringify(layout);
    this.#layout = layout;
    this.pool = new Pool(device, origin, () => ({
      gather: this.records.map((buffer, stream) => ({ buffer, stride: strides[stream] })),
      packed,
    }));
    this.lists = this.pool.listsOf(layout.style);
    const constants = { STRIDE_WORDS: strides[0] / 4, MATRIX_WORD: matrixOffset / 4 };
    this.stage = { entryPoint: 'place_recorded', constants };
  }

  get entry(): GPUBindGroupEntry {
    return { binding: 3, resource: { buffer: this.records[0] } };
  }

  holds({ streams, matrixOffset }: Instancing): boolean {
    const { strides, matrixOffset: own } = this.#layout;
    return (
      matrixOffset === own &&
      streams.length === strides.length &&
      streams.every(({ stride }, at) => stride === strides[at])
    );
  }

  canTake(length: number): boolean {
    const last = this.pool.crowds.at(-1);
    const end = last ? last.first + last.length : 0;
    return end + length <= mostInstances(this.pool.device, this.#layout);
  }

  /** Call it when no draw is recorded. */
  add(length: number, parent: ArrayLike<number>, shape: Mesh): Crowd {
    const { style } = this.#layout;
    try {
      return new Crowd(this.pool, { length, parent, shapes: [shape], style });
    } finally {
      if (this.pool.culler.capacity > this.#capacity) this.#grow();
    }
  }

  destroy(): void {
    for (const { uniform } of this.pool.crowds) uniform.destroy();
    this.pool.destroy();
    for (const buffer of this.records) buffer.destroy();
  }

  #grow(): void {
    const [{ device, culler }, old] = [this.pool, this.records];
    this.#capacity = culler.capacity;
    const length = Math.min(culler.capacity, mostInstances(device, this.#layout));
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    this.records = this.#layout.strides.map((stride) =>
      device.createBuffer({ label: 'webgpu-cull records', size: length * stride, usage }),
    );
    if (old.length === 0) return;
    const encoder = device.createCommandEncoder();
    old.forEach((from, at) => encoder.copyBufferToBuffer(from, 0, this.records[at], 0, from.size));
    device.queue.submit([encoder.finish()]);
    this.lists.clear();
    for (const buffer of old) buffer.destroy();
  }
}

/** A depot for each layout, and another when one is full. */
export class Depots {
  readonly #device: GPUDevice;
  #all: Depot[] = [];

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  withRoom(layout: Layout, length: number, origin: Vec3): Depot {
    const key = JSON.stringify(layout);
    const known = this.#all.find((depot) => depot.key === key && depot.canTake(length));
    if (known) return known;
    const depot = new Depot(this.#device, origin, layout);
    this.#all.push(depot);
    return depot;
  }

  /** Call it between frames. */
  tidy(): void {
    this.#all = this.#all.filter((depot) => {
      const { pool } = depot;
      if (pool.crowds.length === 0) return (depot.destroy(), false);
      pool.movers.age();
      pool.tidy();
      return true;
    });
  }

  destroy(): void {
    for (const depot of this.#all.splice(0)) depot.destroy();
  }
}
