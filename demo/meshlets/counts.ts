import type { MeshletStats, ViewStats } from 'webgpu-cull';

/** What culling did in one frame. */
export interface Counts {
  /** Every sculpture is in one of these. Only the meshlets of the drawn ones are counted. */
  readonly sculptures: Record<'drawn' | 'outside' | 'tooFar' | 'hidden', number>;
  readonly meshlets: MeshletStats;
  readonly glass: number;
  readonly indirectDraws: number;
  readonly gpuMilliseconds?: number;
}

/** From the stats of the view that draws the sculptures, of which there are `total`. */
export function sculptureCounts(
  { visible, rejected, overflow }: ViewStats,
  total: number,
): Counts['sculptures'] {
  const { distance, occlusion } = rejected;
  // `rejected.frustum` counts orbs too, as the frustum is tested before the layers.
  const outside = total - visible - overflow - distance - occlusion;
  return { drawn: visible, outside, tooFar: distance, hidden: occlusion };
}
