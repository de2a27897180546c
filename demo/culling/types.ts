/** What culling did in one frame. A figure that the method does not have is left out. */
export interface Counts {
  readonly total: number;
  readonly drawn: number;
  readonly byLod: readonly number[];
  readonly outside?: number;
  readonly hidden?: number;
  readonly cpuMilliseconds?: number;
  readonly gpuMilliseconds?: number;
}
