import type { BoxArray } from './box-array.js';
import { MAX_MAGNITUDE } from '../../validate/arguments.js';
import { CLUSTER_LEAVES, firstLeaf, LEAF_SIZE } from '../tree-layout.js';
import { POINT_LABEL, POINT_NUMBERS, sortIntoRuns } from './spatial-sort.js';

/** The indices of min-max boxes, in an order that makes every node of the tree compact. */
function spatialOrder(corners: Float32Array | Float64Array): Uint32Array {
  const count = corners.length / 6;
  const points = new Float32Array(count * POINT_NUMBERS);
  for (let i = 0; i < count; i++) {
    for (let axis = 0; axis < 3; axis++) {
      const center = (corners[i * 6 + axis] + corners[i * 6 + axis + 3]) / 2;
      points[i * POINT_NUMBERS + axis] = Math.abs(center) <= MAX_MAGNITUDE ? center : 0;
    }
    points[i * POINT_NUMBERS + POINT_LABEL] = i;
  }
  sortIntoRuns(points, 0, count, LEAF_SIZE);
  const order = new Uint32Array(count);
  for (let i = 0; i < count; i++) order[i] = points[i * POINT_NUMBERS + POINT_LABEL];
  return order;
}

/** Bounds over the slots of a box array: see tree-layout.ts. */
export class BoxTree {
  readonly firstLeaf: number;
  /** Six numbers a node, min then max. */
  readonly bounds: Float64Array;
  /** The lowest index under each node, which settles ties without visiting them all. */
  readonly lowestIndex: Uint32Array;
  readonly boxes: BoxArray;

  constructor(boxes: BoxArray) {
    this.boxes = boxes;
    this.firstLeaf = firstLeaf(boxes.count);
    this.bounds = new Float64Array(this.firstLeaf * 2 * 6);
    this.lowestIndex = new Uint32Array(this.firstLeaf * 2);
  }

  /** `unread` holds the boxes if the array has not been written yet. */
  sort(unread?: Float32Array): void {
    this.boxes.rearrange(spatialOrder(unread ?? this.boxes.corners), unread);
    this.fitAll();
  }

  fitAll(): void {
    for (let node = this.firstLeaf * 2 - 1; node >= 1; node--) this.#fit(node);
  }

  /** Follows a change to one slot. */
  fitSlot(slot: number): void {
    for (let node = this.firstLeaf + Math.floor(slot / LEAF_SIZE); node >= 1; node >>= 1)
      this.#fit(node);
  }

  /** The sum of each cluster's sides. */
  clusterSizes(): number[] {
    const length = Math.ceil(this.boxes.count / LEAF_SIZE / CLUSTER_LEAVES);
    const { bounds } = this;
    return Array.from({ length }, (_, cluster) => {
      const at = (this.firstLeaf / CLUSTER_LEAVES + cluster) * 6;
      return (
        bounds[at + 3] -
        bounds[at] +
        bounds[at + 4] -
        bounds[at + 1] +
        bounds[at + 5] -
        bounds[at + 2]
      );
    });
  }

  #fit(node: number): void {
    const { bounds, boxes } = this;
    const isLeaf = node >= this.firstLeaf;
    const first = isLeaf ? (node - this.firstLeaf) * LEAF_SIZE : node * 2;
    const end = isLeaf ? Math.min(first + LEAF_SIZE, boxes.count) : first + 2;
    const parts = isLeaf ? boxes.corners : bounds;
    const indices = isLeaf ? boxes.order! : this.lowestIndex;
    for (let axis = 0; axis < 3; axis++) {
      let min = Infinity;
      let max = -Infinity;
      for (let part = first; part < end; part++) {
        min = Math.min(min, parts[part * 6 + axis]);
        max = Math.max(max, parts[part * 6 + axis + 3]);
      }
      bounds[node * 6 + axis] = min;
      bounds[node * 6 + axis + 3] = max;
    }
    let lowest = boxes.count;
    for (let part = first; part < end; part++) if (indices[part] < lowest) lowest = indices[part];
    this.lowestIndex[node] = lowest;
  }
}
