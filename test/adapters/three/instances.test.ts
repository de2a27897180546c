import * as THREE from 'three/webgpu';
import { expect, test } from 'vitest';
import { watchDevice } from '../../support/watch-device.js';
import { at, basic, COUNT, differing, field, LEFT, MIDDLE, openStudio } from './stage.js';

const { device, draws, stage } = await openStudio();
const watch = watchDevice(device);

/** Moves and recolours one instance, and has three.js upload that alone. */
function raise(mesh: THREE.InstancedMesh, id: number) {
  mesh.setMatrixAt(id, at(id, 2, 0)).setColorAt(id, new THREE.Color('white'));
  for (const attribute of [mesh.instanceMatrix, mesh.instanceColor!]) {
    attribute.addUpdateRange(id * attribute.itemSize, attribute.itemSize);
    attribute.needsUpdate = true;
  }
}

/** Two meshes that share nothing that an edit touches, both rendered once. */
async function twins(options = {}) {
  const view = stage();
  const stock = field(basic, options);
  const culled = view.cull(field(basic, options));
  let { pixels } = await view.same(stock, culled);
  async function edit(change: (mesh: THREE.InstancedMesh) => unknown, expected?: typeof LEFT) {
    for (const mesh of [stock, culled]) {
      change(mesh);
      mesh.instanceMatrix.needsUpdate = true;
      if (mesh.instanceColor) mesh.instanceColor.needsUpdate = true;
    }
    const before = pixels;
    ({ pixels } = await view.same(stock, culled, view.plain, expected));
    expect(differing(before, pixels), 'pixels that the edit changes').toBeGreaterThan(0);
  }
  return { view, stock, culled, edit };
}

test('the first frame is right, and draws just the boxes in view, with no readback', async () => {
  const view = stage();
  const stock = field();
  const { drawn, culled } = await view.check(stock);
  const { projectionMatrix, matrixWorldInverse } = view.camera;
  const frustum = new THREE.Frustum().setFromProjectionMatrix(
    projectionMatrix.clone().multiply(matrixWorldInverse),
    THREE.WebGPUCoordinateSystem,
  );
  const within = (radius) =>
    Array.from({ length: COUNT }, (_, id) => stock.getMatrixAt(id, new THREE.Matrix4()))
      .map((matrix) => new THREE.Sphere(new THREE.Vector3().setFromMatrixPosition(matrix), radius))
      .filter((sphere) => frustum.intersectsSphere(sphere)).length;
  expect(drawn).toHaveLength(1);
  expect(drawn[0]).toBeGreaterThanOrEqual(within(0.4));
  expect(drawn[0]).toBeLessThanOrEqual(within(1.25));
  expect(drawn[0]).toBeLessThan(COUNT / 5);
  // The one map is of the pixels.
  expect((await watch.during(() => view.shot(culled))).maps).toBe(1);
});

test('matrices follow setMatrixAt, and array writes with needsUpdate', async () => {
  const { edit, culled } = await twins();
  await edit((mesh) => mesh.setMatrixAt(0, at(0, 2, 0)));
  expect(culled.getMatrixAt(0, new THREE.Matrix4())).toEqual(at(0, 2, 0));
  await edit((mesh) => {
    mesh.setMatrixAt(MIDDLE, at(0, 99, 0));
    mesh.instanceMatrix.needsUpdate = true;
  });
  await edit(({ instanceMatrix }) => {
    at(2, 2, 0).toArray(instanceMatrix.array, 16);
    instanceMatrix.needsUpdate = true;
  });
  await edit(({ instanceMatrix }) => {
    at(-2, 2, 0).toArray(instanceMatrix.array, 32);
    instanceMatrix.addUpdateRange(32, 16);
    instanceMatrix.needsUpdate = true;
  });
  await edit((mesh) => mesh.setMatrixAt(0, new THREE.Matrix4().makeScale(0, 0, 0)));
});

