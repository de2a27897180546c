import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { readBuffer, storageBuffer } from '../support/buffers.js';
import { sequence } from '../support/culler-scenes.js';
import { cube, placement, standardCamera } from '../support/scenes.js';
import { SLOW } from '../support/slow.js';
import { watchedService } from '../support/watched-service.js';

setFlagsFromString('--expose-gc');
const gc = runInNewContext('gc') as () => void;

/** Finalizers run in a later task. */
async function collectGarbage() {
  for (const _ of sequence(4)) {
    gc();
    await setImmediate();
  }
}

async function openService() {
  const { device, service, watch } = await watchedService();
  const local = service.createBoxes(cube(0, 0, 0, 1));
  return {
    device,
    service,
    local,
    moved: () => service.transform(local, placement(0, 0, -10)),
    liveSets: () => [...watch.live].filter(({ label }) => label.endsWith('boxes')).length,
  };
}

test('sets that are dropped are freed, their queries answer, and a set that is held stays', async () => {
  const { service, local, moved, liveSets } = await openService();
  const answers = sequence(20).map(() => service.cull(moved(), standardCamera()));
  expect(liveSets()).toBe(21);
  await collectGarbage();
  expect(await Promise.all(answers)).toEqual(Array(20).fill(Uint32Array.of(0)));
  expect(liveSets()).toBe(1);
  expect([...(await service.distanceSq(local, [3, 0, 0]))]).toEqual([4]);
});

test(
  'a dropped set lasts for an encoder that has it, as long as its parameters do',
  SLOW,
  async () => {
    const { device, service, local, moved, liveSets } = await openService();
    const buffer = storageBuffer(device, new Uint32Array(2));
    const encoder = device.createCommandEncoder();
    service.record.cull(encoder, moved(), standardCamera(), { buffer });
    await collectGarbage();
    device.queue.submit([encoder.finish()]);
    expect([...new Uint32Array(await readBuffer(device, buffer))]).toEqual([1, 0]);

    for (const _ of sequence(128))
      service.record.cull(device.createCommandEncoder(), local, standardCamera(), { buffer });
    expect(liveSets()).toBe(1);
  },
);
