// Takes an adversarial scene through every path that culls.
import { expect, onTestFinished } from 'vitest';
import { Containment, createBoundsService, createCuller, createMergingCuller } from 'webgpu-cull';
import { adversarialScene, MESH_COUNT, type SceneOptions } from './adversarial.js';
import { storageBuffer } from './buffers.js';
import { mesh, sequence, submitCull } from './culler-scenes.js';
import { testDevice } from './device.js';
import { readMerged } from './merged-draws.js';

/** The kinds of scene, as powers of two. Each runs in f32 and in f64. */
export const WORLDS = [
  { world: 'ordinary', scale: 0, distance: 4 },
  { world: 'microscopic', scale: -40, distance: 6 },
  { world: 'small', scale: -12, distance: 12 },
  { world: 'huge', scale: 28, distance: 5 },
  { world: 'far', scale: 0, distance: 26 },
  { world: 'farthest', scale: 4, distance: 34 },
].flatMap(({ world, scale, distance }) =>
  [false, true].map((precise) => ({
    name: `${world} ${precise ? 'f64' : 'f32'}`,
    precise,
    scale: 2 ** scale,
    // Any farther, and the whole frustum would fit between two f32.
    distance: 2 ** (precise ? distance : Math.min(distance, 28)),
  })),
);

/** With this many meshes, and up to 32 instances of each, every cluster mixes them. */
const MANY_MESHES = 20 * MESH_COUNT;

/** Expects every path to keep each shape that touches the frustum, and to drop the decoys. */
export async function expectGuarantee(options: SceneOptions, given?: GPUDevice): Promise<void> {
  const { count, precise } = options;
  const scene = adversarialScene(options);
  const { frustum, matrices, meshBoxes, touching, decoys } = scene;
  for (const ids of Object.values(touching)) expect(ids.length).toBeGreaterThan(0.6 * count);

  function judge(path: string, kept: Iterable<number>, due: number[]) {
    const isKept = new Uint8Array(count);
    for (const id of kept) isKept[id] = 1;
    const lost = due.filter((id) => !isKept[id]);
    expect.soft(lost.slice(0, 5), `${path} culls ${lost.length} that touch`).toEqual([]);
    expect.soft(decoys.filter((id) => isKept[id]).slice(0, 5), `${path} keeps decoys`).toEqual([]);
  }

  const device = given ?? (await testDevice());
  const ids = sequence(count);
  const locals = new Float32Array(6 * count).map(
    (_, at) => meshBoxes[Math.floor(at / 6) % MESH_COUNT][at % 6],
  );
  for (const backend of [device, 'cpu'] as const) {
    const service = await createBoundsService(backend);
    onTestFinished(() => service.destroy());
    const sets = {
      boxes: service.createBoxes(scene.boxes),
      spheres: service.createSpheres(scene.spheres),
      instances: service.transform(service.createBoxes(locals), matrices),
    };
    for (const kind of ['boxes', 'spheres', 'instances'] as const) {
      const set = sets[kind];
      const due = touching[kind];
      const path = `${backend === 'cpu' ? 'CPU' : 'GPU'} ${kind}`;
      const classes = await service.classify(set, frustum);
      const notOutside = ids.filter((id) => classes[id] !== Containment.Outside);
      judge(`${path} classify`, notOutside, due);
      for (const order of ['flat', 'tree']) {
        if (order === 'tree') await service.prepare(set);
        judge(`${path} ${order}`, await service.cull(set, frustum), due);
        if (kind === 'spheres') continue;
        judge(`${path} ${order} exact`, await service.cull(set, frustum, { exact: true }), due);
      }
    }
  }

  for (const meshCount of [MESH_COUNT, MANY_MESHES]) {
    const meshes = sequence(meshCount).map((at) => mesh(undefined, meshBoxes[at % MESH_COUNT]));
    const meshIds = ids.map((id) => id % meshCount);
    const culler = await createCuller(device, { capacity: count, meshes });
    onTestFinished(() => culler.destroy());
    const view = culler.createView();
    const cull = async (path: string) => {
      submitCull(device, culler, { view, ...scene.lens });
      judge(`culler of ${meshCount} meshes, ${path}`, await view.readVisible(), touching.instances);
    };
    culler.updateInstances({ ids, matrices, meshIds });
    await cull('added');
    culler.setInstances({ matrices, meshIds });
    await cull('set');
    if (precise) continue;
    const buffer = storageBuffer(device, matrices);
    onTestFinished(() => buffer.destroy());
    culler.setInstances({ matrices: { buffer }, meshIds });
    await cull('direct');
  }

  // Each instance is one line, whose vertices are its id and the next.
  const lines = { topology: 'line-list', indexFormat: 'none' } as const;
  const merging = await createMergingCuller(device, { capacity: count, meshes: [lines] });
  onTestFinished(() => merging.destroy());
  merging.setInstances({ matrices, bounds: locals, ranges: ids.flatMap((id) => [id, 2, 0]) });
  const merged = merging.createView();
  submitCull(device, merging, { view: merged, ...scene.lens });
  const firstVertices = (await readMerged(device, merged.draws))[0].filter((_, at) => at % 2 === 0);
  judge('merged draw', firstVertices, touching.instances);

  // The same instances again, by each call that changes a scene.
  const culler = await createCuller(device, { capacity: 0, meshes: [] });
  const service = await createBoundsService(device);
  onTestFinished(() => [culler, service].forEach((owner) => owner.destroy()));
  const view = culler.createView();
  const live = service.createBoxes(culler);
  const look = async (path: string) => {
    judge(`live set, ${path}`, await service.cull(live, frustum), touching.instances);
    submitCull(device, culler, { view, ...scene.lens });
    judge(`culler, ${path}`, await view.readVisible(), touching.instances);
  };
  const dot = mesh(undefined, [0, 0, 0, 0, 0, 0]);
  const meshes = culler.addMeshes(Array(MESH_COUNT).fill(dot));
  void culler.reserve(count);
  culler.updateInstances({
    ids,
    matrices,
    meshIds: ids.map((id) => id % MESH_COUNT),
    bounds: locals,
  });
  await look('own bounds');
  await culler.reserve(2 * count);
  await service.prepare(live);
  await look('grown and prepared');
  judge('live set, exact', await service.cull(live, frustum, { exact: true }), touching.instances);
  culler.updateInstances({ ids, bounds: null });
  await service.union(live);
  for (const id of meshes) culler.updateMesh(id, mesh(undefined, meshBoxes[id]));
  await look('changed meshes');
  if (precise) return;
  const buffers = [matrices, locals].map((data) => ({ buffer: storageBuffer(device, data) }));
  onTestFinished(() => buffers.forEach(({ buffer }) => buffer.destroy()));
  culler.setInstances({ matrices: new Float32Array(16 * count) });
  const driven = culler.drive({ firstId: 0, count, matrices: buffers[0], bounds: buffers[1] });
  await look('driven');
  driven.release();
  await look('released');
}
