// No frame waits for a compute pipeline. Each engine has a device of its own here, on which nothing is compiled yet.

import * as THREE from 'three/webgpu';
import { describe, expect, test } from 'vitest';
import { sequence } from '../support/culler-scenes.js';
import { field, palette } from '../support/engines/rig.js';
import { waitForPipelines } from '../support/lazy-pipelines.js';
import { createRandom } from '../support/random.js';
import { SLOW } from '../support/slow.js';
import { town } from '../support/town.js';
import { afterCall } from '../support/watch-device.js';
import { ENGINES, useEngine } from './engines.js';

const CULLED = { isCulled: true };

function addBatch(scene: THREE.Scene) {
  const batch = new THREE.BatchedMesh(300, 48, 72, new THREE.MeshNormalMaterial());
  const shapes = [0.3, 0.4].map((size) =>
    batch.addGeometry(new THREE.BoxGeometry(size, size, size)),
  );
  for (const id of sequence(300))
    batch.setMatrixAt(
      batch.addInstance(shapes[id % 2]),
      new THREE.Matrix4().makeTranslation(id - 150, 4, 0),
    );
  scene.add(batch, town(1).translateY(-20).translateZ(25));
}

describe.each(ENGINES)('$name', (engine) => {
  const openScene = useEngine(engine, {}, { isFresh: true });

  test(
    'the engine draws until the kernels are there, and 200 frames with edits wait for none, seed 260',
    SLOW,
    async () => {
      waitForPipelines();
      const { stage, device, cull, lod, shoot, stockPicture, expectPicture } = openScene();
      const waits: string[] = [];
      afterCall(device, 'createComputePipeline', (_, { label }) => waits.push(label!));
      const culling = await cull({ occlusion: true });
      const crowds = [
        stage.add({ matrices: field(400), colors: palette(400) }),
        stage.add({ matrices: field(300, 3, 1) }),
      ];
      stage.addBlock([0, 1.1, -5], [4, 2.2, 0.2]);
      stage.addShadows('spot');
      if (engine.folder === 'three') addBatch(stage.scene as THREE.Scene);
      const first = await shoot();
      expect(first.hasCulledDraws).toBe(false);
      const reasons = culling.explain().map(({ reason }) => reason);
      expect(reasons).toContain('its kernels are still being compiled');
      await culling.ready();
      await shoot();
      const { pixels, hasCulledDraws } = await shoot();
      expect(hasCulledDraws).toBe(true);
      expect((await culling.readStats()).rejected.occlusion).toBeGreaterThan(0);
      culling.dispose();
      expect(await stockPicture()).toEqual(pixels);
      const again = await cull({ occlusion: true });
      await expectPicture(pixels, CULLED);

      const random = createRandom(260);
      const anyCrowd = () => crowds[random.index(crowds.length)];
      const edits = [
        () => anyCrowd().write(random.index(200), { matrices: field(3, 2, random.index(9)) }),
        () => anyCrowd().write(0, { matrices: field(300, 2, random.index(9)) }),
        () => anyCrowd().moveParent([random.range(-1, 1), 0, 0], 0, 1),
        () => anyCrowd().setCount(260 + random.index(40)),
        () => anyCrowd().setEnabled(random.index(3) > 0),
        () => stage.eye.look([random.range(-5, 5), 6, -9], [0, 0, 0]),
      ];
      const once = {
        20: () => crowds.push(stage.add({ matrices: field(500, 2, 2) })),
        60: () =>
          again.configure(crowds[0].meshes[0], {
            lods: [lod('box', 12), lod('box')],
            hysteresis: 0.1,
          }),
        100: () => again.configure(crowds[1].meshes[0], { sort: true, minPixels: 1 }),
      };
      for (const frame of sequence(200)) {
        (once[frame] ?? edits[random.index(edits.length)])();
        stage.render();
        if (frame % 20 === 19) await again.ready();
        if (frame % 50 === 49) await again.readStats();
      }
      for (const crowd of crowds) crowd.setEnabled(true);
      await again.ready();
      await shoot();
      expect(crowds.map(({ meshes }) => again.isCulled(meshes[0]))).toEqual([true, true, true]);
      expect(waits).toEqual([]);
    },
  );
});
