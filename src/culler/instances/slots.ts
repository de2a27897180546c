import type { Allocation } from '../../gpu/allocation.js';
import { CLUSTER_SIZE, clusterStruct, NO_LIMIT } from '../../kernels/culler/layout.js';
import { Mirror } from './mirror.js';

export const NO_SLOT = 0xffffffff;
export const SLOT_BOX_WORDS = 6;

const WORDS = clusterStruct.size / 4;
const MIN = clusterStruct.word('min');
const MAX = clusterStruct.word('max');
const LEAST_RADIUS = clusterStruct.word('least_radius');
const GREATEST_RADIUS = clusterStruct.word('greatest_radius');
const LIVE = clusterStruct.word('live');
const SOME_LAYERS = clusterStruct.word('some_layers');
const ALL_LAYERS = clusterStruct.word('all_layers');
const MESH = clusterStruct.word('mesh');
/** Keeps a bound outside the true one when it is narrowed to f32. */
const OUTWARD = 2 ** -22;

const BLANK_CLUSTER = clusterStruct.pack([
  {
    min: [NO_LIMIT, NO_LIMIT, NO_LIMIT],
    max: [-NO_LIMIT, -NO_LIMIT, -NO_LIMIT],
    least_radius: NO_LIMIT,
    all_layers: 0xffffffff,
  },
]);

/** Whether the meshes are so many and small that their clusters will be mostly holes. */
export function isSparse(capacity: number, meshCount: number): boolean {
  return Math.min(meshCount, capacity) >= 256 && capacity < meshCount * CLUSTER_SIZE;
}

/** The pool of clusters and the slots in them. A cluster's summary only grows until it is freed. */
export class Slots {
  readonly clusters: Mirror;
  readonly boxes: Mirror;
  readonly tags: Mirror;
  readonly slotOfId: Mirror;
  /** `boxes` and `lows` are indexed by id rather than by slot. */
  readonly sparse: boolean;
  readonly #boxCount: number;
  /** What narrowing each centre to f32 lost. */
  lows?: Mirror;
  /** The slots in use in each cluster. */
  readonly counts: Uint8Array;
  readonly #allocation: Allocation;
  #free: number[] = [];
  /** Clusters from here on have never been used. */
  #fresh = 0;

