// The late phase of two instances is all pyramid, but for the overhead that one pixel shows.

import { mat4 } from 'webgpu-cull';
import { submitAndWait } from '../harness.js';
import type { Case, Contender } from '../harness.js';
import { cullerOfBoxes, DrawnView } from './drawn-view.js';
import { boxMatrix } from './scenes.js';

const SIZES = [
  { width: 1, height: 1 },
  { width: 1280, height: 720 },
  { width: 1920, height: 1080 },
];
const WALL = boxMatrix([0, 0, -10], [50, 50, 1]);
const BEHIND_WALL = boxMatrix([0, 0, -30], [1, 1, 1]);

export const pyramid: Case = {
  title: 'Pyramid',
  fixedSize: true,
  async run(bench) {
    const { device } = bench;
    const culler = await cullerOfBoxes(device, new Float32Array([...WALL, ...BEHIND_WALL]));
    const views = SIZES.map((size) => new DrawnView(device, culler, size, true));
    // A first frame rejects nothing.
    for (const drawn of views) await drawn.draw(mat4.identity());
    await bench.compare({
      detail: 'cullLate of a wall and a box behind it',
      prepare: () =>
        submitAndWait(device, (encoder) => {
          for (const drawn of views) drawn.recordEarly(encoder, mat4.identity());
        }),
      contenders: views.map((drawn): Contender => ({
        name: `${drawn.renderer.width} x ${drawn.renderer.height}`,
        run: () => submitAndWait(device, (encoder) => drawn.recordLateCull(encoder)),
        async check() {
          const ids = (await drawn.view.readVisible()).join();
          if (ids !== '0') throw new Error(`[${ids}] was drawn; expected only the wall, [0]`);
        },
      })),
    });
    for (const { renderer } of views) renderer.destroy();
    culler.destroy();
  },
};
