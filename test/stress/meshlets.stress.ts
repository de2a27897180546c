import { expect, test } from 'vitest';
import { camera } from '../support/cameras.js';
import { facing, mesh, sequence, submitCull } from '../support/culler-scenes.js';
import { meshletModel, ringField } from '../support/meshlet-model.js';
import { meshletRig } from '../support/meshlet-rig.js';
import { differingPixels } from '../support/render.js';
import { placement } from '../support/scenes.js';

test('400 instances of 1M triangles draw the same image from a third of the triangles', async () => {
  const model = await meshletModel(1_000_000);
  const { matrices, cameraAt } = ringField();
  const { device, culler, createView, painter, pairsOf } = await meshletRig(model, matrices);
  const instances = culler.createView();
  const view = createView({ maxVisible: 1e6, occlusion: true });
  const { whole, culled } = painter({ width: 640, height: 360 });
  expect([view.draws.length, view.lateDraws.length]).toEqual([1, 1]);

  // The first frame has no history, and so no occlusion.
  for (const [angle, leastSaving] of [
    [0.3, 1.5],
    [0.3, 3],
    [0.35, 3],
  ]) {
    const lens = cameraAt(angle);
    const image = await culled(view, lens);
    submitCull(device, culler, facing(instances, lens));
    const ids = await instances.readVisible();
    expect(differingPixels(image, await whole(lens, sequence(400)))).toBe(0);

    const pairs = await pairsOf([...view.draws, ...view.lateDraws]);
    // With the triangles that pad the smaller meshlets.
    const drawn = (pairs.length * 96) / model.triangles;
    console.log(
      `${ids.length} instances in view; meshlets draw the triangles of ${drawn.toFixed(1)}`,
    );
    expect(ids.length / drawn).toBeGreaterThan(leastSaving);
    expect((await view.readStats()).meshlets!.overflow).toBe(0);
  }
});

test('more meshlets than a cull can test are reported', async () => {
  const count = 140_000;
  const each = 2 ** 20;
  // Only an instance's first meshlet is in view.
  const bounds = new Float32Array(8 * each).fill(1).fill(0, 0, 4);
  for (let at = 8; at < bounds.length; at += 8) bounds[at] = 500;
  const meshes = [mesh([{ vertexCount: 3, meshlets: { bounds } }])];
  const matrices = sequence(count).flatMap(() => placement(0, 0, -9));
  const { createView, cull } = await meshletRig(await meshletModel(1), matrices, { meshes });
  const view = createView({ maxVisible: 1000 });
  expect(await cull(view, camera())).toHaveLength(2 ** 27 / each);
  expect((await view.readStats()).meshlets!.overflow).toBeGreaterThan(1e6);
});
