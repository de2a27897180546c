// Dawn compiles shaders on the thread that asks, which a browser does not. So a cold start holds the
// main thread longer here than it would there.

import { setTimeout } from 'node:timers/promises';
import { nextFrame } from '../../test/support/three.js';
import { openNullDevice } from '../devices.js';
import { collectGarbage } from '../garbage.js';
import type { Case } from '../harness.js';
import { type EventLoop, sampleStartUp } from './start-up-sample.js';
import { activityOf, StartUpTable } from './start-up-table.js';

const ROUNDS = 3;
const REFRESH_MILLISECONDS = 1000 / 60;

export const nodeLoop: EventLoop = {
  async nextFrame() {
    await setTimeout(REFRESH_MILLISECONDS - (performance.now() % REFRESH_MILLISECONDS));
    nextFrame();
  },
  post: (task) => setImmediate(task),
  collectGarbage,
};

export const startUpCase: Case = {
  title: 'Node, start-up',
  async run(bench) {
    const table = new StartUpTable();
    for (let round = 0; round < ROUNDS; round++) {
      for (const isRendering of [false, true]) {
        const device = await openNullDevice();
        for (const kernels of ['cold', 'compiled']) {
          const sample = await sampleStartUp(device, nodeLoop, isRendering);
          table.add(`${activityOf(isRendering)}, ${kernels} kernels`, sample);
        }
        device.destroy();
      }
    }
    bench.print('the town on the null back end, with frames that start at 60 Hz', table.toString());
  },
};
