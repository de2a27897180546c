import editSource from '../../shaders/kernels/scene/edit-scene.wgsl?kernel';
import fitSource from '../../shaders/kernels/scene/fit-scene.wgsl?kernel';
import type { Allocation } from '../gpu/allocation.js';
import type { Records } from '../gpu/buffer-arguments.js';
import { carve, type Range, Usage, whole, writeBytes } from '../gpu/buffers.js';
import { Kernel, type Warmup } from '../gpu/kernel.js';
import type { Recording, Resources } from '../gpu/recording.js';
import { Struct } from '../gpu/structs.js';
import { spreadThreads } from '../gpu/windows.js';
import type { Chunk } from '../primitives/journal.js';
import { LOW_PART_BYTES, SLOT_BOX_BYTES, type SlotLayout, slotLayoutFor } from './layout.js';
import { matrixWindows } from './matrix-windows.js';
import type { MeshTable } from './meshes.js';

const loadKernel = new Kernel(editSource, 'load_entries');
const relocateKernel = new Kernel(editSource, 'relocate');
const fillKernel = new Kernel(editSource, 'fill_slots');
const boxesKernel = new Kernel(editSource, 'make_boxes');
const clustersKernel = new Kernel(fitSource, 'fit_clusters');
const groupsKernel = new Kernel(fitSource, 'fit_groups');
const layoutStruct = new Struct(editSource, 'SceneLayout');
const loadStruct = new Struct(editSource, 'Load');
const editStruct = new Struct(editSource, 'Edit');

export type SceneResources = Resources<
  'scene' | 'meshes' | 'mesh_slots' | 'nodes' | 'directory' | 'slot_boxes' | 'lows' | 'fresh'
>;

/** The ids in a journal's chunks, or all ids before a number. */
type Ids = readonly Chunk[] | number;

/** The scene's buffers, as shaders/kernels/scene/layout.wgsl has them, and the kernels that change them. */
export class Slots {
  readonly layout: SlotLayout;
  readonly directory: Resources<'ids' | 'entries' | 'places' | 'layers'>;
  resources: SceneResources;
  /** Made when the first f64 matrix arrives. */
  translationLows?: Range;
  /** Whether the boxes have low parts now. */
  precise = false;
  readonly #allocation: Allocation;
  readonly #idCount: number;
  /** Used again for each dispatch of a moving frame, where a spread would cost as much as that. */
  #boxResources: SceneResources;

  constructor(device: GPUDevice, allocation: Allocation, capacity: number, meshes: MeshTable) {
    const { slotCount, clusterCount, groupCount } = (this.layout = slotLayoutFor(capacity));
    const create = (label: string, size: number, usage?: number): Range =>
      whole(allocation.create(label, size, usage));
    this.#allocation = allocation;
    this.#idCount = Math.max(capacity, 1);
    const byId = this.#idCount * 4;
    const { entries, places, layers } = (this.directory = carve(
      { ids: slotCount * 4, entries: byId, places: byId, layers: byId },
      (size) => allocation.create('directory', size),
    ));
    const resources = (this.resources = {
      scene: create('scene layout', layoutStruct.size, Usage.UNIFORM | Usage.COPY_DST),
      meshes: create('meshes', meshes.records.byteLength),
      mesh_slots: create('slots of meshes', meshes.count * 8),
      nodes: create('clusters', (clusterCount + groupCount) * fitSource.structs.Node.size),
      directory: whole(entries.buffer),
      slot_boxes: create('slot boxes', slotCount * SLOT_BOX_BYTES),
      // A variable that a constant switches off still has to be bound to something.
      lows: create('no low parts', 0),
      fresh: create('fresh clusters', clusterCount * 4),
    });
    this.#boxResources = { ...resources };
    const layout = {
      cluster_count: clusterCount,
      mesh_count: meshes.count,
      first_entry: entries.offset / 4,
      first_place: places.offset / 4,
      first_layers: layers.offset / 4,
    };
    allocation.guard(() => {
      writeBytes(device, resources.scene.buffer, 0, layoutStruct.pack([layout]));
      writeBytes(device, resources.meshes.buffer, 0, meshes.records);
    });
  }

