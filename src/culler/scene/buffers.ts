// The scene's buffers, as shaders/culler/scene/layout.wgsl has them.

import fitSource from '../../../shaders/culler/scene/fit-scene.wgsl?kernel';
import type { Allocation } from '../../gpu/allocation.js';
import type { Records } from '../../gpu/buffer-arguments.js';
import {
  carve,
  type BufferSlice,
  STORAGE_USAGE,
  Usage,
  whole,
  writeBytes,
} from '../../gpu/buffers.js';
import type { Recording, Resources } from '../../gpu/recording.js';
import { shaderOf } from '../../gpu/shader.js';
import { BOX_BYTES } from '../../validate/boxes.js';
import { MATRIX_BYTES } from '../../validate/matrices.js';
import { LOW_PART_BYTES, SLOT_BOX_BYTES, type SlotLayout, slotLayoutFor } from './layout.js';
import { MESH_BYTES } from './mesh-table.js';

const { SceneLayout } = shaderOf(fitSource).structs;

/** Those whose size follows the capacity. */
export class InstanceBuffers {
  readonly allocation: Allocation;
  readonly capacity: number;
  readonly layout: SlotLayout;
  readonly directory: Resources<'ids' | 'entries' | 'slots' | 'layers'>;
  readonly resources: Record<
    'nodes' | 'directory' | 'slot_boxes' | 'lows' | 'fresh' | 'own_bounds',
    BufferSlice
  >;
  /** These three are made when something is first put in them. */
  matrices?: Records;
  translationLows?: BufferSlice;
  bounds?: BufferSlice;

  constructor(allocation: Allocation, capacity: number) {
    this.layout = slotLayoutFor(capacity);
    const { slotCount, clusterCount, groupCount } = this.layout;
    const create = (label: string, size: number): BufferSlice =>
      whole(allocation.create(label, size));
    this.allocation = allocation;
    this.capacity = capacity;
    const byId = this.#idCount * 4;
    this.directory = carve(
      { ids: slotCount * 4, entries: byId, slots: byId, layers: byId },
      (size) => allocation.create('directory', size),
    );
    this.resources = {
      nodes: create('clusters', (clusterCount + groupCount) * fitSource.structs.Node.size),
      directory: whole(this.directory.ids.buffer),
      slot_boxes: create('slot boxes', slotCount * SLOT_BOX_BYTES),
      fresh: create('fresh clusters', clusterCount * 4),
      // A variable that a constant switches off still has to be bound to something.
      lows: create('no low parts', 0),
      own_bounds: create('no bounds', 0),
    };
  }

  makeMatrices(): Records {
    const count = this.capacity;
    this.matrices ??= {
      buffer: this.allocation.create(
        'matrices',
        count * MATRIX_BYTES,
        STORAGE_USAGE | Usage.VERTEX,
      ),
      offset: 0,
      stride: MATRIX_BYTES,
      count,
    };
    return this.matrices;
  }

  /** Uses the matrices of buffers that have the same capacity. */
  shareMatrices({ matrices }: InstanceBuffers): void {
    if (matrices) this.allocation.share(matrices.buffer);
    this.matrices = matrices;
  }

  dropMatrices(): void {
    if (this.matrices) this.allocation.drop(this.matrices.buffer);
    this.matrices = undefined;
  }

  /** The low parts start at zero, which leaves every box where it is. */
  makeLows(): void {
    if (this.translationLows) return;
    const offset = this.layout.slotCount * LOW_PART_BYTES;
    const size = this.#idCount * LOW_PART_BYTES;
    const buffer = this.allocation.create('low parts', offset + size);
    this.translationLows = { buffer, offset, size };
    this.resources.lows = whole(buffer);
  }

  makeBounds(): void {
    if (this.bounds) return;
    const size = this.#idCount * BOX_BYTES;
    this.bounds = { buffer: this.allocation.create('own bounds', size), offset: 0, size };
    this.resources.own_bounds = this.bounds;
  }

  /** Makes those of the optional buffers that the other has. */
  match(other: InstanceBuffers): void {
    if (other.matrices) this.makeMatrices();
    if (other.translationLows) this.makeLows();
    if (other.bounds) this.makeBounds();
  }

