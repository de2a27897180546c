// A flight over a world whose tiles, with their meshes, come and go.

import { storageBuffer } from '../../test/support/buffers.js';
import { formatCount, markdownTable, submit, verdict } from '../harness.js';
import type { Case, Contender } from '../harness.js';
import { VISIBLE_SHARES } from '../scene.js';
import { checkView } from './loaded-culler.js';
import { arrayBytes, meterBuffers } from './memory.js';
import { TiledWorld } from './tiled-world.js';

const [SHARE] = VISIBLE_SHARES;
const FRAMES_A_SWAP = 10;
const SWAPS = 1000;
/** Lets the JIT compiler reach the state that it has in a running program. */
const WARM_UP_SWAPS = 200;
const SWAPS_ON_THE_GPU = 30;

function timeOf(work: () => unknown): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}

const quantile = (times: readonly number[], share: number): number =>
  times.toSorted((a, b) => a - b)[Math.floor(share * (times.length - 1))];

export const flight: Case = {
  title: 'Main thread, a tile swapped every ten frames',
  onNullDevice: true,
  async run(bench) {
    const device = bench.nullDevice;
    const target = storageBuffer(device, bench.scene.matrices);
    const meter = meterBuffers(device);
    const world = await TiledWorld.create(device, bench.scene);
    const uploads: number[] = [];
    const swapping: number[] = [];
    const others: number[] = [];
    const gpuBytes: number[] = [];
    let cpuBytes = 0;
    for (let swap = -WARM_UP_SWAPS; swap < SWAPS; swap++) {
      if (swap === 0) {
        for (const list of [uploads, swapping, others, gpuBytes]) list.length = 0;
        cpuBytes = await arrayBytes();
      }
      const tile = world.nextTile();
      const upload = async (): Promise<void> => {
        uploads.push(
          timeOf(() => {
            for (const data of [tile.matrices, tile.ids, tile.kinds])
              device.queue.writeBuffer(target, 0, data);
            submit(device, () => {});
          }),
        );
        await device.queue.onSubmittedWorkDone();
      };
      // They take turns at going first, which finds the tile fresher in the cache.
      if (swap % 2 === 0) await upload();
      for (let frame = 0; frame < FRAMES_A_SWAP; frame++) {
        const camera = world.camera(SHARE, frame);
        (frame === 0 ? swapping : others).push(
          timeOf(() => {
            if (frame === 0) world.load(tile);
            world.cull(camera);
          }),
        );
        await device.queue.onSubmittedWorkDone();
        if (frame === 0 && swap % 2 !== 0) await upload();
      }
      gpuBytes.push(meter.liveBytes());
    }

    const budget = quantile(uploads, 0.5) + quantile(others, 0.5);
    const row = (name: string, times: number[], judged = true): string[] => [
      name,
      ...[0.5, 0.99, 1].map((share) => quantile(times, share).toFixed(3)),
      ...[0.5, 0.99, 1].map((share) => (quantile(times, share) / budget).toFixed(1)),
      judged ? verdict('at most 3x', quantile(times, 1) <= 3 * budget) : '',
    ];
    const detail = `${formatCount(world.culler.count)} instances, ${formatCount(world.view.draws.length)} meshes`;
    bench.print(
      `${detail}, in ms and as times an upload and a still frame`,
      markdownTable(
        ['Frames', 'Median', '99th percentile', 'Slowest', 'Median', '99th', 'Slowest', 'Target'],
        [
          row('Only uploading a tile', uploads, false),
          row('With a swap', swapping),
          row('Without', others),
        ],
      ),
    );
    const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(1);
    const spans = [gpuBytes.slice(0, 100), gpuBytes.slice(-100)].map(
      (some) => `${megabytes(Math.min(...some))} to ${megabytes(Math.max(...some))}`,
    );
    bench.print(
      `megabytes over ${formatCount(SWAPS)} swaps`,
      markdownTable(
        ['Memory', 'At first', 'At last'],
        [
          ['GPU, over 100 swaps', ...spans],
          ["The process's typed arrays", megabytes(cpuBytes), megabytes(await arrayBytes())],
        ],
      ),
    );
    meter.stop();
    target.destroy();
    world.culler.destroy();
  },
};

export const flightOnTheGpu: Case = {
  title: 'GPU time, a tile swapped every ten frames',
  async run(bench) {
    const { device } = bench;
    const worlds = [
      await TiledWorld.create(device, bench.scene),
      await TiledWorld.create(device, bench.scene),
    ];
    const contender = (world: TiledWorld, index: number): Contender => ({
      name: index === 0 ? 'No swaps' : 'Swapping',
      run(frame) {
        if (index === 1 && frame % FRAMES_A_SWAP === 0) world.load(world.nextTile());
        world.cull(world.camera(SHARE, frame));
      },
      settle: () => device.queue.onSubmittedWorkDone(),
      check(_, frame) {
        const { culler, view, scene } = world;
        return checkView(
          { culler, view, scene, device, distances: [] },
          world.camera(SHARE, frame),
        );
      },
    });
    await bench.compare({
      detail: `${formatCount(bench.scene.count)} instances; the mean has the swaps and sorts`,
      clock: bench.gpuClock,
      warmUp: 150,
      rounds: SWAPS_ON_THE_GPU * FRAMES_A_SWAP,
      contenders: worlds.map(contender),
    });
    for (const { culler } of worlds) culler.destroy();
  },
};
