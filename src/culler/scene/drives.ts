import source from '../../../shaders/culler/scene/drive-scene.wgsl?kernel';
import type { CullError } from '../../errors.js';
import { readMatrixRecords, readRecords, type Records } from '../../gpu/buffer-arguments.js';
import { bindable } from '../../gpu/buffers.js';
import { type Recording, trySubmit } from '../../gpu/recording.js';
import { shaderOf } from '../../gpu/shader.js';
import type { UploadArena } from '../../gpu/upload-arena.js';
import { spreadThreads } from '../../gpu/windows.js';
import { BOX_BYTES } from '../../validate/boxes.js';
import { MATRIX_BYTES } from '../../validate/matrices.js';
import { badArgument, checkInteger, checkObject } from '../../validate/arguments.js';
import { DRIVEN, DRIVEN_LAYERS } from './layout.js';
import { recordWindows } from './record-windows.js';
import type { InstanceTable } from './instance-table.js';
import * as slots from './slots.js';
import { hasBit, resized } from './typed-arrays.js';
import type { InstanceBuffers, SceneBindings } from './buffers.js';
import type { DriveOptions } from './types.js';

const { kernels, structs } = shaderOf(source);

export const driveKernels = Object.values(kernels);

/** A run of ids that are read from the caller's buffers. */
export interface Drive {
  readonly first: number;
  readonly count: number;
  readonly matrices: Records;
  readonly bounds?: Records;
  readonly layers?: Records;
}

/** The runs that `drive` has handed to the caller. */
export class Drives {
  readonly active = new Set<Drive>();
  /** How many ids those have. */
  count = 0;
  /** Those whose ids the GPU has yet to flag, or to take back. */
  readonly begun = new Set<Drive>();
  readonly released: Drive[] = [];
  /** A bit an id. */
  #driven = new Int32Array(0);

  /** Checks the argument of `drive`. */
  read(options: DriveOptions, instances: InstanceTable, capacity: number): Drive {
    checkObject('options', options, ['firstId', 'count', 'matrices', 'bounds', 'layers']);
    const { firstId: first, count } = options;
    checkInteger('firstId', first, 0, capacity);
    checkInteger('count', count, 0, capacity - first);
    const recordsOf = (name: 'bounds' | 'layers', size: number): Records | undefined =>
      options[name] === undefined
        ? undefined
        : covering(name, readRecords(name, options[name], { size, alignment: 4, count }), count);
    const drive = {
      first,
      count,
      matrices: covering('matrices', readMatrixRecords(options.matrices, count), count),
      bounds: recordsOf('bounds', BOX_BYTES),
      layers: recordsOf('layers', 4),
    };
    for (let id = first; id < first + count; id++) {
      if (this.has(id)) throw this.#overlapAt(id, drive);
      if (!instances.has(id))
        throw badArgument(
          `firstId and count cover id ${id}, which is not in use; add it before you drive it`,
        );
    }
    return drive;
  }

  resize(words: number): void {
    this.#driven = resized(this.#driven, words);
  }

  begin(drive: Drive): void {
    this.active.add(drive);
    this.begun.add(drive);
    this.count += drive.count;
    this.#toggle(drive);
  }

  /** Says whether it was active. */
  release(drive: Drive): boolean {
    if (!this.active.delete(drive)) return false;
    if (!this.begun.delete(drive)) this.released.push(drive);
    this.count -= drive.count;
    this.#toggle(drive);
    return true;
  }

  has(id: number): boolean {
    return hasBit(this.#driven, id);
  }

  /** Or an unsubmitted cull of the fork would write to the matrices that all share. */
  recordReleases(recording: Recording, fork: SceneBindings): void {
    for (const { first, count } of this.released)
      if (first + count <= fork.instanceBuffers.capacity)
        slots.flag(recording, fork, { first, count }, 0);
  }

  /** A cull that was submitted after a growth has read its runs into the outgrown buffers. */
  carryOver(arena: UploadArena, from: InstanceBuffers, to: InstanceBuffers): void {
    if (from.capacity >= to.capacity || !from.allocation.isUsable) return;
    const runs = [...this.active, ...this.released].filter((run) => !this.begun.has(run));
    if (runs.length === 0) return;
    trySubmit(arena, (recording) => {
      for (const { first, count } of runs) to.copyRunFrom(recording, from, first, count);
    });
  }

  /** Brings the ids' flags up to date, and returns the runs that changed. After a load, all begin. */
  recordFlags(
    recording: Recording,
    bindings: SceneBindings,
    isLoaded: boolean,
  ): Record<'released' | 'begun', Drive[]> {
    const released = this.released.splice(0).filter(() => !isLoaded);
    const begun = [...(isLoaded ? this.active : this.begun)];
    this.begun.clear();
    for (const run of released) slots.flag(recording, bindings, run, 0);
    for (const run of begun)
      slots.flag(recording, bindings, run, DRIVEN + (run.layers ? DRIVEN_LAYERS : 0));
    return { released, begun };
  }

  #toggle({ first, count }: Drive): void {
    const driven = this.#driven;
    for (let id = first; id < first + count; id++) driven[id >> 5] ^= 1 << id;
  }

  #overlapAt(id: number, { first, count }: Drive): CullError {
    const other = [...this.active].find((run) => id >= run.first && id < run.first + run.count)!;
    return badArgument(
      `ids ${first} to ${first + count - 1} overlap the driven ids ${other.first} to ${other.first + other.count - 1}; release those first`,
    );
  }
}

function covering(name: string, records: Records, count: number): Records {
  if (records.count < count)
    throw badArgument(`${name}.count is ${records.count}; ${count} driven ids need one each`);
  return { ...records, count };
}

/** Reads a run from the caller's buffers as they are when the commands run. Its matrices also go to `kept`. */
export function recordDrive(
  recording: Recording,
  bindings: SceneBindings,
  drive: Drive,
  kept?: Records,
): void {
  const { resources } = bindings;
  const threadsFor = (count: number): number => spreadThreads(count, recording.tuning.light);
  for (const [records, size, kernel] of [
    [drive.bounds, BOX_BYTES, kernels.take_bounds],
    [drive.layers, 4, kernels.take_layers],
  ] as const) {
    if (!records) continue;
    for (const window of recordWindows(recording, records, size, drive.count, drive.first)) {
      const taker = kernel as typeof kernels.take_bounds;
      recording.dispatch(taker, threadsFor(window.count), resources, window.resources);
    }
  }
  const { matrices, count, first } = drive;
  for (const window of recordWindows(recording, matrices, MATRIX_BYTES, count, first)) {
    const offset = (first + window.first) * MATRIX_BYTES;
    // A variable that a constant switches off still has to be bound to something.
    const { binding, firstWord } = bindable(
      kept ? { buffer: kept.buffer, offset, size: window.count * MATRIX_BYTES } : resources.nodes,
    );
    recording.dispatch(
      kernels.take_matrices,
      threadsFor(window.count),
      resources,
      window.resources,
      {
        kept: recording.params(structs.Kept, { first_column: firstWord / 4 }),
        kept_columns: binding,
        KEEPS_MATRICES: kept !== undefined,
      },
    );
  }
}
