import { spawnSync } from 'node:child_process';

/** Runs Node with TypeScript support from the repository root. A hang ends on SIGTERM. */
export function runNode(args: string[], env: NodeJS.ProcessEnv = {}) {
  return spawnSync(process.execPath, ['--import', 'tsx', ...args], {
    env: { ...process.env, ...env },
    encoding: 'utf8',
    timeout: 60_000,
  });
}
