// `raycast` and `select`, against three.js's own `Raycaster` and a plain loop over all boxes.
import { LineSegmentsGeometry } from 'three/addons/lines/LineSegmentsGeometry.js';
import { LineSegments2 } from 'three/addons/lines/webgpu/LineSegments2.js';
import * as THREE from 'three/webgpu';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { cullScene } from 'webgpu-cull/three';
import { sequence } from '../../support/culler-scenes.js';
import { testDevice } from '../../support/device.js';
import { createRandom, type Random } from '../../support/random.js';
import { createRenderer, renderPixels } from '../../support/three.js';
import { afterCall, watchDevice } from '../../support/watch-device.js';
import { yard } from './yard.js';

const device = await testDevice();
const renderer = await createRenderer(device);
const target = new THREE.RenderTarget(64, 64);
const material = new THREE.MeshBasicMaterial({ side: THREE.DoubleSide });
const pointIn = ({ range }: Random, reach: number) =>
  new THREE.Vector3(range(-reach, reach), range(-reach, reach), range(-reach, reach));

function anyMatrix(random: Random) {
  const turn = new THREE.Quaternion().setFromEuler(
    new THREE.Euler().setFromVector3(pointIn(random, 3)),
  );
  return new THREE.Matrix4().compose(pointIn(random, 9), turn, pointIn(random, 0.4).addScalar(0.7));
}

/** Rings are mostly air, so a ray passes many boxes before it meets a triangle. */
async function open(seed: number, { x = 0, isDrawnFirst = false } = {}) {
  const random = createRandom(seed);
  const scene = new THREE.Scene();
  const root = new THREE.Group().translateX(x);
  const rings = new THREE.InstancedMesh(new THREE.TorusGeometry(1, 0.03, 3, 8), material, 900);
  for (const id of sequence(900)) rings.setMatrixAt(id, anyMatrix(random));
  rings.scale.set(1, 1.2, 0.9);
  const batch = new THREE.BatchedMesh(400, 200, 400, material);
  const shapes = [new THREE.BoxGeometry(0.4, 0.4, 0.4), new THREE.ConeGeometry(0.2, 1, 5)];
  const shapeIds = shapes.map((shape) => batch.addGeometry(shape));
  for (const id of sequence(300))
    batch.setMatrixAt(batch.addInstance(shapeIds[id % 2]), anyMatrix(random));
  const few = new THREE.InstancedMesh(shapes[0], material, 20);
  for (const id of sequence(20)) few.setMatrixAt(id, anyMatrix(random));
  const ordinary = yard({ scene: root });
  const lines = new THREE.LineSegments(new THREE.EdgesGeometry(new THREE.BoxGeometry(9, 9, 9)));
  scene.add(root.add(rings, batch, few, lines));
  const camera = new THREE.PerspectiveCamera(70, 1, 0.1, 99).translateZ(20).translateX(x);
  const render = () => renderPixels(renderer, target, () => renderer.render(scene, camera));
  if (isDrawnFirst) await render();
  const culling = cullScene(renderer, scene);
  onTestFinished(() => {
    culling.dispose();
    scene.traverse((object) => object.dispose());
  });
  await culling.ready();
  await render();
  expect([rings, batch, ordinary[0]].map((mesh) => culling.isCulled(mesh))).toEqual([
    true,
    true,
    true,
  ]);

  function anyRay() {
    const from = pointIn(random, 12);
    const direction = pointIn(random, 5).sub(from).normalize();
    const raycaster = new THREE.Raycaster(from.add(root.position), direction);
    raycaster.params.Line.threshold = 0.1;
    if (random.index(4) > 0) return raycaster;
    return Object.assign(raycaster, { near: random.range(0, 6), far: random.range(6, 12) });
  }
  function stockHit(raycaster: THREE.Raycaster) {
    const shown = new Set();
    scene.traverseVisible((object) => shown.add(object));
    return raycaster.intersectObject(scene).find(({ object }) => shown.has(object)) ?? null;
  }
  const named = (hit) => hit && { ...hit, object: hit.object.id };
  /** Gives the hits. */
  async function expectStockHits(count = 25, raycasters = sequence(count).map(anyRay)) {
    const hits = await Promise.all(raycasters.map((raycaster) => culling.raycast(raycaster)));
    expect(hits.map(named)).toEqual(raycasters.map(stockHit).map(named));
    return hits;
  }
  const parts = { scene, root, rings, batch, few, ordinary, lines, camera };
  return { ...parts, random, culling, render, anyRay, expectStockHits };
}

