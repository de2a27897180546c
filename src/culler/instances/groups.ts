import type { Allocation } from '../../gpu/allocation.js';
import { GROUP_SIZE } from '../../kernels/culler/layout.js';
import { Mirror } from './mirror.js';
import type { Regions } from './regions.js';

export function groupCountFor(clusterCount: number, meshCount: number): number {
  // No buffer is smaller than eight runs, and the shader goes by its length.
  return Math.max(Math.min(meshCount, clusterCount) + Math.ceil(clusterCount / GROUP_SIZE), 8);
}

/** The order in which the GPU lists clusters: mesh by mesh, in groups that one thread can count. */
export class Groups {
  readonly count: number;
  readonly order: Mirror;
  /** Two words each: where a run starts, and its length. */
  readonly groups: Mirror;
  readonly meshGroups: Mirror;
  readonly #meshCount: number;
  #version = 0;

  constructor(allocation: Allocation, clusterCount: number, meshCount: number) {
    this.count = groupCountFor(clusterCount, meshCount);
    this.order = new Mirror(allocation, 'cluster order', clusterCount, 1);
    this.groups = new Mirror(allocation, 'groups', this.count, 2);
    this.meshGroups = new Mirror(allocation, 'groups of meshes', meshCount, 2);
    this.#meshCount = meshCount;
  }

  follow(regions: Regions): void {
    if (this.#version === regions.version) return;
    this.#version = regions.version;
    const order = this.order.words;
    const groups = this.groups.words.fill(0);
    let rank = 0;
    let group = 0;
    const append = (clusters: readonly number[]): void => {
      for (const cluster of clusters) order[rank++] = cluster;
    };
    for (let mesh = 0; mesh < this.#meshCount; mesh++) {
      const firstRank = rank;
      regions.clustersOf(mesh, append);
      this.meshGroups.words[mesh * 2] = group;
      this.meshGroups.words[mesh * 2 + 1] = Math.ceil((rank - firstRank) / GROUP_SIZE);
      for (let first = firstRank; first < rank; first += GROUP_SIZE, group++) {
        groups[group * 2] = first;
        groups[group * 2 + 1] = Math.min(GROUP_SIZE, rank - first);
      }
    }
    this.order.touchHead(rank);
    this.groups.touchHead(this.count);
    this.meshGroups.touchHead(this.#meshCount);
  }
}
