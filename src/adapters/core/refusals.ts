// Why the engine draws a mesh itself. These reasons hold in every engine.

import { CullError } from '../../index.js';

/** Both are clauses about one mesh, in lower case. */
export interface Refusal {
  readonly reason: string;
  readonly remedy: string;
}

interface Explanation<Mesh> extends Refusal {
  readonly objects: Mesh[];
}

export const refusal = (reason: string, remedy = 'there is no remedy'): Refusal => ({
  reason,
  remedy,
});

export const SWITCHED_OFF = refusal(
  'its culling is switched off',
  'configure it with enabled: true',
);
export const FEW_INSTANCES = refusal(
  'it has too few instances to gain',
  'lower minInstances, or configure it with enabled: true',
);
export const NO_INSTANCES = refusal('it has no instances', 'add some');
export const UNKNOWN_BOUNDS = refusal(
  'its bounds are not known',
  'if its vertices move, give it a margin',
);
export const READS_INDEX = refusal(
  "its shader reads the instance's index",
  'pass what it looks up as an attribute of each instance',
);
export const MOVES_VERTICES = refusal('its shader may move vertices', 'give it a margin');
export const PROJECTIVE = refusal('its world matrix is projective', 'make its last row 0, 0, 0, 1');
export const UNFOLLOWED_DRAW = refusal(
  'a hook or an add-on changed how it was drawn',
  'make such changes before the render',
);
export const COMPILING = refusal(
  'its kernels are still being compiled',
  'await ready(), or render on',
);
const NO_MEMORY = refusal('the device had no memory for it', 'free some, and it is tried again');
export const NO_WEBGPU = refusal(
  'the engine is not on WebGPU, or differs from the tested versions',
  'use WebGPU, and see the warning in the console if there is one',
);

export const lacksMemory = (error: unknown): boolean =>
  error instanceof CullError ? error.code === 'out-of-memory' : error instanceof RangeError;

/** For an error of the device's or of ours. */
export function failureOf(error: Error): Refusal {
  if (lacksMemory(error)) return NO_MEMORY;
  const isOverLimit = error instanceof CullError && error.code === 'limit-exceeded';
  return isOverLimit
    ? refusal(error.message, 'split it, or request higher limits')
    : refusal(error.message);
}

/** Groups meshes by their refusal, the most first. */
export function explain<Mesh>(
  meshes: Iterable<Mesh>,
  refusalOf: (mesh: Mesh) => Refusal | undefined,
): Explanation<Mesh>[] {
  const byReason = new Map<string, Explanation<Mesh>>();
  for (const mesh of meshes) {
    const found = refusalOf(mesh);
    if (!found) continue;
    if (!byReason.has(found.reason)) byReason.set(found.reason, { ...found, objects: [] });
    byReason.get(found.reason)!.objects.push(mesh);
  }
  return [...byReason.values()].sort((a, b) => b.objects.length - a.objects.length);
}
