// On WebKit, two indirect draws from one buffer in one pass can hang the GPU.

import { describe, expect, test } from 'vitest';
import { createCuller, type View, type ViewOptions } from 'webgpu-cull';
import { readBuffer } from '../../support/buffers.js';
import { camera } from '../../support/cameras.js';
import { facing, mesh, MIXED_MESHES, sequence, submitCull } from '../../support/culler-scenes.js';
import { depthTextureOf } from '../../support/depth-textures.js';
import { borrowedDevice, testDevice } from '../../support/device.js';
import { exhaustMemory } from '../../support/exhaust-memory.js';
import { testCuller } from '../../support/occlusion-frames.js';
import { createRandom } from '../../support/random.js';
import { placement, randomMatrices64 } from '../../support/scenes.js';
import { outcomeOf } from '../../support/service-checks.js';
import { poseAs, SAFARI } from '../../support/user-agents.js';
import { gatherWarnings } from '../../support/warnings.js';
import { afterCall, watchDevice } from '../../support/watch-device.js';

const APPLE = 'AppleWebKit/605.1.15 (KHTML, like Gecko)';
const BLINK = 'AppleWebKit/537.36 (KHTML, like Gecko)';
const MAC = 'Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7)';
const IPHONE = 'Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X)';
const CHROME = `${MAC} ${BLINK} Chrome/140.0.0.0 Safari/537.36`;

const allDraws = (view: View) => [...view.draws, ...view.lateDraws];
const buffersOf = (view: View) => new Set(allDraws(view).map(({ args }) => args.buffer));

async function argsOf(device: GPUDevice, view: View) {
  const read = allDraws(view).map(async ({ args }) => [
    ...new Uint32Array(await readBuffer(device, args.buffer), args.offset, 5),
  ]);
  return Promise.all(read);
}

test.each<[string, number, object?]>([
  [SAFARI, 2],
  [`${MAC} ${APPLE}`, 2],
  [`${MAC} ${APPLE} CriOS/140 Version/11.1.1 Safari/605.1.15`, 2],
  [`${IPHONE} ${APPLE} CriOS/140.0.7339.101 Mobile/15E148 Safari/604.1`, 2],
  [`${IPHONE} ${APPLE} FxiOS/143.0 Mobile/15E148 Safari/605.1.15`, 2],
  [`${IPHONE} ${APPLE} Version/26.0 EdgiOS/140.0 Mobile/15E148 Safari/604.1`, 2],
  [`Mozilla/5.0 (X11; Linux x86_64) ${APPLE} Version/26.0 Safari/605.1.15`, 2],
  ['An app', 2, { platform: 'iPad' }],
  [CHROME, 2, { vendor: 'Apple Computer, Inc.' }],
  [CHROME, 1, { vendor: 'Google Inc.', platform: 'MacIntel' }],
  [`Mozilla/5.0 (Windows NT 10.0) ${BLINK} Chrome/140.0.0.0 Safari/537.36 Edg/140.0.0.0`, 1],
  [`Mozilla/5.0 (Linux; Android 10; K) ${BLINK} Chrome/140.0.0.0 Mobile Safari/537.36`, 1],
  ['Mozilla/5.0 (Macintosh; Intel Mac OS X 10.15; rv:145.0) Gecko/20100101 Firefox/145.0', 1],
  ['Node.js/22', 1],
  ['Deno/2.8.0', 1],
])('under %s, two draws have %d buffers (%#)', async (agent, count, more) => {
  poseAs(agent, more);
  const culler = await testCuller(await testDevice(), 1, [mesh(), mesh()]);
  expect(buffersOf(culler.createView()).size).toBe(count);
});

const WITH_PARTS = mesh([{ parts: [{ indexCount: 6 }, { vertexCount: 9, firstVertex: 3 }] }]);
const meshletsIn = (batch: number) => ({
  ...mesh([{ vertexCount: 3 + 3 * batch, meshlets: { bounds: [0, 0, 0, 1, 0, 0, 1, 1] } }]),
  batch,
});
const MESHLETS = { output: 'meshlets', maxVisible: 500 } as const;

