// Frames of random use of a service and a culler on one device, with models to check them against.
import { expect } from 'vitest';
import { createCuller } from 'webgpu-cull';
import type { RequestOptions, View, ViewOptions } from 'webgpu-cull';
import { anyCamera, lensOf, type TestCamera } from '../support/cameras.js';
import { allowedOutcomes, ANY_LOD, SceneModel } from '../support/culler-oracle.js';
import { MIXED_MESHES, sequence } from '../support/culler-scenes.js';
import { createRandom } from '../support/random.js';
import { placement, randomMatrices, standardCamera } from '../support/scenes.js';
import { outcomeOf } from '../support/service-checks.js';
import { aabb, bruteCull, checkSpatial, gridScene, point } from '../support/spatial-oracle.js';
import { watchedService } from '../support/watched-service.js';

const BOXES = 1500;
const CAPACITY = 1500;
const FRAMES_IN_FLIGHT = 3;
export const STAGING_BUDGET = 64 * 1024;

/** `viewKinds` bounds how many shaders are compiled, which is most of a short run. */
export async function startSoak(seed: number, viewKinds: readonly ViewOptions[]) {
  const random = createRandom(seed);
  const { device, service, watch } = await watchedService({ stagingBudget: STAGING_BUDGET });
  const culler = await createCuller(device, { capacity: CAPACITY, meshes: MIXED_MESHES });
  const scene = new SceneModel(MIXED_MESHES);
  const spares = gridScene('mixed', 4000, seed + 1);
  const model = gridScene('uniform', BOXES, seed);
  const boxes = service.createBoxes(model.flat());
  const frustum = standardCamera();
  const output = { buffer: device.createBuffer({ size: 8192, usage: GPUBufferUsage.STORAGE }) };
  const views: View[] = [];
  const inFlight: Promise<unknown>[] = [];
  const tally = { resolved: 0, aborted: 0, superseded: 0, views: 0, abandoned: 0, checks: 0 };
  const oneIn = (count: number) => random.index(count) === 0;
  const anywhere = () => sequence(3).map(() => random.index(200) - 100);

  function editBoxes() {
    const count = oneIn(30) ? 1000 : 1 + random.index(20);
    const [from, first] = [spares.length, BOXES].map((length) => random.index(length - count));
    const fresh = spares.slice(from, from + count);
    model.splice(first, count, ...fresh);
    boxes.update(first, fresh.flat());
  }

  function editInstances() {
    if (oneIn(200)) {
      const count = random.index(CAPACITY);
      const all = { matrices: randomMatrices(random, count) };
      culler.setInstances(all);
      scene.instances.clear();
      scene.update({ ...all, ids: sequence(count) });
    }
    const someIds = (most: number) =>
      sequence(random.index(most)).map(() => random.index(CAPACITY));
    const ids = someIds(40);
    const meshIds = ids.map(() => random.index(MIXED_MESHES.length));
    const update = { ids, meshIds, matrices: randomMatrices(random, ids.length) };
    culler.updateInstances(update);
    scene.update(update);
    const removed = someIds(15);
    culler.removeInstances(removed);
    for (const id of removed) scene.instances.delete(id);
  }

  function replaceViews() {
    if (views.length > 0 && oneIn(5)) views.splice(random.index(views.length), 1)[0].destroy();
    if (views.length === 0 || (views.length < 3 && oneIn(4)))
      views.push(culler.createView(viewKinds[tally.views++ % viewKinds.length]));
  }

  /** Culls every view, and returns their cameras. */
  function record(encoder: GPUCommandEncoder): TestCamera[] {
    const cameras = views.map(() => anyCamera(random));
    culler.cull(
      encoder,
      views.map((view, index) => ({ view, ...lensOf(cameras[index]) })),
    );
    if (oneIn(4)) service.record.cull(encoder, boxes, frustum, output);
    return cameras;
  }

  const queries: ((options: RequestOptions) => Promise<unknown>)[] = [
    (options) => service.cull(boxes, frustum, options),
    (options) => service.overlapping(boxes, aabb([-100, -100, -100, ...anywhere()]), options),
    (options) => service.withinRadius(boxes, point(anywhere()), 30, options),
    (options) => service.nearest(boxes, anywhere(), { ...options, k: 5 }),
    (options) => service.raycast(boxes, [...anywhere(), 1, 2, 3], options),
    (options) => boxes.read(options),
    (options) => views[random.index(views.length)].readVisible(options),
    (options) => views[random.index(views.length)].readStats(options),
    (options) => {
      const world = service.transform(boxes, placement(1, 2, 3));
      const distances = service.distanceSq(world, point(anywhere()), options);
      world.destroy();
      return distances;
    },
  ];

  async function ask() {
    const controller = new AbortController();
    const options = { signal: controller.signal, ...(oneIn(3) && { key: 'latest' }) };
    const outcome = outcomeOf(queries[random.index(queries.length)](options));
    const fate = random.index(8);
    if (fate === 0) controller.abort();
    if (fate === 1) queueMicrotask(() => controller.abort());
    const code = await outcome;
    expect(['resolved', 'aborted', 'superseded']).toContain(code);
    tally[code as keyof typeof tally]++;
  }

  async function checkView(view: View, camera: TestCamera) {
    const question = { camera, lodCamera: camera, hysteresis: 0, history: new Map() };
    const allowed = allowedOutcomes(scene, { ...question, precise: false });
    const visible = new Set(await view.readVisible());
    expect([...visible].filter((id) => !allowed.has(id))).toEqual([]);
    const wrong = [...allowed].filter(
      ([id, may]) => !(may & (visible.has(id) ? ANY_LOD : ~ANY_LOD)),
    );
    expect(wrong).toEqual([]);
  }

  async function checkBoxes(thorough: boolean) {
    const expected = bruteCull(model, false);
    const [visible] = await Promise.all([
      service.cull(boxes, frustum),
      thorough && checkSpatial(service, boxes, model),
    ]);
    expect([...visible]).toEqual(expected);
  }

  return {
    tally,
    watch,
    /** Checks run among later frames' edits, which they must not see. */
    async run(frames: number) {
      for (let frame = 1; frame <= frames; frame++) {
        replaceViews();
        editInstances();
        if (oneIn(5)) {
          record(device.createCommandEncoder());
          tally.abandoned++;
        }
        const encoder = device.createCommandEncoder();
        const cameras = record(encoder);
        device.queue.submit([encoder.finish()]);
        const work = sequence(1 + random.index(4)).map(() => {
          if (oneIn(3)) editBoxes();
          return ask();
        });
        if (frame % 20 === 0) {
          tally.checks++;
          work.push(checkBoxes(frame % 100 === 0));
          work.push(...views.map((view, index) => checkView(view, cameras[index])));
        }
        inFlight.push(Promise.all(work));
        await (inFlight.length > FRAMES_IN_FLIGHT ? inFlight.shift() : Promise.resolve());
      }
    },
    /** What is held with no view alive and no request pending. */
    async rest() {
      await Promise.all(inFlight.splice(0));
      for (const view of views.splice(0)) view.destroy();
      await service.prepare(boxes);
      await device.queue.onSubmittedWorkDone();
      expect(service.counters.waiting).toBe(0);
      expect(service.counters.poolBytes).toBeLessThanOrEqual(STAGING_BUDGET);
      const bytes = [...watch.live].reduce((sum, { size }) => sum + size, 0);
      return { buffers: watch.live.size, bytes, stagingBytes: watch.stagingBytes() };
    },
    /** Destroys both with work pending, and returns the labels of the buffers left. */
    async finish() {
      replaceViews();
      editBoxes();
      const pending = queries.map((query) => outcomeOf(query({})));
      await Promise.resolve();
      for (const owner of [service, culler, output.buffer]) owner.destroy();
      expect(new Set(await Promise.all(pending))).toEqual(new Set(['destroyed']));
      await device.queue.onSubmittedWorkDone();
      return [...watch.live].map(({ label }) => label);
    },
  };
}
