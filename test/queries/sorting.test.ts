// When sets are sorted, seen in the order that their trees hold.
import { describe, expect, test } from 'vitest';
import { CpuStore } from '../../src/queries/cpu/store.js';
import { readBuffer, storageBuffer } from '../support/buffers.js';
import { sequence } from '../support/culler-scenes.js';
import { ownDevice } from '../support/device.js';
import { createRandom } from '../support/random.js';
import { meanRunSize, medianCutOrder } from '../support/runs.js';
import { cube, standardCamera } from '../support/scenes.js';
import { afterCall } from '../support/watch-device.js';
import { watchedService } from '../support/watched-service.js';

const COUNT = 8192;
const TIGHT = 1.3;
const PROBES = new Float32Array(3 * 64);

function world() {
  const random = createRandom(12);
  const places: number[][] = [];
  return {
    /** New places for the first boxes. Until they move, the first 4% are a district. */
    scatter: (count = COUNT) =>
      Float32Array.from(
        sequence(count).flatMap((index) => {
          const side = !places[index] && index < 0.04 * COUNT ? 200 : 1000;
          const [x, y, z] = (places[index] = [random.range(0, side), 0, random.range(0, side)]);
          return cube(x, y, z, 1);
        }),
      ),
    looseness: (order: Uint32Array) =>
      meanRunSize(Array.from(order, (index) => places[index])) /
      meanRunSize(medianCutOrder(places)),
  };
}

async function gpuSet(open?: typeof ownDevice) {
  const rig = await watchedService({}, open);
  const { scatter, looseness } = world();
  const set = rig.service.createBoxes(scatter());
  const part = (name: string) => [...rig.watch.live].find(({ label }) => label.endsWith(name))!;
  const order = async () =>
    new Uint32Array(await readBuffer(rig.device, part('tree order'))).map(
      (word, slot) => word ^ slot,
    );
  return { ...rig, set, part, order, scatter, looseness: async () => looseness(await order()) };
}

describe('a GPU set, seed 12', () => {
  test.each(['prepare', 'nearest'])('that is edited during a sort is sorted by %s', async (ask) => {
    const { service, set, scatter, looseness } = await gpuSet();
    const sorting = service.prepare(set);
    set.update(0, scatter());
    await sorting;
    expect(await looseness()).toBeGreaterThan(5);
    await (ask === 'prepare' ? service.prepare(set) : service.nearest(set, PROBES));
    expect(await looseness()).toBeLessThan(TIGHT);
  });

  test('is sorted by prepare after one district has moved', async () => {
    const { service, set, scatter, looseness } = await gpuSet();
    await service.prepare(set);
    set.update(0, scatter(Math.floor(0.04 * COUNT)));
    await service.prepare(set);
    expect(await looseness()).toBeLessThan(TIGHT);
  });

  test('is not sorted for one search after one move', async () => {
    const { service, set, scatter, order } = await gpuSet();
    await service.prepare(set);
    const before = await order();
    set.update(0, scatter(1));
    await service.nearest(set, [0, 0, 0]);
    expect(await order()).toEqual(before);
  });

  test('is sorted by its fourth cull with no readback or compiling, and then left alone', async () => {
    const { device, service, set, watch, looseness } = await gpuSet(ownDevice);
    let pipelines = 0;
    afterCall(device, 'createComputePipeline', () => pipelines++);
    const culls = [];
    for (const _ of sequence(6))
      culls.push(await watch.during(() => service.cull(set, standardCamera())));
    expect(culls.map(({ maps }) => maps)).toEqual([1, 1, 1, 1, 1, 1]);
    expect(culls.map(({ dispatches }) => dispatches > 4)).toEqual([
      false,
      false,
      false,
      true,
      false,
      false,
    ]);
    expect([pipelines, (await looseness()) < TIGHT]).toEqual([0, true]);
  });
});

describe('a recorded search, seed 12', () => {
  async function recorded() {
    const rig = await gpuSet();
    const buffer = storageBuffer(rig.device, new Uint32Array(2));
    const record = () => {
      const encoder = rig.device.createCommandEncoder();
      rig.service.record.nearest(encoder, rig.set, [-500, 0, 0], { buffer });
      return async () => {
        rig.device.queue.submit([encoder.finish()]);
        return new Uint32Array(await readBuffer(rig.device, buffer))[1];
      };
    };
    return { ...rig, record };
  }

  test('sorts a set that never was', async () => {
    const { record, looseness } = await recorded();
    await record()();
    expect(await looseness()).toBeLessThan(TIGHT);
  });

  test.each(['idle', 'busy'])(
    'sees a change made before its submit, when the service is %s',
    async (state) => {
      const { service, set, record } = await recorded();
      await service.prepare(set);
      const submit = record();
      const pending = state === 'busy' ? service.union(set) : undefined;
      set.update(77, cube(-500, 0, 0, 1));
      await pending;
      await service.union(set);
      expect(await submit()).toBe(77);
    },
  );

  test("sorts the caller's buffer only the first time", async () => {
    const { device, service, watch } = await watchedService();
    const set = service.createBoxes({
      buffer: storageBuffer(device, world().scatter()),
      count: COUNT,
    });
    const output = { buffer: storageBuffer(device, new Uint32Array(128)) };
    const search = async () =>
      service.record.nearest(device.createCommandEncoder(), set, PROBES, output);
    expect([(await watch.during(search)).submits, (await watch.during(search)).submits]).toEqual([
      1, 0,
    ]);
  });

  test('leaves a tree alone that has not changed', async () => {
    const { device, service, set, record, part } = await recorded();
    await service.prepare(set);
    // The last word of the root holds flags that a search does not read, and that a fit would clear.
    device.queue.writeBuffer(part('tree nodes'), 60, Uint32Array.of(64));
    await record()();
    expect(new Uint32Array(await readBuffer(device, part('tree nodes')))[15]).toBe(64);
  });
});

describe('a CPU set, seed 12', () => {
  function cpuSet() {
    const { scatter, looseness } = world();
    const store = new CpuStore(COUNT, false, () => {});
    store.fill(scatter(), 'min-max');
    const move = (count?: number) => store.update(0, scatter(count), 'min-max');
    return { store, move, looseness: () => looseness(store.boxes.order!) };
  }

  test('is sorted again once searches have lost enough', () => {
    const { store, move, looseness } = cpuSet();
    store.tree(1);
    move();
    store.tree(1);
    expect(looseness()).toBeGreaterThan(5);
    store.tree(64);
    expect(looseness()).toBeLessThan(TIGHT);
  });

  test('is sorted by prepare after a few have moved', () => {
    const { store, move, looseness } = cpuSet();
    store.tree(1);
    move(16);
    store.tree(1, { sortIfStale: true });
    expect(looseness()).toBeCloseTo(1, 1);
  });

  test('is never sorted by lists', () => {
    const { store } = cpuSet();
    for (const _ of sequence(10))
      store.mark({ kind: 'frustum', frustum: standardCamera(), exact: false });
    expect(store.boxes.order).toBeUndefined();
  });
});
