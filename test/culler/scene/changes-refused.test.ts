// Bad input to the calls that change a scene gets a typed error, and changes nothing.
import { expect, onTestFinished, test } from 'vitest';
import { createBoundsService } from 'webgpu-cull';
import { storageBuffer } from '../../support/buffers.js';
import { facing, mesh, sequence, submitCull } from '../../support/culler-scenes.js';
import { testDevice } from '../../support/device.js';
import { testCuller } from '../../support/occlusion-frames.js';
import { placement } from '../../support/scenes.js';
import { thrownBy } from '../../support/service-checks.js';

const SEEN = placement(0, 0, -10);
const AWAY = placement(0, 0, 10);

/** Meshes 0 and 2 exist, and 1 was removed. Ids 0 to 3 are of mesh 0, and 2 and 3 are driven. */
async function scene() {
  const device = await testDevice();
  const culler = await testCuller(device, 8, [mesh(), mesh(), mesh()]);
  const service = await createBoundsService(device);
  onTestFinished(() => service.destroy());
  const matrices = Float32Array.from(sequence(4).flatMap(() => SEEN));
  const buffer = storageBuffer(device, matrices);
  culler.setInstances({ matrices });
  culler.removeMeshes([1]);
  culler.drive({ firstId: 2, count: 2, matrices: { buffer } });
  const drive = (options: object) =>
    culler.drive({ firstId: 0, count: 2, matrices: { buffer }, ...options });
  return { device, culler, service, buffer, drive, view: culler.createView() };
}
type Scene = Awaited<ReturnType<typeof scene>>;

test.each<[string, (scene: Scene) => unknown, string?]>([
  ['meshes is', ({ culler }) => culler.addMeshes(mesh() as never)],
  ['meshes[1].lods', ({ culler }) => culler.addMeshes([mesh(), mesh([])])],
  ['65537 meshes', ({ culler }) => culler.addMeshes(Array(65_535).fill(mesh())), 'limit-exceeded'],
  ['id is 1, which is no mesh or a removed one', ({ culler }) => culler.updateMesh(1, mesh())],
  ['id is 7', ({ culler }) => culler.updateMesh(7, mesh())],
  ["id is 'length'", ({ culler }) => culler.updateMesh('length' as never, mesh())],
  ['mesh.lods', ({ culler }) => culler.updateMesh(0, mesh([], [5, 5, 5, 6, 6, 6]))],
  ['ids[1] is 1', ({ culler }) => culler.removeMeshes([2, 1])],
  ['has 4 instances', ({ culler }) => culler.removeMeshes([2, 0])],
  ['ids is 2', ({ culler }) => culler.removeMeshes(2 as never)],
  ['meshIds[1] is 1', ({ culler }) => culler.updateInstances({ ids: [0, 1], meshIds: [2, 1] })],
  ['cannot shrink', ({ culler }) => culler.reserve(7)],
  ['capacity', ({ culler }) => culler.reserve(8.5)],
  ['capacity', ({ culler }) => culler.reserve(1e9), 'limit-exceeded'],
  [
    'bounds has 5',
    ({ culler }) => culler.updateInstances({ ids: [0], matrices: AWAY, bounds: [0, 0, 0, 1, 1] }),
  ],
  ['not in use', ({ culler }) => culler.updateInstances({ ids: [5], bounds: [0, 0, 0, 1, 1, 1] })],
  ['overlap the driven ids 2 to 3', ({ drive }) => drive({ count: 3 })],
  ['id 4, which is not in use', ({ drive }) => drive({ firstId: 4 })],
  ['count', ({ drive }) => drive({ firstId: 7 })],
  [
    'matrices.buffer has 256 bytes',
    ({ drive, buffer }) => drive({ matrices: { buffer, offset: 144 } }),
  ],
  ['matrices.count is 1', ({ drive, buffer }) => drive({ matrices: { buffer, count: 1 } })],
  ['matrices is', ({ drive }) => drive({ matrices: SEEN })],
  [
    'bounds.buffer has 256 bytes',
    ({ drive, buffer }) => drive({ bounds: { buffer, offset: 212 } }),
  ],
  ['layers.stride', ({ drive, buffer }) => drive({ layers: { buffer, stride: 6 } })],
  ['matrixBuffer', ({ drive, culler }) => drive({ matrices: { buffer: culler.matrixBuffer } })],
  ['3, which is driven', ({ culler }) => culler.removeInstances([0, 3])],
  ['2, which is driven', ({ culler }) => culler.updateInstances({ ids: [0, 2], meshIds: [2, 2] })],
  ['are driven', ({ culler }) => culler.setInstances({ matrices: AWAY })],
  ['options.layers', ({ service, culler }) => service.createBoxes(culler, { layers: 0.5 })],
  ['layout', ({ service, culler }) => service.createBoxes(culler, { layout: 'min-max' } as never)],
  [
    'updateInstances',
    ({ service, culler }) => service.createBoxes(culler).update(0, [0, 0, 0, 1, 1, 1]),
  ],
])('%s (%#)', async (named, call, code = 'invalid-argument') => {
  const made = await scene();
  const { device, culler, view } = made;
  const draws = view.draws;
  const version = view.drawsVersion;
  expect(thrownBy(() => call(made))).toMatchObject({
    code,
    message: expect.stringContaining(named),
  });
  submitCull(device, culler, facing(view));
  expect([...(await view.readVisible())]).toEqual([0, 1, 2, 3]);
  expect([view.draws === draws, view.drawsVersion, culler.capacity]).toEqual([true, version, 8]);
  expect(culler.addMeshes([mesh()])).toEqual([1]);
});

test('with no mesh 0, new instances need meshIds', async () => {
  const culler = await testCuller(await testDevice(), 4, []);
  const calls = [
    () => culler.setInstances({ matrices: SEEN }),
    () => culler.updateInstances({ ids: [0], matrices: SEEN }),
    () => culler.updateInstances({ ids: [0], matrices: SEEN, meshIds: [0] }),
  ];
  for (const call of calls) expect(thrownBy(call).message).toContain('addMeshes');
  expect(culler.count).toBe(0);
});

test("growth that a view's limit forbids is refused", async () => {
  const device = await testDevice();
  const lods = sequence(8, 1).map((maxDistance) => ({ indexCount: 3, maxDistance }));
  const culler = await testCuller(device, 4, [mesh(lods), mesh()]);
  const view = culler.createView();
  expect(thrownBy(() => culler.reserve(4_000_000)).code).toBe('limit-exceeded');
  expect([culler.capacity, view.drawsVersion]).toEqual([4, 0]);
});

test('a live set needs a culler on the same device', async () => {
  const culler = await testCuller(await testDevice(), 4);
  for (const device of ['cpu', await testDevice({ featureLevel: 'compatibility' })] as const) {
    const service = await createBoundsService(device);
    const { code, message } = thrownBy(() => service.createBoxes(culler as never));
    expect([code, message]).toEqual(['invalid-argument', expect.stringContaining('device')]);
    service.destroy();
  }
});