type Opened = Awaited<ReturnType<typeof open>>;

/** How many numbers of the instances' matrices the CPU reads during some work. */
async function readsOf({ instanceMatrix }: THREE.InstancedMesh, work: () => Promise<unknown>) {
  const { array } = instanceMatrix;
  let reads = 0;
  instanceMatrix.array = new Proxy(array, { get: (_, key) => (reads++, array[key]) });
  await work().finally(() => (instanceMatrix.array = array));
  return reads;
}

const EDITS: Record<string, (scene: Opened) => unknown> = {
  'moved instances'({ rings, random }) {
    for (const id of sequence(900)) rings.setMatrixAt(id, anyMatrix(random));
    rings.instanceMatrix.needsUpdate = true;
  },
  'a moved parent': ({ root }) => root.rotateY(1).updateMatrixWorld(),
  'a lower count': ({ rings }) => (rings.count = 300),
  'a higher count': ({ rings }) => (rings.count = 900),
  'larger vertices': ({ rings }) => rings.geometry.scale(1.5, 1.5, 1.5),
  'edits of a batch'({ batch, random }) {
    for (const id of sequence(100)) batch.setVisibleAt(id, false);
    for (const id of sequence(100, 100)) batch.setMatrixAt(id, anyMatrix(random));
    for (const id of sequence(50, 200)) batch.setGeometryIdAt(id, 0);
    batch.deleteInstance(299);
  },
  'LODs that are smaller than the geometry': ({ culling, rings }) =>
    culling.configure(rings, {
      lods: [{ geometry: new THREE.BoxGeometry(0.1, 0.1, 0.1), maxDistance: 15 }],
    }),
  'no LODs': ({ culling, rings }) => culling.configure(rings, { lods: null }),
  'dynamic matrices, with no needsUpdate'({ rings, random }) {
    rings.instanceMatrix.setUsage(THREE.DynamicDrawUsage);
    for (const id of sequence(900)) rings.setMatrixAt(id, anyMatrix(random));
  },
  'hidden objects'({ rings, ordinary }) {
    rings.layers.set(3);
    ordinary[70].parent!.visible = false;
  },
};

