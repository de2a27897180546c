// Driven instances among still ones, against each kind in a culler of its own.

import { storageBuffer } from '../../test/support/buffers.js';
import type { Case } from '../harness.js';
import { VISIBLE_SHARES } from '../scene.js';
import type { Scene } from '../scene.js';
import { cullerContender, describeView, loadCuller } from './loaded-culler.js';

const DRIVEN_SHARE = 0.05;

function partOf(scene: Scene, first: number, end: number): Scene {
  return {
    count: end - first,
    meshes: scene.meshes,
    meshIds: scene.meshIds.subarray(first, end),
    boxes: scene.boxes.subarray(6 * first, 6 * end),
    matrices: scene.matrices.subarray(16 * first, 16 * end),
  };
}

export const someDriven: Case = {
  title: 'GPU time, 5% driven',
  async run(bench) {
    const { device, scene } = bench;
    const count = Math.round(DRIVEN_SHARE * scene.count);
    const moving = partOf(scene, 0, count);
    const buffer = storageBuffer(device, moving.matrices);
    const parts = [
      await loadCuller(device, partOf(scene, count, scene.count)),
      await loadCuller(device, moving, { matrices: { buffer } }),
    ];
    // Their own matrices are wrong, so that the check fails unless the buffer is read.
    const both = await loadCuller(device, scene, {
      matrices: scene.matrices.slice().fill(0, 0, 16 * count),
    });
    both.culler.drive({ firstId: 0, count, matrices: { buffer } });
    for (const share of VISIBLE_SHARES) {
      const apart = parts.map((part) => cullerContender(part, share));
      await bench.compare({
        detail: describeView(scene, share),
        clock: bench.gpuClock,
        contenders: [
          {
            ...apart[0],
            name: 'A culler for each part',
            run: (frame) => apart.forEach((part) => part.run(frame)),
            async check(output, frame) {
              for (const part of apart) await part.check(output, frame);
            },
          },
          { ...cullerContender(both, share, { within: 1.3 }), name: 'One culler' },
        ],
      });
    }
    for (const { culler } of [...parts, both]) culler.destroy();
    buffer.destroy();
  },
};
