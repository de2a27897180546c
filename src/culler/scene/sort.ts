import source from '../../../shaders/culler/scene/sort-scene.wgsl?kernel';
import type { Records } from '../../gpu/buffer-arguments.js';
import { writeBytes } from '../../gpu/buffers.js';
import { captureErrors } from '../../gpu/failures.js';
import { shaderOf } from '../../gpu/shader.js';
import { Recording } from '../../gpu/recording.js';
import type { UploadArena } from '../../gpu/upload-arena.js';
import { spreadThreads } from '../../gpu/windows.js';
import { MATRIX_BYTES } from '../../validate/matrices.js';
import { DIGIT_BITS, recordSortPass } from '../../gpu/primitives/radix-sort.js';
import { FEW_ITEMS, SpatialSort, spatialSortKernels } from '../../gpu/primitives/spatial-sort.js';
import { recordWindows } from './record-windows.js';
import type { InstanceTable } from './instance-table.js';
import type { SortHeuristic } from './sort-heuristic.js';
import type { SceneBindings } from './buffers.js';

const { kernels, structs } = shaderOf(source);

/** The working space is kept while sorts come within this many culls of each other. */
const KEPT_CULLS = 128;

export const sceneSortKernels = [...Object.values(kernels), ...spatialSortKernels];

/** Sorts a scene by mesh, then by whether an instance moves often, then along a curve. */
export class SceneSort {
  readonly #arena: UploadArena;
  readonly #instances: InstanceTable;
  readonly #sortHeuristic: SortHeuristic;
  #sort?: SpatialSort;
  /** How many ids the sort that is under way began with. */
  #sorting?: number;
  #lastFinished = -Infinity;

  constructor(arena: UploadArena, instances: InstanceTable, sortHeuristic: SortHeuristic) {
    this.#arena = arena;
    this.#instances = instances;
    this.#sortHeuristic = sortHeuristic;
  }

  get isUnderWay(): boolean {
    return this.#sorting !== undefined;
  }

  /** Only `finish` is left. */
  get isReady(): boolean {
    return this.isUnderWay && this.#sort!.isDone;
  }

  /** Begins a sort or runs a pass of it, in a submit of its own. A failure only gives it up. */
  step(bindings: SceneBindings, matrices: Records): void {
    let sort: SpatialSort | undefined;
    const submit = (): void => {
      const recording = new Recording(this.#arena);
      sort = this.#space();
      if (this.isUnderWay) sort.advance(recording, 1);
      else this.#begin(recording, bindings, sort, matrices);
      recording.submit();
    };
    void captureErrors(this.#arena.device, submit).then((error) => {
      if (!error || this.#sort !== sort) return;
      this.destroy();
      this.#arena.clear();
    });
  }

  /** Records what is left of a sort, or a whole one. Without `matrices` it goes by id, not by place. */
  finish(recording: Recording, bindings: SceneBindings, matrices: Records | undefined): void {
    const { idEnd, count, counts } = this.#instances;
    const { clock } = this.#sortHeuristic;
    const sort = this.#space();
    if (!this.isUnderWay && matrices && count > FEW_ITEMS)
      this.#begin(recording, bindings, sort, matrices);
    if (this.isUnderWay) sort.advance(recording);

    const firstRanks = new Uint32Array(counts.length);
    for (let mesh = 1; mesh < counts.length; mesh++)
      firstRanks[mesh] = firstRanks[mesh - 1] + counts[mesh - 1];
    const resources = {
      ...bindings.resources,
      ordering: recording.params(structs.Ordering, {
        count: idEnd,
        sorted: this.#sorting ?? 0,
      }),
      mesh_ranks: recording.upload(firstRanks),
    };
    const threads = spreadThreads(idEnd, recording.tuning.light);
    recording.dispatch(kernels.key_by_mesh, threads, resources, sort.space);
    const greatestKey = count < idEnd ? counts.length : counts.length - 1;
    for (let shift = 0; greatestKey >> shift > 0 && idEnd > 0; shift += DIGIT_BITS)
      recordSortPass(recording, sort.space, idEnd, shift);
    recording.dispatch(kernels.assign_slots, threads, resources, sort.space);

    this.#sorting = undefined;
    if (clock - this.#lastFinished > KEPT_CULLS) {
      recording.retire(sort.buffer);
      this.#sort = undefined;
    }
    this.#lastFinished = clock;
  }

  /** The instances have been replaced, so a sort under way is of no use. */
  abandon(): void {
    this.#sorting = undefined;
  }

  /** Frees the working space if it has long been idle. */
  trim(): void {
    if (!this.isUnderWay && this.#sortHeuristic.clock - this.#lastFinished > KEPT_CULLS)
      this.destroy();
  }

  destroy(): void {
    this.#sort?.buffer.destroy();
    this.#sort = undefined;
    this.#sorting = undefined;
  }

  #space(): SpatialSort {
    this.#sort ??= new SpatialSort(this.#arena.device, Math.max(this.#instances.meshOf.length, 1));
    return this.#sort;
  }

  #begin(
    recording: Recording,
    bindings: SceneBindings,
    sort: SpatialSort,
    matrices: Records,
  ): void {
    const { idEnd } = this.#instances;
    const { points, spare } = sort.space;
    this.#sortHeuristic.noteSortBegun();
    writeBytes(recording.device, spare.buffer, spare.offset, this.#sortHeuristic.motion.movers);
    for (const { count, resources } of recordWindows(recording, matrices, MATRIX_BYTES, idEnd)) {
      recording.dispatch(
        kernels.locate_instances,
        spreadThreads(count, recording.tuning.light),
        bindings.resources,
        resources,
        { points, movers: spare },
      );
    }
    sort.start(recording, idEnd);
    this.#sorting = idEnd;
  }
}
