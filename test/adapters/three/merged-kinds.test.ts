// Which ordinary meshes are merged, with three.js's own picture, and which are left with a reason.
import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import { expect, test } from 'vitest';
import { sequence } from '../../support/culler-scenes.js';
import { slowIf } from '../../support/slow.js';
import { LEFT } from './stage.js';
import { drawCallsOf, openTwins, type Side, sunlit } from './twins.js';
import {
  CENTRE,
  checker,
  colorOf,
  expectAllTaken,
  litMesh,
  READY,
  reasonsOf,
  shapeOf,
  YARD,
  yard,
} from './yard.js';

const twins = await openTwins();
const normals = () => new THREE.MeshNormalMaterial();

const withGeometry = (change: (geometry, id: number) => unknown) => (id: number) => {
  const mesh = litMesh(id);
  const changed = change(mesh.geometry, id);
  return changed instanceof THREE.BufferGeometry
    ? Object.assign(mesh, { geometry: changed })
    : mesh;
};
const withMaterial = (make: (id: number) => THREE.Material) => (id: number) =>
  new THREE.Mesh(shapeOf(id), make(id));
function withOne(make: () => THREE.Material, change = (geometry) => geometry) {
  let material;
  return (id: number) =>
    new THREE.Mesh(change(shapeOf(id)), id === 0 ? (material = make()) : material);
}
function withMap(
  make: (map: THREE.Texture, id: number) => THREE.Material,
  change = (geometry) => geometry,
) {
  let map;
  return (id: number) =>
    new THREE.Mesh(change(shapeOf(id)), make(id === 0 ? (map = checker()) : map, id));
}

function interleave(geometry) {
  const { position, normal } = geometry.attributes;
  const rows = sequence(position.count).map((at) => [
    9,
    ...normal.array.slice(3 * at, 3 * at + 3),
    ...position.array.slice(3 * at, 3 * at + 3),
  ]);
  const data = new THREE.InterleavedBuffer(Float32Array.from(rows.flat()), 7);
  geometry.setAttribute('position', new THREE.InterleavedBufferAttribute(data, 3, 4));
  geometry.setAttribute('normal', new THREE.InterleavedBufferAttribute(data, 3, 1));
}

function quantise(geometry, name: string, Type, scale: number, isNormalized: boolean) {
  const numbers = Type.from(geometry.attributes[name].array, (value) => value * scale);
  geometry.setAttribute(name, new THREE.BufferAttribute(numbers, 3, isNormalized));
}

