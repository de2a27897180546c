// npm run bench -- [SUITE...] [--count INSTANCES] [--rounds ROUNDS] [--only TEXT]
// --only keeps the cases with that text in their title. Without --rounds, cheap cases take more.
// WEBGPU_CULL_ADAPTER=swiftshader or lavapipe chooses the adapter; without it, the default is used.

import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { cullerSuite } from './culler/suite.js';
import { openDevice, openNullDevice } from './devices.js';
import { drawsSuite } from './draws/suite.js';
import { enginesSuite } from './engines.js';
import { gpuClock } from './gpu-clock.js';
import { exactRounds, formatCount, measure, report } from './harness.js';
import type { Bench, Case, Rounds, Suite } from './harness.js';
import { mergedSuite } from './merged/suite.js';
import { occlusionSuite } from './occlusion/suite.js';
import { queriesSuite } from './queries/suite.js';
import { createScene } from './scene.js';
import type { Scene } from './scene.js';
import { serviceSuite } from './service.js';
import { threeSuite } from './three/suite.js';

const SUITES: Record<string, Suite> = {
  service: serviceSuite,
  culler: cullerSuite,
  occlusion: occlusionSuite,
  draws: drawsSuite,
  queries: queriesSuite,
  three: threeSuite,
  merged: mergedSuite,
  engines: enginesSuite,
};
const SOFTWARE_COUNT = 1_000_000;
const ROUNDS: Rounds = { warmUp: 3, least: 15, most: 301, milliseconds: 2000 };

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
    count: { type: 'string' },
    rounds: { type: 'string' },
    only: { type: 'string', default: '' },
  },
});
const count = values.count === undefined ? undefined : positiveInteger('count', values.count);
const rounds =
  values.rounds === undefined
    ? ROUNDS
    : exactRounds(positiveInteger('rounds', values.rounds), ROUNDS.warmUp);
const known = Object.keys(SUITES);
const chosen = positionals.length > 0 ? positionals : known;
for (const name of chosen) {
  if (!known.includes(name)) refuse(`There is no suite '${name}'; use ${known.join(', ')}`);
}
const isWanted = ({ title }: Case): boolean =>
  title.toLowerCase().includes(values.only.toLowerCase());
const offered = chosen.flatMap((name) => SUITES[name].cases);
if (!offered.some(isWanted)) {
  const titles = offered.map(({ title }) => `\n  ${title}`).join('');
  refuse(`--only is '${values.only}'; pass a part of one of these titles:${titles}`);
}

const device = await openDevice({
  requiredFeatures: ['timestamp-query'],
  dawnFlags: ['disable-dawn-features=timestamp_quantization'],
});
const nullDevice = await openNullDevice();
const clock = gpuClock(device);
console.log(`Adapter: ${device.adapterInfo.device} (${device.adapterInfo.description})`);
console.log(`Host: ${cpus()[0]?.model}, ${availableParallelism()} cores, Node ${process.version}`);
console.log('Medians of interleaved rounds, with outputs checked.\n');

function benchFor({ title }: Case, scene: Scene): Bench {
  const print = (detail: string, body: string): void =>
    console.log(`### ${title}: ${detail}\n\n${body}\n`);
  return {
    device,
    nullDevice,
    gpuClock: clock,
    isSoftware: device.adapterInfo.isFallbackAdapter,
    scene,
    print,
    async compare(comparison) {
      const { warmUp = rounds.warmUp } = comparison;
      const own =
        rounds === ROUNDS && comparison.rounds
          ? exactRounds(comparison.rounds, warmUp)
          : { ...rounds, warmUp };
      const timings = await measure(comparison, own);
      print(comparison.detail, report(comparison.contenders, timings));
      return timings;
    },
  };
}

for (const name of chosen) {
  const cases = SUITES[name].cases.filter(isWanted);
  if (cases.length > 0) console.log(`## ${name}\n`);
  for (const [index, size] of (count ? [count] : SUITES[name].counts).entries()) {
    const due = cases.filter(({ fixedSize }) => index === 0 || !fixedSize);
    if (due.length === 0) break;
    if (!count && size > SOFTWARE_COUNT && device.adapterInfo.isFallbackAdapter) {
      console.log(`${formatCount(size)} are slow on a software adapter; pass --count ${size}.\n`);
      continue;
    }
    let scene: Scene | undefined;
    for (const benchCase of due) {
      const { limits } = benchCase.onNullDevice ? nullDevice : device;
      if (64 * size > limits.maxBufferSize)
        console.log(`${benchCase.title}: ${formatCount(size)} are over the device's limits.\n`);
      else {
        scene ??= createScene(size);
        await benchCase.run(benchFor(benchCase, scene));
      }
    }
  }
}
device.destroy();
nullDevice.destroy();
