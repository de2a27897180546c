// Queries on a culler's own boxes, against a prepared copy of them.

import { createBoundsService } from 'webgpu-cull';
import type { Boxes } from 'webgpu-cull';
import { loadCuller } from '../culler/loaded-culler.js';
import { formatCount } from '../harness.js';
import type { Bench, Contender } from '../harness.js';
import { cameraAt } from '../scene.js';
import { createProbes } from './search.js';
import { preparedSet } from './world.js';

/** The copy's corners are rounded outward, so a box on the very edge may be in one answer only. */
function checkAlike(found: ArrayLike<number>, expected: ArrayLike<number>, isList: boolean): void {
  const listed = new Set(isList ? Array.from(expected) : []);
  let differing = Math.abs(found.length - expected.length);
  for (let at = 0; at < found.length; at++)
    if (isList ? !listed.has(found[at]) : Math.abs(found[at] - expected[at]) > 0.01) differing++;
  if (differing > expected.length / 1000)
    throw new Error(`${differing} of ${expected.length} answers differ`);
}

export async function liveAgainstPrepared(bench: Bench): Promise<void> {
  const { culler } = await loadCuller(bench.device, bench.scene);
  const service = await createBoundsService(bench.device);
  const live = service.createBoxes(culler);
  const copy = await preparedSet(service, await live.read());
  await service.prepare(live);

  const { frustum, position } = cameraAt(0.05, 0);
  const points = createProbes('points');
  const rays = createProbes('rays');
  const queries: Record<string, (boxes: Boxes) => Promise<ArrayLike<number>>> = {
    'cull, 5% visible': (boxes) => service.cull(boxes, frustum),
    'withinRadius of 100': (boxes) => service.withinRadius(boxes, position, 100),
    '4,096 nearest': async (boxes) => (await service.nearest(boxes, points)).indices,
    '4,096 rays': async (boxes) => (await service.raycast(boxes, rays)).indices,
    'one ray, 8 hits': async (boxes) =>
      (await service.raycast(boxes, rays.subarray(0, 6), { k: 8 })).indices,
    classify: (boxes) => service.classify(boxes, frustum),
    distanceSq: async (boxes) =>
      (await service.distanceSq(boxes, position)).subarray(0, 9999).map(Math.sqrt),
    read: async (boxes) => (await boxes.read()).subarray(0, 9999),
    union: async (boxes) => Object.values((await service.union(boxes)).max),
  };
  for (const [name, query] of Object.entries(queries)) {
    const expected = await query(copy);
    const contender = (boxes: Boxes): Omit<Contender<ArrayLike<number>>, 'name'> => ({
      run: () => query(boxes),
      check: (found: ArrayLike<number>) => checkAlike(found, expected, /^(cull|within)/.test(name)),
    });
    await bench.compare({
      detail: `${name}, ${formatCount(bench.scene.count)} boxes`,
      contenders: [
        { ...contender(copy), name: 'A prepared copy' },
        { ...contender(live), name: 'The live set', target: { within: 1.3 } },
      ],
    });
  }
  service.destroy();
  culler.destroy();
}
