// Input that would pass for something else, and so lose instances silently, is refused.
import { runInNewContext } from 'node:vm';
import { describe, expect, onTestFinished, test } from 'vitest';
import { aabb, createBoundsService, createCuller } from 'webgpu-cull';
import { storageBuffer } from '../../support/buffers.js';
import { facing, mesh, submitCull } from '../../support/culler-scenes.js';
import { testDevice } from '../../support/device.js';
import { testCuller } from '../../support/occlusion-frames.js';
import { placement } from '../../support/scenes.js';
import { outcomeOf, thrownBy } from '../../support/service-checks.js';

const SEEN = placement(0, 0, -10);
const CUBE = [-1, -1, -1, 1, 1, 1];

async function scene() {
  const device = await testDevice();
  const culler = await testCuller(device, 100, [mesh(), mesh()]);
  const service = await createBoundsService(device);
  onTestFinished(() => service.destroy());
  culler.setInstances({ matrices: SEEN });
  const view = culler.createView();
  const visible = async () => {
    submitCull(device, culler, facing(view));
    return [...(await view.readVisible())];
  };
  return { device, culler, service, boxes: service.createBoxes(CUBE), view, visible };
}
type Scene = Awaited<ReturnType<typeof scene>>;
type Call = [name: string, length: number, call: (scene: Scene, array: number[]) => unknown];

const FLOAT_ARGUMENTS: Call[] = [
  ['matrices', 16, ({ culler }, matrices) => culler.setInstances({ matrices })],
  ['bounds', 6, ({ culler }, bounds) => culler.setInstances({ matrices: SEEN, bounds })],
  ['matrices', 16, ({ culler }, matrices) => culler.updateInstances({ ids: [0], matrices })],
  ['bounds', 6, ({ culler }, bounds) => culler.updateInstances({ ids: [0], bounds })],
  [
    'meshlets.bounds',
    8,
    ({ culler }, bounds) => culler.addMeshes([mesh([{ vertexCount: 3, meshlets: { bounds } }])]),
  ],
  [
    'meshlets.bounds',
    8,
    ({ culler }, bounds) =>
      culler.updateMesh(0, { lods: [{ vertexCount: 3, meshlets: { bounds } }] }),
  ],
  ['data', 6, ({ service }, data) => service.createBoxes(data)],
  ['data', 4, ({ service }, data) => service.createSpheres(data)],
  ['data', 6, ({ boxes }, data) => boxes.update(0, data)],
  ['matrices', 16, ({ service, boxes }, matrices) => service.transform(boxes, matrices)],
  ['points', 3, ({ service, boxes }, points) => service.nearest(boxes, points)],
  ['rays', 6, ({ service, boxes }, rays) => service.raycast(boxes, rays)],
];

/** With matrices in a buffer, the other arrays say how many instances there are. */
const borrowing = ({ device, culler }: Scene, rest: object) => {
  const buffer = storageBuffer(device, Float32Array.from(SEEN));
  culler.setInstances({ matrices: { buffer }, ...rest });
};

const OTHER_ARGUMENTS: Call[] = [
  ['ids', 1, ({ culler }, ids) => culler.updateInstances({ ids })],
  ['ids', 1, ({ culler }, ids) => culler.removeInstances(ids)],
  ['ids', 1, ({ culler }, ids) => culler.removeMeshes(ids)],
  ['meshIds', 1, (made, meshIds) => borrowing(made, { meshIds })],
  ['layers', 1, (made, layers) => borrowing(made, { layers })],
  ['bounds', 6, (made, bounds) => borrowing(made, { bounds })],
];

function expectRefusal(call: () => unknown, ...words: string[]) {
  const { code, message } = thrownBy(call);
  expect(code).toBe('invalid-argument');
  for (const word of words) expect(message).toContain(word);
}

