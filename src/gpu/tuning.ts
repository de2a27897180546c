/** How work is shared among threads. Results never depend on it. */
export interface Tuning {
  /** Whether a cull and a sort take the form whose workgroups cooperate. */
  readonly barriers: boolean;
  /** Threads that walk through memory side by side: see shaders/gpu/spread.wgsl. */
  readonly team: number;
  /** Items a thread, in kernels that do little for each. */
  readonly light: number;
  /** Words a thread, in a scatter. */
  readonly scattered: number;
  /** Instances a thread if all are visible, in kernels that take only those that are. */
  readonly listed: number;
  /** The same for the indices of merged meshes. */
  readonly merged: number;
  /** The most tiles of a sort, in multiples of 8. Each has a workgroup, or without barriers a thread. */
  readonly tiles: number;
  /** The most threads that share a view's meshlets. */
  readonly expanders: number;
  /** Boxes a thread, in multiples of 4. `marked` is at most 32. */
  readonly classified: number;
  readonly marked: number;
  readonly united: number;
  /** Clusters a thread, in a list query through a tree. */
  readonly clusters: number;
  /** A search with fewer probes takes as long as one with this many. */
  readonly leastProbes: number;
  /** The fewest searches a workgroup, in the pass that finishes the long ones. */
  readonly finished: number;
  /** The most box tests that one dispatch of a search may take. A watchdog allows it about two seconds. */
  readonly searchTests: number;
}

/** A GPU wants many threads, to hide latency. */
const HARDWARE: Tuning = {
  barriers: true,
  team: 32,
  light: 2,
  scattered: 4,
  listed: 8,
  merged: 32,
  tiles: Infinity,
  expanders: 65536,
  classified: 4,
  marked: 4,
  united: 64,
  clusters: 1,
  leastProbes: 1024,
  finished: 1,
  searchTests: 2 ** 29,
};

/** On a CPU, a barrier or the start of a thread costs as much as many tests. */
const SOFTWARE: Tuning = {
  barriers: false,
  team: 8,
  light: 32,
  scattered: 512,
  listed: 512,
  merged: 2048,
  tiles: 64,
  expanders: 1024,
  classified: 128,
  marked: 32,
  united: 128,
  clusters: 4,
  leastProbes: 1,
  finished: 16,
  searchTests: 2 ** 29,
};

export function tuningOf(device: GPUDevice): Tuning {
  return device.adapterInfo.isFallbackAdapter ? SOFTWARE : HARDWARE;
}
