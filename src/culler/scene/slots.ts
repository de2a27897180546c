import editSource from '../../../shaders/culler/scene/edit-scene.wgsl?kernel';
import fitSource from '../../../shaders/culler/scene/fit-scene.wgsl?kernel';
import type { Records } from '../../gpu/buffer-arguments.js';
import { type Range, writeBytes } from '../../gpu/buffers.js';
import type { Recording } from '../../gpu/recording.js';
import { shaderOf } from '../../gpu/shader.js';
import { spreadThreads } from '../../gpu/windows.js';
import { MATRIX_BYTES } from '../../validate/matrices.js';
import type { Chunk } from '../../gpu/primitives/journal.js';
import type { InstanceBuffers, MeshBuffers } from './buffers.js';
import type { SlotLayout } from './layout.js';
import { recordWindows } from './record-windows.js';
import type { Roster } from './roster.js';

const { kernels, structs } = shaderOf(editSource);
const fitShader = shaderOf(fitSource);

export const slotKernels = Object.values({ ...kernels, ...fitShader.kernels });

/** Some ids: those in a journal's chunk, a run of them, or those in a run of slots. */
export type Ids =
  Chunk | { readonly first: number; readonly count: number; readonly inSlots?: true };

/** The scene's buffers as of the last edits, and the kernels that change them. */
export class Slots {
  readonly instances: InstanceBuffers;
  readonly meshes: MeshBuffers;
  readonly layout: SlotLayout;
  /** Whether the boxes have low parts. */
  readonly precise: boolean;
  readonly resources: InstanceBuffers['resources'] &
    MeshBuffers['resources'] & { PRECISE: boolean; OWN_BOUNDS: boolean; GROUP_CLUSTERS: number };

  constructor(instances: InstanceBuffers, meshes: MeshBuffers, precise: boolean) {
    this.instances = instances;
    this.meshes = meshes;
    this.layout = instances.layout;
    this.precise = precise;
    this.resources = Object.assign({}, instances.resources, meshes.resources, {
      PRECISE: precise,
      OWN_BOUNDS: instances.bounds !== undefined,
      GROUP_CLUSTERS: this.layout.groupClusters,
    });
  }

  isOf(instances: InstanceBuffers, meshes: MeshBuffers, precise: boolean): boolean {
    const { lows, own_bounds } = instances.resources;
    const isSame = meshes === this.meshes && precise === this.precise;
    return isSame && lows === this.resources.lows && own_bounds === this.resources.own_bounds;
  }

  /** Makes the roster's ids the only ones in use, with an entry of their mesh plus `base`. A sort must follow. */
  load(recording: Recording, { meshOf, inUse, idEnd }: Roster, base: number): void {
    // The slots are emptied after a sort, so their array is free until then.
    const { buffer } = this.instances.directory.ids;
    const meshWords = Math.ceil(idEnd / 2);
    writeBytes(recording.device, buffer, 0, meshOf.subarray(0, 2 * meshWords));
    writeBytes(recording.device, buffer, meshWords * 4, inUse.subarray(0, Math.ceil(idEnd / 32)));
    const { capacity } = this.instances;
    const loading = recording.params(structs.Load, {
      count: idEnd,
      capacity,
      base,
      first_bit_word: meshWords,
    });
    const threads = spreadThreads(capacity, recording.tuning.light);
    recording.dispatch(kernels.load_entries, threads, this.resources, { loading });
  }

  /** Moves the slot of each id before `count` by its mesh's shift. */
  shift(recording: Recording, count: number, shifts: Uint32Array): void {
    const inputs = this.#edit(recording, { first: 0, count });
    recording.dispatch(kernels.shift_slots, inputs.threads, this.resources, inputs, {
      shifts: recording.upload(shifts),
    });
  }

  /** Gives ids the entries and places that the chunks hold, and empties their old slots. */
  relocate(recording: Recording, chunks: readonly Chunk[]): void {
    for (const chunk of chunks) {
      const inputs = this.#edit(recording, chunk);
      recording.dispatch(kernels.relocate, inputs.threads, this.resources, chunk, inputs);
    }
  }

  flag(recording: Recording, run: Ids, flags: number): void {
    const inputs = this.#edit(recording, run, flags);
    recording.dispatch(kernels.flag_entries, inputs.threads, this.resources, inputs);
  }

  /** Empties every slot. */
  clear(recording: Recording): void {
    recording.clear(this.instances.directory.ids);
    recording.clear(this.resources.fresh);
  }

  /** Puts the ids in their slots, and has the members of those clusters looked at again. */
  fill(recording: Recording, parts: readonly Ids[]): void {
    for (const ids of parts) {
      const inputs = this.#edit(recording, ids);
      recording.dispatch(kernels.fill_slots, inputs.threads, this.resources, inputs);
    }
  }

  /** Ids that are not in a chunk must be filled too, for their clusters to be refitted. */
  makeBoxes(recording: Recording, matrices: Records, parts: readonly Ids[]): void {
    if (parts.length === 0) return;
    for (const window of recordWindows(recording, matrices, MATRIX_BYTES)) {
      for (const ids of parts) {
        const inputs = this.#edit(recording, ids);
        recording.dispatch(
          kernels.make_boxes,
          inputs.threads,
          this.resources,
          window.resources,
          inputs,
        );
      }
    }
  }

  /** Refits the clusters that the calls above have changed. */
  fit(recording: Recording): void {
    recording.dispatch(fitShader.kernels.fit_clusters, this.layout.clusterCount, this.resources);
    recording.dispatch(fitShader.kernels.fit_groups, this.layout.groupCount, this.resources);
  }

  #edit(
    recording: Recording,
    ids: Ids,
    flags = 0,
  ): { edit: Range; indices: Range; threads: number } {
    const { count } = ids;
    const listed = 'indices' in ids;
    const kind = listed ? 1 : ids.inSlots ? 2 : 0;
    return {
      edit: recording.params(structs.Edit, { kind, first: listed ? 0 : ids.first, count, flags }),
      // The kernels then read no indices, but must be given some.
      indices: listed ? ids.indices : this.resources.meshes,
      threads: spreadThreads(count, recording.tuning.light),
    };
  }
}
