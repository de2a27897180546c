import type { BufferAttribute } from 'three/webgpu';
import { flushMirrors, Mirror } from '../culler/instances/mirror.js';
import type { Shared } from '../culler/shared.js';
import type { Culler } from '../culler/types.js';
import { Transients } from '../gpu/transients.js';
import { MATRIX_NUMBERS } from '../packing/matrices.js';
import { TrackedAttribute } from './tracked-attribute.js';

/** Keeps a culler, and GPU copies of other per-instance attributes, in step with a mesh's arrays. */
export class InstanceData {
  readonly #culler: Culler;
  readonly #shared: Shared;
  readonly #transients: Transients;
  readonly #matrices: TrackedAttribute;
  readonly #others = new Map<BufferAttribute, { tracked: TrackedAttribute; mirror: Mirror }>();

  constructor(culler: Culler, shared: Shared, matrices: BufferAttribute, count: number) {
    this.#culler = culler;
    this.#shared = shared;
    this.#transients = new Transients(shared.device);
    this.#matrices = new TrackedAttribute(matrices);
    culler.setInstances({ matrices: this.#floats().subarray(0, count * MATRIX_NUMBERS) });
  }

  mark(attribute: BufferAttribute, index: number): void {
    (attribute === this.#matrices.attribute
      ? this.#matrices
      : this.#others.get(attribute)?.tracked
    )?.mark(index);
  }

  bufferOf(attribute: BufferAttribute): GPUBuffer {
    return this.#others.get(attribute)!.mirror.buffer;
  }

  /** Sends what has changed. Instances from `count` on are not drawn. */
  follow(count: number, attributes: readonly BufferAttribute[]): void {
    this.#followMatrices(count);
    for (const [attribute, { mirror }] of this.#others) {
      if (attributes.includes(attribute)) continue;
      this.#shared.allocation.disown(mirror.buffer).destroy();
      this.#others.delete(attribute);
    }
    const mirrors = attributes.map((attribute) => this.#followAttribute(attribute));
    flushMirrors(this.#shared.device, this.#transients, mirrors);
  }

  destroy(): void {
    this.#transients.clear();
  }

  #floats(): Float32Array {
    return new Float32Array(this.#matrices.words.buffer);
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
    const all = this.#floats();
    const matrices = new Float32Array(ids.length * MATRIX_NUMBERS);
    ids.forEach((id, index) => {
      for (let i = 0; i < MATRIX_NUMBERS; i++)
        matrices[index * MATRIX_NUMBERS + i] = all[id * MATRIX_NUMBERS + i];
    });
    this.#culler.updateInstances({ ids, matrices });
  }

  #followAttribute(attribute: BufferAttribute): Mirror {
    const { itemSize, count } = attribute;
    const known = this.#others.get(attribute);
    if (known) {
      for (const index of known.tracked.collect()) {
        known.mirror.words.set(
          known.tracked.words.subarray(index * itemSize, (index + 1) * itemSize),
          index * itemSize,
        );
        known.mirror.touch(index);
      }
      return known.mirror;
    }
    const tracked = new TrackedAttribute(attribute);
    const mirror = new Mirror(this.#shared.allocation, 'instance attribute', count, itemSize);
    mirror.words.set(tracked.words);
    mirror.touchHead(count);
    this.#others.set(attribute, { tracked, mirror });
    return mirror;
  }
}
