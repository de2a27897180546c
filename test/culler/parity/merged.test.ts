// Merged draws. Each instance is well inside or outside of the view and of a LOD's distances, so the model is exact.
import { describe, expect, onTestFinished, test } from 'vitest';
import { createMergingCuller, type MergedMesh, type View } from 'webgpu-cull';
import { readBuffer, storageBuffer } from '../../support/buffers.js';
import { camera } from '../../support/cameras.js';
import { facing, mesh, readDraws, sequence, submitCull } from '../../support/culler-scenes.js';
import { depthTextureOf } from '../../support/depth-textures.js';
import { borrowedDevice, testDevice } from '../../support/device.js';
import { exhaustMemory } from '../../support/exhaust-memory.js';
import { readMerged } from '../../support/merged-draws.js';
import { boxMatrix } from '../../support/occlusion-frames.js';
import { underOtherTuning } from '../../support/other-tuning.js';
import { createRandom, type Random } from '../../support/random.js';
import { SLOW } from '../../support/slow.js';
import { poseAs, SAFARI } from '../../support/user-agents.js';
import { watchDevice } from '../../support/watch-device.js';

const UNIT = [-0.1, -0.1, -0.1, 0.1, 0.1, 0.1];
const BATCHES: MergedMesh[] = [
  { topology: 'triangle-list' },
  { topology: 'triangle-list', indexFormat: 'uint16', lods: [{ maxDistance: 20 }, {}] },
  { topology: 'line-list', indexFormat: 'uint16' },
  { topology: 'triangle-list', indexFormat: 'none' },
];
/** The id of an ordinary mesh among them. */
const INSTANCED = BATCHES.length;
const NEAR = -10;
const FAR = -40;
const BEHIND = 30;

interface Instance {
  mesh: number;
  z: number;
  isMirrored: boolean;
  ranges: number[][];
}

const matrixOf = ({ z, isMirrored }: Instance) => boxMatrix([0, 0, z], [isMirrored ? -1 : 1, 1, 1]);

async function openRig(
  device: GPUDevice,
  random: Random,
  { sourceWords = 5000, longest = 40 } = {},
) {
  const words = Uint32Array.from(sequence(sourceWords), () => random.index(2 ** 31));
  const sources = { uint32: words, uint16: new Uint16Array(words.buffer), none: undefined };
  const indexBuffer = storageBuffer(device, words);
  const culler = await createMergingCuller(device, {
    capacity: 700,
    meshes: [...BATCHES, mesh()],
    indexBuffer,
  });
  onTestFinished(() => [culler, indexBuffer].forEach((owner) => owner.destroy()));
  const model = new Map<number, Instance>();

  function anyInstance(): Instance {
    const of = random.index(BATCHES.length + 1);
    const { topology, indexFormat = 'uint32', lods = [{}] } = BATCHES[of] ?? { lods: [] };
    const ranges = lods.map(() => {
      const count = (topology === 'line-list' ? 2 : 3) * random.index(longest);
      return [
        random.index((sources[indexFormat]?.length ?? 1e6) - count),
        count,
        random.index(999),
      ];
    });
    const z = [NEAR, FAR, BEHIND][random.index(3)];
    return { mesh: of, z, isMirrored: random.index(3) === 0, ranges };
  }

  function fieldsOf(ids: number[]) {
    const all = ids.map((id) => model.get(id)!);
    return {
      matrices: all.flatMap(matrixOf),
      meshIds: all.map((one) => one.mesh),
      bounds: all.flatMap(() => UNIT),
      ranges: all.flatMap(({ ranges }) => ranges.flat()),
    };
  }

  function indicesOf({ mesh: of, isMirrored, ranges }: Instance, lod: number) {
    const { topology, indexFormat = 'uint32' } = BATCHES[of];
    const [first, count, base] = ranges[lod];
    const own = sequence(count, first).map((at) => (sources[indexFormat]?.[at] ?? at) + base);
    if (!isMirrored || topology === 'line-list') return own;
    return sequence(count / 3).flatMap((at) => [own[3 * at], own[3 * at + 2], own[3 * at + 1]]);
  }

  /** What a view in the order of the ids draws, of the instances at these depths. */
  function expected(depths = [NEAR, FAR]) {
    const shown = [...model].sort(([a], [b]) => a - b).filter(([, { z }]) => depths.includes(z));
    const lodOf = ({ z, ranges }: Instance) => Number(z !== NEAR && ranges.length > 1);
    return Object.fromEntries(
      BATCHES.map((_, of) => {
        const own = shown.map(([, one]) => one).filter((one) => one.mesh === of);
        const byLod = own.toSorted((a, b) => lodOf(a) - lodOf(b));
        return [of, byLod.flatMap((one) => indicesOf(one, lodOf(one)))];
      }),
    );
  }

  return {
    culler,
    model,
    expected,
    set(count: number) {
      model.clear();
      for (const id of sequence(count)) model.set(id, anyInstance());
      culler.setInstances(fieldsOf(sequence(count)));
    },
    put(ids: number[]) {
      for (const id of ids) model.set(id, anyInstance());
      culler.updateInstances({ ids, ...fieldsOf(ids) });
    },
    move(ids: number[]) {
      const held = ids.filter((id) => model.has(id));
      for (const id of held) {
        const { z, isMirrored } = anyInstance();
        Object.assign(model.get(id)!, { z, isMirrored });
      }
      culler.updateInstances({ ids: held, matrices: fieldsOf(held).matrices });
    },
    remove(ids: number[]) {
      for (const id of ids) model.delete(id);
      culler.removeInstances(ids);
    },
  };
}