  /** Takes over the instances of other buffers, in the same slots. The nodes follow at the next fit. */
  copyFrom(recording: Recording, other: InstanceBuffers): void {
    const targets = this.#contents();
    other.#contents().forEach((part, index) => {
      const target = targets[index]!;
      if (part && part.buffer !== target.buffer) recording.copy(part, target.buffer, target.offset);
    });
  }

  /** Takes over what a cull may have read into smaller buffers, for a run of driven ids. */
  copyRunFrom(recording: Recording, other: InstanceBuffers, first: number, count: number): void {
    const targets = this.#drivenParts();
    other.#drivenParts().forEach(([part, stride], index) => {
      if (!part) return;
      const target = targets[index][0]!;
      const run = {
        buffer: part.buffer,
        offset: part.offset + first * stride,
        size: count * stride,
      };
      recording.copy(run, target.buffer, target.offset + first * stride);
    });
  }

  get #idCount(): number {
    return Math.max(this.capacity, 1);
  }

  /** Each with the bytes of one id. */
  #drivenParts(): [BufferSlice | undefined, number][] {
    return [
      [this.matrices && whole(this.matrices.buffer), MATRIX_BYTES],
      [this.translationLows, LOW_PART_BYTES],
      [this.bounds, BOX_BYTES],
      [this.directory.layers, 4],
    ];
  }

  #contents(): (BufferSlice | undefined)[] {
    const lows = this.translationLows;
    return [
      ...Object.values(this.directory),
      this.resources.slot_boxes,
      this.matrices && whole(this.matrices.buffer),
      lows,
      lows && { buffer: lows.buffer, offset: 0, size: lows.offset },
      this.bounds,
    ];
  }
}

/** Those whose size follows the meshes. All that they hold is also on the CPU. */
export class MeshBuffers {
  readonly allocation: Allocation;
  readonly capacity: number;
  readonly resources: Resources<'scene' | 'meshes' | 'mesh_slots'>;

  constructor(allocation: Allocation, capacity: number, instances: InstanceBuffers) {
    const { entries, slots, layers } = instances.directory;
    const scene = allocation.create(
      'scene layout',
      SceneLayout.size,
      Usage.UNIFORM | Usage.COPY_DST,
    );
    this.allocation = allocation;
    this.capacity = capacity;
    this.resources = {
      scene: whole(scene),
      meshes: whole(allocation.create('meshes', capacity * MESH_BYTES)),
      mesh_slots: whole(allocation.create('slots of meshes', capacity * 8)),
    };
    const layout = {
      cluster_count: instances.layout.clusterCount,
      mesh_count: capacity,
      first_entry: entries.offset / 4,
      first_slot: slots.offset / 4,
      first_layers: layers.offset / 4,
    };
    allocation.guard(() => writeBytes(allocation.device, scene, 0, SceneLayout.pack([layout])));
  }
}

/** What the kernels are given of a scene. It is never changed, so recorded work keeps its own. */
export interface SceneBindings {
  readonly instanceBuffers: InstanceBuffers;
  readonly meshBuffers: MeshBuffers;
  readonly layout: SlotLayout;
  /** Whether the boxes have low parts. */
  readonly precise: boolean;
  readonly resources: InstanceBuffers['resources'] &
    MeshBuffers['resources'] & { PRECISE: boolean; OWN_BOUNDS: boolean; GROUP_CLUSTERS: number };
}

/** Gives `last` again if it is still right. */
export function bindingsFor(
  instanceBuffers: InstanceBuffers,
  meshBuffers: MeshBuffers,
  precise: boolean,
  last?: SceneBindings,
): SceneBindings {
  const { layout, bounds, resources: own } = instanceBuffers;
  if (
    last?.meshBuffers === meshBuffers &&
    last.precise === precise &&
    last.resources.lows === own.lows &&
    last.resources.own_bounds === own.own_bounds
  )
    return last;
  const resources = Object.assign({}, own, meshBuffers.resources, {
    PRECISE: precise,
    OWN_BOUNDS: bounds !== undefined,
    GROUP_CLUSTERS: layout.groupClusters,
  });
  return { instanceBuffers, meshBuffers, layout, precise, resources };
}
