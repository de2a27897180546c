import { describe, expect, onTestFinished, test } from 'vitest';
import { mat4, type Mesh, type View, type ViewOptions } from 'webgpu-cull';
import { storageBuffer } from '../../support/buffers.js';
import { camera, lensOf } from '../../support/cameras.js';
import { facing, sequence } from '../../support/culler-scenes.js';
import { testDevice } from '../../support/device.js';
import { boxMatrix, testCuller } from '../../support/occlusion-frames.js';
import { createRandom } from '../../support/random.js';
import { type Batch, differingPixels, idsInImage, Renderer, shapes } from '../../support/render.js';
import { slowIf } from '../../support/slow.js';

const COUNT = 3000;
const LENS = camera({ viewport: { width: 256, height: 256 } });
const BOX_PARTS = [
  { indexCount: 12 },
  { vertexCount: 12, firstVertex: 24 },
  { indexCount: 12, firstIndex: 24 },
];
const PARTED_BOX = {
  ...shapes.box,
  lods: [{ parts: BOX_PARTS, maxDistance: 40 }, shapes.box.lods[0]],
};

/** No two share a depth, so no order of opaque draws shows. */
function scatter(seed: number, meshCount: number) {
  const random = createRandom(seed);
  const depths = sequence(COUNT).sort(() => random.range(-1, 1));
  const matrices = depths.flatMap((rank) =>
    boxMatrix([random.range(-90, 90), random.range(-90, 90), -5 - rank / 32], [3, 3, 0.01]),
  );
  const meshIds = depths.map(() => random.index(meshCount));
  return { matrices: Float32Array.from(matrices), meshIds, depths };
}

async function setUp(meshes: Mesh[], instances: ReturnType<typeof scatter>, transparent = false) {
  const device = await testDevice({ requiredFeatures: ['indirect-first-instance'] });
  const culler = await testCuller(device, COUNT, meshes);
  const renderer = new Renderer(device, { transparent });
  onTestFinished(() => renderer.destroy());
  culler.setInstances({ matrices: instances.matrices, meshIds: instances.meshIds });
  renderer.setCamera(mat4.mul(lensOf(LENS).projectionMatrix, lensOf(LENS).viewMatrix));
  function draw(early: Batch, view?: View, late?: Batch) {
    const encoder = device.createCommandEncoder();
    if (view) culler.cull(encoder, [facing(view, LENS)]);
    renderer.pass(encoder, [early]);
    if (view && late) {
      culler.cullLate(encoder, [{ view, depthTexture: renderer.depthTexture }]);
      renderer.pass(encoder, [late], { load: true });
    }
    device.queue.submit([encoder.finish()]);
    return renderer.readPixels();
  }
  return { device, culler, renderer, draw };
}

for (const use of ['vertex', 'storage'] as const)
  describe(`as ${use} buffers`, slowIf(use === 'vertex'), () => {
    test.each<ViewOptions>([
      {},
      { packed: true },
      { sort: 'front-to-back' },
      { sort: 'front-to-back', packed: true },
    ])('parts and gathered data draw what no culling does, with %j', async (options) => {
      const instances = scatter(156, 3);
      const { device, culler, renderer, draw } = await setUp(
        [PARTED_BOX, shapes.unindexedQuad, PARTED_BOX],
        instances,
      );
      const wanted = await draw(
        renderer.unculled([shapes.box, shapes.unindexedQuad, shapes.box], instances),
      );
      const gather = [{ buffer: storageBuffer(device, instances.matrices), stride: 64 }];
      const view = culler.createView({ ...options, gather, occlusion: true });
      const [early, late] = [view.draws, view.lateDraws].map((draws) =>
        renderer.indirect(
          draws.map((one) => ({ ...one, instances: one.gathered[0] })),
          { use },
        ),
      );
      expect(idsInImage(wanted).length).toBeGreaterThan(100);
      for (const _ of sequence(2))
        expect(differingPixels(await draw(early, view, late), wanted)).toBe(0);
      expect((await view.readStats()).rejected.occlusion).toBeGreaterThan(50);

      // All that comes back is found by the late phase.
      culler.updateInstances({ ids: sequence(COUNT), layers: sequence(COUNT).fill(0) });
      await draw(early, view, late);
      culler.updateInstances({ ids: sequence(COUNT), layers: sequence(COUNT).fill(1) });
      expect(differingPixels(await draw(early, view, late), wanted)).toBe(0);
      expect((await view.readStats()).late).toBeGreaterThan(500);
    });
  });

test.each<ViewOptions>([{}, { packed: true }, { occlusion: true }])(
  'sorted transparency is that of a sort on the CPU, with %j',
  async (options) => {
    const instances = scatter(157, 1);
    const { culler, renderer, draw } = await setUp([shapes.quad], instances, true);
    const drawn = (view: View) => {
      const [early, late] = [view.draws, view.lateDraws].map((draws) => renderer.indirect(draws));
      return draw(early, view, view.lateDraws.length > 0 ? late : undefined);
    };
    const sorted = culler.createView({ ...options, output: 'matrices', sort: 'back-to-front' });
    const order = sequence(COUNT).sort((a, b) => instances.depths[b] - instances.depths[a]);
    // With occlusion, half of them are new in the second frame.
    for (const shown of [order.filter((id) => id % 2), order]) {
      culler.updateInstances({ ids: order, layers: order.map((id) => Number(shown.includes(id))) });
      const wanted = await draw(renderer.unculled([shapes.quad], instances, shown));
      expect(differingPixels(await drawn(sorted), wanted)).toBe(0);
      const unsorted = await drawn(culler.createView({ output: 'matrices' }));
      expect(differingPixels(unsorted, wanted)).toBeGreaterThan(5000);
    }
  },
);

test("a packed view's render bundle outlives any edit of 2,000 meshes' instances", async () => {
  const meshes = sequence(2000).map((id) => (id % 2 ? shapes.box : shapes.unindexedQuad));
  const instances = scatter(158, meshes.length);
  const { culler, renderer, draw } = await setUp(meshes, instances);
  const view = culler.createView({ packed: true, output: 'matrices' });
  const unpacked = culler.createView();
  const version = view.drawsVersion;
  const unpackedVersion = unpacked.drawsVersion;
  const bundle = renderer.bundle(renderer.indirect(view.draws));
  const check = async (ids?: number[]) => {
    const wanted = await draw(renderer.unculled(meshes, instances, ids));
    expect(differingPixels(await draw(bundle, view), wanted)).toBe(0);
  };
  await check();
  culler.updateInstances({ ids: sequence(COUNT), meshIds: instances.meshIds.fill(1999, 1000) });
  await check();
  culler.removeInstances(sequence(1500));
  await check(sequence(1500, 1500));
  culler.setInstances({ matrices: instances.matrices, meshIds: instances.meshIds.fill(6) });
  await check();
  expect([view.drawsVersion - version, unpacked.drawsVersion - unpackedVersion]).toEqual([0, 2]);
});