const sorted = (byMesh: Record<number, number[]>) =>
  Object.values(byMesh).map((indices) => indices.toSorted((a, b) => a - b));

/** A wall between the near instances and the far ones, or none. */
function wallOf(device: GPUDevice, depth: number) {
  return depthTextureOf(device, {
    width: 8,
    height: 5,
    samples: [new Float32Array(40).fill(depth)],
  });
}
const SMALL = camera({ viewport: { width: 8, height: 5 } });

describe.each([false, true])('other tuning: %s', (isOther) => {
  test('each batch draws the indices of its visible instances, through edits and growth, seed 240', async () => {
    const random = createRandom(240);
    const device = await testDevice();
    const open = () => openRig(device, random);
    const rig = await (isOther ? underOtherTuning(device, open) : open());
    const { culler } = rig;
    const ordered = culler.createView({ sort: 'id' });
    const plain = culler.createView();
    const someIds = () => sequence(60).map(() => random.index(culler.capacity));
    const edits = [
      () => {},
      () => rig.set(500),
      () => rig.move(someIds()),
      () => rig.remove(someIds()),
      () => rig.put(someIds()),
      () => void culler.reserve(4000),
      () => rig.put(sequence(3000, 900)),
      () => rig.remove(sequence(3800)),
      () => rig.set(30),
    ];
    for (const edit of edits) {
      edit();
      submitCull(device, culler, facing(ordered), facing(plain));
      expect(await readMerged(device, ordered.draws)).toEqual(rig.expected());
      expect(sorted(await readMerged(device, plain.draws))).toEqual(sorted(rig.expected()));
      expect(plain.draws.map((draw) => draw.mesh)).toEqual(sequence(INSTANCED + 1));
      const shown = [...rig.model].filter(([, one]) => one.mesh === INSTANCED && one.z !== BEHIND);
      const [instanced] = await readDraws(device, {
        draws: plain.draws.slice(-1),
      } as unknown as View);
      expect(instanced.ids.length).toBe(shown.length);
      expect((await plain.readStats()).overflow).toBe(0);
    }
  });
});

test('a shadow view takes the LODs of its camera, seed 241', async () => {
  const device = await testDevice();
  const rig = await openRig(device, createRandom(241));
  rig.set(300);
  const main = rig.culler.createView({ merge: false });
  const shadow = rig.culler.createView({ sort: 'id', lodFrom: main });
  const sun = camera({ eye: [0, 0, 50], orthographic: true });
  submitCull(device, rig.culler, facing(main), facing(shadow, sun));
  expect(await readMerged(device, shadow.draws)).toEqual(rig.expected([NEAR, FAR, BEHIND]));
  expect(main.draws.some(({ indices }) => indices)).toBe(false);
});

test.each(['Chromium', 'Safari'])(
  'with occlusion, the late indices follow the early ones, in %s',
  async (name) => {
    if (name === 'Safari') poseAs(SAFARI);
    const device = await testDevice();
    const rig = await openRig(device, createRandom(242));
    rig.set(400);
    const view = rig.culler.createView({ sort: 'id', occlusion: true });
    async function frame(depth: number, between = () => {}) {
      const encoder = device.createCommandEncoder();
      rig.culler.cull(encoder, [facing(view, SMALL)]);
      const { draws } = view;
      between();
      rig.culler.cullLate(encoder, [{ view, depthTexture: wallOf(device, depth) }]);
      device.queue.submit([encoder.finish()]);
      return [await readMerged(device, draws), await readMerged(device, view.lateDraws)];
    }
    await frame(0.96);
    expect(await frame(0.96)).toEqual([rig.expected([NEAR]), rig.expected([])]);
    const revealed = [rig.expected([NEAR]), rig.expected([FAR])];
    expect(await frame(1, () => rig.put(sequence(300, 400)))).toEqual(revealed);
    const [early, late] = await frame(1);
    const both = Object.values(early).map((own, of) => own.concat(late[of]));
    expect(sorted(both)).toEqual(sorted(rig.expected()));
    const buffers = new Set([...view.draws, ...view.lateDraws].map(({ args }) => args.buffer));
    expect(buffers.size >= 2 * BATCHES.length).toBe(name === 'Safari');
  },
);