const TAKEN: Record<string, (id: number) => THREE.Object3D> = {
  'indexed, and differing in colour': litMesh,
  'not indexed': withGeometry((geometry) => geometry.toNonIndexed()),
  'with indices of 8 or 32 bits': withGeometry((geometry, id) => {
    const Type = id % 2 ? Uint8Array : Uint32Array;
    geometry.setIndex(new THREE.BufferAttribute(Type.from(geometry.index.array), 1));
  }),
  interleaved: withGeometry(interleave),
  quantised: withGeometry((geometry) => {
    quantise(geometry, 'position', Int16Array, 32767, true);
    quantise(geometry, 'normal', Int8Array, 127, true);
  }),
  'quantised to whole numbers': (id) => {
    const mesh = withGeometry((geometry) =>
      quantise(geometry, 'position', Int16Array, 1000, false),
    )(id);
    mesh.scale.setScalar(0.001);
    return mesh;
  },
  'with a draw range': withGeometry((geometry, id) => geometry.setDrawRange(3 * (id % 4), 20 + id)),
  'with groups and arrays of materials': (id) => {
    const mesh = new THREE.Mesh(new THREE.BoxGeometry(0.6, 0.6, 0.5), [] as THREE.Material[]);
    mesh.material = [0, 1, 2, 3].map((side) => litMesh(id + side).material).concat(normals());
    mesh.geometry.setDrawRange(3, 30);
    return mesh;
  },
  'with vertex colours': (id) => {
    const geometry = shapeOf(id);
    const bytes = Uint8Array.from(geometry.attributes.normal.array, (value) => 128 + 127 * value);
    geometry.setAttribute('color', new THREE.BufferAttribute(bytes, 3, true));
    return new THREE.Mesh(
      geometry,
      new THREE.MeshBasicMaterial({ color: colorOf(id), vertexColors: true }),
    );
  },
  'textured and alpha-tested': withMap(
    (map, id) =>
      new THREE.MeshBasicMaterial({
        map,
        alphaTest: 0.5,
        color: colorOf(id),
        side: THREE.DoubleSide,
      }),
  ),
  'with a normal map and tangents': withMap(
    (normalMap) => new THREE.MeshStandardMaterial({ normalMap }),
    (geometry) => (geometry.computeTangents(), geometry),
  ),
  'with a normal map in object space': withMap(
    (normalMap) =>
      new THREE.MeshLambertMaterial({ normalMap, normalMapType: THREE.ObjectSpaceNormalMap }),
  ),
  'flat-shaded': withMaterial(
    (id) => new THREE.MeshPhongMaterial({ flatShading: true, color: colorOf(id) }),
  ),
  'flat themselves': withGeometry(() => new THREE.PlaneGeometry(0.6, 0.6)),
  'of any side, mirrored and stretched': (id) => {
    const mesh = litMesh(id);
    mesh.material.side = (id % 3) as THREE.Side;
    mesh.scale.set(id % 2 ? -1 : 0.6, 1.2, id % 5 ? 0.7 : -1);
    return mesh;
  },
  'with polygonOffset': withMaterial(() =>
    Object.assign(normals(), { polygonOffset: true, polygonOffsetFactor: 1 }),
  ),
  'with a renderOrder': (id) => Object.assign(litMesh(id), { renderOrder: id % 3 }),
  'children of each other': (id) =>
    litMesh(id)
      .translateY(-1)
      .add(
        litMesh(id + 1)
          .translateY(0.1)
          .add(new THREE.Group()),
      ),
  LineSegments: (id) =>
    new THREE.LineSegments(
      new THREE.EdgesGeometry(shapeOf(id)),
      new THREE.LineBasicMaterial({ color: colorOf(id) }),
    ),
  'with nodes that do not ask for the object': withOne(
    () =>
      new THREE.MeshBasicNodeMaterial({
        colorNode: TSL.positionWorld.fract().mul(TSL.materialColor),
      }),
  ),
  'with a node that moves their vertices': withOne(
    () =>
      new THREE.MeshNormalNodeMaterial({
        positionNode: TSL.positionLocal.mul(0.5).add(TSL.vec3(0, 2, 0)),
      }),
  ),
};
const COMMON = /^(indexed|quantised$|with groups|of any side|Line)/;

for (const [name, make] of Object.entries(TAKEN))
  test(`meshes are merged that are ${name}`, slowIf(!COMMON.test(name)), async () => {
    const rig = await twins((side) => yard(side, make), {
      ...READY,
      isExact: !/children|Line/.test(name),
    });
    await rig.shows();
    await rig.shows((_, { camera }) => camera.rotateY(0.4));
    expectAllTaken(rig);
    expect(rig.culling.isCulled(rig.made[CENTRE])).toBe(true);
    expect(await drawCallsOf(rig.culled)).toBeLessThanOrEqual(3);
    await rig.expectCulled(0.9);
  });

test('a heavy geometry that is repeated is drawn as instances, mirrored or not', async () => {
  const rig = await twins((side) => {
    const heavy = new THREE.TorusKnotGeometry(0.2, 0.06, 40, 6);
    return yard(side, (id) => {
      const mesh = Object.assign(litMesh(id), id % 2 ? { geometry: heavy } : {});
      mesh.scale.x = id % 3 ? 1 : -1;
      return mesh;
    });
  }, READY);
  await rig.shows();
  expect(await drawCallsOf(rig.culled)).toBe(3);
  await rig.shows((all) => all.forEach((mesh, id) => (mesh.scale.y = id % 5 ? 1 : -1.5)));
  await rig.culling.ready();
  await rig.same();
  expectAllTaken(rig);
});

