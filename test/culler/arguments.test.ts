import { expect, onTestFinished, test } from 'vitest';
import { createCuller, CullError } from 'webgpu-cull';
import { storageBuffer } from '../support/buffers.js';
import { facing, mesh, MIXED_MESHES, submitCull } from '../support/culler-scenes.js';
import { testDevice } from '../support/device.js';
import { placement } from '../support/scenes.js';
import { thrownBy } from '../support/service-checks.js';

const SEEN = placement(0, 0, -10);
const AWAY = placement(0, 0, 10);
const TWO_AWAY = [...AWAY, ...AWAY];
const lods = (...list: object[]) => ({ meshes: [mesh(list)] });

async function scene() {
  const device = await testDevice();
  const culler = await createCuller(device, { capacity: 4, meshes: MIXED_MESHES });
  onTestFinished(() => culler.destroy());
  culler.setInstances({ matrices: [...SEEN, ...SEEN] });
  const view = culler.createView();
  /** Expects a clear error that leaves the culler as it was. */
  async function expectRefusal(call: () => unknown, named: string, code = 'invalid-argument') {
    expect(thrownBy(call)).toMatchObject({ code, message: expect.stringContaining(named) });
    submitCull(device, culler, facing(view));
    expect([...(await view.readVisible())]).toEqual([0, 1]);
    expect([culler.count, view.frame]).toEqual([2, 1]);
  }
  return { device, culler, view, expectRefusal };
}

test.each<[string, object, string?]>([
  ['capacity', { capacity: -1 }],
  ['capacity', { capacity: 1.5 }],
  ['capacity', { capacity: 1e9 }, 'limit-exceeded'],
  ['capacty', { capacty: 1 }],
  ['meshes', { meshes: undefined }],
  ['meshes[0]', { meshes: [null] }],
  ['meshes[0].bounds', { meshes: [{ ...mesh(), bounds: { min: [0, 0, 0], max: [1, 1, 1] } }] }],
  ['meshes[0].lods', lods()],
  ['meshes[0].lods[0]', lods(null as never)],
  ['indexCount', lods({})],
  ['indexCount', lods({ indexCount: 3, vertexCount: 3 })],
  ['maxDistance', lods({ indexCount: 3, maxDistance: NaN })],
  ['lods[0].maxDistance', lods({ indexCount: 3 }, { indexCount: 3 })],
  ['lods[1].maxDistance', lods(...[9, 5].map((maxDistance) => ({ indexCount: 3, maxDistance })))],
  ['lods[1].minPixels', lods(...[5, 9].map((minPixels) => ({ indexCount: 3, minPixels })))],
  ['minPixels', lods({ indexCount: 3, minPixels: 9 }, { indexCount: 3, maxDistance: 9 })],
  ['9 LODs', lods(...Array(9).fill({ indexCount: 3, maxDistance: 1 })), 'limit-exceeded'],
])('createCuller rejects a bad %s (%#)', async (named, bad, code = 'invalid-argument') => {
  const options = { capacity: 1, meshes: [mesh()], ...bad };
  const error = await createCuller(await testDevice(), options).catch((reason) => reason);
  expect(error).toBeInstanceOf(CullError);
  expect(error).toMatchObject({ code, message: expect.stringContaining(named) });
});

test.each<
  ['setInstances' | 'updateInstances' | 'removeInstances' | 'createView', string, unknown, string?]
