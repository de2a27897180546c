// Any sequence of the calls that change a scene leaves a culler, its views and its live set that
// agree with the oracle. A failure shrinks to the shortest such sequence.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createBoundsService, type Driven } from 'webgpu-cull';
import { stridedBuffer } from '../../support/buffers.js';
import { anyCamera } from '../../support/cameras.js';
import { checkedCuller, SOURCES, type Source } from '../../support/checked-culler.js';
import { facing, mesh, MIXED_MESHES, sequence, submitCull } from '../../support/culler-scenes.js';
import { testDevice } from '../../support/device.js';
import { checkLive, liveModel } from '../../support/live-checks.js';
import { underOtherTuning } from '../../support/other-tuning.js';
import { createRandom, type Random } from '../../support/random.js';
import { EMPTY_BOX, randomMatrices, randomMatrices64 } from '../../support/scenes.js';
import { SLOW } from '../../support/slow.js';

const MOST_CAPACITY = 2000;
const INVALID_BOX = [0, 0, NaN, 1, 1, 1];
const MESHES = [...MIXED_MESHES, mesh(undefined, EMPTY_BOX), mesh(undefined, INVALID_BOX)];
const KINDS = `addMeshes updateMesh removeMesh reserve drive drive release
  put put put set remove remesh rebound relayer idle wait check check query`.split(/\s+/);

const steps = fc.array(
  fc.record({
    kind: fc.constantFrom(...KINDS),
    count: fc.constantFrom(1, 3, 70, 400, 900),
    seed: fc.nat(999),
  }),
  { maxLength: 28, size: 'max' },
);
type Step = typeof steps extends fc.Arbitrary<(infer Item)[]> ? Item : never;

function anyBounds(random: Random, count: number): Float32Array {
  const special = [EMPTY_BOX, INVALID_BOX, [0, 0, 0, 0, 0, 0]];
  const ordinary = () => [-3, -3, -3, 0, 0, 0].map((least) => least + random.range(0, 3));
  return Float32Array.from(sequence(count).flatMap(() => special[random.index(30)] ?? ordinary()));
}

const tally = { drawn: 0, hidden: 0, found: 0, driven: 0 };

