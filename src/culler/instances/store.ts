import { CullError } from '../../errors.js';
import type { Allocation } from '../../gpu/allocation.js';
import { whole, writeBytes } from '../../gpu/buffers.js';
import { Transients } from '../../gpu/transients.js';
import { type Schedule, scheduleFor } from '../../kernels/culler/layout.js';
import type { SceneBindings } from '../../kernels/culler/tests.js';
import { badArgument, checkNumbers, checkObject, countRecords } from '../../packing/validate.js';
import { MATRIX_BYTES, MATRIX_NUMBERS } from '../../packing/matrices.js';
import { needsDoublePrecision } from '../../packing/precision.js';
import { isBufferArgument, readMatrixRecords, type Records } from '../../gpu/buffer-arguments.js';

import type { MeshTable } from '../meshes.js';
import type { Instances, InstanceUpdate } from '../types.js';
import { checkAttributes, checkIntegers } from './checks.js';
import { Groups } from './groups.js';
import { flushMirrors, type Mirror } from './mirror.js';
import { Placements } from './placements.js';
import { clusterPoolSize, Regions } from './regions.js';
import { isSparse, NO_SLOT, Slots } from './slots.js';

/** The instances that one cull may re-sort: a region's worth, and more after many edits. */
const SORTED_A_CULL = 2048;
const SORTED_AN_EDIT = 0.125;

const PREFETCH_BATCH = 64;
const batch = new Uint32Array(PREFETCH_BATCH);

/** A culler's instances: takes edits on the CPU, and hands them to the GPU when asked. */
export class InstanceStore {
  readonly meshCounts: Uint32Array;
  count = 0;
  /** Rises whenever edits reach the GPU. */
  sentVersion = 0;
  readonly #device: GPUDevice;
  readonly #allocation: Allocation;
  readonly #capacity: number;
  readonly #meshes: MeshTable;
  readonly #schedule: Schedule;
  readonly #meshBuffer: GPUBuffer;
  readonly #placements: Placements;
  readonly #slots: Slots;
  readonly #regions: Regions;
  readonly #groups: Groups;
  readonly #transients: Transients;
  #borrowed?: Records;
  #edits = 0;