test.each<ViewOptions>([
  {},
  { output: 'matrices', occlusion: true },
  { packed: true, occlusion: true },
  { sort: 'back-to-front' },
  MESHLETS,
  { ...MESHLETS, packed: true, occlusion: true },
])(
  'with %j, each draw has the usual arguments in a buffer of its own, seed 140',
  async (options) => {
    const device = await borrowedDevice({ requiredFeatures: ['indirect-first-instance'] });
    const hasMeshlets = options.output === 'meshlets';
    const meshes = hasMeshlets ? [0, 1, 1, 2].map(meshletsIn) : MIXED_MESHES;
    const added = hasMeshlets ? meshletsIn(5) : WITH_PARTS;
    const viewport = { width: 8, height: 500 };
    const from = camera({ eye: [0, 0, 60], far: 200, viewport });
    const samples = [new Float32Array(8 * 500).fill(1)];
    const depthTexture = depthTextureOf(device, { ...viewport, samples });
    const { live } = watchDevice(device);

    async function play(agent: string) {
      poseAs(agent);
      const random = createRandom(140);
      const culler = await createCuller(device, { capacity: 300, meshes });
      const view = culler.createView(options);
      const put = (ids: number[], meshOf: (id: number) => number) =>
        culler.updateInstances({
          ids,
          matrices: randomMatrices64(random, ids.length),
          meshIds: ids.map(meshOf),
        });
      const steps: (() => unknown)[] = [
        () => put(sequence(200), (id) => id % 4),
        () => put(sequence(200), (id) => id % 4),
        () => culler.addMeshes([added]),
        () => put(sequence(100, 200), () => 4),
        () => culler.reserve(1000),
        () => put(sequence(200), () => 3),
        () => culler.removeMeshes([0, 1]),
        () => culler.addMeshes([added]),
        () => put(sequence(50), () => 0),
      ];
      const frames = [];
      for (const step of steps) {
        await step();
        const encoder = device.createCommandEncoder();
        culler.cull(encoder, [facing(view, from)]);
        if (options.occlusion) culler.cullLate(encoder, [{ view, depthTexture }]);
        device.queue.submit([encoder.finish()]);
        if (agent === SAFARI) expect(buffersOf(view).size).toBe(allDraws(view).length);
        frames.push(await argsOf(device, view));
      }
      culler.addMeshes([added]);
      culler.destroy();
      return frames;
    }

    const usual = await play(CHROME);
    expect(usual.every((frame) => frame.some((args) => args[1] > 0))).toBe(true);
    expect(await play(SAFARI)).toEqual(usual);
    expect(
      [...live].map(({ label }) => label).filter((label) => label.startsWith('webgpu-cull')),
    ).toEqual([]);
  },
);

describe('on WebKit', () => {
  async function scene() {
    poseAs(SAFARI);
    const device = await borrowedDevice();
    const { live } = watchDevice(device);
    const culler = await testCuller(
      device,
      10,
      sequence(4).map(() => mesh()),
    );
    culler.setInstances({ matrices: placement(0, 0, -10), meshIds: [1] });
    const view = culler.createView();
    return {
      device,
      culler,
      view,
      cull: () => submitCull(device, culler, facing(view)),
      counts: async () => (await argsOf(device, view)).map((args) => args[1]),
      liveCount: () => [...live].filter(({ label }) => label.endsWith('of a draw')).length,
    };
  }

  test('draws that were read before a cull serve until drawsVersion rises', async () => {
    const { culler, view, cull, counts } = await scene();
    const { draws, drawsVersion } = view;
    cull();
    culler.updateInstances({ ids: [1], matrices: placement(0, 0, -20), meshIds: [2] });
    cull();
    expect([view.draws === draws, view.drawsVersion]).toEqual([true, drawsVersion]);
    expect(await counts()).toEqual([0, 1, 1, 0]);
  });

  test('meshes that come and go leave no buffers, and move no others', async () => {
    const { culler, view, cull, liveCount } = await scene();
    const kept = view.draws[1].args.buffer;
    for (const _ of sequence(20)) {
      culler.removeMeshes([2, 3]);
      cull();
      culler.addMeshes([mesh(), WITH_PARTS]);
      cull();
    }
    for (const _ of sequence(200)) await Promise.resolve(cull());
    expect([liveCount(), view.draws[1].args.buffer === kept]).toEqual([5, true]);
    view.destroy();
    expect(liveCount()).toBe(0);
  });

  test('a cull that is not yet submitted outlives the removal of a mesh', async () => {
    const { device, culler, view, cull, counts } = await scene();
    const held = device.createCommandEncoder();
    culler.cull(held, [facing(view)]);
    culler.removeMeshes([3]);
    cull();
    device.queue.submit([held.finish()]);
    expect(await counts()).toEqual([0, 1, 0]);
  });

  test('a growth that finds no memory leaves the draws apart', async () => {
    const { device, culler, view, cull, counts } = await scene();
    gatherWarnings();
    cull();
    let isShort = true;
    exhaustMemory(device, ({ label }) => isShort && label!.endsWith('visible ids'));
    const grown = outcomeOf(culler.reserve(1000));
    isShort = false;
    expect(await grown).toBe('out-of-memory');
    cull();
    expect([await counts(), buffersOf(view).size]).toEqual([[0, 1, 0, 0], 4]);
  });

  test('a call takes one compute pass, and one copy for each draw', async () => {
    const { device, culler, view, cull } = await scene();
    cull();
    const encoder = device.createCommandEncoder();
    const calls = { passes: 0, copies: 0 };
    afterCall(encoder, 'beginComputePass', () => calls.passes++);
    afterCall(encoder, 'copyBufferToBuffer', () => calls.copies++);
    culler.cull(encoder, [facing(view), facing(culler.createView())]);
    expect(calls).toEqual({ passes: 1, copies: 8 });
  });
});
