import type { Allocation, Allocator } from '../../gpu/allocation.js';
import { maxBindingBytes, type BufferSlice, whole, writeBytes } from '../../gpu/buffers.js';
import type { Recording } from '../../gpu/recording.js';
import { INVALID_EXTENT, type SceneSizes } from '../scene/layout.js';
import type { CheckedMeshlets } from '../scene/lod-arguments.js';
import type { CheckedMesh } from '../scene/mesh-arguments.js';
import type { MeshTable } from '../scene/mesh-table.js';

/** The table is an array of vec4u. A source or a batch takes one, and a meshlet two. */
const ELEMENT_BYTES = 16;
const HEADROOM = 1.5;

/** Where a cull finds the meshlets. A source is a mesh and LOD: see meshlets/layout.wgsl. */
export interface MeshletIndex {
  readonly table: BufferSlice;
  readonly firstSource: number;
  readonly firstBatch: number;
  readonly sources: number;
  /** The most meshlets that a source has. */
  readonly largest: number;
}

/** As `source_at` reads them. */
const flagsOf = ({ box, lods }: CheckedMesh): number =>
  Number(!lods.hasMeshlets) + 2 * Number(box.extents.x === INVALID_EXTENT);

interface Held {
  readonly allocation: Allocation;
  readonly table: BufferSlice;
  /** The first element of each LOD's bounds. */
  readonly firsts: WeakMap<CheckedMeshlets, number>;
  end: number;
}

/**
 * The meshlets' bounds on the GPU, which all views share. It is only appended to, so each cull keeps
 * what it was recorded with. When it is full, what is still in use goes to a new buffer.
 */
export class MeshletTable {
  readonly #allocator: Allocator;
  #held?: Held;
  #index?: MeshletIndex;
  #version = -1;

  constructor(allocator: Allocator) {
    this.#allocator = allocator;
  }

  get allocation(): Allocation | undefined {
    return this.#held?.allocation;
  }

  index(
    recording: Recording,
    meshes: MeshTable,
    { lodCount, batchCount }: SceneSizes,
  ): MeshletIndex {
    // One that found no memory spoils its culls, and no more.
    if (this.#version === meshes.version && !this.#held!.allocation.failure) return this.#index!;
    const sources = meshes.list
      .flatMap(
        (mesh, id) =>
          mesh?.lods.levels.map(({ meshlets }, lod) => ({
            batch: mesh.batch,
            head: (id * lodCount + lod) * 4 + flagsOf(mesh),
            meshlets,
          })) ?? [],
      )
      .sort((a, b) => a.batch - b.batch);
    const words = new Uint32Array((sources.length + batchCount + 1) * 4);
    const all = sources.flatMap(({ meshlets }) => meshlets ?? []);
    const held = this.#makeRoom(recording, all, words.length / 4);
    const append = (data: ArrayBufferView): number => {
      const first = held.end;
      writeBytes(recording.device, held.table.buffer, first * ELEMENT_BYTES, data);
      held.end += data.byteLength / ELEMENT_BYTES;
      return first;
    };

    held.allocation.guard(() => {
      for (const one of all) if (!held.firsts.has(one)) held.firsts.set(one, append(one.bounds));
      sources.forEach(({ head, meshlets: own }, index) =>
        words.set(own ? [head, held.firsts.get(own)!, own.count, own.first] : [head], index * 4),
      );
      for (let batch = 0, first = 0; batch <= batchCount; batch++) {
        while (sources[first]?.batch < batch) first++;
        words[(sources.length + batch) * 4] = first;
      }
      const firstSource = append(words);
      this.#index = {
        table: held.table,
        firstSource,
        firstBatch: firstSource + sources.length,
        sources: sources.length,
        largest: all.reduce((most, { count }) => Math.max(most, count), 0),
      };
    });
    this.#version = meshes.version;
    return this.#index!;
  }

  #makeRoom(recording: Recording, all: readonly CheckedMeshlets[], indexLength: number): Held {
    const bytesFor = (some: readonly CheckedMeshlets[]): number =>
      some.reduce((sum, { bounds }) => sum + bounds.byteLength, indexLength * ELEMENT_BYTES);
    const old = this.#held;
    if (old && !old.allocation.failure) {
      const missing = bytesFor(all.filter((one) => !old.firsts.has(one)));
      if (old.end * ELEMENT_BYTES + missing <= old.table.size) return old;
    }
    // Meshes that have changed once are likely to change again.
    const wanted = old ? (bytesFor(all) + bytesFor([])) * HEADROOM : bytesFor(all);
    const size = Math.min(wanted, maxBindingBytes(recording.device));
    const allocation = this.#allocator.allocate();
    const table = whole(allocation.create('meshlets', size - (size % ELEMENT_BYTES)));
    if (old) recording.retire({ size: old.table.size, destroy: () => old.allocation.free() });
    this.#held = { allocation, table, firsts: new WeakMap(), end: 0 };
    return this.#held;
  }
}