describe('raycast', () => {
  test.each([{ seed: 270 }, { seed: 271, isDrawnFirst: true }, { seed: 272, x: 3_000_000 }])(
    "gives Raycaster's first hit, and reads few instances: %j",
    async ({ seed, ...options }) => {
      const scene = await open(seed, options);
      const hits = await scene.expectStockHits(300);
      const kinds = new Set(hits.map((hit) => hit?.object));
      for (const kind of [scene.rings, scene.batch, scene.lines, undefined])
        expect(kinds.has(kind)).toBe(true);
      expect(scene.ordinary.some((mesh) => kinds.has(mesh))).toBe(true);
      const reads = await readsOf(scene.rings, () => scene.culling.raycast(scene.anyRay()));
      expect(reads).toBeLessThan(900 * 4);
    },
  );

  test('follows each edit, before a frame, across one and after it, seed 273', async () => {
    const scene = await open(273);
    for (const edit of Object.values(EDITS)) {
      const raycasters = sequence(25).map(scene.anyRay);
      edit(scene);
      await scene.expectStockHits(25, raycasters);
      await scene.render();
      await scene.expectStockHits();
    }
  });

  test('an edit while the GPU is asked counts, seed 274', async () => {
    const scene = await open(274);
    await scene.expectStockHits(1);
    const { calls } = watchDevice(device);
    let edits = 0;
    afterCall(device.queue, 'submit', () => edits++ === 0 && EDITS['moved instances'](scene));
    await scene.expectStockHits();
    expect(calls.submits).toBeGreaterThan(0);
  });

  test("ties go as in Raycaster, and an object's own raycast is asked", async () => {
    const { scene, root, rings, culling, render, expectStockHits } = await open(275);
    const twin = rings.clone();
    const plane = () => new THREE.Mesh(new THREE.PlaneGeometry(99, 99), material);
    const closed = Object.assign(new THREE.Group().add(plane()), { raycast: () => false });
    const unpickable = Object.assign(plane().translateZ(1), { raycast() {} });
    const levels = new THREE.LOD().addLevel(plane().translateZ(-3), 0);
    levels.addLevel(plane().translateZ(3), 15);
    const closedLevels = Object.assign(new THREE.LOD().addLevel(plane()), { raycast: () => false });
    root.add(twin, closed, unpickable, levels, closedLevels);
    await culling.ready();
    await render();
    const hits = await expectStockHits(100);
    expect(hits.some((hit) => hit?.object === rings)).toBe(true);
    expect(hits.some((hit) => hit?.object === levels.children[1])).toBe(true);
    expect(scene.getObjectById(levels.children[0].id)!.visible).toBe(false);
  });

  test('tests no triangles behind the first hit', async () => {
    const { scene, culling } = await open(276);
    const far = sequence(50).map(() => new THREE.Mesh(new THREE.BoxGeometry(), material));
    far.forEach((mesh, at) => mesh.position.set(50, 0, -3 * at));
    scene.add(...far).updateMatrixWorld();
    const tested = vi.spyOn(THREE.Mesh.prototype, 'raycast');
    onTestFinished(() => tested.mockRestore());
    const ray = new THREE.Raycaster(new THREE.Vector3(50, 0.1, 5), new THREE.Vector3(0, 0, -1));
    expect(await culling.raycast(ray)).toMatchObject({ distance: 4.5 });
    expect(tested.mock.contexts.map(({ id }) => id)).toEqual([far[0].id]);
  });

  test('goes by the ray and the layers as they were at the call', async () => {
    const { culling, anyRay, expectStockHits } = await open(277);
    const raycasters = sequence(20).map(anyRay);
    const before = await expectStockHits(20, raycasters);
    const pending = raycasters.map((raycaster) => culling.raycast(raycaster));
    for (const raycaster of raycasters) {
      raycaster.ray.origin.setScalar(999);
      raycaster.layers.set(5);
    }
    const distances = (hits) => hits.map((hit) => hit?.distance);
    expect(distances(await Promise.all(pending))).toEqual(distances(before));
  });
});

