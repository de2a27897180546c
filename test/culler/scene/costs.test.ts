// A call costs what it names, not what the scene holds. Work is counted, as reads and dispatches.
import { expect, test } from 'vitest';
import { type Drive, Drives } from '../../../src/culler/scene/drives.js';
import { InstanceTable } from '../../../src/culler/scene/instance-table.js';
import { MAX_MESHES, MeshTable } from '../../../src/culler/scene/mesh-table.js';
import { storageBuffer } from '../../support/buffers.js';
import { facing, mesh, readDraws, sequence, submitCull } from '../../support/culler-scenes.js';
import { borrowedDevice, testDevice } from '../../support/device.js';
import { testCuller } from '../../support/occlusion-frames.js';
import { createRandom } from '../../support/random.js';
import { placement } from '../../support/scenes.js';
import { thrownBy } from '../../support/service-checks.js';
import { watchDevice } from '../../support/watch-device.js';

const SIZES = { capacity: 1_000_000, meshCapacity: MAX_MESHES, lodCount: 1, batchCount: 1 };

/** Counts the reads of the arrays that are fields of some objects. */
function countReads(...owners: object[]) {
  const tally = { reads: 0 };
  const get = (array: object, key: PropertyKey) => {
    tally.reads++;
    return Reflect.get(array, key);
  };
  for (const owner of owners)
    for (const [name, value] of Object.entries(owner))
      if (Array.isArray(value) || value instanceof Int32Array)
        Reflect.set(owner, name, new Proxy(value, { get }));
  return tally;
}

function tableOf(count: number) {
  const table = new MeshTable();
  table.resize(SIZES);
  const add = (length = 1) => {
    const read = table.read(Array(length).fill(mesh()));
    for (const [id, checked] of read) table.put(id, checked);
    return [...read.keys()];
  };
  add(count);
  return { table, add };
}

test('a mesh finds a freed id without a walk over the others', () => {
  const { table, add } = tableOf(5000);
  const freed = sequence(2000, 2500);
  for (const id of freed) table.put(id, undefined);
  const tally = countReads(table, table.freeIds);
  expect(freed.flatMap(() => add())).toEqual(freed);
  expect(tally.reads / freed.length).toBeLessThan(30);
});

test('meshes get the lowest free ids, up to the last, seed 7', () => {
  const random = createRandom(7);
  const { table, add } = tableOf(MAX_MESHES);
  for (const _ of sequence(50)) {
    const picked = [MAX_MESHES - 1, ...sequence(20).map(() => random.index(MAX_MESHES))];
    const freed = [...new Set(picked)].sort((a, b) => a - b);
    for (const id of picked) table.put(id, undefined);
    expect([...add(), ...add(freed.length - 1)]).toEqual(freed);
  }
});

test('a run is checked, begun and released without a look at the others', async () => {
  const buffer = storageBuffer(await testDevice(), new Float32Array(16));
  const instances = new InstanceTable();
  instances.resize(SIZES);
  instances.load(2000, undefined, Uint32Array.of(2000));
  const drives = new Drives();
  drives.resize(instances.inUse.length);
  const tally = countReads(drives, instances);
  const runs = sequence(2000).map((id) => {
    const options = { firstId: 1999 - id, count: 1, matrices: { buffer } };
    const run = new Proxy(drives.read(options, instances, 2000), {
      get(target, key: keyof Drive) {
        tally.reads++;
        return target[key];
      },
    });
    drives.begin(run);
    return run;
  });
  expect([drives.count, drives.has(1999), drives.has(2000)]).toEqual([2000, true, false]);
  for (const run of runs) drives.release(run);
  expect([drives.count, drives.has(1999)]).toEqual([0, false]);
  expect(tally.reads / runs.length).toBeLessThan(10);
});

test('the highest id in use is found without passing the freed ones again', () => {
  const instances = new InstanceTable();
  instances.resize(SIZES);
  instances.relocate([0, 31, 64, 999_999], undefined, 1);
  expect(instances.findEnd()).toBe(1_000_000);
  instances.remove([999_999]);
  expect(instances.findEnd()).toBe(65);
  const tally = countReads(instances);
  const ends = [64, 31, 0].map((id) => {
    instances.remove([id]);
    return instances.findEnd();
  });
  expect(ends).toEqual([32, 1, 0]);
  expect(tally.reads).toBeLessThan(20);
});

test('a short gather buffer is refused just while an id past it is in use', async () => {
  const device = await testDevice();
  const culler = await testCuller(device, 1000);
  const gather = [{ buffer: storageBuffer(device, new Uint32Array(40)), stride: 4 }];
  const view = culler.createView({ gather });
  const matrices = placement(0, 0, -10);
  culler.updateInstances({ ids: [39], matrices });
  for (const id of [999, 40]) {
    culler.updateInstances({ ids: [id], matrices });
    expect(thrownBy(() => submitCull(device, culler, facing(view))).message).toContain(`id ${id}`);
    culler.removeInstances([id]);
    submitCull(device, culler, facing(view));
    expect([...(await view.readVisible())]).toEqual([39]);
  }
});

test.each([
  { count: 100, most: 7, frames: 150 },
  { count: 5000, most: 12, frames: 15 },
])('driving $count of 50,000 ids sorts them apart over later culls', async (given) => {
  const { count, most, frames } = given;
  const device = await borrowedDevice();
  const watch = watchDevice(device);
  const culler = await testCuller(device, 50_000);
  const random = createRandom(9);
  const matrices = Float32Array.from(
    sequence(50_000).flatMap(() => placement(random.range(-9, 9), random.range(-9, 9), -50)),
  );
  culler.setInstances({ matrices });
  const view = culler.createView();
  const frame = async () =>
    (await watch.during(async () => submitCull(device, culler, facing(view)))).dispatches;
  await frame();
  const still = await frame();
  culler.drive({ firstId: 0, count, matrices: { buffer: storageBuffer(device, matrices) } });
  expect((await frame()) - still).toBeLessThanOrEqual(most);
  for (const _ of sequence(frames)) await frame();
  const [{ ids }] = await readDraws(device, view);
  expect(ids.length).toBe(50_000);
  expect([...ids.slice(-count).sort()]).toEqual(sequence(count));
});

test('meshes that are added one by one near a limit seldom move the views', async () => {
  const device = await borrowedDevice();
  const culler = await testCuller(device, 64, Array(1900).fill(mesh()));
  // Its ranges fill a buffer at 2,048 meshes.
  const gather = [{ buffer: storageBuffer(device, new Uint8Array(2048)), stride: 2048 }];
  culler.createView({ gather });
  const watch = watchDevice(device);
  for (const _ of sequence(20)) culler.addMeshes([mesh()]);
  expect(watch.calls.buffers).toBeLessThan(40);
});
