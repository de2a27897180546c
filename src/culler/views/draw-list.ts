import source from '../../../shaders/kernels/culler/mark-drawn.wgsl?kernel';
import type { Allocation } from '../../gpu/allocation.js';
import { alignUp, type Range, STORAGE_USAGE, Usage, whole, writeBytes } from '../../gpu/buffers.js';
import { shaderOf } from '../../gpu/shader.js';
import type { Recording } from '../../gpu/recording.js';
import { spreadThreads } from '../../gpu/windows.js';
import { MATRIX_BYTES } from '../../packing/matrices.js';
import { recordScan, scanStride } from '../../primitives/scan.js';
import { ARGS_BYTES } from '../../scene/layout.js';
import type { Shared } from '../shared.js';
import type { BufferRange, Draw } from '../types.js';
import { ROOM_STEP } from './rooms.js';
import type { ViewSettings } from './settings.js';

const { kernels, structs } = shaderOf(source);

const OUTPUT_USAGE = STORAGE_USAGE | Usage.VERTEX;
const MARKED_A_THREAD = 64;

type Mutable<T> = { -readonly [Key in keyof T]: T[Key] };
type MovableDraw = Draw & { ids: Mutable<BufferRange>; instances: Mutable<BufferRange> };

/** The buffers that a view's draws read, and the `Draw` objects that point into them. */
export class DrawList {
  readonly draws: readonly MovableDraw[];
  readonly args: Range;
  readonly ids: Range;
  /** A buffer for each LOD, if matrices are output. */
  readonly gathered: readonly GPUBuffer[];
  /** The entries of one LOD. */
  readonly lodStride: number;
  /** Not zero where `maxVisible` lets every mesh have a room of that length. */
  readonly roomStep: number;
  readonly #shared: Shared;
  readonly #maxVisible: number;
  /** Working space for reading back. */
  readonly #totals: Range;
  readonly #drawsByMesh: readonly (readonly MovableDraw[])[];

  constructor(shared: Shared, allocation: Allocation, settings: ViewSettings, lodStride: number) {
    const { meshes } = shared.scene;
    this.#shared = shared;
    this.#maxVisible = settings.maxVisible;
    this.lodStride = lodStride;
    this.roomStep = lodStride < shared.rooms.total ? alignUp(settings.maxVisible, ROOM_STEP) : 0;
    const args = allocation.create(
      'draw arguments',
      meshes.args.byteLength + meshes.count * 4,
      STORAGE_USAGE | Usage.INDIRECT,
    );
    allocation.guard(() => writeBytes(shared.device, args, 0, meshes.args));
    const ids = allocation.create('visible ids', meshes.lodCount * lodStride * 4, OUTPUT_USAGE);
    const size = meshes.lodCount * scanStride(meshes.count) * 4;
    this.#totals = { buffer: allocation.create('draw totals', size), offset: 0, size };
    this.args = whole(args);
    this.ids = whole(ids);
    this.gathered = Array.from(
      { length: settings.output === 'matrices' ? meshes.lodCount : 0 },
      () => allocation.create('visible matrices', lodStride * MATRIX_BYTES, OUTPUT_USAGE),
    );
    this.#drawsByMesh = meshes.indexed.map((lods, mesh) =>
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
        instances: { buffer: this.gathered[lod] ?? ids, offset: 0, size: 0 },
      })),
    );
    this.draws = Object.freeze(this.#drawsByMesh.flat());
    this.followRooms('all');
  }

  /** Points the draws of some meshes at their rooms, as `room_of` in ranks.wgsl finds them. */
  followRooms(meshes: readonly number[] | 'all'): void {
    const { rooms } = this.#shared;
    const hasMatrices = this.gathered.length > 0;
    for (const mesh of meshes === 'all' ? this.#drawsByMesh.keys() : meshes) {
      const first = this.roomStep > 0 ? mesh * this.roomStep : rooms.firstOf(mesh);
      const length = Math.min(rooms.lengthOf(mesh), this.#maxVisible);
      for (const { lod, ids, instances } of this.#drawsByMesh[mesh]) {
        ids.offset = (lod * this.lodStride + first) * 4;
        ids.size = length * 4;
        instances.offset = hasMatrices ? first * MATRIX_BYTES : ids.offset;
        instances.size = hasMatrices ? length * MATRIX_BYTES : ids.size;
      }
    }
  }

  /** Sets the bit of every id that the last cull to run has listed. */
  recordMarks(recording: Recording, bits: Range): void {
    const { count, lodCount: rows } = this.#shared.scene.meshes;
    const stride = scanStride(count);
    const totals = this.#totals;
    const drawn = recording.params(structs.DrawnLayout, {
      mesh_count: count,
      lod_stride: this.lodStride,
      totals_stride: stride,
    });
    const resources = { drawn, args: this.args, ids: this.ids, totals, bits };
    recording.dispatch(kernels.copy_counts, [count, rows], resources);
    if (count > 1) recordScan(recording, totals, rows);
    recording.dispatch(
      kernels.mark_drawn,
      [spreadThreads(this.lodStride, MARKED_A_THREAD), rows],
      resources,
    );
  }
}
