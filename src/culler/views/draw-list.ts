import source from '../../../shaders/kernels/culler/mark-drawn.wgsl?kernel';
import type { Allocation } from '../../gpu/allocation.js';
import { alignUp, type Range, STORAGE_USAGE, Usage, whole, writeBytes } from '../../gpu/buffers.js';
import { shaderOf } from '../../gpu/shader.js';
import type { Recording } from '../../gpu/recording.js';
import { spreadThreads } from '../../gpu/windows.js';
import { MATRIX_BYTES } from '../../packing/matrices.js';
import { recordScan, scanStride } from '../../primitives/scan.js';
import { ARGS_BYTES, ARGS_WORDS, type Sizes } from '../../scene/layout.js';
import { ChangedMeshes } from '../../scene/meshes.js';
import type { Meshes, Shared } from '../shared.js';
import type { BufferRange, Draw } from '../types.js';
import { ROOM_STEP, roomTotalFor } from './rooms.js';
import type { ViewSettings } from './settings.js';

const { kernels, structs } = shaderOf(source);

const OUTPUT_USAGE = STORAGE_USAGE | Usage.VERTEX;
const MARKED_A_THREAD = 64;

type Mutable<T> = { -readonly [Key in keyof T]: T[Key] };
type MovableDraw = Draw & { ids: Mutable<BufferRange>; instances: Mutable<BufferRange> };

/** The buffers that a view's draws read, and the `Draw` objects that point into them. */
export class DrawList {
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
  readonly #sizes: Sizes;
  readonly #drawsByMesh: MovableDraw[][] = [];
  #draws?: readonly Draw[];
  readonly #unsent = new ChangedMeshes();

  /** It has no draws until `followMeshes`. */
  constructor(
    shared: Shared,
    allocation: Allocation,
    sizes: Sizes,
    settings: ViewSettings,
    lodStride: number,
  ) {
    const { meshRoom, lodCount } = sizes;
    this.#shared = shared;
    this.#sizes = sizes;
    this.#maxVisible = settings.maxVisible;
    this.lodStride = lodStride;
    this.roomStep =
      lodStride < roomTotalFor(shared.device, sizes) ? alignUp(settings.maxVisible, ROOM_STEP) : 0;
    const argsBytes = meshRoom * (lodCount * ARGS_BYTES + 4);
    this.args = whole(
      allocation.create('draw arguments', argsBytes, STORAGE_USAGE | Usage.INDIRECT),
    );
    this.ids = whole(allocation.create('visible ids', lodCount * lodStride * 4, OUTPUT_USAGE));
    const size = lodCount * scanStride(meshRoom) * 4;
    this.#totals = { buffer: allocation.create('draw totals', size), offset: 0, size };
    this.gathered = Array.from({ length: settings.output === 'matrices' ? lodCount : 0 }, () =>
      allocation.create('visible matrices', lodStride * MATRIX_BYTES, OUTPUT_USAGE),
    );
  }

  get draws(): readonly Draw[] {
    if (this.#draws) return this.#draws;
    // `flat` takes ten times as long.
    const draws: Draw[] = [];
    for (const own of this.#drawsByMesh) for (const draw of own ?? []) draws.push(draw);
    return (this.#draws = Object.freeze(draws));
  }

  /** Makes the draws of some meshes anew. Their arguments follow with `sendArgs`. */
  followMeshes(meshes: Meshes): void {
    const { list } = this.#shared.scene.meshes;
    const [args, ids] = [this.args.buffer, this.ids.buffer];
    if (meshes === 'all') this.#drawsByMesh.length = 0;
    for (const mesh of meshes === 'all' ? list.keys() : meshes) {
      this.#drawsByMesh[mesh] = (list[mesh]?.lods.draws ?? []).map(({ indexed }, lod) => ({
        mesh,
        lod,
        indexed,
        args: {
          buffer: args,
          offset: (mesh * this.#sizes.lodCount + lod) * ARGS_BYTES,
          size: ARGS_BYTES,
        },
        ids: { buffer: ids, offset: 0, size: 0 },
        instances: { buffer: this.gathered[lod] ?? ids, offset: 0, size: 0 },
      }));
      if (list[mesh]) this.#unsent.note(mesh);
    }
    this.#draws = undefined;
    this.followRooms(meshes);
  }

  /** It zeroes instance counts too, so call it only ahead of a cull. */
  sendArgs(): void {
    const { device, scene } = this.#shared;
    this.#unsent.send(scene.meshes.args, this.#sizes.lodCount * ARGS_WORDS, (offset, words) =>
      writeBytes(device, this.args.buffer, offset, words),
    );
  }

  /** Points the draws of some meshes at their rooms, as `room_of` in ranks.wgsl finds them. */
  followRooms(meshes: Meshes): void {
    const { rooms } = this.#shared;
    const hasMatrices = this.gathered.length > 0;
    for (const mesh of meshes === 'all' ? this.#drawsByMesh.keys() : meshes) {
      const first = this.roomStep > 0 ? mesh * this.roomStep : rooms.firstOf(mesh);
      // A mesh with no instances may have no room, but an empty range cannot be bound.
      const length = Math.min(rooms.lengthOf(mesh) || ROOM_STEP, this.#maxVisible);
      for (const { lod, ids, instances } of this.#drawsByMesh[mesh] ?? []) {
        ids.offset = (lod * this.lodStride + first) * 4;
        ids.size = length * 4;
        instances.offset = hasMatrices ? first * MATRIX_BYTES : ids.offset;
        instances.size = hasMatrices ? length * MATRIX_BYTES : ids.size;
      }
    }
  }

  /** Sets the bit of every id that the last cull to run has listed. */
  recordMarks(recording: Recording, bits: Range): void {
    const { meshRoom: count, lodCount: rows } = this.#sizes;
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