test('a large mesh is culled in pieces', async () => {
  const rig = await twins((side) => {
    const geometry = new THREE.PlaneGeometry(60, 200, 300, 300).rotateX(-Math.PI / 2);
    geometry.attributes.position.setY(5, 1);
    side.scene.add(
      new THREE.Mesh(geometry, new THREE.MeshBasicMaterial({ map: checker() })).translateY(-1),
    );
    return yard(side);
  }, READY);
  await rig.shows();
  const { tested, rejected } = await rig.stats();
  expect(tested).toBe(YARD + Math.ceil((2 * 300 * 300) / 2048));
  expect(rejected.frustum).toBeGreaterThan(YARD / 3 + 60);
});

test('a ClippingGroup clips them while it is on', async () => {
  const rig = await twins((side) => {
    const group = new THREE.ClippingGroup();
    group.clippingPlanes = [new THREE.Plane(new THREE.Vector3(0, -1, 0), 0)];
    const all = yard(side, litMesh, group);
    side.scene.add(...all.slice(72, 84));
    return { group, all };
  }, READY);
  await rig.shows();
  await rig.shows(({ group }) => (group.clippingPlanes[0].constant = 0.15));
  await rig.shows(({ group }) => (group.enabled = false));
  expectAllTaken(rig);
  await rig.shows(({ group }) => (group.enabled = true));
  await rig.shows(({ group, all }) => group.attach(all[CENTRE]));
});

test('the levels of a THREE.LOD are merged, hidden or not', async () => {
  const lod = (id: number) =>
    new THREE.LOD().addLevel(litMesh(id)).addLevel(new THREE.Group().add(litMesh(id + 1)), 8);
  const rig = await twins((side) => [sunlit(side), ...yard(side, lod)], READY);
  for (const step of [0, -2, 4]) {
    await rig.shows((_, { camera }) => camera.translateZ(step));
    expectAllTaken(rig);
    expect(await drawCallsOf(rig.culled)).toBeLessThan(4);
  }
});

const morphed = (mesh) => {
  mesh.geometry.morphAttributes.position = [mesh.geometry.attributes.position];
  mesh.updateMorphTargets();
};
/** A part of the reason, and what gives a mesh that. */
const LEFT_ONES: Record<
  string,
  (mesh: THREE.Mesh<THREE.BufferGeometry, THREE.MeshLambertMaterial>, side: Side) => unknown
