// Runs the GPU tests on wgpu and naga, through Deno over lavapipe. Arguments go to Vitest.

import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { condaPrefix } from './adapter/conda.js';
import { setup } from './adapter/setup.js';

process.env.WEBGPU_CULL_ADAPTER ??= 'lavapipe';
setup();
const deno = join(condaPrefix('deno', ['deno=2.8']), 'bin/deno');
const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--configLoader', 'runner'];
const config = ['--config', 'test/wgpu/deno.config.ts', ...process.argv.slice(2)];
const { status } = spawnSync(
  deno,
  ['run', '--allow-all', '--unstable-webgpu', '--no-lock', ...vitest, ...config],
  { stdio: 'inherit', env: { ...process.env, DENO_NO_UPDATE_CHECK: '1' } },
);
process.exitCode = status ?? 1;