test('a cull that is not yet submitted keeps the ranges that it has room for, seed 243', async () => {
  const device = await testDevice();
  const rig = await openRig(device, createRandom(243));
  rig.set(100);
  const views = [0, 1].map(() => rig.culler.createView({ sort: 'id' }));
  const encoder = device.createCommandEncoder();
  rig.culler.cull(encoder, [facing(views[0])]);
  const { draws } = views[0];
  const before = rig.expected();
  rig.put(sequence(500, 100));
  rig.culler.cull(encoder, [facing(views[1])]);
  device.queue.submit([encoder.finish()]);
  expect(await readMerged(device, draws)).toEqual(before);
  expect(await readMerged(device, views[1].draws)).toEqual(rig.expected());
});

test('past the size of a binding, the source is read in parts and a batch has several draws, seed 244', async () => {
  const device = await borrowedDevice();
  const { maxBufferSize } = device.limits;
  const limits = { maxBufferSize, maxStorageBufferBindingSize: 2 ** 16 };
  Object.defineProperty(device, 'limits', { value: limits, configurable: true });
  const rig = await openRig(device, createRandom(244), { sourceWords: 40_000, longest: 300 });
  rig.set(600);
  const view = rig.culler.createView({ sort: 'id', occlusion: true });
  for (const depth of [0.96, 0.96, 1]) {
    const encoder = device.createCommandEncoder();
    rig.culler.cull(encoder, [facing(view, SMALL)]);
    rig.culler.cullLate(encoder, [{ view, depthTexture: wallOf(device, depth) }]);
    device.queue.submit([encoder.finish()]);
  }
  expect(view.draws.length).toBeGreaterThan(3 * BATCHES.length);
  for (const { indices } of view.draws) expect(indices?.size ?? 0).toBeLessThan(2 ** 16);
  expect(await readMerged(device, view.draws)).toEqual(rig.expected([NEAR]));
  expect(await readMerged(device, view.lateDraws)).toEqual(rig.expected([FAR]));
});

test('on default limits, one batch holds more indices than a binding', SLOW, async () => {
  const device = await testDevice();
  const each = 3 * 2 ** 22;
  const meshes: MergedMesh[] = [{ topology: 'triangle-list', indexFormat: 'none' }];
  const culler = await createMergingCuller(device, { capacity: 3, meshes });
  onTestFinished(() => culler.destroy());
  const ranges = [0, 1, 2].flatMap((id) => [id * each, each, 0]);
  culler.setInstances({ matrices: [0, 1, 2].flatMap(() => boxMatrix([0, 0, NEAR])), ranges });
  const view = culler.createView({ sort: 'id' });
  submitCull(device, culler, facing(view));
  const [first, second] = view.draws;
  const args = new Uint32Array(await readBuffer(device, first.args.buffer));
  const counts = view.draws.map((draw) => args[draw.args.offset / 4]);
  const rest = new Uint32Array(await readBuffer(device, second.indices!.buffer));
  expect([counts.length, counts[0] + counts[1]]).toEqual([2, 3 * each]);
  expect([rest[0], rest[counts[1] - 1]]).toEqual([counts[0], 3 * each - 1]);
});

test('a matrix in a buffer of yours mirrors too, however small it is', async () => {
  const device = await testDevice();
  const meshes: MergedMesh[] = [{ topology: 'triangle-list', indexFormat: 'none' }];
  const culler = await createMergingCuller(device, { capacity: 1, meshes });
  onTestFinished(() => culler.destroy());
  const matrix = Float32Array.from(boxMatrix([0, 0, NEAR], [1e-20, -1e-20, 1e-20]));
  culler.setInstances({ matrices: { buffer: storageBuffer(device, matrix) }, ranges: [3, 3, 0] });
  const view = culler.createView();
  submitCull(device, culler, facing(view));
  expect(await readMerged(device, view.draws)).toEqual({ 0: [3, 5, 4] });
});

