import {
  type Cut,
  cutAt,
  middleRun,
  POINT_LABEL,
  POINT_NUMBERS,
  sortIntoRuns,
} from '../../cpu/spatial-sort.js';
import { CLUSTER_SIZE } from '../../kernels/culler/layout.js';
import type { Placements } from './placements.js';
import { NO_SLOT, type Slots } from './slots.js';

/** Sorting leaves a few slots free in each cluster, so that arrivals find room where they belong. */
const CLUSTER_FILL = 60;
/** A region is what is sorted in one go: about a millisecond's work. */
const REGION_CLUSTERS = 64;
const MAX_REGION_CLUSTERS = 3 * REGION_CLUSTERS;
/** A smaller region joins its neighbour, which bounds the slots lost to part-filled clusters. */
const MIN_REGION_COUNT = 512;
/** How far along the order an arrival looks for room before it takes any. */
const NEARBY_CLUSTERS = 4;
/** Wear is counted in instances; at half of its own count a region is due for sorting. */
const WEAR_OF_LEAVING = 1 / 8;
const WEAR_OF_DOUBLING = CLUSTER_SIZE;

/** Enough for any arrangement of the instances, with room left for holes. */
export function clusterPoolSize(capacity: number, meshCount: number): number {
  return Math.ceil((capacity * 1.25) / CLUSTER_SIZE) + Math.min(meshCount, capacity) + 1;
}

interface Region {
  readonly mesh: number;
  readonly clusters: number[];
  /** `cuts[i]` lies before cluster i. Clusters added since the sort have none. */
  readonly cuts: Cut[];
  count: number;
  wear: number;
  parent?: Fork;
}

interface Fork {
  readonly cut: Cut;
  readonly children: [Node, Node];
  parent?: Fork;
}

type Node = Region | Fork;

/**
 * Decides which cluster each instance is in. Each mesh has a k-d tree whose leaves are regions of
 * clusters. Edits keep the bounds right by growing them; sorting a region makes them tight again.
 */
export class Regions {
  /** Rises whenever a cluster is taken or freed. */
  version = 0;
  readonly #slots: Slots;
  readonly #placements: Placements;
  readonly #batch = new Uint32Array(CLUSTER_SIZE);
  readonly #batchLayers = new Uint32Array(CLUSTER_SIZE);
  readonly #roots: (Node | undefined)[];
  readonly #regionOf: Region[];
  readonly #worn = new Set<Region>();
  readonly #box = new Float64Array(6);
  /** Each id's layers while it is between slots. */
  readonly #layers: Uint32Array;

  constructor(slots: Slots, placements: Placements, capacity: number, meshCount: number) {
    this.#slots = slots;
    this.#placements = placements;
    this.#roots = Array.from({ length: meshCount });
    this.#regionOf = Array.from({ length: slots.counts.length });
    this.#layers = new Uint32Array(capacity);
  }

  /** Replaces everything with ids 0 to `count`, of which `meshCounts` are of each mesh. */
  load(
    meshCounts: Uint32Array,
    count: number,
    meshIds?: ArrayLike<number>,
    layers?: ArrayLike<number>,
  ): void {
    const next = new Uint32Array(meshCounts.length);
    for (let mesh = 1; mesh < next.length; mesh++)
      next[mesh] = next[mesh - 1] + meshCounts[mesh - 1];
    const points = new Float32Array(count * POINT_NUMBERS);
    for (let id = 0; id < count; id++) {
      const mesh = meshIds ? meshIds[id] : 0;
      this.#setPoint(points, next[mesh]++, id, mesh);
    }
    if (layers) this.#layers.set(layers);
    else this.#layers.fill(1, 0, count);

    this.#slots.reset(meshCounts.reduce((sum, n) => sum + Math.ceil(n / CLUSTER_FILL), 0));
    this.#worn.clear();
    this.version++;
    meshCounts.forEach((n, mesh) => {
      this.#roots[mesh] = n > 0 ? this.#build(mesh, points, next[mesh] - n, next[mesh]) : undefined;
    });
  }

  /** Adds an id, or follows a change to its matrix or mesh. */
  place(id: number, mesh: number, layers: number): void {
    const slots = this.#slots;
    const slot = slots.slotOfId.words[id];
    const box = this.#box;
    this.#placements.worldBox(id, mesh, box);
    if (slot !== NO_SLOT && slots.meshOf(slot) === mesh && slots.covers(slot >> 6, box)) {
      if (layers !== slots.layersOf(slot)) slots.setLayers(slot, layers);
      this.#wearOut(this.#regionOf[slot >> 6], slots.setBox(slot, box) * WEAR_OF_DOUBLING);
      return;
    }
    const left = slot === NO_SLOT ? undefined : this.#leave(id);
    this.#insert(id, mesh, layers);
    if (left) this.#mergeIfSmall(left);
  }

