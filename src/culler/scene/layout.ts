import { CullError } from '../../errors.js';
import { alignUp, BINDING_ALIGNMENT, maxBindingBytes } from '../../gpu/buffers.js';
import { MATRIX_BYTES } from '../../validate/matrices.js';

/** The same numbers as in shaders/culler. */
export const CLUSTER_SIZE = 64;
export const MAX_LODS = 8;
export const ARGS_WORDS = 5;
export const ARGS_BYTES = ARGS_WORDS * 4;
export const INVALID_EXTENT = 2 ** 62;
export const DRIVEN = 2 ** 31;
export const DRIVEN_LAYERS = 2 ** 30;
export const SLOT_BOX_BYTES = 24;
export const LOW_PART_BYTES = 12;
/** Stands in for an infinite threshold, as WGSL has none. */
export const NO_LIMIT = 3e38;

/** Slots beyond the capacity, for holes and for meshes to grow into. */
const SLOT_HEADROOM = 1.125;
/** Past this many slots, larger groups cull faster. */
const MANY_SLOTS = 2 ** 21;
const MAX_CAPACITY = 2 ** 24;

/** What the buffers of a scene and its views can hold. */
export interface SceneSizes {
  readonly capacity: number;
  /** Mesh ids are under this. */
  readonly meshCapacity: number;
  /** The most LODs that a mesh has had. */
  readonly lodCount: number;
  /** The batches of meshlets are under this. */
  readonly batchCount: number;
}

export function areSame(a: SceneSizes, b: SceneSizes): boolean {
  return (
    a.capacity === b.capacity &&
    a.meshCapacity === b.meshCapacity &&
    a.lodCount === b.lodCount &&
    a.batchCount === b.batchCount
  );
}

export interface SlotLayout {
  readonly slotCount: number;
  readonly clusterCount: number;
  readonly groupCount: number;
  readonly groupClusters: number;
}

export function slotLayoutFor(capacity: number): SlotLayout {
  const wanted = capacity * SLOT_HEADROOM + CLUSTER_SIZE;
  const groupClusters = wanted > MANY_SLOTS ? 16 : 4;
  const slotCount = alignUp(wanted, groupClusters * CLUSTER_SIZE);
  const clusterCount = slotCount / CLUSTER_SIZE;
  return { slotCount, clusterCount, groupCount: clusterCount / groupClusters, groupClusters };
}

export function checkLimits(device: GPUDevice, capacity: number, meshCount: number): void {
  const limit = Math.min(Math.floor(device.limits.maxBufferSize / MATRIX_BYTES), MAX_CAPACITY);
  // The documented limit, which leaves more room than the slots take.
  const clusters = Math.ceil((capacity * 1.25) / CLUSTER_SIZE) + Math.min(meshCount, capacity) + 1;
  const boxBytes = clusters * CLUSTER_SIZE * SLOT_BOX_BYTES;
  if (capacity <= limit && boxBytes <= maxBindingBytes(device)) return;
  const cause =
    capacity > limit
      ? `capacity is ${capacity}, over this device's limit of ${limit}`
      : `a capacity of ${capacity} with ${meshCount} meshes is too much for this device`;
  const binding = boxBytes + BINDING_ALIGNMENT;
  const request = `, or request a maxBufferSize of ${Math.max(capacity * MATRIX_BYTES, binding)} and a maxStorageBufferBindingSize of ${binding}`;
  throw new CullError(
    'limit-exceeded',
    `${cause}; use several cullers${capacity > MAX_CAPACITY ? '' : request}`,
  );
}
