// Compiles pipelines ahead of their use.

import { runInSlices, type Steps } from '../slices.js';
import type { Kernel } from './kernel.js';
import { tuningOf } from './tuning.js';

/** Kernels, with the constants that they will be dispatched with. */
export interface Variants {
  readonly kernels: readonly Kernel[];
  readonly constants: object;
}

export function areCompiled(device: GPUDevice, all: readonly Variants[]): boolean {
  const tuning = tuningOf(device);
  return all.every(({ kernels, constants }) =>
    kernels.every((kernel) => kernel.isCompiled(device, tuning, constants)),
  );
}

/** Some implementations parse a shader in the call, so the calls are spread over tasks. */
export async function compile(device: GPUDevice, all: readonly Variants[]): Promise<void> {
  if (areCompiled(device, all)) return;
  const tuning = tuningOf(device);
  const outcomes: Promise<Error | void>[] = [];
  function* begin(): Steps {
    for (const { kernels, constants } of all) {
      for (const kernel of kernels) {
        outcomes.push(kernel.warmUp(device, tuning, constants).catch((error: Error) => error));
        yield;
      }
    }
  }
  await runInSlices(begin(), () => false);
  const failure = (await Promise.all(outcomes)).find(Boolean);
  if (failure) throw failure;
}
