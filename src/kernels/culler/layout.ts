import source from '../../../shaders/kernels/culler/test-instances.wgsl?kernel';
import { Struct } from '../../gpu/structs.js';

/** The same numbers as in shaders/kernels/culler. */
export const CLUSTER_SIZE = 64;
export const GROUP_SIZE = 32;
export const MAX_LODS = 8;
export const VIEWS_A_BATCH = 8;
export const ARGS_WORDS = 5;
export const ARGS_BYTES = ARGS_WORDS * 4;
export const INVALID_EXTENT = 2 ** 62;
/** Stands in for an infinite threshold, as WGSL has none. */
export const NO_LIMIT = 3e38;

export const clusterStruct = new Struct(source, 'Cluster');
export const meshStruct = new Struct(source, 'MeshRecord');
export const cameraStruct = new Struct(source, 'Camera');
export const countersStruct = new Struct(source, 'Counters');

/** How the passes over clusters are shared among threads. */
export interface Schedule {
  readonly clustersAThread: number;
  /** Threads that share the slots of one cluster. */
  readonly lanes: number;
  /**
   * Threads for a pass over the surviving clusters, whose number only the GPU knows. They loop,
   * which costs less than an indirect dispatch: that is validated by a hidden dispatch of its own.
   */
  readonly threads: number;
}

/** A GPU wants many threads to hide latency. On a CPU, starting one costs as much as many tests. */
export function scheduleFor(device: GPUDevice, clusterCount: number): Schedule {
  if (device.adapterInfo.isFallbackAdapter)
    return { clustersAThread: 16, lanes: 1, threads: Math.min(clusterCount, 512) };
  return {
    clustersAThread: 1,
    lanes: 4,
    threads: Math.max(clusterCount, Math.min(clusterCount * 4, 16384)),
  };
}
