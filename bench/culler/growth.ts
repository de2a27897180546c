// Scenes that are built or changed bit by bit: what that costs, and what it leaves.

import { createCuller } from 'webgpu-cull';
import type { Culler } from 'webgpu-cull';
import { formatCount, submit } from '../harness.js';
import type { Case, Contender } from '../harness.js';
import { cameraAt, VISIBLE_SHARES } from '../scene.js';
import { cullerContender, describeView, loadCuller, requestOf } from './loaded-culler.js';
import { changesOf, copyOf, teleport } from './motion.js';

const [SHARE] = VISIBLE_SHARES;
const FRAMES = 300;
const STREAMED_FRAMES = 100;

export const recovery: Case = {
  title: `GPU time, ${FRAMES} frames after a change began`,
  async run(bench) {
    const { device } = bench;
    const scene = copyOf(bench.scene);
    const teleported = await loadCuller(device, scene);
    const changes = changesOf(scene, teleport, 1);
    changes.next();
    const fresh = await loadCuller(device, scene);
    const streamed = await loadCuller(device, scene);
    streamed.culler.setInstances({ matrices: [] });
    const contenders = Object.entries({
      Fresh: fresh,
      'Streamed in': streamed,
      Teleported: teleported,
    }).map(([name, loaded]) => ({
      ...cullerContender(loaded, SHARE, { within: 1.3 }),
      name,
    }));
    const batch = Math.ceil(scene.count / STREAMED_FRAMES);
    for (let frame = 0; frame < FRAMES; frame++) {
      const meshIds = scene.meshIds.subarray(frame * batch, (frame + 1) * batch);
      const matrices = scene.matrices.subarray(16 * frame * batch, 16 * (frame + 1) * batch);
      streamed.culler.updateInstances({
        ids: meshIds.map((_, at) => frame * batch + at),
        meshIds,
        matrices,
      });
      if (frame === 1)
        teleported.culler.updateInstances({ ids: changes.ids, matrices: changes.matrices });
      for (const contender of contenders) await contender.run(frame);
      await device.queue.onSubmittedWorkDone();
    }
    await bench.compare({ detail: describeView(scene, SHARE), clock: bench.gpuClock, contenders });
    for (const { culler } of [fresh, streamed, teleported]) culler.destroy();
  },
};

/** Compares a size with a multiple of it. Linear time is a ratio of that multiple. */
function filling(
  title: string,
  sizes: readonly [number, number],
  plan: (size: number) => { meshCount: number; calls: number; each: number },
): Case {
  return {
    title: `Main thread, ${title}`,
    fixedSize: true,
    async run(bench) {
      const device = bench.nullDevice;
      const mesh = { bounds: bench.scene.meshes[0], lods: [{ indexCount: 36 }] };
      const cullers: Culler[] = [];
      const contender = (size: number, index: number): Contender => ({
        name: formatCount(size),
        target: { within: (1.5 * sizes[1]) / sizes[0] },
        run() {
          const { meshCount, calls, each } = plan(size);
          const culler = cullers[index];
          const view = culler.createView();
          const ids = new Uint32Array(each);
          const meshIds = new Uint32Array(each);
          const matrices = bench.scene.matrices.slice(0, 16 * each);
          for (let call = 0; call < calls; call++) {
            for (let at = 0; at < each; at++) {
              ids[at] = call * each + at;
              matrices[16 * at + 12] = ids[at];
            }
            culler.updateInstances({ ids, matrices, meshIds: meshIds.fill(call % meshCount) });
          }
          submit(device, (encoder) => culler.cull(encoder, [requestOf(view, cameraAt(SHARE, 0))]));
        },
        settle: () => device.queue.onSubmittedWorkDone(),
        check() {
          const { count, capacity } = cullers[index];
          if (count !== capacity) throw new Error(`${count} of ${capacity} instances were added`);
        },
      });
      await bench.compare({
        detail: 'on the null back end',
        contenders: sizes.map(contender),
        async prepare() {
          for (const culler of cullers.splice(0)) culler.destroy();
          for (const { meshCount, calls, each } of sizes.map(plan))
            cullers.push(
              await createCuller(device, {
                capacity: calls * each,
                meshes: Array(meshCount).fill(mesh),
              }),
            );
        },
      });
      for (const culler of cullers) culler.destroy();
    },
  };
}

export const fillingCases: readonly Case[] = [
  filling('instances added along a line, 10,000 a call', [250_000, 2_000_000], (size) => ({
    meshCount: 1,
    calls: size / 10_000,
    each: 10_000,
  })),
  filling('meshes filled by a call each', [1000, 16_000], (size) => ({
    meshCount: size,
    calls: size,
    each: 100,
  })),
];
