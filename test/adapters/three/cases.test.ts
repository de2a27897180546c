// Scenes that have broken cullers. The right answer is always the picture that stock three.js draws.
import { GLTFExporter } from 'three/addons/exporters/GLTFExporter.js';
import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import { expect, test } from 'vitest';
import { occlusionPass } from '../../../src/adapters/three/index.js';
import { at, COUNT, field, LEFT, MIDDLE } from './stage.js';
import { occlude, openTwins, type Side, skinnedCrowd, sunlit } from './twins.js';

const twins = await openTwins();
const antialiased = await openTwins({ antialias: true });
const compatible = await openTwins({}, { featureLevel: 'compatibility' });

const nodes = (parameters: THREE.MeshBasicNodeMaterialParameters) =>
  new THREE.MeshBasicNodeMaterial(parameters);
const shades = (size: number) =>
  Float32Array.from({ length: COUNT * size }, (_, i) => (i * 0.618) % 1);
const wall = () =>
  new THREE.Mesh(
    new THREE.BoxGeometry(30, 9, 0.2).translate(0, 0, -1),
    new THREE.MeshBasicMaterial(),
  );
function addWall(side: Side) {
  side.scene.add(wall());
  occlude(side);
}
const turn = (_, { camera }: Side) => camera.rotateY(0.3);

test.each([
  { depthTest: false },
  { depthFunc: THREE.GreaterDepth },
  { depthWrite: false },
  { transparent: true, opacity: 0.5 },
  { blending: THREE.AdditiveBlending },
  { polygonOffset: true, polygonOffsetFactor: -300 },
])('a material with %j, behind a wall', async (parameters) => {
  const rig = await twins((side) => {
    side.add(field(new THREE.MeshBasicMaterial(parameters))).renderOrder = 1;
    addWall(side);
  });
  await rig.shows();
  await rig.same();
  await rig.shows(turn);
});

test('an overlay that writes no depth lies over what appears late', async () => {
  const rig = await twins((side) => {
    const overlay = wall().translateZ(3).translateX(15);
    Object.assign(overlay.material, { depthWrite: false }).color.set('red');
    side.add(field());
    addWall(side);
    side.scene.add(Object.assign(overlay, { renderOrder: 1 }));
    return side.scene.children[1];
  });
  for (let frame = 0; frame < 3; frame++) await rig.same();
  await rig.shows((occluder) => (occluder.visible = false));
  expect((await rig.stats()).late).toBeGreaterThan(10);
});

test('geometry that is filled, grown or replaced after the first frame', async () => {
  const rig = await twins((side) =>
    side.add(field(undefined, { geometry: new THREE.BufferGeometry().setFromPoints([]) })),
  );
  await rig.same(LEFT);
  await rig.shows(({ geometry }) =>
    geometry.setAttribute('position', new THREE.BoxGeometry().toNonIndexed().attributes.position),
  );
  await rig.shows(({ geometry: { attributes } }) => {
    attributes.position.array.forEach(
      (value, i) => (attributes.position.array[i] = i % 3 ? value : value + 9),
    );
    attributes.position.needsUpdate = true;
  });
  await rig.expectCulled();
  await rig.shows(
    (mesh) => (mesh.geometry = new THREE.SphereGeometry(0.3, 4, 3).translate(0, 0, -12)),
  );
});

test('no positions, and bounds set by hand', async () => {
  const rig = await twins((side) => {
    const corner = TSL.vec3(TSL.vertexIndex.mod(2), TSL.vertexIndex.div(2), 0);
    const place = TSL.vec3(
      TSL.instanceIndex.mod(30).toFloat().mul(2).sub(30),
      0,
      TSL.instanceIndex.div(30).toFloat().mul(2).sub(30),
    );
    const geometry = new THREE.BufferGeometry();
    geometry.setDrawRange(0, 3);
    geometry.boundingBox = new THREE.Box3(
      new THREE.Vector3(-2, -2, -2),
      new THREE.Vector3(2, 2, 2),
    );
    geometry.boundingSphere = new THREE.Sphere(new THREE.Vector3(), 2);
    side.add(field(nodes({ positionNode: corner.add(place) }), { geometry }), 0);
  });
  await rig.shows();
  await rig.expectCulled();
});

test.runIf('lodDither' in TSL)('a material that asks about LODs', async () => {
  const rig = await twins((side) => side.add(field(nodes({ maskNode: TSL.lodDither() }))));
  await rig.shows();
  await rig.expectCulled();
});

