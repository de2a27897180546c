import { pass } from 'three/tsl';
import * as THREE from 'three/webgpu';
import { expect, test } from 'vitest';
import { nextFrame } from '../../support/three.js';
import { readCanvas } from '../../support/engines/pixels.js';
import { at, COUNT, differing, field, lambert, openStudio } from './stage.js';

const { device, renderer, draws, stage } = await openStudio();
const reversed = await openStudio({ reversedDepthBuffer: true });

test.each([
  ['perspective', 'reversed'],
  ['orthographic', 'reversed'],
  ['orthographic', 'standard'],
])('%s camera, %s depth', async (kind, depth) => {
  const view = depth === 'reversed' ? reversed.stage() : stage();
  if (kind === 'orthographic') {
    view.camera = new THREE.OrthographicCamera(-5, 5, 5, -5, -3, 9);
    view.camera.position.set(1, 2, 3);
    view.camera.lookAt(0, 0, 0);
  }
  expect((await view.check(field())).drawn[0]).toBeLessThan(COUNT / 5);
});

test('several cameras a frame, one after another or as an array', async () => {
  const view = stage();
  const cameras = [0, 1].map((half) => {
    const camera = view.camera.clone() as THREE.PerspectiveCamera;
    camera.lookAt(half ? 9 : -9, 0, 6);
    camera.updateMatrixWorld();
    camera.viewport = new THREE.Vector4(half * 32, 0, 32, 64);
    return camera;
  });
  view.scene.background = null;
  await view.check(field(), {}, () => {
    for (const camera of cameras) {
      view.target.viewport.copy(camera.viewport!);
      renderer.autoClear = camera === cameras[0];
      renderer.render(view.scene, camera);
    }
    renderer.autoClear = true;
    view.target.viewport.set(0, 0, 64, 64);
  });
  view.camera = new THREE.ArrayCamera(cameras);
  await view.check(field());
});

test('a render inside a render, as a mirror makes', async () => {
  const view = stage();
  const inner = new THREE.RenderTarget(64, 64);
  const behind = view.camera.clone();
  behind.lookAt(0, 0, 14);
  const screen = new THREE.Mesh(
    new THREE.PlaneGeometry(2, 2).translate(0, 2.5, 1),
    new THREE.MeshBasicMaterial({ map: inner.texture }),
  );
  screen.onBeforeRender = () => {
    screen.visible = false;
    renderer.setRenderTarget(inner);
    renderer.render(view.scene, behind);
    renderer.setRenderTarget(view.target);
    screen.visible = true;
  };
  view.scene.add(screen);
  for (screen.renderOrder of [-1, 1]) await view.check(field());
});

test('a tone-mapped canvas', async () => {
  const { scene, camera, culling, culledCopy } = stage();
  const stock = field();
  const culled = culledCopy(stock);
  const shots: Uint8Array[] = [];
  renderer.toneMapping = THREE.ACESFilmicToneMapping;
  for (const mesh of [culled, stock, new THREE.Group()]) {
    nextFrame();
    renderer.render(scene.clear().add(mesh), camera);
    expect(culling.isCulled(mesh)).toBe(mesh === culled);
    shots.push(new Uint8Array((await readCanvas(device, renderer.domElement)).buffer));
  }
  renderer.toneMapping = THREE.NoToneMapping;
  expect(differing(shots[0], shots[1])).toBe(0);
  expect(differing(shots[0], shots[2])).toBeGreaterThan(500);
});

test('a post-processing pass', async () => {
  const view = stage();
  const pipeline = new THREE.RenderPipeline(renderer, pass(view.scene, view.camera));
  const { drawn } = await view.check(field(), {}, () => pipeline.render());
  expect(drawn[0]).toBeLessThan(COUNT / 5);
});

test('compileAsync, before and after a render', async () => {
  const view = stage();
  const stock = field();
  const culled = view.culledCopy(stock);
  for (let round = 0; round < 2; round++) {
    await renderer.compileAsync(view.scene.add(culled), view.camera);
    await view.same(stock, culled);
  }
});

/** What LODs should draw: an InstancedMesh for each, by the distance from the camera to each box. */
function byDistance(source: THREE.InstancedMesh, lods, camera: THREE.Camera) {
  const meshes = lods.map(({ geometry, material = source.material }) =>
    Object.assign(new THREE.InstancedMesh(geometry, material, COUNT), {
      count: 0,
      castShadow: source.castShadow,
      frustumCulled: false,
    }),
  );
  source.updateMatrixWorld();
  source.geometry.computeBoundingBox();
  for (let id = 0; id < COUNT; id++) {
    const matrix = source.getMatrixAt(id, new THREE.Matrix4()).premultiply(source.matrixWorld);
    const distance = source.geometry
      .boundingBox!.clone()
      .applyMatrix4(matrix)
      .distanceToPoint(camera.position);
    const mesh = meshes[lods.findIndex(({ maxDistance = Infinity }) => distance <= maxDistance)];
    mesh?.setMatrixAt(mesh.count++, matrix);
  }
  return new THREE.Group().add(...meshes);
}

const lods = () => [
  { geometry: new THREE.BoxGeometry(), maxDistance: 7.1 },
  {
    geometry: new THREE.OctahedronGeometry(0.5),
    material: new THREE.MeshBasicMaterial({ color: 'red' }),
    maxDistance: 12.1,
  },
];

