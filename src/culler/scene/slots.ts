// The kernels that put ids in slots, make their boxes and refit their clusters.

import editSource from '../../../shaders/culler/scene/edit-scene.wgsl?kernel';
import fitSource from '../../../shaders/culler/scene/fit-scene.wgsl?kernel';
import type { Records } from '../../gpu/buffer-arguments.js';
import { type BufferSlice, writeBytes } from '../../gpu/buffers.js';
import type { Chunk } from '../../gpu/primitives/scatter-upload.js';
import type { Recording } from '../../gpu/recording.js';
import { shaderOf } from '../../gpu/shader.js';
import { spreadThreads } from '../../gpu/windows.js';
import { MATRIX_BYTES } from '../../validate/matrices.js';
import type { SceneBindings } from './buffers.js';
import type { InstanceTable } from './instance-table.js';
import { recordWindows } from './record-windows.js';

const { kernels, structs } = shaderOf(editSource);
const fitShader = shaderOf(fitSource);

export const slotKernels = Object.values({ ...kernels, ...fitShader.kernels });

/** Some ids: those in an upload's chunk, a run of them, or those in a run of slots. */
export type Ids =
  Chunk | { readonly first: number; readonly count: number; readonly inSlots?: true };

function inputsFor(
  recording: Recording,
  { resources }: SceneBindings,
  ids: Ids,
  flags = 0,
): { edit: BufferSlice; indices: BufferSlice; threads: number } {
  const { count } = ids;
  const listed = 'indices' in ids;
  const kind = listed ? 1 : ids.inSlots ? 2 : 0;
  return {
    edit: recording.params(structs.Edit, { kind, first: listed ? 0 : ids.first, count, flags }),
    // The kernels then read no indices, but must be given some.
    indices: listed ? ids.indices : resources.meshes,
    threads: spreadThreads(count, recording.tuning.light),
  };
}

/** Makes the table's ids the only ones in use, with an entry of their mesh plus `base`. A sort must follow. */
export function load(
  recording: Recording,
  { instanceBuffers, resources }: SceneBindings,
  { meshOf, inUse, idEnd }: InstanceTable,
  base: number,
): void {
  // The slots are emptied after a sort, so their array is free until then.
  const { buffer } = instanceBuffers.directory.ids;
  const meshWords = Math.ceil(idEnd / 2);
  writeBytes(recording.device, buffer, 0, meshOf.subarray(0, 2 * meshWords));
  writeBytes(recording.device, buffer, meshWords * 4, inUse.subarray(0, Math.ceil(idEnd / 32)));
  const { capacity } = instanceBuffers;
  const loading = recording.params(structs.Load, {
    count: idEnd,
    capacity,
    base,
    first_bit_word: meshWords,
  });
  const threads = spreadThreads(capacity, recording.tuning.light);
  recording.dispatch(kernels.load_entries, threads, resources, { loading });
}

/** Moves the slot of each id before `count` by its mesh's shift. */
export function shift(
  recording: Recording,
  bindings: SceneBindings,
  count: number,
  shifts: Uint32Array,
): void {
  const inputs = inputsFor(recording, bindings, { first: 0, count });
  recording.dispatch(kernels.shift_slots, inputs.threads, bindings.resources, inputs, {
    shifts: recording.upload(shifts),
  });
}

/** Gives ids the entries and places that the chunks hold, and empties their old slots. */
export function relocate(
  recording: Recording,
  bindings: SceneBindings,
  chunks: readonly Chunk[],
): void {
  for (const chunk of chunks) {
    const inputs = inputsFor(recording, bindings, chunk);
    recording.dispatch(kernels.relocate, inputs.threads, bindings.resources, chunk, inputs);
  }
}

export function flag(recording: Recording, bindings: SceneBindings, run: Ids, flags: number): void {
  const inputs = inputsFor(recording, bindings, run, flags);
  recording.dispatch(kernels.flag_entries, inputs.threads, bindings.resources, inputs);
}

/** Empties every slot. */
export function clear(recording: Recording, { instanceBuffers, resources }: SceneBindings): void {
  recording.clear(instanceBuffers.directory.ids);
  recording.clear(resources.fresh);
}

/** Puts the ids in their slots, and has the members of those clusters looked at again. */
export function fill(recording: Recording, bindings: SceneBindings, parts: readonly Ids[]): void {
  for (const ids of parts) {
    const inputs = inputsFor(recording, bindings, ids);
    recording.dispatch(kernels.fill_slots, inputs.threads, bindings.resources, inputs);
  }
}

/**
 * Ids that are not in a chunk must be filled too, for their clusters to be refitted. Without
 * `matrices` all ids are driven, and each cull makes their boxes.
 */
export function makeBoxes(
  recording: Recording,
  bindings: SceneBindings,
  matrices: Records | undefined,
  parts: readonly Ids[],
): void {
  if (!matrices || parts.length === 0) return;
  const { resources } = bindings;
  for (const window of recordWindows(recording, matrices, MATRIX_BYTES)) {
    for (const ids of parts) {
      const inputs = inputsFor(recording, bindings, ids);
      recording.dispatch(kernels.make_boxes, inputs.threads, resources, window.resources, inputs);
    }
  }
}

/** Refits the clusters that the functions above have changed. */
export function refit(recording: Recording, { layout, resources }: SceneBindings): void {
  recording.dispatch(fitShader.kernels.fit_nodes, layout.clusterCount, resources);
}