describe('select', () => {
  function stockSelection(scene: THREE.Scene, shape: THREE.Box3 | THREE.Frustum) {
    const found: string[] = [];
    scene.traverseVisible((object) => {
      if (!object.geometry) return;
      const whole = new THREE.Box3().setFromBufferAttribute(object.geometry.attributes.position);
      const note = (box, matrix, name) =>
        shape.intersectsBox(box.clone().applyMatrix4(matrix.premultiply(object.matrixWorld))) &&
        found.push(`${object.id} ${name}`);
      const matrixAt = (id) => object.getMatrixAt(id, new THREE.Matrix4());
      if (object.isInstancedMesh)
        for (const id of sequence(object.count)) note(whole, matrixAt(id), `${id} undefined`);
      else if (!object.isBatchedMesh) note(whole, new THREE.Matrix4(), 'undefined undefined');
      else
        for (const id of sequence(object.instanceCount).filter((at) => object.getVisibleAt(at))) {
          const box = object.getBoundingBoxAt(object.getGeometryIdAt(id), new THREE.Box3());
          note(box, matrixAt(id), `undefined ${id}`);
        }
    });
    return found;
  }

  async function expectStockSelection({ scene, culling }: Opened, shape) {
    const selected = await culling.select(shape);
    const names = selected.map((one) => `${one.object.id} ${one.instanceId} ${one.batchId}`);
    expect(names).toEqual(stockSelection(scene, shape));
    return names.length;
  }

  function frustumAt(from: THREE.Vector3, to: THREE.Vector3) {
    const camera = new THREE.PerspectiveCamera(25, 1.5, 1, 14);
    camera.position.copy(from);
    camera.lookAt(to);
    camera.updateMatrixWorld();
    const matrix = camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse);
    return new THREE.Frustum().setFromProjectionMatrix(matrix);
  }

  test.each([0, 3_000_000])('gives what touches a box or a frustum, at %d, seed 278', async (x) => {
    const scene = await open(278, { x });
    const anyPoint = () => pointIn(scene.random, 8).add(scene.root.position);
    let total = 0;
    for (const edit of Object.values(EDITS)) {
      const box = new THREE.Box3().setFromPoints([anyPoint(), anyPoint()]);
      edit(scene);
      total += await expectStockSelection(scene, box);
      await scene.render();
      total += await expectStockSelection(scene, box);
      total += await expectStockSelection(scene, frustumAt(anyPoint(), anyPoint()));
    }
    expect(total).toBeGreaterThan(1000);
  });

  test('finds wide lines and morphed meshes where they are drawn', async () => {
    const { scene, culling } = await open(280);
    const wide = new LineSegments2(new LineSegmentsGeometry().setPositions([99, 0, 0, 101, 0, 0]));
    const morphed = new THREE.Mesh(new THREE.BoxGeometry(), material);
    const moved = new THREE.BoxGeometry().translate(100, 0, 0);
    morphed.geometry.morphAttributes.position = [moved.attributes.position];
    scene.add(wide, morphed);
    moved.computeBoundingBox();
    expect(await culling.select(moved.boundingBox!)).toEqual([
      { object: wide },
      { object: morphed },
    ]);
    expect(morphed.geometry.boundingBox).toBe(null);
  });

  test('takes a box that is empty, a half space or everything', async () => {
    const scene = await open(279);
    const everything = new THREE.Box3();
    everything.set(everything.max.clone(), everything.min.clone());
    const half = everything.clone();
    half.min.y = 4;
    expect(await scene.culling.select(new THREE.Box3())).toEqual([]);
    expect(await expectStockSelection(scene, everything)).toBe(900 + 300 + 20 + 144 + 1);
    expect(await expectStockSelection(scene, half)).toBeGreaterThan(200);
    expect(await readsOf(scene.rings, () => scene.culling.select(half))).toBeLessThan(900 * 8);
  });
});

test('bad arguments are refused, and the queries give back their memory', async () => {
  const { live } = watchDevice(device);
  const { culling, anyRay, expectStockHits } = await open(280);
  const refused = (message: string) => ({
    code: 'invalid-argument',
    message: expect.stringContaining(message),
  });
  const broken = anyRay();
  broken.ray.origin.x = NaN;
  const notANumber = new THREE.Box3(new THREE.Vector3(NaN, 0, 0), new THREE.Vector3(1, 1, 1));
  await expect(culling.raycast(broken.ray)).rejects.toMatchObject(refused('pass a Raycaster'));
  await expect(culling.raycast(broken)).rejects.toMatchObject(refused('not finite'));
  await expect(culling.select(new THREE.Sphere())).rejects.toMatchObject(refused('pass a Box3'));
  await expect(culling.select(notANumber)).rejects.toMatchObject(refused('NaN'));
  await expectStockHits(3);
  const pending = expectStockHits(3);
  culling.dispose();
  await pending;
  await expect(culling.raycast(anyRay())).rejects.toMatchObject({ code: 'destroyed' });
  await expect
    .poll(() =>
      [...live].map(({ label }) => label).filter((label) => label.includes('webgpu-cull')),
    )
    .toEqual([]);
});
