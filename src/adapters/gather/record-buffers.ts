import placeModule from '../../../shaders/adapters/gather/place-from-records.wgsl';
import type { ViewOptions } from '../../index.js';
import type { MatrixSource } from '../core/driven-ranges.js';
import type { InstanceRecords, StoreLayout } from '../core/instance-store.js';
import { MATRIX_BYTES } from '../core/matrices.js';
import type { Instancing } from './engine.js';
import type { Copy, VertexCopier } from './vertex-copier.js';

/** What the meshes of a store have in common. A view's memory follows all of it. */
interface RecordLayout {
  readonly strides: readonly number[];
  readonly matrixOffset: number;
  readonly lodCount: number;
}

/** The most instances in a store: their records fit a binding, and a view fits a buffer after growth. */
function maxInstancesOf({ limits }: GPUDevice, { strides }: RecordLayout): number {
  const bytes = Math.min(limits.maxStorageBufferBindingSize, limits.maxBufferSize / 2);
  return Math.floor(bytes / Math.max(...strides, MATRIX_BYTES)) - 64;
}

export function storeLayoutOf(
  copier: VertexCopier,
  { streams, matrixOffset }: Instancing,
  lodCount: number,
): StoreLayout {
  const layout = { strides: streams.map(({ stride }) => stride), matrixOffset, lodCount };
  const constants = { STRIDE_WORDS: layout.strides[0] / 4, MATRIX_WORD: matrixOffset / 4 };
  return {
    key: `${layout.strides.join()} ${matrixOffset} ${lodCount}`,
    maxInstances: maxInstancesOf(copier.device, layout),
    // Their copy, and that of each view.
    instanceBytes: 256 + 3 * layout.strides.reduce((sum, stride) => sum + stride),
    usesLastRow: true,
    placing: { module: placeModule, constants },
    createRecords: () => new RecordBuffers(copier, layout),
  };
}

/** A copy of a store's instance data by id, for its views to gather. */
export class RecordBuffers implements InstanceRecords, MatrixSource {
  /** One for each stream. */
  buffers: GPUBuffer[] = [];
  readonly #copier: VertexCopier;
  readonly #layout: RecordLayout;
  readonly #copies: Copy[] = [];

  constructor(copier: VertexCopier, layout: RecordLayout) {
    this.#copier = copier;
    this.#layout = layout;
  }

  get resource(): GPUBindingResource {
    return { buffer: this.buffers[0] };
  }

  outputs(): Pick<ViewOptions, 'gather' | 'packed'> {
    const { strides, lodCount } = this.#layout;
    return {
      gather: this.buffers.map((buffer, stream) => ({ buffer, stride: strides[stream] })),
      // Unless they are packed, each LOD needs room for every instance.
      packed: lodCount > 1 && this.#copier.device.features.has('indirect-first-instance'),
    };
  }

  grow(capacity: number): void {
    const { device } = this.#copier;
    const old = this.buffers;
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    this.buffers = this.#layout.strides.map((stride) =>
      device.createBuffer({ label: 'webgpu-cull records', size: capacity * stride, usage }),
    );
    if (old.length === 0) return;
    const encoder = device.createCommandEncoder({ label: 'webgpu-cull' });
    old.forEach((from, at) => encoder.copyBufferToBuffer(from, 0, this.buffers[at], 0, from.size));
    device.queue.submit([encoder.finish()]);
    for (const buffer of old) buffer.destroy();
  }

  /** It is made at the next `upload`. */
  request(copy: Copy): void {
    this.#copies.push(copy);
  }

  upload(encoder: GPUCommandEncoder): void {
    if (this.#copies.length > 0) this.#copier.record(encoder, this.#copies.splice(0));
  }

  destroy(): void {
    for (const buffer of this.buffers) buffer.destroy();
  }
}
