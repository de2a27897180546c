import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** A Vulkan driver's manifest, and a folder with a Vulkan loader for it. */
export interface Driver {
  readonly manifest: string;
  readonly loaderDirectory: string;
}

/** Where downloaded drivers are kept. */
export function cacheDirectory(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'webgpu-cull');
}

/** Writes to stderr, so that a script's own output stays clean. */
export function say(message: string): void {
  console.error(`[adapter] ${message}`);
}

/** Runs a program quietly. If it fails, throws with its output and the remedy. */
export function run(program: string, args: string[], cwd: string, remedy: string): void {
  const { error, status, stdout, stderr } = spawnSync(program, args, { cwd, encoding: 'utf8' });
  if (status === 0) return;
  const output = error?.message ?? stdout + stderr;
  throw new Error(`\`${program} ${args.join(' ')}\` failed:\n${output}\n${remedy}`);
}