test('two meshes that share matrices both follow an edit with an update range', async () => {
  const view = stage();
  const stock = field();
  const source = field();
  const meshes = [0, 1].map(() => view.culledCopy(source));
  for (const mesh of meshes) await view.shot(mesh);
  for (const id of [0, 1]) {
    for (const { instanceMatrix } of [stock, source]) {
      at(id * 2, 2, 0).toArray(instanceMatrix.array, id * 16);
      instanceMatrix.addUpdateRange(id * 16, 16);
      instanceMatrix.needsUpdate = true;
    }
    await view.shot(meshes[0]);
  }
  for (const { instanceMatrix } of [stock, source]) {
    at(-2, 2, 0).toArray(instanceMatrix.array, 32);
    instanceMatrix.addUpdateRange(32, 16);
    instanceMatrix.needsUpdate = true;
  }
  await view.same(stock, meshes[1]);
  await view.same(stock, meshes[0]);
});

test('a small edit with update ranges is a small upload', async () => {
  const view = stage();
  const mesh = view.cull(new THREE.InstancedMesh(new THREE.BoxGeometry(), basic, 20_000));
  mesh.frustumCulled = false;
  mesh.position.y = 99;
  mesh.setColorAt(0, new THREE.Color('red'));
  let bytes = 0;
  const { queue } = device;
  const write = queue.writeBuffer.bind(queue);
  queue.writeBuffer = (buffer, to, data: Uint8Array, from = 0, size) => {
    const unit = data.BYTES_PER_ELEMENT ?? 1;
    bytes += size === undefined ? data.byteLength - from * unit : size * unit;
    return write(buffer, to, data, from, size);
  };
  await view.shot(mesh);
  expect(bytes).toBeGreaterThan(20_000 * 48);
  bytes = 0;
  for (const id of [3, 19_000]) raise(mesh, id);
  await view.shot(mesh);
  queue.writeBuffer = write;
  expect(bytes).toBeLessThan(4096);
});

test('colours can come after the first render, and change', async () => {
  const { view, culled, stock } = await twins({ colors: false });
  const fresh = field(basic, { colors: false });
  for (const mesh of [culled, fresh]) mesh.setColorAt(MIDDLE, new THREE.Color('red'));
  // three.js looks for colours only when a material has changed.
  basic.needsUpdate = true;
  const { pixels } = await view.same(fresh, culled);
  expect(differing(pixels, await view.shot(stock))).toBeGreaterThan(0);
  await (await twins()).edit((mesh) => mesh.setColorAt(MIDDLE, new THREE.Color('white')));
});

test('count goes down and up, with edits to what is left out', async () => {
  const { edit } = await twins();
  await edit((mesh) => (mesh.count = MIDDLE));
  await edit((mesh) => (mesh.setMatrixAt(COUNT - 1, at(0, 2, 0)).count = 0), LEFT);
  await edit((mesh) => (mesh.count = MIDDLE + 1));
  await edit((mesh) => (mesh.count = COUNT));
});

test('a mesh with room for nothing draws nothing', async () => {
  const view = stage();
  const empty = view.cull(new THREE.InstancedMesh(new THREE.BoxGeometry(), basic, 0));
  await view.same(new THREE.Group(), empty, view.plain, LEFT);
});

test('the geometry can be replaced, even by one with no vertices', async () => {
  const { edit, view, culled } = await twins();
  const tall = new THREE.BoxGeometry(0.3, 9, 0.3);
  await edit((mesh) => (mesh.geometry = tall));
  culled.geometry = new THREE.BufferGeometry().setFromPoints([]);
  await view.same(new THREE.Group(), culled, view.plain, LEFT);
});

test('dispose leaves no buffer, and the mesh can be rendered again', async () => {
  const view = stage();
  const stock = field();
  await view.shot(stock);
  const before = new Set(watch.live);
  const left = () =>
    [...watch.live]
      .filter((buffer) => !before.has(buffer) && !(buffer.usage & GPUBufferUsage.MAP_READ))
      .map(({ label, size }) => `${label} ${size}`);
  const culled = view.cull(field());
  for (let round = 0; round < 2; round++) {
    await view.same(stock, culled);
    await view.same(stock, culled, view.occluded);
    expect(left().length).toBeGreaterThan(5);
    culled.dispose();
    culled.geometry.dispose();
    expect(left()).toEqual([]);
  }
});

test('geometry.dispose alone does not break later renders', async () => {
  const { view, stock, culled } = await twins();
  culled.geometry.dispose();
  await view.same(stock, culled);
});

