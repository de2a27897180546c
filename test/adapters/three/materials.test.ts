import {
  attribute,
  float,
  instanceIndex,
  mrt,
  positionLocal,
  vec3,
  vec4,
  velocity,
} from 'three/tsl';
import * as THREE from 'three/webgpu';
import { expect, test } from 'vitest';
import { at, basic, COUNT, differing, field, openStudio } from './stage.js';

const { renderer, stage } = await openStudio();
const tinted = (color, more = {}) => new THREE.MeshBasicMaterial({ color, ...more });

test('a standard material with a normal map', async () => {
  const texels = Uint8Array.of(200, 128, 220, 255, 60, 190, 220, 255);
  const normalMap = Object.assign(new THREE.DataTexture(texels, 2, 1), { needsUpdate: true });
  const view = stage();
  view.scene.add(new THREE.DirectionalLight(0xffffff, 3).translateX(1));
  const stock = field(new THREE.MeshStandardMaterial({ normalMap }));
  stock.geometry.computeTangents();
  await view.check(stock);
});

test.each([
  ['indexed', () => new THREE.BoxGeometry()],
  ['non-indexed', () => new THREE.BoxGeometry().toNonIndexed()],
])('groups, wireframes and draw ranges of %s geometry', async (_, make) => {
  const view = stage();
  const materials = [0xff8080, 0x80ff80, 0x8080ff, 0xffff80, 0x80ffff, 0x808080].map((color, i) =>
    tinted(color, { wireframe: i === 4, visible: i !== 0 }),
  );
  for (const material of [materials, basic, materials[4]]) {
    const stock = field(material, { geometry: make() });
    const { culled, pixels } = await view.check(stock);
    stock.geometry.setDrawRange(15, 12);
    expect(differing((await view.same(stock, culled)).pixels, pixels)).toBeGreaterThan(0);
  }
});

test.each([THREE.FrontSide, THREE.DoubleSide])('transparent, side %i', async (side) => {
  const material = tinted(0xffffff, { transparent: true, opacity: 0.3, depthWrite: false, side });
  await stage().check(field(material));
  // One colour, as this draws them in another order.
  await stage().check(field(material, { colors: false }), { sort: true });
});

test("the scene's override material", async () => {
  const view = stage();
  view.scene.overrideMaterial = tinted(0xffffff, { wireframe: true });
  await view.check(field());
});

test('a per-instance attribute follows its instance, and its edits', async () => {
  const material = new THREE.MeshBasicNodeMaterial({ colorNode: attribute('tint', 'vec3') });
  const stock = field(material, { colors: false });
  const values = Float32Array.from({ length: COUNT * 3 }, (_, i) => (i * 0.618) % 1);
  const tint = new THREE.InstancedBufferAttribute(values, 3);
  stock.geometry.setAttribute('tint', tint);
  const view = stage();
  const { culled, pixels } = await view.check(stock);
  values.reverse();
  tint.needsUpdate = true;
  expect(differing((await view.same(stock, culled)).pixels, pixels)).toBeGreaterThan(0);
});

test('instanceIndex is the index that it is in an InstancedMesh', async () => {
  const [stock, source] = [0, 1].map(() => {
    const shade = float(instanceIndex.mod(7)).div(7);
    return field(
      new THREE.MeshBasicNodeMaterial({
        colorNode: vec3(shade, 1, 0),
        positionNode: positionLocal.add(vec3(0, shade, 0)),
      }),
      { colors: false },
    );
  });
  const view = stage();
  await view.same(stock, view.cull(source, { margin: 1 }));
});

test('a margin keeps what a positionNode moves into view', async () => {
  const positionNode = positionLocal.add(vec3(5, 0, 0));
  const material = new THREE.MeshBasicNodeMaterial({ positionNode });
  const view = stage();
  const stock = field(material);
  const { pixels } = await view.check(stock, { margin: 5 });
  expect(material.positionNode).toBe(positionNode);
  const tight = view.culledCopy(stock, { margin: 0 });
  expect(differing(await view.shot(tight), pixels)).toBeGreaterThan(0);
});

test('an edit in onBeforeRender shows in that render', async () => {
  const stock = field();
  const source = field();
  let height = 0;
  stock.onBeforeRender = source.onBeforeRender = function (this: THREE.InstancedMesh) {
    this.setMatrixAt(0, at(0, height, 1)).instanceMatrix.needsUpdate = true;
  };
  const view = stage();
  const culled = view.cull(source);
  for (const draw of [view.plain, view.occluded]) {
    height += 1.5;
    await view.same(stock, culled, draw);
  }
});

test("the user's hooks are called as for an InstancedMesh", async () => {
  const stock = field();
  const calls: unknown[][] = [];
  for (const hook of ['onBeforeRender', 'onAfterRender'])
    stock[hook] = function (_, __, camera, geometry, material) {
      calls.push([hook, this.id, camera.id, geometry.id, material.id]);
    };
  const view = stage();
  const culled = view.culledCopy(stock);
  await view.same(stock, culled);
  expect(calls).toHaveLength(4);
  expect(calls.slice(0, 2)).toEqual(calls.slice(2).map((call) => call.with(1, culled.id)));
});

test('velocity is that of the camera', async () => {
  const view = stage();
  view.scene.background = null;
  view.target.texture.name = 'velocity';
  const stock = field(tinted(0xffffff));
  const shots: Uint8Array[] = [];
  renderer.setMRT(mrt({ velocity: vec4(velocity.xy.abs().mul(4), 1, 1) }));
  for (const mesh of [stock, view.culledCopy(stock)]) {
    for (const x of [1, 1, 1.5]) {
      view.camera.position.x = x;
      shots.push(await view.shot(mesh));
      expect(view.culling.isCulled(mesh)).toBe(mesh !== stock);
    }
  }
  renderer.setMRT(null);
  expect(shots[2].some((value, i) => i % 4 === 0 && value > 0)).toBe(true);
  expect(differing(shots[2], shots[5])).toBe(0);
});

test('two meshes with one material and geometry keep their own instances', async () => {
  const stock = [field(), field()];
  stock[1].geometry = stock[0].geometry;
  stock[1].position.set(7, 2, 0);
  const view = stage();
  const culled = stock.map((mesh) => view.culledCopy(mesh));
  const expected = new THREE.Group().add(...stock);
  const actual = new THREE.Group().add(...culled);
  for (const draw of [view.plain, view.occluded, view.occluded])
    await view.same(expected, actual, draw);
});

test('a geometry with more attributes than there are vertex buffers', async () => {
  const stock = field();
  for (let i = 0; i < 7; i++)
    stock.geometry.setAttribute(`spare${i}`, stock.geometry.attributes.uv.clone());
  const view = stage();
  const { culled } = await view.check(stock);
  view.camera.position.x += 3;
  await view.same(stock, culled);
});

test('a per-instance attribute with items for only the first count instances', async () => {
  const material = new THREE.MeshBasicNodeMaterial({
    colorNode: vec3(attribute('shade', 'float'), 1, 0),
  });
  const stock = Object.assign(field(material, { colors: false }), { count: 500 });
  const shades = Float32Array.from({ length: 500 }, (_, i) => (i * 0.618) % 1);
  stock.geometry.setAttribute('shade', new THREE.InstancedBufferAttribute(shades, 1));
  await stage().check(stock);
});

test('the material can be replaced, or disposed of', async () => {
  const view = stage();
  const stock = field();
  const { culled } = await view.check(stock);
  const red = tinted('red');
  stock.material = culled.material = [red, basic, red, basic, red, basic];
  await view.same(stock, culled);
  red.dispose();
  await view.same(stock, culled);
});
