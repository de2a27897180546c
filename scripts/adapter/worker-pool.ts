// Test files share a worker, so that they share compiled shaders. But a software adapter maps memory for each
// pipeline or bind group, and crashes when the process reaches Linux's limit of 65,530 mappings.

import type { ChildProcess } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { ForksPoolWorker, type PoolRunnerInitializer } from 'vitest/node';

/** It leaves room for the hungriest file. */
const MOST_MAPPINGS = 25_000;
const NAME = 'renewed-forks';

class RenewedWorker extends ForksPoolWorker {
  override readonly name = NAME;

  canReuse(): boolean {
    if (process.platform !== 'linux') return true;
    const { pid } = this['fork'] as ChildProcess;
    const mappings = readFileSync(`/proc/${pid}/maps`, 'latin1').split('\n');
    return mappings.length < MOST_MAPPINGS;
  }
}

/** Vitest's `forks`, with a new worker in place of one that is near that limit. */
export const renewedForks: PoolRunnerInitializer = {
  name: NAME,
  createPoolWorker: (options) => new RenewedWorker(options),
};