test.each([1, 0.5])('LODs go by distance in the world, at scale %d', async (scale) => {
  const view = stage();
  const source = field(undefined, { colors: false });
  source.scale.setScalar(scale);
  const levels = lods();
  const culled = view.culledCopy(source, { lods: levels });
  for (const draw of [view.plain, view.occluded, view.occluded]) {
    view.camera.position.x += 0.7;
    const { drawn } = await view.same(byDistance(source, levels, view.camera), culled, draw);
    expect(drawn.filter(Boolean).length).toBeGreaterThanOrEqual(2);
  }
});

test('a main camera and two CubeCameras each keep their history of LODs', async () => {
  const view = stage();
  const mesh = new THREE.InstancedMesh(new THREE.BoxGeometry(), lambert, 6);
  const sides = [1, -1].flatMap((sign) =>
    [0, 1, 2].map((axis) => new THREE.Vector3().setComponent(axis, sign)),
  );
  const levels = [
    { geometry: mesh.geometry, maxDistance: 10 },
    { geometry: mesh.geometry.clone() },
  ];
  view.scene.add(view.cull(mesh, { lods: levels, hysteresis: 0.3 }));
  mesh.frustumCulled = false;
  view.camera = new THREE.PerspectiveCamera(50, 1, 0.1, 25);
  const cubes = [0, 1].map(() => new THREE.CubeCamera(0.1, 25, new THREE.CubeRenderTarget(8)));
  async function countsAt(distance: number) {
    sides.forEach(({ x, y, z }, id) =>
      mesh.setMatrixAt(id, at(x * distance, y * distance, z * distance)),
    );
    mesh.instanceMatrix.needsUpdate = true;
    await view.shot(new THREE.Group(), () => {
      view.plain();
      for (const cube of cubes) cube.update(renderer, view.scene);
    });
    return draws.instanceCounts();
  }
  const fine = Array(13).fill([1, 0]).flat();
  for (const distance of [5, 12, 12, 12]) expect(await countsAt(distance)).toEqual(fine);
  for (const distance of [15, 9, 9]) expect(await countsAt(distance)).toEqual(fine.toReversed());
});

const lights = {
  directional: () => new THREE.DirectionalLight(0xffffff, 2),
  spot: () => new THREE.SpotLight(0xffffff, 2, 0, 0.6, 0, 0),
  point: () => new THREE.PointLight(0xffffff, 2, 0, 0),
};

function lit(kinds: string[], view = stage()) {
  const ground = new THREE.Mesh(new THREE.PlaneGeometry(80, 80).rotateX(-Math.PI / 2), lambert);
  ground.position.y = -1;
  ground.receiveShadow = true;
  view.scene.add(ground);
  kinds.forEach((kind, index) => {
    const light = lights[kind]();
    light.position.set(3 - index * 4, 16, 1);
    light.castShadow = true;
    light.shadow.mapSize.set(64, 64);
    view.scene.add(light);
  });
  return view;
}

test.each([['directional'], ['spot'], ['point'], ['directional', 'spot']].map((kinds) => [kinds]))(
  'casters off screen cast the shadows of %j',
  async (kinds) => {
    const view = lit(kinds);
    const stock = Object.assign(field(lambert), { castShadow: true, receiveShadow: true });
    const { culled, pixels } = await view.check(stock);
    // Above the camera, and between the lights and the middle of the picture.
    for (const mesh of [stock, culled]) mesh.setMatrixAt(0, at(1.5, 9, 0.5));
    stock.instanceMatrix.needsUpdate = true;
    const after = await view.same(stock, culled);
    expect(differing(after.pixels, pixels)).toBeGreaterThan(0);
    expect(Math.max(...after.drawn)).toBeLessThan(COUNT / 2);
    await view.same(stock, culled, view.occluded);
  },
);

test('shadows with reversed depth', () =>
  lit(['directional'], reversed.stage()).check(Object.assign(field(), { castShadow: true })));

test('shadows take the LODs that the camera sees', async () => {
  const view = lit(['directional']);
  const source = Object.assign(field(undefined, { colors: false }), { castShadow: true });
  const levels = lods();
  const culled = view.culledCopy(source, { lods: levels });
  for (const draw of [view.plain, view.plain, view.occluded, view.occluded]) {
    view.camera.position.x += 0.7;
    culled.renderOrder = culled.renderOrder > 0 ? -1 : 1;
    await view.same(byDistance(source, levels, view.camera), culled, draw);
  }
});

test('a mesh on a layer that only the shadow camera sees still casts', async () => {
  const view = lit(['directional']);
  (view.scene.children[1] as THREE.DirectionalLight).shadow.camera.layers.enable(1);
  const stock = Object.assign(field(), { castShadow: true });
  stock.layers.set(1);
  await view.check(stock);
});

test('variance shadows, and a caster with groups', async () => {
  const studio = await openStudio();
  studio.renderer.shadowMap.type = THREE.VSMShadowMap;
  const stock = Object.assign(field(Array(6).fill(lambert)), {
    castShadow: true,
    receiveShadow: true,
  });
  const view = lit(['directional'], studio.stage());
  const { culled } = await view.check(stock);
  await view.same(stock, culled, view.occluded);
});