test('the draws stay while instances move, and memory follows what is loaded, seed 245', async () => {
  const device = await borrowedDevice();
  const watch = watchDevice(device);
  const rig = await openRig(device, createRandom(245), { longest: 600 });
  const view = rig.culler.createView();
  rig.set(700);
  const { draws, drawsVersion } = view;
  const full = draws[0].indices!.size;
  rig.move(sequence(700));
  submitCull(device, rig.culler, facing(view));
  expect(view.draws).toBe(draws);
  expect(view.drawsVersion).toBe(drawsVersion);
  const still = await watch.during(async () => submitCull(device, rig.culler, facing(view)));
  expect([still.dispatches, still.buffers]).toEqual([6, 0]);

  rig.remove(sequence(650));
  expect(view.drawsVersion).toBeGreaterThan(drawsVersion);
  expect(view.draws[0].indices!.size).toBeLessThan(full / 5);
  rig.culler.destroy();
  expect([...watch.live].filter(({ label }) => label.startsWith('webgpu-cull'))).toEqual([]);
});

test.each(['merged indices', 'index ranges', 'merged batches'])(
  'with no memory for its %s, culls and reads say so until there is, seed 246',
  async (label) => {
    const device = await borrowedDevice();
    const rig = await openRig(device, createRandom(246));
    const view = rig.culler.createView({ sort: 'id' });
    const cull = () => submitCull(device, rig.culler, facing(view));
    const outcome = async () => {
      try {
        cull();
        return await readMerged(device, view.draws);
      } catch (error) {
        return error.code;
      }
    };
    rig.set(20);
    cull();
    await rig.culler.reserve(2000);
    let isFull = true;
    exhaustMemory(device, (own) => isFull && own.label!.includes(label));
    rig.put(sequence(900, 20));
    device.pushErrorScope('validation');
    cull();
    await device.popErrorScope();
    await expect(view.readStats()).rejects.toMatchObject({ code: 'out-of-memory' });
    for (const _ of sequence(2)) expect(await outcome()).toBe('out-of-memory');
    isFull = false;
    await expect.poll(outcome).toEqual(rig.expected());
  },
);

describe('bad input is refused, and changes nothing', () => {
  const matrices = boxMatrix([0, 0, NEAR]);
  const CALLS: [string, (culler, device: GPUDevice) => unknown][] = [
    ['id 600 comes into a merged mesh', (c) => c.updateInstances({ ids: [600], matrices })],
    ['id 0 comes into a merged mesh', (c) => c.setInstances({ matrices })],
    [
      'ranges has 3 numbers',
      (c) => c.updateInstances({ ids: [1], meshIds: [1], ranges: [0, 3, 0] }),
    ],
    ['use a multiple of 3', (c) => c.setInstances({ matrices, ranges: [0, 4, 0] })],
    ['use a multiple of 2', (c) => c.setInstances({ matrices, meshIds: [2], ranges: [0, 3, 0] })],
    ['ranges[2] is -1', (c) => c.setInstances({ matrices, ranges: [0, 3, -1] })],
    ['up to byte 20004', (c) => c.setInstances({ matrices, ranges: [4998, 3, 0] })],
    [
      'over the limit of 2147483648',
      (c) => c.setInstances({ matrices, meshIds: [3], ranges: [0, 3e9, 0] }),
    ],
    [
      'matrices has 3 numbers',
      (c) => c.updateInstances({ ids: [1], meshIds: [0], matrices: [1, 2, 3], ranges: [0, 3, 0] }),
    ],
    ["topology is 'point-list'", (c) => c.addMeshes([{ topology: 'point-list' }])],
    [
      "unknown option 'indexCount'",
      (c) => c.addMeshes([{ topology: 'line-list', lods: [{ indexCount: 2 }] }]),
    ],
    ['have ranges for 2', (c) => c.updateMesh(1, { lods: [{}] })],
    [
      'pass a larger one',
      (c, device) => c.setIndexBuffer(storageBuffer(device, new Uint32Array(9))),
    ],
    [
      'lacks STORAGE usage',
      (c, device) =>
        c.setIndexBuffer(device.createBuffer({ size: 4e4, usage: GPUBufferUsage.INDEX })),
    ],
    ['add merge: false', (c) => c.createView({ output: 'meshlets', maxVisible: 9 })],
    ['use several cullers', (c) => c.reserve(4e6)],
  ];
  test.each(CALLS)('%s', async (message, call) => {
    const device = await testDevice();
    const rig = await openRig(device, createRandom(246));
    rig.set(50);
    expect(() => call(rig.culler, device)).toThrow(message);
    const view = rig.culler.createView({ sort: 'id' });
    submitCull(device, rig.culler, facing(view));
    expect(await readMerged(device, view.draws)).toEqual(rig.expected());
  });
});
