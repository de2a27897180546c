/** How work is shared among threads. Results never depend on it. */
export interface Tuning {
  /** Whether a cull takes the form whose workgroups cooperate. */
  readonly barriers: boolean;
  /** Threads that walk through memory side by side: see shaders/gpu/spread.wgsl. */
  readonly team: number;
  /** Items a thread, in kernels that do little for each. */
  readonly light: number;
  /** Instances a thread if all are visible, in kernels that take only those that are. */
  readonly listed: number;
  /** The same for the indices of merged meshes. */
  readonly merged: number;
  /** The most threads that count a sort's digits. A software adapter pays dearly for idle ones. */
  readonly counters: number;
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
  listed: 8,
  merged: 32,
  counters: Infinity,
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
  listed: 512,
  merged: 2048,
  counters: 256,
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
