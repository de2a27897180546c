// On WebKit, two indirect draws from one buffer in one pass can hang the GPU.

import { describe, expect, test } from 'vitest';
import { sequence } from '../support/culler-scenes.js';
import { field } from '../support/engines/rig.js';
import { poseAs, SAFARI } from '../support/user-agents.js';
import { ENGINES, useEngine } from './engines.js';

describe.each(ENGINES)('$name', (engine) => {
  const openScene = useEngine(engine);

  test.each([{}, { occlusion: true }])(
    'posing as Safari, no pass draws twice from a buffer: %j',
    async (options) => {
      poseAs(SAFARI);
      const { stage, draws, lod, stockPicture, cull, expectPicture } = openScene();
      const [mesh] = stage.add({ matrices: field(400) }).meshes;
      for (const height of [2, 4])
        stage.add({ matrices: field(400), shape: 'ball' }).moveParent([0, height, 0], 0, 1);
      stage.addBlock([0, -1, 0], [40, 1, 40]);
      stage.addShadows('cascades');
      const stock = await stockPicture();
      const culling = await cull(options);
      for (const _ of sequence(2)) {
        for (const _ of sequence(2)) {
          await expectPicture(stock, { isCulled: true });
          expect(draws.count()).toBeGreaterThan(5);
          expect(draws.repeats()).toEqual([]);
        }
        culling.configure(mesh, { lods: [lod('box', 10), lod('box')] });
      }
    },
  );

  test('elsewhere, the draws of a view share one', async () => {
    const { stage, draws, cull, shoot } = openScene();
    for (const shape of ['box', 'ball'] as const) stage.add({ matrices: field(400), shape });
    await cull();
    await shoot();
    expect(draws.repeats()).toEqual([{ isSameOffset: false }]);
  });
});
