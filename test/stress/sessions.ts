// Short uses of the service and the culler, for faults to interrupt. A request may fail, but a
// result that does arrive must be right.
import { expect } from 'vitest';
import { createBoundsService, createCuller } from 'webgpu-cull';
import { requestDevice } from 'webgpu-cull/node';
import { facing, mesh, sequence, submitCull } from '../support/culler-scenes.js';
import { cube, placement, standardCamera } from '../support/scenes.js';
import { outcomeOf } from '../support/service-checks.js';
import { afterCall, watchDevice } from '../support/watch-device.js';

const IDS = sequence(1200);
/** The standard camera sees the even ids. */
const depthOf = (id: number) => (id % 2 ? 10 + id : -10 - id / 100);
const SEEN = IDS.filter((id) => id % 2 === 0);

export interface Session {
  /** Edits, then queries. Resolves to the outcome of each request. */
  frame(): Promise<string[]>;
  /** Replaces the objects that hold data, as a caller does when one has run out of memory. */
  reload(): Promise<void>;
  destroy(): void;
}
export type StartSession = (device: GPUDevice) => Promise<Session>;

const checked = <Result>(promise: Promise<Result>, check: (result: Result) => void) =>
  outcomeOf(promise.then(check));

export async function startService(device: GPUDevice): Promise<Session> {
  // So small that results wait for room, and arrive in parts.
  const service = await createBoundsService(device, { stagingBudget: 16_384 });
  const data = Float32Array.from(IDS.flatMap((id) => cube(0, 0, depthOf(id), 1)));
  let boxes = service.createBoxes(data);
  return {
    frame() {
      const view = standardCamera();
      const before = checked(service.cull(boxes, view), (ids) => expect([...ids]).toEqual(SEEN));
      boxes.update(0, new Float32Array(data.length));
      const after = checked(service.cull(boxes, view), (ids) => expect(ids).toHaveLength(0));
      boxes.update(0, data);
      return Promise.all([
        before,
        after,
        outcomeOf(service.prepare(boxes)),
        checked(boxes.read(), (corners) => expect(corners).toEqual(data)),
        checked(service.nearest(boxes, [0, 0, 15]), ({ indices }) => expect(indices[0]).toBe(5)),
      ]);
    },
    async reload() {
      boxes.destroy();
      boxes = service.createBoxes(data);
    },
    destroy: () => service.destroy(),
  };
}

export async function startCuller(device: GPUDevice): Promise<Session> {
  const load = async () => {
    const culler = await createCuller(device, { capacity: IDS.length, meshes: [mesh()] });
    culler.setInstances({ matrices: IDS.flatMap((id) => placement(0, 0, depthOf(id))) });
    return { culler, view: culler.createView() };
  };
  let { culler, view } = await load();
  let shown = false;
  return {
    async frame() {
      shown = !shown;
      culler.updateInstances({ ids: [1], matrices: placement(0, 0, shown ? -10 : 10) });
      const expected = shown ? [0, 1, ...SEEN.slice(1)] : SEEN;
      // The encoder is the caller's, and so is the error when its submit fails.
      device.pushErrorScope('validation');
      const culled = outcomeOf((async () => submitCull(device, culler, facing(view)))());
      const refused = await device.popErrorScope();
      if ((await culled) !== 'resolved') return [await culled];
      if (refused) return ['submit-failed'];
      return Promise.all([
        checked(view.readVisible(), (ids) => expect([...ids]).toEqual(expected)),
        checked(view.readStats(), ({ visible }) => expect(visible).toBe(expected.length)),
      ]);
    },
    async reload() {
      culler.destroy();
      ({ culler, view } = await load());
    },
    destroy: () => culler.destroy(),
  };
}

export const SESSIONS = [
  ['service', startService],
  ['culler', startCuller],
] as const;

/** Starts a session and runs a frame. There is no session if it failed to start. */
export async function firstFrame(start: StartSession, device: GPUDevice) {
  const starting = start(device);
  const outcome = await outcomeOf(starting);
  if (outcome !== 'resolved') return { outcomes: [outcome] };
  const session = await starting;
  return { session, outcomes: await session.frame() };
}

export const STAGES = ['createBuffer', 'submit', 'mapAsync', 'mapped', 'unmap'] as const;

/** Loses a new device just after a stage's nth time, and says whether the frame got that far. */
export async function loseDevice(start: StartSession, stage: (typeof STAGES)[number], nth: number) {
  const device = await requestDevice();
  const watch = watchDevice(device);
  let times = 0;
  const reach = (name: string) => () => {
    // No real loss comes in the middle of a task.
    if (name === stage && times++ === nth) queueMicrotask(() => device.destroy());
  };
  afterCall(device.queue, 'submit', reach('submit'));
  afterCall(device, 'createBuffer', (buffer) => {
    reach('createBuffer')();
    afterCall(buffer, 'mapAsync', (mapping) => {
      reach('mapAsync')();
      mapping.then(reach('mapped'), () => {});
    });
    afterCall(buffer, 'unmap', reach('unmap'));
  });
  const { session, outcomes } = await firstFrame(start, device);
  const reached = times > nth;
  for (const outcome of outcomes) expect(['resolved', 'device-lost']).toContain(outcome);
  device.destroy();
  await device.lost;
  if (session) expect(new Set(await session.frame())).toEqual(new Set(['device-lost']));
  session?.destroy();
  expect([...watch.live].map(({ label }) => label)).toEqual([]);
  expect(watch.uncaptured).toEqual([]);
  return reached;
}

export async function expectWorksOnNewDevice(start: StartSession) {
  const device = await requestDevice();
  const { session, outcomes } = await firstFrame(start, device);
  session?.destroy();
  device.destroy();
  expect(new Set(outcomes)).toEqual(new Set(['resolved']));
}
