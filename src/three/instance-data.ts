import type { BufferAttribute } from 'three/webgpu';
import type { Shared } from '../culler/shared.js';
import type { Culler } from '../culler/types.js';
import { type Range, whole, writeBytes } from '../gpu/buffers.js';
import { Recording } from '../gpu/recording.js';
import { Transients } from '../gpu/transients.js';
import { MATRIX_NUMBERS } from '../packing/matrices.js';
import { Journal } from '../primitives/journal.js';
import { TrackedAttribute } from './tracked-attribute.js';

/** A per-instance attribute's copy on the GPU. */
interface Copy {
  readonly tracked: TrackedAttribute;
  readonly array: Range;
  readonly journal: Journal;
}

/** The items at some indices, side by side. */
function itemsAt(
  { words, attribute: { itemSize } }: TrackedAttribute,
  indices: readonly number[],
): Uint32Array {
  const items = new Uint32Array(indices.length * itemSize);
  indices.forEach((from, to) => {
    for (let i = 0; i < itemSize; i++) items[to * itemSize + i] = words[from * itemSize + i];
  });
  return items;
}

/** Keeps a culler, and GPU copies of other per-instance attributes, in step with a mesh's arrays. */
export class InstanceData {
  readonly #culler: Culler;
  readonly #shared: Shared;
  readonly #transients: Transients;
  readonly #matrices: TrackedAttribute;
  readonly #others = new Map<BufferAttribute, Copy>();

  constructor(culler: Culler, shared: Shared, matrices: BufferAttribute, count: number) {
    this.#culler = culler;
    this.#shared = shared;
    this.#transients = new Transients(shared.device);
    this.#matrices = new TrackedAttribute(matrices);
    culler.setInstances({
      matrices: new Float32Array(this.#matrices.words.buffer, 0, count * MATRIX_NUMBERS),
    });
  }

  mark(attribute: BufferAttribute, index: number): void {
    (attribute === this.#matrices.attribute
      ? this.#matrices
      : this.#others.get(attribute)?.tracked
    )?.mark(index);
  }

  bufferOf(attribute: BufferAttribute): GPUBuffer {
    return this.#others.get(attribute)!.array.buffer;
  }

  /** Sends what has changed. Instances from `count` on are not drawn. */
  follow(count: number, attributes: readonly BufferAttribute[]): void {
    this.#followMatrices(count);
    for (const [attribute, { array, journal }] of this.#others) {
      if (attributes.includes(attribute)) continue;
      this.#shared.allocation.disown(array.buffer).destroy();
      journal.destroy();
      this.#others.delete(attribute);
    }
    for (const attribute of attributes) this.#followAttribute(attribute);
  }

  destroy(): void {
    for (const { journal } of this.#others.values()) journal.destroy();
    this.#transients.clear();
  }

  #followMatrices(count: number): void {
    const before = this.#culler.count;
    const between = Array.from(
      { length: Math.abs(count - before) },
      (_, i) => Math.min(count, before) + i,
    );
    const moved = this.#matrices.collect().filter((id) => id < Math.min(count, before));
    if (count < before) this.#culler.removeInstances(between);
    const ids = count > before ? moved.concat(between) : moved;
    if (ids.length === 0) return;
    const matrices = new Float32Array(itemsAt(this.#matrices, ids).buffer);
    this.#culler.updateInstances({ ids, matrices });
  }

  #followAttribute(attribute: BufferAttribute): void {
    const { tracked, array, journal } = this.#others.get(attribute) ?? this.#copy(attribute);
    const changed = tracked.collect();
    if (changed.length === 0) return;
    journal.append(changed, itemsAt(tracked, changed));
    const recording = new Recording(this.#transients);
    journal.scatter(recording, array);
    recording.submit();
    journal.clear();
  }

  #copy(attribute: BufferAttribute): Copy {
    const { device, allocation } = this.#shared;
    const tracked = new TrackedAttribute(attribute);
    const array = whole(allocation.create('instance attribute', tracked.words.byteLength));
    writeBytes(device, array.buffer, 0, tracked.words);
    const copy = {
      tracked,
      array,
      journal: new Journal(device, attribute.count, attribute.itemSize, (action) => action()),
    };
    this.#others.set(attribute, copy);
    return copy;
  }
}