  get warmups(): Warmup[] {
    return [
      loadKernel.warmup({}),
      relocateKernel.warmup({}),
      fillKernel.warmup({}),
      boxesKernel.warmup({ PRECISE: false }),
      clustersKernel.warmup({ PRECISE: false }),
      groupsKernel.warmup({ GROUP_CLUSTERS: this.layout.groupClusters }),
    ];
  }

  /** The low parts start at zero, which leaves every box where it is. */
  makeLows(): void {
    if (this.translationLows) return;
    const offset = this.layout.slotCount * LOW_PART_BYTES;
    const size = this.#idCount * LOW_PART_BYTES;
    const buffer = this.#allocation.create('low parts', offset + size);
    this.translationLows = { buffer, offset, size };
    this.resources = { ...this.resources, lows: whole(buffer) };
    this.#boxResources = { ...this.resources };
  }

  /** Makes ids 0 to `count - 1` the only ones in use, with an entry of their mesh plus `base`. */
  load(recording: Recording, meshIds: Uint16Array, count: number, base: number): void {
    // The sort that follows a load gives out all places anew, so their array is free until then.
    const { buffer, offset } = this.directory.places;
    writeBytes(recording.device, buffer, offset, meshIds.subarray(0, count + (count % 2)));
    const loading = recording.params(loadStruct, { count, capacity: this.#idCount, base });
    const threads = spreadThreads(this.#idCount, recording.tuning.light);
    recording.dispatch(loadKernel, { resources: { ...this.resources, loading }, threads });
  }

  /** Gives ids the entries and places that the chunks hold, and empties their old slots. */
  relocate(recording: Recording, chunks: readonly Chunk[]): void {
    for (const { indices, values, count } of chunks) {
      const { edit, threads } = editOf(recording, count, { listed: true });
      recording.dispatch(relocateKernel, {
        resources: { ...this.resources, edit, indices, values },
        threads,
      });
    }
  }

  /** Empties every slot. */
  clear(recording: Recording): void {
    recording.clear(this.directory.ids);
    recording.clear(this.resources.fresh);
  }

  fill(recording: Recording, ids: Ids): void {
    const listed = typeof ids !== 'number';
    for (const { indices, count } of listed
      ? ids
      : [{ indices: this.resources.meshes, count: ids }]) {
      const { edit, threads } = editOf(recording, count, { listed });
      recording.dispatch(fillKernel, { resources: { ...this.resources, edit, indices }, threads });
    }
  }

  /** Makes the boxes of those ids that are driven, or of those that are not. */
  makeBoxes(recording: Recording, matrices: Records, ids: Ids, driven = false): void {
    const listed = typeof ids !== 'number';
    if (listed && ids.length === 0) return;
    for (const window of matrixWindows(recording, matrices, listed ? matrices.count : ids)) {
      for (const { indices, count } of listed
        ? ids
        : [{ indices: this.resources.meshes, count: window.count }]) {
        const { edit, threads } = editOf(recording, count, { listed, first: window.first, driven });
        recording.dispatch(boxesKernel, {
          resources: Object.assign(this.#boxResources, window.resources, { edit, indices }),
          constants: { PRECISE: this.precise },
          threads,
        });
      }
    }
  }

  /** Refits the clusters that the calls above have changed. */
  fit(recording: Recording): void {
    const { resources, layout } = this;
    const constants = { PRECISE: this.precise, GROUP_CLUSTERS: layout.groupClusters };
    recording.dispatch(clustersKernel, { resources, constants, threads: layout.clusterCount });
    recording.dispatch(groupsKernel, { resources, constants, threads: layout.groupCount });
  }
}

function editOf(
  recording: Recording,
  count: number,
  { listed, first = 0, driven = false }: { listed: boolean; first?: number; driven?: boolean },
): { edit: Range; threads: number } {
  return {
    edit: recording.params(editStruct, { count, listed, first_id: first, driven }),
    threads: spreadThreads(count, recording.tuning.light),
  };
}