>([
  ['setInstances', 'instances', undefined],
  ['setInstances', 'matrices', {}],
  ['setInstances', 'matrices', { matrices: AWAY.slice(1) }],
  ['setInstances', 'matrices', { matrices: [AWAY] }],
  ['setInstances', 'capacity', { matrices: new Float32Array(80) }, 'limit-exceeded'],
  ['setInstances', 'meshIds[1]', { matrices: TWO_AWAY, meshIds: [0, 4] }],
  ['setInstances', 'meshIds', { matrices: TWO_AWAY, meshIds: [0] }],
  ['setInstances', 'layers[0]', { matrices: AWAY, layers: [2 ** 32] }],
  ['updateInstances', 'ids', { matrices: AWAY }],
  ['updateInstances', 'ids[1]', { ids: [0, 4], matrices: TWO_AWAY }],
  ['updateInstances', 'ids[1]', { ids: [0, 0.5], matrices: TWO_AWAY }],
  ['updateInstances', 'matrices', { ids: [0, 1], matrices: AWAY }],
  ['updateInstances', 'not in use', { ids: [0, 3], layers: [0, 0] }],
  ['updateInstances', 'meshIds[1]', { ids: [0, 1], matrices: TWO_AWAY, meshIds: [0, -1] }],
  ['updateInstances', 'meshId', { ids: [0], meshId: [1] }],
  ['removeInstances', 'ids[1]', [0, NaN]],
  ['removeInstances', 'ids', 0],
  ['createView', 'options', null],
  ['createView', 'output', { output: 'indices' }],
  ['createView', 'cameraRelative', { cameraRelative: true }],
  ['createView', 'maxVisible', { maxVisible: 0 }],
  ['createView', 'hysteresis', { hysteresis: 1 }],
  ['createView', 'lodFrom', { lodFrom: {} }],
  ['createView', 'maxDistance', { maxDistance: -1 }],
  ['createView', 'ignoreNearPlane', { ignoreNearPlane: 1 }],
])('%s refuses a bad %s (%#)', async (method, named, argument, code) => {
  const { culler, expectRefusal } = await scene();
  await expectRefusal(() => culler[method](argument as never), named, code);
});

test.each<[string, object]>([
  ['offset', { offset: 4 }],
  ['stride', { stride: 48 }],
  ['stride', { stride: 72 }],
  ['matrices', { count: 3 }],
  ['buffer', { buffer: {} }],
])('setInstances refuses a buffer with a bad %s (%#)', async (named, bad) => {
  const { device, culler, expectRefusal } = await scene();
  const matrices = { buffer: storageBuffer(device, new Float32Array(32)), count: 1, ...bad };
  await expectRefusal(() => culler.setInstances({ matrices }), named);
});

test("the caller's buffer needs STORAGE usage, and bounds the ids", async () => {
  const { device, culler, expectRefusal } = await scene();
  const vertices = device.createBuffer({ size: 256, usage: GPUBufferUsage.VERTEX });
  await expectRefusal(() => culler.setInstances({ matrices: { buffer: vertices } }), 'STORAGE');
  const buffer = storageBuffer(device, new Float32Array(32));
  culler.setInstances({ matrices: { buffer, count: 1 } });
  expect(thrownBy(() => culler.updateInstances({ ids: [2] })).message).toContain('ids[0]');
  const upload = () => culler.updateInstances({ ids: [0], matrices: SEEN });
  expect(thrownBy(upload).message).toContain('GPUBuffer');
});

test.each<[string, object]>([
  ['requests[1].view', { view: {} }],
  ['requests[1].viewMatrix', { viewMatrix: SEEN.slice(4) }],
  ['requests[1].viewMatrix', { viewMatrix: Array(16).fill(0) }],
  ['requests[1].projectionMatrix', { projectionMatrix: Array(16).fill(NaN) }],
  ['projection', { projectionMatrix: Array(16).fill(0) }],
  ['requests[1].depth', { depth: 'reverse' }],
  ['requests[1].viewport', { viewport: { width: 1, height: 0 } }],
  ['viewport', { viewport: undefined }],
  ['requests[1].layers', { layers: 0.5 }],
  ['requests[1].minPixels', { minPixels: NaN }],
  ['camera', { camera: {} }],
])('cull refuses a bad %s (%#)', async (named, bad) => {
  const { device, culler, view, expectRefusal } = await scene();
  const second = { ...facing(culler.createView()), ...bad };
  await expectRefusal(() => submitCull(device, culler, facing(view), second), named);
});

test('cull refuses a bad encoder, a repeated or foreign view, and a LOD with no camera', async () => {
  const { device, culler, view, expectRefusal } = await scene();
  const foreign = (await scene()).view;
  const follower = culler.createView({ lodFrom: culler.createView() });
  const refusal = (...views: (typeof view)[]) =>
    thrownBy(() => submitCull(device, culler, ...views.map((each) => facing(each)))).message;
  expect(refusal(view, view)).toContain('twice');
  expect(refusal(view, foreign)).toContain('requests[1].view');
  expect(refusal(view, follower)).toContain('never culled');
  await expectRefusal(() => culler.cull(device as never, [facing(view)]), 'encoder');
});
