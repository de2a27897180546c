import editSource from '../../shaders/kernels/scene/edit-scene.wgsl?kernel';
import fitSource from '../../shaders/kernels/scene/fit-scene.wgsl?kernel';
import type { Allocation } from '../gpu/allocation.js';
import type { Records } from '../gpu/buffer-arguments.js';
import { carve, type Range, Usage, whole, writeBytes } from '../gpu/buffers.js';
import { shaderOf } from '../gpu/shader.js';
import type { Recording, Resources } from '../gpu/recording.js';
import { spreadThreads } from '../gpu/windows.js';
import type { Chunk } from '../primitives/journal.js';
import { LOW_PART_BYTES, SLOT_BOX_BYTES, type SlotLayout, slotLayoutFor } from './layout.js';
import { matrixWindows } from './matrix-windows.js';
import type { MeshTable } from './meshes.js';

const editShader = shaderOf(editSource);
const fitShader = shaderOf(fitSource);

export const slotKernels = Object.values({ ...editShader.kernels, ...fitShader.kernels });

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
      scene: create(
        'scene layout',
        editShader.structs.SceneLayout.size,
        Usage.UNIFORM | Usage.COPY_DST,
      ),
      meshes: create('meshes', meshes.records.byteLength),
      mesh_slots: create('slots of meshes', meshes.count * 8),
      nodes: create('clusters', (clusterCount + groupCount) * fitSource.structs.Node.size),
      directory: whole(entries.buffer),
      slot_boxes: create('slot boxes', slotCount * SLOT_BOX_BYTES),
      // A variable that a constant switches off still has to be bound to something.
      lows: create('no low parts', 0),
      fresh: create('fresh clusters', clusterCount * 4),
    });
    const layout = {
      cluster_count: clusterCount,
      mesh_count: meshes.count,
      first_entry: entries.offset / 4,
      first_place: places.offset / 4,
      first_layers: layers.offset / 4,
    };
    allocation.guard(() => {
      writeBytes(device, resources.scene.buffer, 0, editShader.structs.SceneLayout.pack([layout]));
      writeBytes(device, resources.meshes.buffer, 0, meshes.records);
    });
  }

  /** The low parts start at zero, which leaves every box where it is. */
  makeLows(): void {
    if (this.translationLows) return;
    const offset = this.layout.slotCount * LOW_PART_BYTES;
    const size = this.#idCount * LOW_PART_BYTES;
    const buffer = this.#allocation.create('low parts', offset + size);
    this.translationLows = { buffer, offset, size };
    this.resources = { ...this.resources, lows: whole(buffer) };
  }

  /** Makes ids 0 to `count - 1` the only ones in use, with an entry of their mesh plus `base`. */
  load(recording: Recording, meshIds: Uint16Array, count: number, base: number): void {
    // The sort that follows a load gives out all places anew, so their array is free until then.
    const { buffer, offset } = this.directory.places;
    writeBytes(recording.device, buffer, offset, meshIds.subarray(0, count + (count % 2)));
    const loading = recording.params(editShader.structs.Load, {
      count,
      capacity: this.#idCount,
      base,
    });
    const threads = spreadThreads(this.#idCount, recording.tuning.light);
    recording.dispatch(editShader.kernels.load_entries, threads, this.resources, { loading });
  }

  /** Gives ids the entries and places that the chunks hold, and empties their old slots. */
  relocate(recording: Recording, chunks: readonly Chunk[]): void {
    for (const { indices, values, count } of chunks) {
      const { edit, threads } = editOf(recording, count, { listed: true });
      recording.dispatch(editShader.kernels.relocate, threads, this.resources, {
        edit,
        indices,
        values,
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
    for (const { indices, count } of listed ? ids : this.#unlisted(ids)) {
      const { edit, threads } = editOf(recording, count, { listed });
      recording.dispatch(editShader.kernels.fill_slots, threads, this.resources, { edit, indices });
    }
  }

  /** Makes the boxes of those ids that are driven, or of those that are not. */
  makeBoxes(recording: Recording, matrices: Records, ids: Ids, driven = false): void {
    const listed = typeof ids !== 'number';
    if (listed && ids.length === 0) return;
    for (const window of matrixWindows(recording, matrices, listed ? matrices.count : ids)) {
      for (const { indices, count } of listed ? ids : this.#unlisted(window.count)) {
        const { edit, threads } = editOf(recording, count, { listed, first: window.first, driven });
        recording.dispatch(
          editShader.kernels.make_boxes,
          threads,
          this.resources,
          window.resources,
          { edit, indices },
          { PRECISE: this.precise },
        );
      }
    }
  }

  /** Refits the clusters that the calls above have changed. */
  fit(recording: Recording): void {
    const { resources, layout } = this;
    const constants = { PRECISE: this.precise, GROUP_CLUSTERS: layout.groupClusters };
    recording.dispatch(fitShader.kernels.fit_clusters, layout.clusterCount, resources, constants);
    recording.dispatch(fitShader.kernels.fit_groups, layout.groupCount, resources, constants);
  }

  /** The kernels then read no indices, but must be given some. */
  #unlisted(count: number): Pick<Chunk, 'indices' | 'count'>[] {
    return [{ indices: this.resources.meshes, count }];
  }
}

function editOf(
  recording: Recording,
  count: number,
  { listed, first = 0, driven = false }: { listed: boolean; first?: number; driven?: boolean },
): { edit: Range; threads: number } {
  return {
    edit: recording.params(editShader.structs.Edit, { count, listed, first_id: first, driven }),
    threads: spreadThreads(count, recording.tuning.light),
  };
}