  constructor(device: GPUDevice, allocation: Allocation, capacity: number, meshes: MeshTable) {
    const clusterCount = clusterPoolSize(capacity, meshes.count);
    this.#device = device;
    this.#allocation = allocation;
    this.#capacity = capacity;
    this.#meshes = meshes;
    this.#schedule = scheduleFor(device, clusterCount);
    this.meshCounts = new Uint32Array(meshes.count);
    this.#placements = new Placements(allocation, capacity, meshes.boxes);
    this.#slots = new Slots(allocation, capacity, clusterCount, isSparse(capacity, meshes.count));
    this.#regions = new Regions(this.#slots, this.#placements, capacity, meshes.count);
    this.#groups = new Groups(allocation, clusterCount, meshes.count);
    this.#transients = new Transients(device);
    this.#meshBuffer = allocation.create('meshes', meshes.records.byteLength);
    allocation.guard(() => writeBytes(device, this.#meshBuffer, 0, meshes.records));
  }

  /** Where every id's matrix is on the GPU. Our own copy is made when this is first asked. */
  get matrices(): Records {
    return (
      this.#borrowed ?? {
        buffer: this.#placements.matrices.buffer,
        offset: 0,
        stride: MATRIX_BYTES,
        count: this.#capacity,
      }
    );
  }

  /** Our copy of the matrices, brought up to date if this is what creates it. */
  matrixBuffer(): GPUBuffer {
    const { matrices } = this.#placements;
    const isNew = !this.#borrowed && !matrices.hasBuffer;
    const { buffer } = this.matrices;
    if (isNew)
      this.#allocation.guard(() => flushMirrors(this.#device, this.#transients, [matrices]));
    return buffer;
  }

  set(instances: Instances): void {
    checkObject('instances', instances, ['matrices', 'meshIds', 'layers']);
    const { matrices, meshIds, layers } = instances;
    const borrowed = isBufferArgument(matrices)
      ? readMatrixRecords(matrices, (meshIds ?? layers)?.length ?? this.#capacity)
      : undefined;
    const count = borrowed?.count ?? countRecords('matrices', matrices, MATRIX_NUMBERS, 'instance');
    if (count > this.#capacity) {
      throw new CullError(
        'limit-exceeded',
        `matrices has ${count} instances; create the culler with a capacity over ${this.#capacity}`,
      );
    }
    checkAttributes(instances, count, this.#meshes.count);

    // Ids can be added later, so all that the caller's buffer holds stays readable.
    this.#borrowed = borrowed && {
      ...borrowed,
      count: Math.min(matricesIn(borrowed), this.#capacity),
    };
    this.#placements.unknown = borrowed !== undefined;
    if (!isBufferArgument(matrices)) {
      this.#followPrecision(matrices);
      this.#placements.setAll(matrices);
    }
    this.meshCounts.fill(0);
    for (let id = 0; id < count; id++) this.meshCounts[meshIds ? meshIds[id] : 0]++;
    this.count = count;
    this.#edits = 1;
    this.#regions.load(this.meshCounts, count, meshIds, layers);
  }

  /** Returns whether any mesh may have gained instances. */
  update(update: InstanceUpdate): boolean {
    const before = this.count;
    this.#checkUpdate(update);
    const { ids, matrices, meshIds, layers } = update;
    const slots = this.#slots;
    if (matrices) this.#followPrecision(matrices);
    for (let i = 0; i < ids.length; i++) {
      if (i % PREFETCH_BATCH === 0) this.#prefetch(ids, i);
      const id = ids[i];
      const slot = slots.slotOfId.words[id];
      const isNew = slot === NO_SLOT;
      const oldMesh = isNew ? 0 : slots.meshOf(slot);
      const mesh = meshIds ? meshIds[i] : oldMesh;
      if (isNew) this.count++;
      else this.meshCounts[oldMesh]--;
      this.meshCounts[mesh]++;
      if (matrices) this.#placements.set(id, matrices, i);
      this.#regions.place(id, mesh, layers ? layers[i] >>> 0 : isNew ? 1 : slots.layersOf(slot));
    }
    this.#edits += ids.length;
    return this.count > before || meshIds !== undefined;
  }

  remove(ids: ArrayLike<number>): void {
    checkIntegers('ids', ids, 0, this.#capacity - 1);
    for (let i = 0; i < ids.length; i++) {
      const slot = this.#slots.slotOfId.words[ids[i]];
      if (slot === NO_SLOT) continue;
      this.count--;
      this.meshCounts[this.#slots.meshOf(slot)]--;
      this.#regions.remove(ids[i]);
    }
    this.#edits += ids.length;
  }

  /** Does a bounded amount of re-sorting, sends what has changed, and says where everything is. */
  flush(): SceneBindings {
    const edited = this.#edits > 0;
    if (edited) this.#regions.sortWorn(SORTED_A_CULL + this.#edits * SORTED_AN_EDIT);
    this.#edits = 0;
    this.#groups.follow(this.#regions);
    const bindings = this.#bindings();
    const stale = this.#mirrors().filter((mirror) => mirror.isStale);
    if (stale.length > 0)
      this.#allocation.guard(() => flushMirrors(this.#device, this.#transients, stale));
    if (edited) this.sentVersion++;
    return { ...bindings, version: this.sentVersion };
  }

  destroy(): void {
    this.#transients.clear();
  }

  #prefetch(ids: ArrayLike<number>, first: number): void {
    const count = Math.min(PREFETCH_BATCH, ids.length - first);
    for (let i = 0; i < count; i++) batch[i] = ids[first + i];
    this.#placements.matrices.prefetch(batch, count);
    this.#slots.prefetch(batch, count);
  }

  #mirrors(): Mirror[] {
    const { clusters, boxes, tags, slotOfId, lows } = this.#slots;
    const { order, groups, meshGroups } = this.#groups;
    const all = [
      clusters,
      boxes,
      tags,
      slotOfId,
      lows,
      order,
      groups,
      meshGroups,
      this.#placements.matrices,
      this.#placements.lows,
    ];
    return all.filter((mirror) => mirror !== undefined);
  }

  #bindings(): Omit<SceneBindings, 'version'> {
    const slots = this.#slots;
    const borrowed = this.#borrowed;
    // Stands in for whatever a constant switches off.
    const unused = whole(this.#meshBuffer);
    const bind = (mirror: Mirror | undefined | false): typeof unused =>
      mirror ? whole(mirror.buffer) : unused;
    return {
      resources: {
        clusters: bind(slots.clusters),
        meshes: whole(this.#meshBuffer),
        slot_boxes: bind(!borrowed && slots.boxes),
        slot_lows: bind(!borrowed && slots.lows),
        slot_tags: bind(slots.tags),
        slot_of_id: bind((borrowed !== undefined || slots.sparse) && slots.slotOfId),
        translation_lows: bind(this.#placements.matrices.hasBuffer && this.#placements.lows),
        cluster_order: bind(this.#groups.order),
        groups: bind(this.#groups.groups),
        mesh_groups: bind(this.#groups.meshGroups),
      },
      capacity: this.#capacity,
      sparse: slots.sparse,
      schedule: this.#schedule,
      clusterCount: slots.counts.length,
      groupCount: this.#groups.count,
      meshCount: this.#meshes.count,
      lodCount: this.#meshes.lodCount,
      precise: !borrowed && slots.lows !== undefined,
      borrowed,
      meshRadius: this.#meshes.radius,
    };
  }

  #followPrecision(matrices: ArrayLike<number>): void {
    if (this.#slots.lows || !needsDoublePrecision(matrices)) return;
    this.#placements.makePrecise();
    this.#slots.makePrecise();
  }

  #checkUpdate(update: InstanceUpdate): void {
    checkObject('update', update, ['ids', 'matrices', 'meshIds', 'layers']);
    const { ids, matrices } = update;
    checkIntegers('ids', ids, 0, (this.#borrowed?.count ?? this.#capacity) - 1);
    checkAttributes(update, ids.length, this.#meshes.count);
    if (matrices === undefined) {
      const added = this.#borrowed
        ? undefined
        : Array.from(ids).find((id) => this.#slots.slotOfId.words[id] === NO_SLOT);
      if (added !== undefined)
        throw badArgument(`ids has ${added}, which is not in use; pass matrices to add it`);
      return;
    }
    if (this.#borrowed)
      throw badArgument(
        'matrices live in your own GPUBuffer; write to that, and leave them out here',
      );
    checkNumbers('matrices', matrices);
    if (matrices.length !== ids.length * MATRIX_NUMBERS) {
      throw badArgument(
        `matrices has ${matrices.length} numbers; ${ids.length} ids need ${ids.length * MATRIX_NUMBERS}`,
      );
    }
  }
}

function matricesIn({ buffer, offset, stride }: Records): number {
  return Math.max(Math.floor((buffer.size - offset - MATRIX_BYTES) / stride) + 1, 0);
}