  remove(id: number): void {
    this.#mergeIfSmall(this.#leave(id));
  }

  /** Sorts the regions that have been due longest, until about `budget` instances are done. */
  sortWorn(budget: number): void {
    let left = budget;
    for (const region of this.#worn) {
      if (left <= 0) return;
      left -= Math.max(region.count, CLUSTER_SIZE);
      this.#sort(region);
    }
  }

  /** A mesh's clusters, neighbours together. */
  clustersOf(mesh: number, visit: (clusters: readonly number[]) => void): void {
    this.#eachRegion(this.#roots[mesh], (region) => visit(region.clusters));
  }

  #eachRegion(root: Node | undefined, visit: (region: Region) => void): void {
    const stack = root ? [root] : [];
    for (let node = stack.pop(); node; node = stack.pop()) {
      if ('cut' in node) stack.push(node.children[1], node.children[0]);
      else visit(node);
    }
  }

  #setPoint(points: Float32Array, index: number, id: number, mesh: number): void {
    this.#placements.locate(id, mesh, points, index * POINT_NUMBERS);
    points[index * POINT_NUMBERS + POINT_LABEL] = id;
  }

  #build(mesh: number, points: Float32Array, begin: number, end: number): Node {
    const clusterCount = Math.ceil((end - begin) / CLUSTER_FILL);
    if (clusterCount > REGION_CLUSTERS) {
      const middle = begin + (clusterCount >> 1) * CLUSTER_FILL;
      const cut = cutAt(points, begin, end, middle);
      const fork: Fork = {
        cut,
        children: [
          this.#build(mesh, points, begin, middle),
          this.#build(mesh, points, middle, end),
        ],
      };
      for (const child of fork.children) child.parent = fork;
      return fork;
    }

    const region: Region = {
      mesh,
      clusters: [],
      cuts: [],
      count: end - begin,
      wear: 0,
      parent: undefined,
    };
    sortIntoRuns(points, begin, end, CLUSTER_FILL, region.cuts);
    for (let first = begin; first < end; first += CLUSTER_FILL) {
      this.#fill(
        this.#addCluster(region),
        mesh,
        points,
        first,
        Math.min(CLUSTER_FILL, end - first),
      );
    }
    return region;
  }

  #fill(cluster: number, mesh: number, points: Float32Array, first: number, count: number): void {
    const ids = this.#batch;
    const layers = this.#batchLayers;
    for (let i = 0; i < count; i++) ids[i] = points[(first + i) * POINT_NUMBERS + POINT_LABEL];
    for (let i = 0; i < count; i++) layers[i] = this.#layers[ids[i]];
    this.#placements.matrices.prefetch(ids, count);
    this.#slots.slotOfId.prefetch(ids, count);
    for (let i = 0; i < count; i++) {
      this.#placements.worldBox(ids[i], mesh, this.#box);
      this.#slots.setBox(this.#slots.occupy(cluster, ids[i], layers[i]), this.#box);
    }
  }

  #addCluster(region: Region): number {
    const cluster = this.#slots.takeCluster(region.mesh);
    region.clusters.push(cluster);
    this.#regionOf[cluster] = region;
    this.version++;
    return cluster;
  }

  /** Expects the instance's box in `#box`. */
  #insert(id: number, mesh: number, layers: number): void {
    const box = this.#box;
    let node = (this.#roots[mesh] ??= {
      mesh,
      clusters: [],
      cuts: [],
      count: 0,
      wear: 0,
      parent: undefined,
    });
    while ('cut' in node) node = node.children[box[node.cut.axis] > node.cut.value ? 1 : 0];
    let cluster = this.#clusterWithRoom(node);
    if (cluster === undefined) {
      const overgrown = node.clusters.length >= MAX_REGION_CLUSTERS;
      if (overgrown || this.#slots.freeClusters === 0) {
        this.#makeRoom(overgrown ? node : undefined);
        this.#placements.worldBox(id, mesh, box);
        return this.#insert(id, mesh, layers);
      }
      cluster = this.#addCluster(node);
    }
    node.count++;
    this.#wearOut(
      node,
      this.#slots.setBox(this.#slots.occupy(cluster, id, layers), box) * WEAR_OF_DOUBLING,
    );
  }

  #clusterWithRoom({ clusters, cuts }: Region): number | undefined {
    const { counts } = this.#slots;
    let home = 0;
    for (let end = cuts.length; end - home > 1;) {
      const middle = middleRun(home, end);
      if (this.#box[cuts[middle].axis] > cuts[middle].value) home = middle;
      else end = middle;
    }
    // Flipping low bits of the index visits the siblings first, then the cousins.
    for (let step = 0; step < 2 * NEARBY_CLUSTERS; step++) {
      const index = home ^ step;
      if (index < clusters.length && counts[clusters[index]] < CLUSTER_SIZE) return clusters[index];
    }
    return clusters.findLast((cluster) => counts[cluster] < CLUSTER_SIZE);
  }

  #leave(id: number): Region {
    const region = this.#regionOf[this.#slots.slotOfId.words[id] >> 6];
    this.#slots.vacate(id);
    region.count--;
    this.#wearOut(region, WEAR_OF_LEAVING);
    return region;
  }

  #wearOut(region: Region, wear: number): void {
    if (wear === 0) return;
    region.wear += wear;
    if (region.wear > region.count / 2) this.#worn.add(region);
  }

  #mergeIfSmall(region: Region): void {
    const { parent, mesh, count } = region;
    // Making room for an arrival may have replaced the region already.
    if (region.clusters.length === 0 || count >= (parent ? MIN_REGION_COUNT : 1)) return;
    const ids = this.#dissolve(region);
    if (!parent) {
      this.#roots[mesh] = undefined;
      return;
    }
    this.#replace(mesh, parent, parent.children[parent.children[0] === region ? 1 : 0]);
    for (const id of ids) {
      this.#placements.worldBox(id, mesh, this.#box);
      this.#insert(id, mesh, this.#layers[id]);
    }
  }

  /** Frees a cluster, and then splits the overgrown region if there is one. */
  #makeRoom(overgrown: Region | undefined): void {
    // Sorting full clusters spreads them out, so that takes some from the pool too.
    const needed = overgrown
      ? Math.ceil(overgrown.count / CLUSTER_FILL) - overgrown.clusters.length
      : 1;
    if (this.#slots.freeClusters < needed) this.#reclaim(needed);
    if (overgrown) this.#sort(overgrown);
  }

  /** Sorts the regions with the most holes. The pool is sized so that they always have enough. */
  #reclaim(needed: number): void {
    const spare = (region: Region): number =>
      region.clusters.length - Math.ceil(region.count / CLUSTER_FILL);
    const loose: Region[] = [];
    for (const root of this.#roots)
      this.#eachRegion(root, (region) => spare(region) > 0 && loose.push(region));
    for (const region of loose.sort((a, b) => spare(b) - spare(a))) {
      if (this.#slots.freeClusters >= Math.max(needed, REGION_CLUSTERS)) return;
      this.#sort(region);
    }
  }

  #sort(region: Region): void {
    const { mesh, count } = region;
    const needed = Math.ceil(count / CLUSTER_FILL) - region.clusters.length;
    if (this.#slots.freeClusters < needed) this.#reclaim(needed);
    const points = new Float32Array(count * POINT_NUMBERS);
    this.#dissolve(region).forEach((id, index) => this.#setPoint(points, index, id, mesh));
    this.#replace(mesh, region, this.#build(mesh, points, 0, count));
  }

  /** Frees a region's clusters, and returns the ids that were in them. */
  #dissolve(region: Region): number[] {
    const slots = this.#slots;
    const ids: number[] = [];
    // Backward, as the pool hands clusters out again last in, first out.
    for (const cluster of region.clusters.splice(0).reverse()) {
      for (let slot = cluster * CLUSTER_SIZE, end = slot + CLUSTER_SIZE; slot < end; slot++) {
        if (!slots.isLive(slot)) continue;
        const id = slots.tags.words[slot * 2];
        this.#layers[id] = slots.layersOf(slot);
        ids.push(id);
      }
      slots.freeCluster(cluster);
    }
    this.#worn.delete(region);
    this.version++;
    return ids;
  }

  #replace(mesh: number, old: Node, replacement: Node): void {
    const { parent } = old;
    replacement.parent = parent;
    if (parent) parent.children[parent.children.indexOf(old)] = replacement;
    else this.#roots[mesh] = replacement;
  }
}
