import type { Allocation } from '../../gpu/allocation.js';
import type { Recording } from '../../gpu/recording.js';
import { type Range, STORAGE_USAGE, Usage, whole, writeBytes } from '../../gpu/buffers.js';
import { ARGS_BYTES } from '../../kernels/culler/layout.js';
import type { ListBindings } from '../../kernels/culler/lists.js';
import { MATRIX_BYTES } from '../../packing/matrices.js';
import type { MeshTable } from '../meshes.js';
import type { BufferRange, Draw } from '../types.js';

const OUTPUT_USAGE = STORAGE_USAGE | Usage.VERTEX;

type Mutable<T> = { -readonly [Key in keyof T]: T[Key] };
type MovableDraw = Draw & { ids: Mutable<BufferRange>; instances: Mutable<BufferRange> };

/** The buffers that a view's draws read, and the `Draw` objects that point into them. */
export class DrawList {
  readonly draws: readonly MovableDraw[];
  readonly bindings: ListBindings;
  readonly #args: GPUBuffer;
  readonly #blankArgs: () => Range;

  constructor(
    device: GPUDevice,
    allocation: Allocation,
    meshes: MeshTable,
    layout: { lodStride: number; matrices: boolean; rooms: GPUBuffer },
  ) {
    const { lodStride } = layout;
    const args = allocation.create(
      'draw arguments',
      meshes.args.byteLength,
      STORAGE_USAGE | Usage.INDIRECT,
    );
    allocation.guard(() => writeBytes(device, args, 0, meshes.args));
    this.#args = args;
    let blank: GPUBuffer | undefined;
    this.#blankArgs = () => {
      if (!blank)
        writeBytes(device, (blank = allocation.create('empty draws', args.size)), 0, meshes.args);
      return whole(blank);
    };
    const ids = allocation.create('visible ids', meshes.lodCount * lodStride * 4, OUTPUT_USAGE);
    const gathered = Array.from({ length: layout.matrices ? meshes.lodCount : 0 }, () =>
      allocation.create('visible matrices', lodStride * MATRIX_BYTES, OUTPUT_USAGE),
    );
    this.bindings = {
      resources: { args: whole(args), ids: whole(ids), mesh_rooms: whole(layout.rooms) },
      lodStride,
      gathered,
    };
    this.draws = Object.freeze(
      meshes.indexed.flatMap((lods, mesh) =>
        lods.map((indexed, lod) => ({
          mesh,
          lod,
          indexed,
          args: {
            buffer: args,
            offset: (mesh * meshes.lodCount + lod) * ARGS_BYTES,
            size: ARGS_BYTES,
          },
          ids: { buffer: ids, offset: 0, size: 0 },
          instances: { buffer: gathered[lod] ?? ids, offset: 0, size: 0 },
        })),
      ),
    );
  }

  /** Sets every instance count to zero. */
  empty(recording: Recording): void {
    recording.copy(this.#blankArgs(), this.#args, 0);
  }

  /** Points the draws at their rooms, given as a first and an end entry for each mesh. */
  moveTo(rooms: Uint32Array): void {
    const { lodStride, gathered } = this.bindings;
    for (const { mesh, lod, ids, instances } of this.draws) {
      const first = rooms[mesh * 2];
      const length = rooms[mesh * 2 + 1] - first;
      ids.offset = (lod * lodStride + first) * 4;
      ids.size = length * 4;
      instances.offset = gathered.length > 0 ? first * MATRIX_BYTES : ids.offset;
      instances.size = gathered.length > 0 ? length * MATRIX_BYTES : ids.size;
    }
  }
}
