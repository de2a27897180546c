import { describe, expect, test } from 'vitest';
import { SortPolicy } from '../../src/cpu/box-order.js';
import { createRandom } from '../support/random.js';
import { randomBoxes } from '../support/scenes.js';
import { watchedService } from '../support/watched-service.js';

const COUNT = 8192;

/** A set of random boxes, with a count of the orders that its tree has been given. */
async function watchedSet() {
  const { device, service } = await watchedService();
  const random = createRandom(12);
  const set = service.createBoxes(randomBoxes(random, COUNT));
  const writeBuffer = device.queue.writeBuffer.bind(device.queue);
  // The first write is the boxes' own order.
  let sorts = -1;
  Object.defineProperty(device.queue, 'writeBuffer', {
    value: (...args: Parameters<typeof writeBuffer>) => {
      if (args[0].label.endsWith('tree order')) sorts++;
      writeBuffer(...args);
    },
  });
  return {
    sorts: () => sorts,
    prepare: () => service.prepare(set),
    scatter: (count: number) => set.update(0, randomBoxes(random, count)),
    search: () => service.nearest(set, new Float32Array(3 * 64)),
  };
}

describe('a GPU set, seed 12', () => {
  test.each(['prepare', 'search'] as const)('edited during a sort is sorted by %s', async (ask) => {
    const set = await watchedSet();
    const sorting = set.prepare();
    set.scatter(COUNT);
    await sorting;
    expect(set.sorts()).toBe(1);
    await set[ask]();
    expect(set.sorts()).toBe(2);
  });

  test('is sorted once for each state that waiting calls of prepare saw', async () => {
    const set = await watchedSet();
    const waiting = [set.prepare(), set.prepare()];
    set.scatter(COUNT);
    await Promise.all([...waiting, set.prepare(), set.prepare()]);
    expect(set.sorts()).toBe(2);
  });

  test('is not sorted again for a few boxes that stay put', async () => {
    const { device, service } = await watchedService();
    const data = randomBoxes(createRandom(12), COUNT);
    const set = service.createBoxes(data);
    await service.prepare(set);
    const writeBuffer = device.queue.writeBuffer.bind(device.queue);
    const written: string[] = [];
    Object.defineProperty(device.queue, 'writeBuffer', {
      value: (...args: Parameters<typeof writeBuffer>) => {
        written.push(args[0].label);
        writeBuffer(...args);
      },
    });
    set.update(0, data.subarray(0, 6 * 4));
    await service.prepare(set);
    expect(written).not.toEqual([]);
    expect(written.filter((label) => label.endsWith('tree order'))).toEqual([]);
  });
});

describe('SortPolicy', () => {
  function sortedPolicy() {
    const policy = new SortPolicy(200_000);
    policy.noteSorted([1, 1, 1, 1]);
    return policy;
  }

  test('finds wear stale even where no sampled cluster shows it', () => {
    const policy = sortedPolicy();
    expect(policy.isStale()).toBe(false);
    policy.noteChange(8000);
    expect(policy.review([1, 1, 1, 1])).toBe(false);
    expect(policy.isStale()).toBe(true);
  });

  test('asks for a sort once searches have lost enough to swollen clusters', () => {
    const policy = sortedPolicy();
    policy.noteChange(8000);
    expect(policy.needsReview(1)).toBe(false);
    expect(policy.needsReview(4096)).toBe(true);
    expect(policy.review([1, 9, 1, 1])).toBe(true);
  });
});