> = {
  transparent: ({ material }) => Object.assign(material, { transparent: true, opacity: 0.5 }),
  'depends on order': (mesh) =>
    Object.assign(mesh, { renderOrder: 1 }).material.setValues({ depthTest: false }),
  wireframe: ({ material }) => (material.wireframe = true),
  'render hook': (mesh) => (mesh.onAfterRender = () => {}),
  'morph targets': morphed,
  'uploaded in every frame': ({ geometry }) =>
    geometry.attributes.position.setUsage(THREE.DynamicDrawUsage),
  'does not fit its vertices': ({ geometry }) => geometry.index!.setX(0, 60_000),
  projective: (mesh) => {
    mesh.updateMatrix();
    mesh.matrix.elements[3] = 0.1;
    mesh.matrixAutoUpdate = false;
  },
  'asks for the object': (mesh) => {
    const colorNode = TSL.uniform(new THREE.Color()).onObjectUpdate(({ object }) =>
      object!.userData.color.clone(),
    );
    mesh.userData.color = new THREE.Color('red');
    Object.assign(mesh, { material: new THREE.MeshBasicNodeMaterial({ colorNode }) });
  },
  'a node of its material': (mesh) => {
    const colorNode = TSL.Fn(({ object }) => TSL.color(object.userData.tint))();
    mesh.userData.tint = 0xff8800;
    Object.assign(mesh, { material: new THREE.MeshBasicNodeMaterial({ colorNode }) });
  },
  'groups overlap': (mesh) => {
    mesh.geometry.groups = [0, 1].map((materialIndex) => ({ start: 0, count: 36, materialIndex }));
    Object.assign(mesh, { material: [mesh.material, new THREE.MeshBasicMaterial()] });
  },
  'index of a vertex': (mesh) =>
    Object.assign(mesh, {
      material: new THREE.MeshBasicNodeMaterial({
        colorNode: TSL.vec3(TSL.varying(TSL.vertexIndex.toFloat().div(24))),
      }),
    }),
};
for (const [reason, change] of Object.entries(LEFT_ONES))
  test(
    `one mesh is left to three.js, and its reason says: ${reason}`,
    slowIf(!/transparent|object/.test(reason)),
    async () => {
      const rig = await twins((side) => {
        const mesh = yard(side)[CENTRE];
        change(mesh, side);
        return mesh;
      }, READY);
      await rig.shows();
      const expected = {
        reason: expect.stringContaining(reason),
        remedy: expect.stringMatching(/\w/),
        objects: [rig.made],
      };
      expect(rig.culling.explain()).toEqual([expected]);
      expect(rig.culling.isCulled(rig.made)).toBe(false);
      expect((await rig.stats()).tested).toBe(YARD - 1);
    },
  );

test('flat meshes that overlap in one plane are left, and tiles that touch are not', async () => {
  const rig = await twins((side) => {
    const all = yard(
      side,
      withGeometry(() => new THREE.PlaneGeometry().rotateX(-Math.PI / 2)),
    );
    for (const tile of all) tile.rotation.set(0, 0, 0);
    all[CENTRE].position.x += 0.5;
  }, READY);
  await rig.shows();
  expect(reasonsOf(rig.culling)).toEqual([expect.stringMatching(/^2: it is flat/)]);
});

test('a small scene is left whole, whatever minInstances is, unless a mesh is switched on', async () => {
  const rig = await twins(
    (side) => yard(side).filter((mesh, id) => (id >= 48 && id < 96) || !mesh.removeFromParent()),
    { ...READY, minInstances: 1 },
  );
  await rig.shows(undefined, LEFT);
  expect(reasonsOf(rig.culling)).toEqual(['48: the scene is too small to gain']);
  for (const mesh of rig.made) rig.culling.configure(mesh, { enabled: true });
  await rig.culling.ready();
  await rig.same();
  rig.culling.configure(rig.made[30], { enabled: false });
  await rig.same();
  expect(reasonsOf(rig.culling)).toEqual(['1: its culling is switched off']);
  expect(rig.culling.isCulled(rig.made[30])).toBe(false);
});

test('lines can be configured, as meshes can', async () => {
  const rig = await twins((side) => {
    const edges = new THREE.EdgesGeometry(new THREE.BoxGeometry(4, 4, 4));
    const lines = new THREE.LineSegments(edges);
    yard(side);
    side.scene.add(lines);
    return lines;
  }, READY);
  rig.culling.configure(rig.made, { enabled: false });
  await rig.shows();
  expect(reasonsOf(rig.culling)).toEqual(['1: its culling is switched off']);
  expect(() => rig.culling.configure(new THREE.Group(), {})).toThrow('pass a Mesh or LineSegments');
});

test('meshes whose materials all differ are left', async () => {
  const rig = await twins(
    (side) =>
      yard(
        side,
        withMaterial((id) => new THREE.MeshPhongMaterial({ shininess: 1 + id })),
      ),
    READY,
  );
  await rig.shows(undefined, LEFT);
  expect(reasonsOf(rig.culling)).toEqual([`${YARD}: too few meshes share its material`]);
});
