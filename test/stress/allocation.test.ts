import { expect, test } from 'vitest';
import { readBuffer, storageBuffer } from '../support/buffers.js';
import { exhaustMemory } from '../support/exhaust-memory.js';
import { cube, standardCamera } from '../support/scenes.js';
import { outcomeOf } from '../support/service-checks.js';
import { watchedService } from '../support/watched-service.js';
import { firstFrame, SESSIONS } from './sessions.js';

const allResolved = (outcomes: string[]) => outcomes.every((outcome) => outcome === 'resolved');

test.each(SESSIONS)('the %s recovers from the failure of each allocation', async (_, start) => {
  const { device, watch } = await watchedService();
  let left = 0;
  let label: string | undefined;
  exhaustMemory(device, (descriptor) => {
    if (left === 0) label = descriptor.label;
    return left-- === 0;
  });
  let nth = 0;
  for (; left <= 0; nth++) {
    left = nth;
    const { session, outcomes } = await firstFrame(start, device);
    const reached = left < 0;
    left = -1;
    const context = `allocation ${nth}, ${label}`;
    for (const outcome of outcomes)
      expect(['resolved', 'out-of-memory', 'submit-failed'], context).toContain(outcome);
    if (session) {
      await device.queue.onSubmittedWorkDone();
      // Either the failure has passed, or it is reported for what it is.
      const next = await session.frame();
      for (const outcome of next) expect(['resolved', 'out-of-memory'], context).toContain(outcome);
      if (!allResolved(next)) await session.reload();
      expect(allResolved(await session.frame()), context).toBe(true);
      session.destroy();
    }
    expect(watch.live.size, context).toBe(0);
    expect.soft(watch.uncaptured.splice(0), context).toEqual([]);
    if (!reached) break;
  }
  expect(nth).toBeGreaterThan(10);
});

test.each(['tree order', 'tree nodes'])('a set outlives a failure of its %s', async (part) => {
  const { device, service } = await watchedService();
  const boxes = service.createBoxes([...cube(9, 0, 0, 1), ...cube(3, 0, 0, 1)]);
  let matches = 0;
  exhaustMemory(device, ({ label }) => label!.endsWith(part) && matches++ === 0);
  expect(await outcomeOf(service.nearest(boxes, [0, 0, 0]))).toBe('out-of-memory');
  expect([...(await service.nearest(boxes, [0, 0, 0])).indices]).toEqual([1]);
});

test('a failure of working space spoils only the encoder that it was for', async () => {
  const { device, service } = await watchedService();
  const boxes = service.createBoxes(cube(0, 0, -10, 1));
  const buffer = storageBuffer(device, new Uint32Array(2));
  const submit = () => {
    device.pushErrorScope('validation');
    const encoder = device.createCommandEncoder();
    service.record.cull(encoder, boxes, standardCamera(), { buffer });
    device.queue.submit([encoder.finish()]);
    return device.popErrorScope();
  };
  let starved = true;
  exhaustMemory(device, () => starved);
  expect(await submit()).toBeInstanceOf(GPUValidationError);
  starved = false;
  await device.queue.onSubmittedWorkDone();
  expect(await submit()).toBeNull();
  expect([...new Uint32Array(await readBuffer(device, buffer))]).toEqual([1, 0]);
});
