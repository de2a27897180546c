import { createBoundsService } from 'webgpu-cull';
import type { BoundsService, Hits, Neighbors } from 'webgpu-cull';
import { createRandom } from '../../test/support/random.js';
import { exactRounds, formatCount, measure, report } from '../harness.js';
import type { Bench, Contender } from '../harness.js';
import { WORLD_SIZE } from '../scene.js';
import { GPU_SAMPLE, gpuScanner, PROBE_NUMBERS, scanOnCpu, searchBvh } from './baselines.js';
import type { ProbeKind } from './baselines.js';
import { preparedSet, worldOf } from './world.js';

const PROBES = 4096;
const CPU_SAMPLE = 8;
/** Brute force is too slow for more. */
const ROUNDS = exactRounds(7, 2);
const TOLERANCE = 0.002;

/** From all over the scene. Rays run nearly level, so that few leave it at once. */
export function createProbes(kind: ProbeKind): Float32Array {
  const random = createRandom(3);
  const probe = (): number[] => {
    const origin = WORLD_SIZE.map((size) => size * random.range(-0.5, 0.5));
    if (kind === 'points') return origin;
    const yaw = random.range(0, 2 * Math.PI);
    const pitch = random.range(-0.2, 0.2);
    const level = Math.cos(pitch);
    return [...origin, level * Math.cos(yaw), Math.sin(pitch), level * Math.sin(yaw)];
  };
  return Float32Array.from(Array.from({ length: PROBES }, probe).flat());
}

/** Compares as many as both have. */
function checkDistances(found: ArrayLike<number>, expected: ArrayLike<number>): void {
  for (let probe = 0; probe < Math.min(found.length, expected.length); probe++) {
    if (found[probe] !== expected[probe] && !(Math.abs(found[probe] - expected[probe]) < TOLERANCE))
      throw new Error(`probe ${probe} found a box at ${found[probe]}, not ${expected[probe]}`);
  }
}

/** The service's search, which must give the expected distances and name boxes that lie at them. */
async function searcher(
  service: BoundsService,
  kind: ProbeKind,
  boxes: Float32Array,
  expected: Float64Array,
): Promise<Omit<Contender<Hits | Neighbors>, 'name'>> {
  const set = await preparedSet(service, boxes);
  const probes = createProbes(kind);
  const size = PROBE_NUMBERS[kind];
  return {
    run: () => (kind === 'points' ? service.nearest(set, probes) : service.raycast(set, probes)),
    check(answer) {
      const found = 'distances' in answer ? answer.distances : answer.distancesSq.map(Math.sqrt);
      if (found.length !== PROBES) throw new Error(`${found.length} answers to ${PROBES} probes`);
      checkDistances(found, expected);
      const named = Array.from(answer.indices, (index, at) => {
        const box = boxes.subarray(6 * index, 6 * (index + 1));
        return scanOnCpu(kind, box, probes.subarray(size * at, size * (at + 1)))[0];
      });
      checkDistances(found, named);
    },
  };
}

export async function searchAgainstBruteForce(bench: Bench, kind: ProbeKind): Promise<void> {
  const { boxes, bvh } = await worldOf(bench.scene);
  const probes = createProbes(kind);
  // Brute force vouches for a sample of these, and these for the whole of the service's answer.
  const expected = searchBvh(kind, bvh, probes);
  const check = (found: ArrayLike<number>): void => checkDistances(found, expected);
  const scanner = gpuScanner(bench.device, kind, boxes, probes);
  const few = probes.subarray(0, CPU_SAMPLE * PROBE_NUMBERS[kind]);
  const backEnds = [
    { name: 'CPU', on: 'cpu' as const, sample: CPU_SAMPLE, run: () => scanOnCpu(kind, boxes, few) },
    { name: 'GPU', on: bench.device, sample: GPU_SAMPLE, run: () => scanner.scan() },
  ];

  for (const { name, on, sample, run } of backEnds) {
    const service = await createBoundsService(on);
    const contenders: Contender[] = [
      { name: `${name} brute force, scaled from ${sample}`, run, check },
      {
        name: `${name} \`${kind === 'points' ? 'nearest' : 'raycast'}\``,
        target: { speedup: 50 },
        ...(await searcher(service, kind, boxes, expected)),
      },
      {
        name:
          kind === 'points' ? 'bvh.js `closestPointToPoint`' : 'bvh.js tree, nearer child first',
        run: () => searchBvh(kind, bvh, probes),
        check,
      },
    ];
    const [{ median, mean, fastest, slowest, rounds }, ...rest] = await measure(
      { contenders },
      ROUNDS,
    );
    const by = PROBES / sample;
    const scaled = {
      median: median * by,
      mean: mean * by,
      fastest: fastest * by,
      slowest: slowest * by,
      rounds,
    };
    bench.print(
      `${formatCount(PROBES)} ${kind}, ${formatCount(bench.scene.count)} boxes, ${name}`,
      report(contenders, [scaled, ...rest]),
    );
    service.destroy();
  }
  scanner.destroy();
}

export async function nearestAtTenTimes(bench: Bench): Promise<void> {
  const { boxes, bvh } = await worldOf(bench.scene);
  const probes = createProbes('points');
  // The boxes are in random order, so the first tenth fills the same space.
  const tenth = boxes.subarray(0, 6 * Math.ceil(bench.scene.count / 10));
  const inTenth = scanOnCpu('points', tenth, probes.subarray(0, 3 * 256));
  const inAll = searchBvh('points', bvh, probes);

  for (const on of ['cpu' as const, bench.device]) {
    const service = await createBoundsService(on);
    const among = async (set: Float32Array, expected: Float64Array): Promise<Contender> => ({
      name: `${formatCount(set.length / 6)} boxes`,
      ...(await searcher(service, 'points', set, expected)),
    });
    await bench.compare({
      detail: `${formatCount(PROBES)} points, ${on === 'cpu' ? 'CPU' : 'GPU'}`,
      contenders: [
        await among(tenth, inTenth),
        { ...(await among(boxes, inAll)), target: { within: 3 } },
      ],
    });
    service.destroy();
  }
}
