import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cacheDirectory, run, say } from './install-tools.js';

const REMEDY = 'Install micromamba (https://mamba.readthedocs.io) and put it on PATH.';

/** A folder in the cache with these packages of conda-forge, which are installed if they are not there. */
export function condaPrefix(name: string, packages: readonly string[], otherwise = ''): string {
  const prefix = join(cacheDirectory(), name);
  const marker = join(prefix, `installed ${packages.join(' ')}`);
  if (existsSync(marker)) return prefix;

  const remedy = `${REMEDY} ${otherwise}`.trim();
  if (spawnSync('micromamba', ['--version']).error)
    throw new Error(`Getting ${name} needs micromamba. ${remedy}`);
  say(`Getting ${name}: installing it from conda-forge into ${prefix}. This happens once.`);
  rmSync(prefix, { recursive: true, force: true });
  mkdirSync(cacheDirectory(), { recursive: true });
  const options = ['--yes', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  run('micromamba', ['create', ...options, ...packages], cacheDirectory(), remedy);
  writeFileSync(marker, '');
  return prefix;
}