test('a clone is alike, independent, and has only the children of the user', async () => {
  const { view, stock, culled } = await twins();
  culled.add(new THREE.Group());
  const clone = view.cull(culled.clone());
  expect(clone.children).toHaveLength(1);
  culled.setMatrixAt(MIDDLE, at(0, 2, 0)).setColorAt(MIDDLE + 1, new THREE.Color(0));
  await view.same(stock, clone);
});

test('a Raycaster gives the same hits, and follows edits', async () => {
  const { stock, culled } = await twins();
  const hits = (mesh, x) =>
    new THREE.Raycaster(new THREE.Vector3(x, 9, 0.2), new THREE.Vector3(0, -1, 0))
      .intersectObject(mesh)
      .map(({ instanceId, distance, object }) => [instanceId, distance, object === mesh]);
  expect(hits(culled, 0.1)).toEqual(hits(stock, 0.1));
  expect(hits(culled, 0.1)[0][0]).toBe(MIDDLE);
  culled.setMatrixAt(7, at(500, 0, 0)).computeBoundingSphere();
  expect(hits(culled, 500)).toEqual([[7, 8.5, true]]);
});

test.each([
  ['scaled', [0.5, 2, 1.5]],
  ['mirrored', [-1, 1, 1]],
  ['tiny', [0.05, 0.05, 0.05]],
  ['flat', [1, 0, 1]],
] as const)('its own transform and a %s parent are honoured', async (_, [x, y, z]) => {
  const view = stage();
  view.scene.add((view.parent = new THREE.Group()));
  view.parent.scale.set(x, y, z);
  view.parent.rotation.set(0.1, 0.7, 0);
  const stock = field();
  stock.position.set(9, 0.5, -7);
  const { culled } = await view.check(stock);
  view.parent.scale.setScalar(0);
  await view.same(stock, culled);
  view.parent.scale.setScalar(1);
  await view.same(stock, culled);
});

test('visible and layers hide it', async () => {
  const { edit } = await twins();
  await edit((mesh) => (mesh.visible = false), LEFT);
  await edit((mesh) => (mesh.visible = true));
  await edit((mesh) => mesh.layers.set(2), LEFT);
});

test('on screen, a few edits are a small upload, and a whole array is sent once', async () => {
  const { view, culled, stock } = await twins();
  let bytes = 0;
  const { queue } = device;
  const write = queue.writeBuffer.bind(queue);
  async function uploadOf(edit: (mesh: THREE.InstancedMesh) => unknown) {
    for (const mesh of [stock, culled]) edit(mesh);
    bytes = 0;
    queue.writeBuffer = (buffer, to, data: Uint8Array, from = 0, size) => {
      bytes += size === undefined ? data.byteLength : size * (data.BYTES_PER_ELEMENT ?? 1);
      return write(buffer, to, data, from, size);
    };
    await view.shot(culled);
    queue.writeBuffer = write;
    await view.same(stock, culled);
    return bytes;
  }
  expect(await uploadOf((mesh) => raise(mesh, 0))).toBeLessThan(4096);
  expect(await uploadOf((mesh) => raise(mesh, 2))).toBeLessThan(4096);
  expect(await uploadOf((mesh) => mesh.translateX(1))).toBeLessThan(16 * COUNT);
  expect(await uploadOf((mesh) => (mesh.instanceMatrix.needsUpdate = true))).toBeLessThan(
    80 * COUNT,
  );
});

test("readStats counts this scene's meshes alone, among those of its renderer", async () => {
  const views = [stage(), stage(), stage()];
  const meshes = [0, 20, 500].map((x, index) => views[index].cull(field().translateX(x)));
  expect(await views[0].culling.readStats()).toMatchObject({ frame: 0, tested: 0 });
  meshes[1].count = 700;
  const counts: number[] = [];
  for (const [index, view] of views.entries()) {
    await view.shot(meshes[index]);
    counts.push(...(await draws.instanceCounts()));
  }
  const stats = await Promise.all(views.map(({ culling }) => culling.readStats()));
  expect(stats.map(({ tested }) => tested)).toEqual([COUNT, 700, COUNT]);
  expect(stats.map(({ visible }) => visible)).toEqual(counts);
  expect(new Set(counts).size).toBe(3);
  expect(stats[2]).toMatchObject({ frame: 1, visible: 0, rejected: { frustum: COUNT } });
});