test("at the Earth's radius, where three.js's own f32 moves a box into view", async () => {
  const rig = await twins((side) => {
    const mesh = field();
    for (let id = 0; id < COUNT; id++) mesh.setMatrixAt(id, at(id ? 900 : 2, 0, -2));
    side.add(mesh).position.x = 6378137.24;
    side.camera = new THREE.PerspectiveCamera(68, 1, 0.1, 100);
    side.camera.position.x = 6378137;
  });
  await rig.shows();
  await rig.expectCulled(0.01);
});

const BY_INSTANCE: Record<string, (mesh: THREE.InstancedMesh) => THREE.Node> = {
  instanceIndex: () => TSL.vec3(TSL.hash(TSL.instanceIndex), 1, 0),
  instancedBufferAttribute: () =>
    TSL.instancedBufferAttribute(new THREE.InstancedBufferAttribute(shades(3), 3)),
  toAttribute: () => TSL.instancedArray(shades(3), 'vec3').toAttribute(),
  element: () => TSL.instancedArray(shades(4), 'vec4').element(TSL.instanceIndex),
  interleaved({ geometry }) {
    const buffer = new THREE.InstancedInterleavedBuffer(shades(5), 5);
    geometry.setAttribute('a', new THREE.InterleavedBufferAttribute(buffer, 2, 3));
    geometry.setAttribute('b', new THREE.InterleavedBufferAttribute(buffer, 1, 1));
    return TSL.vec3(TSL.attribute('a', 'vec2'), TSL.attribute('b', 'float'));
  },
};
test.each(Object.keys(BY_INSTANCE))('data by instance, from %s', async (name) => {
  const rig = await twins((side) => {
    const mesh = field(nodes({}), { colors: false });
    Object.assign(mesh.material, { colorNode: BY_INSTANCE[name](mesh) });
    side.add(mesh);
  });
  await rig.shows();
  await rig.shows(turn);
  await rig.expectCulled();
});

test('data by instance that shapes a shadow', async () => {
  const rig = await twins((side) => {
    const lift = TSL.vec3(0, TSL.hash(TSL.instanceIndex).mul(2), 0);
    sunlit(side);
    side.add(field(nodes({ positionNode: TSL.positionLocal.add(lift) })), 2).castShadow = true;
  });
  await rig.shows();
  await rig.expectCulled();
});

test('a skinned crowd, whose pose reaches far from its bind pose', async () => {
  const rig = await twins((side) => {
    const { mesh, root, top } = skinnedCrowd(field());
    sunlit(side);
    side.add(mesh).castShadow = true;
    side.scene.add(root);
    return top;
  });
  await rig.shows();
  await rig.shows((top) => top.rotateZ(0.4));
  await rig.shows((top) => top.position.set(7, 0.5, 0));
  await rig.expectCulled();
});

test('traverse finds only what the user added', async () => {
  const rig = await twins((side) => side.add(field(new THREE.MeshBasicMaterial())));
  const meshes = ({ scene }: Side) =>
    scene.getObjectsByProperty('isMesh', true) as THREE.InstancedMesh[];
  await rig.shows();
  await rig.shows((_, side) =>
    meshes(side).forEach(({ material }) =>
      (material as THREE.MeshBasicMaterial).color.multiplyScalar(0.5),
    ),
  );
  await rig.shows((_, side) => meshes(side).forEach((mesh) => (mesh.visible = false)), LEFT);
  await rig.shows((mesh) => (mesh.visible = true));
  expect(meshes(rig.culled)).toEqual([rig.made]);
  const { children } = rig.culled.scene.toJSON().object;
  expect(children).toMatchObject([{ type: 'InstancedMesh', count: COUNT }]);
  expect(children![0]).not.toHaveProperty('children');

  // The exporter reads its buffers back through this, which Node lacks.
  globalThis.FileReader ??= class {
    readAsDataURL() {
      queueMicrotask(() => this['onloadend']());
    }
  } as never;
  const gltf = await new GLTFExporter().parseAsync(rig.culled.scene);
  expect(gltf).toMatchObject({ nodes: [{ extensions: { EXT_mesh_gpu_instancing: {} } }] });
});

