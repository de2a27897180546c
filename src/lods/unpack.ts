import type { PackedChain } from './messages.js';
import type { ChainLod, LodChain } from './types.js';

/** Gives the worker's levels their ranges and thresholds. */
export function unpack({ bounds, indices, counts, errors }: PackedChain, pixels: number): LodChain {
  const { min, max } = bounds;
  const diameter = Math.hypot(max.x - min.x, max.y - min.y, max.z - min.z);
  const partCount = counts.length / errors.length;
  let end = 0;
  const lods = errors.map((_, level): ChainLod => {
    const parts = counts.slice(level * partCount, (level + 1) * partCount).map((indexCount) => {
      end += indexCount;
      return { firstIndex: end - indexCount, indexCount };
    });
    if (level === errors.length - 1) return { parts };
    return { parts, minPixels: (pixels * diameter) / errors[level + 1] };
  });
  return { bounds, indices, lods, errors };
}
