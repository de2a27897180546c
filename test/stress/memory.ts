import { setTimeout } from 'node:timers/promises';

export const MIB = 2 ** 20;

/** Main memory in use after garbage collection. Needs `--expose-gc`. */
export async function settledMemory(): Promise<NodeJS.MemoryUsage> {
  // Native wrappers are freed by finalizers, which run between collections.
  for (let round = 0; round < 3; round++) {
    globalThis.gc!();
    await setTimeout(10);
  }
  return process.memoryUsage();
}