test('edits that stock shows', async () => {
  const rig = await twins((side) => side.add(field()));
  await rig.shows();
  await rig.shows((mesh) => {
    mesh.setMatrixAt(1, at(2, 2, 0));
    at(0, 2, 0).toArray(mesh.instanceMatrix.array, 0);
    mesh.instanceMatrix.needsUpdate = true;
  });
  await rig.shows(({ instanceMatrix }) => {
    instanceMatrix.array = instanceMatrix.array.map(
      (value, i) => value + Number(i % 16 === 12) * 9,
    );
    instanceMatrix.needsUpdate = true;
  });
  await rig.shows(({ instanceMatrix }) =>
    at(0, 2.5, 1).toArray(instanceMatrix.setUsage(THREE.DynamicDrawUsage).array, 32),
  );
  await rig.shows(({ instanceMatrix }) => at(1, 2.5, 1).toArray(instanceMatrix.array, 48));
  await rig.shows((mesh) => (mesh.instanceMatrix = field().instanceMatrix));
  await rig.shows((mesh) => {
    const moved = mesh.instanceMatrix.array.map((value, i) => value - Number(i % 16 === 14) * 7);
    mesh.instanceMatrix = new THREE.StorageInstancedBufferAttribute(moved, 16);
  });
  await rig.expectCulled();
  await rig.shows((mesh) => {
    const longer = new Float32Array(32 * COUNT).map(
      (_, i) =>
        mesh.instanceMatrix.array[i % (16 * COUNT)] + Number(i % 16 === 13 && i > 16 * COUNT) * 2,
    );
    Object.assign(mesh, {
      instanceMatrix: new THREE.InstancedBufferAttribute(longer, 16),
      count: 2 * COUNT,
    });
    mesh.instanceColor = new THREE.InstancedBufferAttribute(shades(6), 3);
  });
  await rig.expectCulled();
});

test('matrices that a compute node writes', async () => {
  const rig = await twins((side) => {
    const mesh = field();
    const attribute = new THREE.StorageInstancedBufferAttribute(mesh.instanceMatrix.array, 16);
    const columns = TSL.storage(attribute, 'vec4', 4 * COUNT);
    const slide = TSL.Fn(
      () => void columns.element(TSL.instanceIndex.mul(4).add(3)).x.addAssign(4.3),
    )().compute(COUNT);
    side.add(Object.assign(mesh, { instanceMatrix: attribute }));
    return () => side.renderer.compute(slide);
  });
  for (let frame = 0; frame < 3; frame++) await rig.shows((slide) => slide());
  await rig.expectCulled();
});

test('object uniforms get the mesh', async () => {
  const rig = await twins((side) => {
    const seen = new Set<unknown>();
    const colorNode = TSL.uniform(new THREE.Color()).onObjectUpdate(
      ({ object }) => (seen.add(object), object!['color']),
    );
    return {
      seen,
      mesh: side.add(
        Object.assign(field(nodes({ colorNode })), { color: new THREE.Color('orange') }),
      ),
    };
  });
  await rig.shows();
  await rig.shows(({ mesh }) => mesh['color'].set('cyan'));
  expect([...rig.made.seen]).toEqual([rig.made.mesh]);
});

test.each([
  ['one sample', twins],
  ['antialias', antialiased],
  ['compatibility mode', compatible],
])('occlusionPass with ACES and bright lights, and %s', async (_, open) => {
  const rig = await open((side) => {
    const { renderer, scene, camera } = side;
    const pipeline = new THREE.RenderPipeline(
      renderer,
      (side.isCulled ? occlusionPass : TSL.pass)(scene, camera),
    );
    side.add(field(new THREE.MeshLambertMaterial())).castShadow = true;
    sunlit(side).intensity = 20;
    side.draw = () => {
      renderer.toneMapping = THREE.ACESFilmicToneMapping;
      pipeline.render();
      renderer.toneMapping = THREE.NoToneMapping;
    };
    return scene.add(wall()).children.at(-1)!;
  });
  await rig.shows();
  await rig.same();
  const { rejected, visible, tested } = await rig.stats();
  expect(rejected.occlusion).toBeGreaterThan(visible);
  expect(visible + rejected.occlusion + rejected.frustum).toBe(tested);
  await rig.shows((occluder) => (occluder.visible = false));
  expect(await rig.stats()).toMatchObject({
    late: rejected.occlusion,
    rejected: { occlusion: 0 },
  });
});

test('zoom chooses LODs as THREE.LOD does', async () => {
  const rig = await twins((side) => {
    const mesh = field();
    const fine = new THREE.SphereGeometry(0.9, 8, 6);
    const coarse = new THREE.TetrahedronGeometry(0.5);
    for (let id = 0; id < COUNT; id++) mesh.setMatrixAt(id, at(id === MIDDLE ? 0 : 900, 0, -60));
    side.camera = Object.assign(new THREE.PerspectiveCamera(50, 1, 1, 99), { zoom: 10 });
    side.camera.updateProjectionMatrix();
    return {
      mesh: Object.assign(mesh, { geometry: fine }),
      lods: [{ geometry: fine, maxDistance: 30 }, { geometry: coarse }],
    };
  });
  const { mesh, lods } = rig.made;
  rig.stock.scene.add(rig.stockMade.mesh);
  rig.culled.scene.add(mesh);
  rig.culling.configure(mesh, { lods });
  await rig.shows();
  expect((await rig.stats()).visibleByLod.slice(0, 2)).toEqual([1, 0]);
});
