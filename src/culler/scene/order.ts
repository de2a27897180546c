import source from '../../../shaders/culler/scene/order-scene.wgsl?kernel';
import type { Records } from '../../gpu/buffer-arguments.js';
import { writeBytes } from '../../gpu/buffers.js';
import { captureErrors } from '../../gpu/failures.js';
import { shaderOf } from '../../gpu/shader.js';
import { Recording } from '../../gpu/recording.js';
import type { Transients } from '../../gpu/transients.js';
import { spreadThreads } from '../../gpu/windows.js';
import { MATRIX_BYTES } from '../../validate/matrices.js';
import { DIGIT_BITS, recordSortPass } from '../../gpu/primitives/radix-sort.js';
import { FEW_ITEMS, SpatialSort, spatialSortKernels } from '../../gpu/primitives/spatial-sort.js';
import { recordWindows } from './record-windows.js';
import type { Roster } from './roster.js';
import type { Slots } from './slots.js';
import type { Wear } from './wear.js';

const { kernels, structs } = shaderOf(source);

/** The working space is kept while sorts come within this many culls of each other. */
const KEPT_CULLS = 128;

export const orderKernels = [...Object.values(kernels), ...spatialSortKernels];

/** Sorts a scene by mesh, then by whether an instance moves often, then along a curve. */
export class Order {
  readonly #transients: Transients;
  readonly #roster: Roster;
  readonly #wear: Wear;
  #sort?: SpatialSort;
  /** How many ids the sort that is under way began with. */
  #sorting?: number;
  #lastFinished = -Infinity;

  constructor(transients: Transients, roster: Roster, wear: Wear) {
    this.#transients = transients;
    this.#roster = roster;
    this.#wear = wear;
  }

  get isUnderWay(): boolean {
    return this.#sorting !== undefined;
  }

  /** Only `finish` is left. */
  get isReady(): boolean {
    return this.isUnderWay && this.#sort!.isDone;
  }

  /** Begins a sort or runs a pass of it, in a submit of its own. A failure only gives it up. */
  step(slots: Slots, matrices: Records): void {
    let sort: SpatialSort | undefined;
    const submit = (): void => {
      const recording = new Recording(this.#transients);
      sort = this.#space();
      if (this.isUnderWay) sort.advance(recording, 1);
      else this.#begin(recording, slots, sort, matrices);
      recording.submit();
    };
    void captureErrors(this.#transients.device, submit).then((error) => {
      if (!error || this.#sort !== sort) return;
      this.destroy();
      this.#transients.clear();
    });
  }

  /** Records what is left of a sort, or a whole one. Without `matrices` it goes by id, not by place. */
  finish(recording: Recording, slots: Slots, matrices: Records | undefined): void {
    const { idEnd, count, counts } = this.#roster;
    const { clock } = this.#wear;
    const sort = this.#space();
    if (!this.isUnderWay && matrices && count > FEW_ITEMS)
      this.#begin(recording, slots, sort, matrices);
    if (this.isUnderWay) sort.advance(recording);

    let rank = 0;
    const resources = {
      ...slots.resources,
      ordering: recording.params(structs.Ordering, {
        count: idEnd,
        sorted: this.#sorting ?? 0,
      }),
      mesh_ranks: recording.upload(counts.map((own) => (rank += own) - own)),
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
    if (!this.isUnderWay && this.#wear.clock - this.#lastFinished > KEPT_CULLS) this.destroy();
  }

  destroy(): void {
    this.#sort?.buffer.destroy();
    this.#sort = this.#sorting = undefined;
  }

  #space(): SpatialSort {
    return (this.#sort ??= new SpatialSort(
      this.#transients.device,
      Math.max(this.#roster.meshOf.length, 1),
    ));
  }

  #begin(recording: Recording, slots: Slots, sort: SpatialSort, matrices: Records): void {
    const { idEnd } = this.#roster;
    const { points, spare } = sort.space;
    this.#wear.noteSortBegun();
    writeBytes(recording.device, spare.buffer, spare.offset, this.#wear.movers.apart);
    for (const { count, resources } of recordWindows(recording, matrices, MATRIX_BYTES, idEnd)) {
      recording.dispatch(
        kernels.locate_instances,
        spreadThreads(count, recording.tuning.light),
        slots.resources,
        resources,
        { points, movers: spare },
      );
    }
    sort.start(recording, idEnd);
    this.#sorting = idEnd;
  }
}