async function play(source: Source, chosen: Step[], { otherTuning = false } = {}) {
  const device = await testDevice();
  const create = () =>
    Promise.all([
      checkedCuller(source, { capacity: 300, meshes: [] }, device, MOST_CAPACITY),
      createBoundsService(device),
    ]);
  const [rig, service] = await (otherTuning ? underOtherTuning(device, create) : create());
  const { culler, scene } = rig;
  const main = rig.createView({ occlusion: true, hysteresis: 0.1, layers: 3 });
  const plain = rig.createView({ output: 'matrices', cameraRelative: source === 'f64' });
  const idler = culler.createView({ maxVisible: 5 });
  const live = service.createBoxes(culler, { layers: 6 });
  const drives: { ids: number[]; driven: Driven; pose(random: Random): void }[] = [];
  const meshIdsNow = () => [...scene.meshes.keys()].filter((id) => scene.meshes[id]);
  const isDriven = (id: number) => drives.some(({ ids }) => ids.includes(id));

  function addMeshes(meshes: typeof MESHES) {
    const free = sequence(scene.meshes.length + meshes.length).filter((id) => !scene.meshes[id]);
    const ids = culler.addMeshes(meshes);
    expect(ids).toEqual(free.slice(0, meshes.length));
    ids.forEach((id, index) => scene.putMesh(id, meshes[index]));
  }

  function drive(ids: number[], seed: number) {
    const count = ids.length;
    const layouts = {
      matrices: { width: 16, offset: 48, stride: 80 },
      ...(seed % 2 && { bounds: { width: 6, offset: 260, stride: 28 } }),
      ...(seed % 3 && { layers: { width: 1, offset: 4, stride: 8 } }),
    };
    const buffers = Object.fromEntries(
      Object.entries(layouts).map(([name, layout]) => {
        const { buffer } = stridedBuffer(device, new Float32Array(layout.width * count), layout);
        return [name, { buffer, offset: layout.offset, stride: layout.stride }];
      }),
    );
    const driven = culler.drive({ firstId: ids[0], count, matrices: buffers.matrices, ...buffers });
    const pose = (random: Random) => {
      const data = {
        matrices: randomMatrices(random, count),
        ...(buffers.bounds && { bounds: anyBounds(random, count) }),
        ...(buffers.layers && { layers: Uint32Array.from(ids, () => 1 << random.index(3)) }),
      };
      for (const [name, numbers] of Object.entries(data)) {
        const { buffer, offset, stride } = buffers[name];
        const words = new Uint32Array(buffer.size / 4);
        const width = numbers.length / count;
        const bits = new Uint32Array(numbers.buffer);
        ids.forEach((_, i) =>
          words.set(bits.subarray(i * width, (i + 1) * width), (offset + i * stride) / 4),
        );
        device.queue.writeBuffer(buffer, 0, words);
      }
      scene.update({ ids, ...data });
      tally.driven += count;
    };
    drives.push({ ids, driven, pose });
  }

  async function check(random: Random) {
    for (const one of drives) one.pose(random);
    const camera = { ...anyCamera(random), viewport: { width: 200, height: 200 } };
    const draws = meshIdsNow().flatMap((id) =>
      scene.meshes[id].lods.map((_, lod) => `${id}:${lod}`),
    );
    for (const wall of [50, 70]) {
      const [{ stats }] = await rig.cull({ view: main, camera, wall }, { view: plain, camera });
      tally.hidden += stats.rejected.occlusion;
    }
    for (const list of [main.draws, main.lateDraws, plain.draws])
      expect(list.map((draw) => `${draw.mesh}:${draw.lod}`)).toEqual(draws);
  }

  async function query(random: Random) {
    for (const one of drives) one.pose(random);
    tally.found += await checkLive(service, live, liveModel(scene, culler.capacity, 6), random);
  }

  addMeshes([MESHES[3]]);
  rig.set({ matrices: [] });
  for (const { kind, count, seed } of chosen) {
    const random = createRandom(seed);
    const pick = <T>(list: T[]) => list[random.index(list.length)];
    const first = random.index(culler.capacity);
    const any = sequence(count).map(
      (index) => (first + index * (seed % 5 ? 1 : 7)) % culler.capacity,
    );
    const used = any.filter((id) => scene.instances.has(id));
    const free = (ids: number[]) => ids.filter((id) => !isDriven(id));
    const one = pick(meshIdsNow());
    const attributes = (ids: number[]) => ({
      matrices: randomMatrices64(random, ids.length),
      meshIds: ids.map(() => (seed % 2 ? one : pick(meshIdsNow()))),
      layers: seed % 3 ? ids.map(() => 1 << random.index(3)) : undefined,
      bounds: seed % 4 ? undefined : anyBounds(random, ids.length),
    });
    if (kind === 'addMeshes') addMeshes(sequence(Math.min(count, 20)).map(() => pick(MESHES)));
    if (kind === 'updateMesh') {
      for (const id of count > 70 ? meshIdsNow() : [one]) {
        const { bounds, lods } = pick(MESHES);
        const change = pick([{ bounds }, { lods }, { bounds, lods }]);
        culler.updateMesh(id, change);
        scene.putMesh(id, { ...scene.meshes[id], ...change });
      }
    }
    if (kind === 'removeMesh' && meshIdsNow().length > 1) {
      const own = [...scene.instances.keys()].filter((id) => scene.instances.get(id)!.mesh === one);
      if (own.some(isDriven)) continue;
      rig.remove(own);
      culler.removeMeshes([one]);
      scene.meshes[one] = undefined as never;
    }
    if (kind === 'reserve') void culler.reserve(Math.min(culler.capacity + count, MOST_CAPACITY));
    if (kind === 'drive' && source !== 'direct') {
      const start = pick(free([...scene.instances.keys()]));
      const run = sequence(start === undefined ? 0 : count, start);
      const end = run.findIndex((id) => !scene.instances.has(id) || isDriven(id));
      if (run.length > 0) drive(end < 0 ? run : run.slice(0, end), seed);
    }
    if (kind === 'release') drives.splice(random.index(drives.length), 1)[0]?.driven.release();
    if (kind === 'put') rig.update({ ids: free(any), ...attributes(free(any)) });
    if (kind === 'set' && drives.length === 0) rig.set(attributes(any.slice(0, culler.capacity)));
    if (kind === 'remove') rig.remove(free(any));
    if (kind === 'remesh') rig.update({ ids: free(used), meshIds: attributes(free(used)).meshIds });
    if (kind === 'rebound')
      rig.update({ ids: used, bounds: seed % 3 ? anyBounds(random, used.length) : null });
    if (kind === 'relayer') rig.update({ ids: used, layers: used.map(() => random.index(8)) });
    if (kind === 'idle') {
      for (const each of drives) each.pose(random);
      // These end before, in and after the sort that a quiet scene begins at its 120th cull.
      for (const _ of sequence(pick([1, 121, 123, 130]))) submitCull(device, culler, facing(idler));
    }
    if (kind === 'wait') await device.queue.onSubmittedWorkDone();
    if (kind === 'check') await check(random);
    if (kind === 'query') await query(random);
  }
  await query(createRandom(0));
  await check(createRandom(0));
  await rig.checkMatrixBuffer();
  tally.drawn += rig.tally.drawn;
  culler.destroy();
  service.destroy();
}

test.each(SOURCES)('changes to a scene of %s instances, seed 14', SLOW, async (source) => {
  Object.assign(tally, { drawn: 0, hidden: 0, found: 0, driven: 0 });
  await fc.assert(
    fc.asyncProperty(steps, (chosen) => play(source, chosen)),
    { seed: 14, numRuns: 20 },
  );
  const { driven, ...others } = tally;
  expect(
    Math.min(...Object.values(others), source === 'direct' ? Infinity : driven),
  ).toBeGreaterThan(30);
});

test("changes under the other kind of adapter's tuning, seed 15", SLOW, async () => {
  const property = fc.asyncProperty(steps, (chosen) => play('f32', chosen, { otherTuning: true }));
  await fc.assert(property, { seed: 15, numRuns: 5 });
});
