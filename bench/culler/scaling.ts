// The culler against itself, with more views or more instances.

import type { CullRequest } from 'webgpu-cull';
import { formatCount, formatShare, submitAndWait } from '../harness.js';
import type { Case, Contender } from '../harness.js';
import { cameraAt, createScene, cropScene, VISIBLE_SHARES } from '../scene.js';
import type { Camera } from '../scene.js';
import {
  checkView,
  cullerContender,
  describeShot,
  loadCuller,
  requestOf,
} from './loaded-culler.js';
import type { LoadedCuller } from './loaded-culler.js';

const nameBySize = ({ scene }: LoadedCuller): string => `${formatCount(scene.count)} instances`;

export const fourViews: Case = {
  title: 'Four overlapping views',
  async run(bench) {
    const { device, scene } = bench;
    const loaded = await loadCuller(device, scene);
    const { culler } = loaded;
    const contender = (
      name: string,
      share: number,
      calls: (requests: CullRequest[]) => CullRequest[][],
    ): Contender => {
      const views = Array.from({ length: 4 }, () => culler.createView());
      const camera = (index: number, frame: number): Camera => cameraAt(share, frame + 5 * index);
      return {
        name,
        run: (frame) =>
          submitAndWait(device, (encoder) => {
            const requests = views.map((view, index) => requestOf(view, camera(index, frame)));
            for (const call of calls(requests)) culler.cull(encoder, call);
          }),
        async check(_, frame) {
          for (const [index, view] of views.entries()) {
            await checkView({ ...loaded, view }, camera(index, frame));
          }
        },
      };
    };
    for (const share of VISIBLE_SHARES) {
      await bench.compare({
        detail: `${describeShot(scene, share)} in each`,
        contenders: [
          contender('Four calls, one submit', share, (requests) => requests.map((one) => [one])),
          { ...contender('One call', share, (requests) => [requests]), target: { speedup: 1 } },
        ],
      });
    }
    culler.destroy();
  },
};

export const tenTimes: Case = {
  title: 'Ten times the instances, the same ones visible',
  async run(bench) {
    // A tenth of the ground, which holds all that these cameras see.
    const tenth = cropScene(bench.scene, (x, z) => Math.abs(x) < 800 && z > -980 && z < 20);
    const small = await loadCuller(bench.device, tenth);
    const large = await loadCuller(bench.device, bench.scene);
    for (const share of VISIBLE_SHARES) {
      await bench.compare({
        detail: `${formatShare(share)} of the smaller scene`,
        contenders: [
          { ...cullerContender(small, share / 10), name: nameBySize(small) },
          { ...cullerContender(large, share / 10, { within: 3 }), name: nameBySize(large) },
        ],
      });
    }
    small.culler.destroy();
    large.culler.destroy();
  },
};

/** "Does not grow", with an allowance for noise. Growth in proportion would be 100. */
const NO_GROWTH = { within: 1.5 };

export const mainThread: Case = {
  title: 'Main-thread time of a frame with no edits',
  async run(bench) {
    const { device, scene } = bench;
    const [share] = VISIBLE_SHARES;
    const small = await loadCuller(device, createScene(Math.ceil(scene.count / 100)));
    const large = await loadCuller(device, scene);
    // The submit is left out: a software adapter's threads then compete with this one.
    const contender = (loaded: LoadedCuller): Contender => {
      let commands: GPUCommandBuffer;
      return {
        name: nameBySize(loaded),
        run(frame) {
          const encoder = device.createCommandEncoder();
          loaded.culler.cull(encoder, [requestOf(loaded.view, cameraAt(share, frame))]);
          commands = encoder.finish();
        },
        settle() {
          device.queue.submit([commands]);
          return device.queue.onSubmittedWorkDone();
        },
        check: (_, frame) => checkView(loaded, cameraAt(share, frame)),
      };
    };
    await bench.compare({
      detail: `encoding, ${formatShare(share)} visible`,
      contenders: [contender(small), { ...contender(large), target: NO_GROWTH }],
    });
    small.culler.destroy();
    large.culler.destroy();
  },
};