  constructor(allocation: Allocation, capacity: number, clusterCount: number, sparse: boolean) {
    this.sparse = sparse;
    this.#boxCount = sparse ? capacity : clusterCount * CLUSTER_SIZE;
    this.clusters = new Mirror(allocation, 'clusters', clusterCount, WORDS);
    this.boxes = new Mirror(allocation, 'slot boxes', this.#boxCount, SLOT_BOX_WORDS);
    this.tags = new Mirror(allocation, 'slot tags', clusterCount * CLUSTER_SIZE, 2);
    this.slotOfId = new Mirror(allocation, 'slots of ids', capacity, 1);
    this.counts = new Uint8Array(clusterCount);
    this.#allocation = allocation;
    this.reset(0);
  }

  get freeClusters(): number {
    return this.#free.length + this.counts.length - this.#fresh;
  }

  makePrecise(): void {
    this.lows ??= new Mirror(this.#allocation, 'slot low parts', this.#boxCount, 3);
  }

  /** Empties everything. About `expected` clusters will be filled next, which is then not tracked. */
  reset(expected: number): void {
    const head = Math.min(expected, this.counts.length);
    this.clusters.words.fill(0, 0, this.#fresh * WORDS);
    this.clusters.touchHead(Math.max(head, this.#fresh));
    this.tags.touchHead(head * CLUSTER_SIZE);
    for (const mirror of [this.boxes, this.lows])
      mirror?.touchHead(Math.min(head * CLUSTER_SIZE, this.#boxCount));
    this.slotOfId.words.fill(NO_SLOT);
    this.slotOfId.touchHead(this.slotOfId.words.length);
    this.counts.fill(0);
    this.#free = [];
    this.#fresh = 0;
  }

  /** Brings what an edit of these ids touches into the cache. It overwrites `ids`. */
  prefetch(ids: Uint32Array, count: number): void {
    // A sparse scene is small, and its boxes are not where this would look.
    if (this.sparse) return;
    const slots = this.slotOfId.words;
    for (let i = 0; i < count; i++) ids[i] = slots[ids[i]];
    for (let i = 0; i < count; i++) if (ids[i] === NO_SLOT) ids[i] = 0;
    this.boxes.prefetch(ids, count);
    this.lows?.prefetch(ids, count);
    for (let i = 0; i < count; i++) ids[i] >>= 6;
    this.clusters.prefetch(ids, count);
  }

  takeCluster(mesh: number): number {
    const cluster = this.#free.pop() ?? this.#fresh++;
    this.clusters.words.set(BLANK_CLUSTER, cluster * WORDS);
    this.clusters.words[cluster * WORDS + MESH] = mesh;
    this.clusters.touch(cluster);
    return cluster;
  }

  freeCluster(cluster: number): void {
    this.clusters.words.set(BLANK_CLUSTER, cluster * WORDS);
    this.clusters.touch(cluster);
    this.counts[cluster] = 0;
    this.#free.push(cluster);
  }

  meshOf(slot: number): number {
    return this.clusters.words[(slot >> 6) * WORDS + MESH];
  }

  layersOf(slot: number): number {
    const { words } = this.clusters;
    const at = (slot >> 6) * WORDS;
    // Most clusters are of one mask, which saves a cache miss.
    if (words[at + SOME_LAYERS] === words[at + ALL_LAYERS]) return words[at + ALL_LAYERS];
    return this.tags.words[slot * 2 + 1];
  }

  isLive(slot: number): boolean {
    return (
      ((this.clusters.words[(slot >> 6) * WORDS + LIVE + ((slot >> 5) & 1)] >>> (slot & 31)) &
        1) ===
      1
    );
  }

  /** Puts an id in the first free slot of a cluster that has one. */
  occupy(cluster: number, id: number, layers: number): number {
    const { words } = this.clusters;
    const live = cluster * WORDS + LIVE;
    const half = words[live] === 0xffffffff ? 1 : 0;
    const free = ~words[live + half];
    const bit = 31 - Math.clz32(free & -free);
    words[live + half] |= 1 << bit;
    this.counts[cluster]++;
    const slot = cluster * CLUSTER_SIZE + half * 32 + bit;
    this.tags.words[slot * 2] = id;
    this.setLayers(slot, layers);
    this.slotOfId.words[id] = slot;
    this.slotOfId.touch(id);
    return slot;
  }

  vacate(id: number): void {
    const slot = this.slotOfId.words[id];
    const cluster = slot >> 6;

    this.clusters.words[cluster * WORDS + LIVE + ((slot >> 5) & 1)] &= ~(1 << (slot & 31));
    this.clusters.touch(cluster);
    this.counts[cluster]--;
    this.slotOfId.words[id] = NO_SLOT;
    this.slotOfId.touch(id);
  }

  setLayers(slot: number, layers: number): void {
    const at = (slot >> 6) * WORDS;
    this.tags.words[slot * 2 + 1] = layers;
    this.tags.touch(slot);
    this.clusters.words[at + SOME_LAYERS] |= layers;
    this.clusters.words[at + ALL_LAYERS] &= layers;
    this.clusters.touch(slot >> 6);
  }

  /** Whether a centre lies within a cluster's bounds. */
  covers(cluster: number, box: Float64Array): boolean {
    const { floats } = this.clusters;
    const at = cluster * WORDS;
    for (let axis = 0; axis < 3; axis++) {
      if (box[axis] < floats[at + MIN + axis] || box[axis] > floats[at + MAX + axis]) return false;
    }
    return true;
  }

  /** Stores a centre and extents, and returns by what fraction that grew the cluster, up to 1. */
  setBox(slot: number, box: Float64Array): number {
    const index = this.sparse ? this.tags.words[slot * 2] : slot;
    const stored = this.boxes.floats;
    for (let i = 0; i < SLOT_BOX_WORDS; i++) stored[index * SLOT_BOX_WORDS + i] = box[i];
    this.boxes.touch(index);
    if (this.lows) {
      for (let axis = 0; axis < 3; axis++)
        this.lows.floats[index * 3 + axis] = box[axis] - Math.fround(box[axis]);
      this.lows.touch(index);
    }
    return box[3] < 0 ? 0 : this.#enclose(slot, box);
  }

  #enclose(slot: number, box: Float64Array): number {
    const summary = this.clusters.floats;
    const at = (slot >> 6) * WORDS;
    let growth = 0;
    let size = 0;
    for (let axis = 0; axis < 3; axis++) {
      const center = box[axis];
      const extent = box[axis + 3];

      const reach = extent + (Math.abs(center) + extent) * OUTWARD;
      const under = summary[at + MIN + axis] - Math.fround(center - reach);
      const over = Math.fround(center + reach) - summary[at + MAX + axis];
      if (under > 0) summary[at + MIN + axis] = center - reach;
      if (over > 0) summary[at + MAX + axis] = center + reach;
      growth += (under > 0 ? under : 0) + (over > 0 ? over : 0);
      size += summary[at + MAX + axis] - summary[at + MIN + axis];
    }

    const radius = Math.fround(Math.sqrt(box[3] * box[3] + box[4] * box[4] + box[5] * box[5]));
    const smallest = radius < summary[at + LEAST_RADIUS];
    const largest = radius > summary[at + GREATEST_RADIUS];
    if (smallest) summary[at + LEAST_RADIUS] = radius;
    if (largest) summary[at + GREATEST_RADIUS] = radius;
    if (growth > 0 || smallest || largest) this.clusters.touch(slot >> 6);
    return growth < size ? growth / size : 1;
  }
}
