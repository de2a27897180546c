// npm run bench -- [SUITE...] [--count INSTANCES] [--rounds ROUNDS]
// WEBGPU_CULL_ADAPTER=swiftshader or lavapipe chooses the adapter; without it, the default is used.

import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { requestDevice } from 'webgpu-cull/node';
import { measure, report } from './harness.js';
import type { Bench } from './harness.js';
import { benchService } from './service.js';

const SUITES: Record<string, (bench: Bench) => Promise<void>> = {
  service: benchService,
};

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

function positiveInteger(name: string, text: string): number {
  const value = Number(text);
  if (!Number.isInteger(value) || value < 1) refuse(`--${name} is ${text}; pass 1, 2, 3 or more`);
  return value;
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    count: { type: 'string', default: '1000000' },
    rounds: { type: 'string', default: '15' },
  },
});
const count = positiveInteger('count', values.count);
const rounds = positiveInteger('rounds', values.rounds);
const known = Object.keys(SUITES);
const chosen = positionals.length > 0 ? positionals : known;
for (const name of chosen) {
  if (!known.includes(name)) refuse(`There is no suite '${name}'; use ${known.join(', ')}`);
}

const device = await requestDevice();
// Invalid work is skipped, and would look fast.
device.addEventListener('uncapturederror', ({ error }) => {
  console.error(`GPU error; disregard these figures: ${error.message}`);
  process.exitCode = 1;
});
console.log(`Adapter: ${device.adapterInfo.device} (${device.adapterInfo.description})`);
console.log(`Host: ${cpus()[0]?.model}, ${availableParallelism()} cores, Node ${process.version}`);
console.log(`Medians of ${rounds} interleaved rounds, with outputs checked.\n`);

for (const name of chosen) {
  console.log(`## ${name}\n`);
  await SUITES[name]({
    device,
    count,
    async compare(comparison) {
      const timings = await measure(comparison.contenders, rounds, comparison.repeats);
      console.log(report(comparison, timings));
    },
  });
}
device.destroy();
