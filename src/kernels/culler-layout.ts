import source from '../../shaders/kernels/culler/test-instances.wgsl?kernel';
import { Struct } from '../gpu/structs.js';

/** The same numbers as in shaders/kernels/culler. */
export const CLUSTER_SIZE = 64;
export const GROUP_SIZE = 32;
export const MAX_LODS = 8;
export const VIEWS_A_BATCH = 8;
export const ARGS_WORDS = 5;
export const INVALID_EXTENT = 2 ** 62;
/** Stands in for an infinite threshold, as WGSL has none. */
export const NO_LIMIT = 3e38;

export const clusterStruct = new Struct(source, 'Cluster');
export const meshStruct = new Struct(source, 'MeshRecord');
export const cameraStruct = new Struct(source, 'Camera');
export const countersStruct = new Struct(source, 'Counters');

/**
 * Threads for a pass over the surviving clusters, whose number only the GPU knows. They loop, which
 * costs less than an indirect dispatch: that is validated by a hidden dispatch of its own.
 */
export function survivorThreads(clusterCount: number): number {
  return Math.max(Math.ceil(clusterCount / 6), Math.min(clusterCount * 4, 2048));
}
