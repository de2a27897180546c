// Runs a TypeScript file with a WebGPU adapter: tsx scripts/launch.ts FILE [ARGUMENTS].
// In that file 'webgpu-cull' is the built package, as it is for users.

import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { say } from './adapter/install-tools.js';
import { setup } from './adapter/setup.js';

try {
  setup();
} catch (error) {
  say((error as Error).message);
  process.exit(1);
}

const tsconfig = fileURLToPath(new URL('../tsconfig.build.json', import.meta.url));
const { status, signal } = spawnSync(
  process.execPath,
  ['--import', 'tsx', ...process.argv.slice(2)],
  { stdio: 'inherit', env: { ...process.env, TSX_TSCONFIG_PATH: tsconfig } },
);
if (signal) console.error(`${process.argv[2]} ended on ${signal}`);
process.exitCode = status ?? 1;
