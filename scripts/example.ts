// Transforms, culls and measures a million boxes on the GPU, then checks each answer on the CPU.

import { aabb, createBoundsService, frustum } from 'webgpu-cull';
import type { Aabb } from 'webgpu-cull';
import { requestDevice } from 'webgpu-cull/node';
import { cameraAt, createScene } from '../bench/scene.js';

const COUNT = 1_000_000;
// The GPU grows each box by a few millionths of its coordinates, which here reach 2,000.
const MARGIN = 0.03;

const scene = createScene(COUNT);
const camera = cameraAt(0.05, 0);

const device = await requestDevice();
console.log(`Adapter: ${device.adapterInfo.device} (${device.adapterInfo.description})\n`);
const service = await createBoundsService(device);
const local = service.createBoxes(scene.boxes);
const world = service.transform(local, scene.matrices);

async function timed<Result>(label: string, job: () => Promise<Result>): Promise<Result> {
  // The first run also compiles shaders and allocates.
  await job();
  const start = performance.now();
  const result = await job();
  console.log(`${label.padEnd(40)}${(performance.now() - start).toFixed(1).padStart(8)} ms`);
  return result;
}

const visible = await timed('Upload matrices, transform and cull', () =>
  service.cull(service.transform(local, scene.matrices, { into: world }), camera.frustum),
);
await timed('Cull again', () => service.cull(world, camera.frustum));
const distancesSq = await timed('Distances', () => service.distanceSq(world, camera.position));
const union = await timed('Union', () => service.union(world));
service.destroy();
device.destroy();

const counts = { dropped: 0, withinMargin: 0, wronglyKept: 0, wrongDistances: 0 };
let exactUnion = aabb.empty();
let nextVisible = 0;
for (let id = 0; id < COUNT; id++) {
  const matrix = scene.matrices.subarray(16 * id, 16 * id + 16);
  const box = aabb.transform(scene.meshes[scene.meshIds[id]], matrix);
  const kept = visible[nextVisible] === id;
  if (kept) nextVisible++;
  if (frustum.intersectsAabb(camera.frustum, box)) {
    if (!kept) counts.dropped++;
  } else if (kept) {
    const close = frustum.intersectsAabb(camera.frustum, aabb.inflate(box, MARGIN));
    counts[close ? 'withinMargin' : 'wronglyKept']++;
  }
  const error = Math.sqrt(distancesSq[id]) - Math.sqrt(aabb.distanceSq(box, camera.position));
  if (!(Math.abs(error) <= MARGIN)) counts.wrongDistances++;
  exactUnion = aabb.union(exactUnion, box);
}
counts.wronglyKept += visible.length - nextVisible;
const unionAgrees =
  aabb.containsAabb(union, exactUnion) &&
  aabb.containsAabb(aabb.inflate(exactUnion, MARGIN), union);

const grouped = (value: number): string => value.toLocaleString('en');
const corners = ({ min, max }: Aabb): string =>
  [min, max].map(({ x, y, z }) => `(${[x, y, z].map(Math.round).join(', ')})`).join(' to ');
const nearest = Math.sqrt(distancesSq.reduce((least, value) => Math.min(least, value)));
console.log(`
${grouped(visible.length)} of ${grouped(COUNT)} boxes are visible. The nearest is ${nearest.toFixed(2)} away.
They all lie within ${corners(union)}.

Against the f64 reference:
  visible boxes dropped    ${counts.dropped}
  hidden boxes kept        ${counts.wronglyKept}, and ${counts.withinMargin} within ${MARGIN} of the frustum, as is allowed
  wrong distances          ${counts.wrongDistances}
  union                    ${unionAgrees ? 'agrees' : `should be ${corners(exactUnion)}`}
`);

const agrees = unionAgrees && counts.dropped + counts.wronglyKept + counts.wrongDistances === 0;
console.log(agrees ? 'The GPU agrees with the reference.' : 'FAILED: the results differ.');
process.exitCode = agrees ? 0 : 1;