test.each<[string, (length: number) => unknown]>([
  ['Buffer', (length) => Buffer.alloc(length)],
  ['Int8Array', (length) => new Int8Array(length)],
  ['Uint8Array', (length) => new Uint8Array(length)],
  ['Uint8Array', (length) => runInNewContext(`new Uint8Array(${length})`)],
  ['Uint8ClampedArray', (length) => new Uint8ClampedArray(length)],
  ['Uint16Array', (length) => new Uint16Array(length)],
  ['Uint32Array', (length) => new Uint32Array(length)],
])('%s is refused where floats are meant (%#)', async (type, make) => {
  const made = await scene();
  for (const [name, length, call] of FLOAT_ARGUMENTS)
    expectRefusal(() => call(made, make(length) as number[]), name, type, 'Float32Array');
  expect(await made.visible()).toEqual([0]);
});

test('ids, meshes and layers may be bytes, and any array may be empty', async () => {
  const { culler, visible } = await scene();
  const one = Uint8Array.of(1);
  culler.updateInstances({ ids: one, matrices: SEEN, meshIds: one, layers: one });
  expect(await visible()).toEqual([0, 1]);
  culler.setInstances({ matrices: new Float32Array(0), meshIds: new Uint32Array(0) });
  expect(await visible()).toEqual([]);
});

test.each<[string, (length: number) => Float32Array]>([
  [
    'wasm memory that has grown',
    (length) => {
      const memory = new WebAssembly.Memory({ initial: 1 });
      const view = new Float32Array(memory.buffer, 0, length);
      memory.grow(1);
      return view;
    },
  ],
  [
    'a buffer that was transferred',
    (length) => {
      const view = new Float32Array(length);
      structuredClone(view, { transfer: [view.buffer] });
      return view;
    },
  ],
])('a view of %s is refused', async (_, make) => {
  const made = await scene();
  for (const [name, length, call] of [...FLOAT_ARGUMENTS, ...OTHER_ARGUMENTS])
    expectRefusal(() => call(made, make(length) as never), name, 'detached');
  expect(await made.visible()).toEqual([0]);
});

describe("a mesh's bounds", () => {
  test.each([
    ['min.x', [1, -1, -1, -1, 1, 1]],
    ['min.y', [-1, 1, 1, 1, -1, -1]],
    ['min.z', [0, NaN, 2, 0, 0, 1]],
  ])('are refused with %s over its max', async (named, box) => {
    const { device, culler, visible } = await scene();
    const slipped = mesh(undefined, box);
    expectRefusal(() => culler.addMeshes([slipped]), 'meshes[0].bounds', named);
    expectRefusal(() => culler.updateMesh(0, slipped), 'mesh.bounds', named);
    const created = createCuller(device, { capacity: 1, meshes: [slipped] });
    expect(await outcomeOf(created)).toBe('invalid-argument');
    expect(await visible()).toEqual([0]);
  });

  test('may be empty', async () => {
    const { culler, visible } = await scene();
    culler.updateMesh(0, { bounds: aabb.empty() });
    expect(await visible()).toEqual([]);
  });
});

describe("the culler's own buffers", () => {
  test('are refused as what a cull reads, also once they are outgrown', async () => {
    const { device, culler, view, visible } = await scene();
    const outgrown = culler.matrixBuffer;
    await culler.reserve(200);
    const run = { firstId: 0, count: 1 };
    const matrices = { buffer: storageBuffer(device, Float32Array.from(SEEN)) };
    for (const buffer of [outgrown, culler.matrixBuffer, view.draws[0].ids.buffer]) {
      const gather = [{ buffer, stride: 4 }];
      expectRefusal(() => culler.setInstances({ matrices: { buffer, count: 1 } }), 'matrixBuffer');
      expectRefusal(() => culler.createView({ gather }), 'gather[0].buffer');
      expectRefusal(() => culler.drive({ ...run, matrices: { buffer } }), 'matrices.buffer');
      expectRefusal(() => culler.drive({ ...run, matrices, bounds: { buffer } }), 'bounds.buffer');
      expectRefusal(() => culler.drive({ ...run, matrices, layers: { buffer } }), 'layers.buffer');
    }
    expect(await visible()).toEqual([0]);
  });

  test("do not include a matrixBuffer that is the caller's", async () => {
    const made = await scene();
    borrowing(made, { meshIds: [0] });
    made.culler.setInstances({ matrices: { buffer: made.culler.matrixBuffer, count: 1 } });
    expect(await made.visible()).toEqual([0]);
  });
});
