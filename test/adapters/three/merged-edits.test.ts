// An edit of a merged mesh shows in the frame in which three.js shows it.
import * as THREE from 'three/webgpu';
import { expect, test } from 'vitest';
import { sequence } from '../../support/culler-scenes.js';
import { createRandom, type Random } from '../../support/random.js';
import { slowIf } from '../../support/slow.js';
import { meshesOf, town } from '../../support/town.js';
import { drawCallsOf, occlude, openTwins, type Side, sunlit } from './twins.js';
import { CENTRE, colorOf, expectAllTaken, litMesh, READY, shapeOf, yard } from './yard.js';

const twins = await openTwins();
type LitMesh = ReturnType<typeof litMesh>;

function shadowedYard(side: Side) {
  sunlit(side);
  // With these the adapter updates the matrices itself.
  side.scene.add(town(2).translateX(500));
  return yard(side, (id) => Object.assign(litMesh(id), { castShadow: true }));
}

/** Its shadow then shows. */
const lifted = (mesh: LitMesh) => (mesh.position.set(0, 1, 3), mesh.scale.setScalar(2), mesh);

const EDITS: Record<string, (mesh: LitMesh, side: Side) => unknown> = {
  'it moves': (mesh) => (mesh.position.y += 1.2),
  'it turns': (mesh) => mesh.rotateZ(0.7),
  'it is mirrored': (mesh) => mesh.scale.multiply(new THREE.Vector3(-1.1, 0.8, 1)),
  'its parent moves': (mesh) => (mesh.parent!.position.x += 0.31),
  'its matrix is set by hand': (mesh) => {
    mesh.matrixAutoUpdate = !mesh.matrixAutoUpdate;
    mesh.matrix.elements[13] += 1.1;
  },
  'it is hidden': (mesh) => (mesh.visible = !mesh.visible),
  'its parent is hidden': (mesh) => (mesh.parent!.visible = !mesh.parent!.visible),
  'its material is hidden': ({ material }) => (material.visible = !material.visible),
  'it leaves a layer': (mesh) => mesh.layers.toggle(0),
  'it stops casting': (mesh) => (mesh.castShadow = !mesh.castShadow),
  'it is removed': (mesh) => mesh.parent!.remove(mesh),
  'it gets another parent': (mesh, { scene }) =>
    scene.add(new THREE.Group().translateY(2.3).add(mesh)),
  'it gets a child': (mesh) => mesh.attach(litMesh(5).translateY(2.6 + mesh.children.length)),
  'its colour changes': ({ material }) => material.color.offsetHSL(0.4, 0, 0),
  'its material is edited': ({ material }) => (material.emissive.r += 0.4),
  'its material turns transparent': ({ material }) =>
    Object.assign(material, {
      transparent: !material.transparent,
      opacity: 0.4,
      needsUpdate: true,
    }),
  'its material is swapped': (mesh) =>
    (mesh.material = litMesh(mesh.material.color.getHex() + 1).material),
  'its geometry is swapped': (mesh) =>
    (mesh.geometry = shapeOf(mesh.geometry.attributes.position.count + 1).scale(1.1, 0.7, 1)),
  'its vertices are edited': ({ geometry }) => geometry.scale(0.8, 0.9, 0.7),
  'its vertices are edited and disposed of': ({ geometry }) => {
    geometry.attributes.position.array.forEach((value, at, all) => (all[at] = 0.6 * value));
    geometry.dispose();
  },
  'an attribute is replaced': ({ geometry }) =>
    geometry.setAttribute(
      'normal',
      geometry.attributes.normal.clone().applyMatrix3(new THREE.Matrix3().makeRotation(2)),
    ),
  'its indices are edited': ({ geometry: { index } }) => {
    index!.array.reverse();
    index!.needsUpdate = true;
  },
  'its draw range shrinks': ({ geometry }) =>
    geometry.setDrawRange(geometry.drawRange.start + 12, 12),
};

test.each(Object.keys(EDITS))('%s', async (name) => {
  const rig = await twins((side) => lifted(shadowedYard(side)[CENTRE]), READY);
  await rig.shows();
  await rig.same();
  await rig.shows(EDITS[name]);
  await rig.culling.ready();
  await rig.same();
  expect(await drawCallsOf(rig.culled)).toBeLessThan(9);
});

test('a mesh that was edited out of view is right when it comes into view, and leaves nothing behind', async () => {
  const rig = await twins((side) => shadowedYard(side), READY);
  await rig.shows();
  await rig.shows((all) => (all[CENTRE].position.x = 300));
  await rig.shows((all) => {
    all[CENTRE].material.color.set('white');
    all[CENTRE].position.set(0, 2, 0);
    all[11].geometry.translate(...all[11].worldToLocal(new THREE.Vector3(1, 2, 1)).toArray());
  });
});

test('a mesh may lose its geometry while it is in another layer', async () => {
  const rig = await twins((side) => yard(side)[CENTRE], READY);
  await rig.shows();
  await rig.shows((mesh) => Object.assign(mesh, { geometry: null }).layers.set(5));
});

test('a highlight costs one draw, and none once it is taken back', async () => {
  const rig = await twins((side) => yard(side)[CENTRE], READY);
  const own = new Map<THREE.Mesh, THREE.Material>();
  await rig.shows();
  await rig.shows((mesh) => {
    own.set(mesh, mesh.material);
    Object.assign(mesh, { material: new THREE.MeshBasicMaterial() });
  });
  expect(await drawCallsOf(rig.culled)).toBe(2);
  await rig.shows((mesh) => Object.assign(mesh, { material: own.get(mesh) }));
  expect(await drawCallsOf(rig.culled)).toBe(1);
});

test('the one material of a batch can be edited in every frame, and its meshes stay merged', async () => {
  const rig = await twins((side) => {
    const material = new THREE.MeshLambertMaterial();
    yard(side, (id) => Object.assign(litMesh(id), { material }));
    return material;
  }, READY);
  for (const step of sequence(3)) {
    await rig.shows((material) =>
      material.setValues({ emissive: colorOf(step), color: colorOf(step + 5) }),
    );
    expectAllTaken(rig);
  }
});

test('the matrices are those that three.js makes, also after a call of yours has left others', async () => {
  const rig = await twins(shadowedYard, READY);
  const matricesOf = ({ scene }: Side) =>
    meshesOf(scene).flatMap(({ matrix, matrixWorld }) => [matrix.elements, matrixWorld.elements]);
  await rig.shows();
  await rig.shows((all, { scene }) => {
    for (const object of [all[0], all[30].parent!]) {
      object.position.y += 9;
      object.updateMatrixWorld();
      object.position.y -= 9;
    }
    all[1].matrixWorld.makeScale(3, 3, 3);
    all[2].pivot = new THREE.Vector3(0, 1, 0);
    all[3].matrixWorldAutoUpdate = false;
    all[4].updateMatrix = () => void all[4].matrix.makeTranslation(0, 3, 5);
    scene.position.x = 0.2;
  });
  expect(matricesOf(rig.culled)).toEqual(matricesOf(rig.stock));
  expect(rig.culled.scene.matrixWorldAutoUpdate).toBe(true);
});

test('a static mesh stays where three.js leaves it', async () => {
  const rig = await twins(
    (side) => yard(side, (id) => Object.assign(litMesh(id), { static: true })),
    READY,
  );
  await rig.shows();
  for (const all of [rig.made, rig.stockMade]) all[CENTRE].position.y = 1;
  expect(await rig.same()).toBe(0);
  await rig.shows((all) => (all[CENTRE].visible = false));
  await rig.shows((all) => all[CENTRE + 1].geometry.setDrawRange(0, 6));
  await rig.shows((all) => EDITS['its material turns transparent'](all[CENTRE - 1], rig.stock));
});

test('a static BundleGroup is read again only when its version rises', async () => {
  const rig = await twins((side) => {
    const bundle = new THREE.BundleGroup();
    sunlit(side);
    const all = yard(side, (id) => Object.assign(litMesh(id), { castShadow: true }), bundle);
    all[CENTRE + 1].material.setValues({ transparent: true, opacity: 0.5 });
    // three.js's shadow of a mesh moves, whatever its bundle promises.
    all[CENTRE].castShadow = false;
    const glass = new THREE.MeshBasicMaterial({ transparent: true, opacity: 0.5 });
    side.scene.add(new THREE.Mesh(shapeOf(0), glass).translateY(1.5).translateZ(2));
    return { bundle, all };
  }, READY);
  await rig.shows();
  expect(rig.culling.isCulled(rig.made.all[CENTRE])).toBe(true);
  await rig.shows((_, { camera }) => camera.rotateY(0.3));
  await rig.expectCulled(0.8);
  for (const { all } of [rig.made, rig.stockMade]) {
    all[CENTRE].position.y = 1;
    all[CENTRE - 1].removeFromParent();
    all[CENTRE - 2].visible = false;
  }
  await rig.culling.ready();
  expect(await rig.same()).toBe(0);
  await rig.shows(({ bundle }) => (bundle.needsUpdate = true));
  expect(rig.made.bundle.version).toBe(1);
  rig.culling.dispose();
  await rig.same({ isCulled: false });
});

function editAtRandom(all: LitMesh[], side: Side, random: Random) {
  const names = Object.keys(EDITS);
  for (const _ of sequence(1 + random.index(6))) {
    const mesh = all[random.index(all.length)];
    const name = names[random.index(names.length)];
    if (!mesh.parent) all[0].parent?.add(mesh.translateY(3.1));
    else if (mesh !== all[0] && !name.includes('parent is hidden')) EDITS[name](mesh, side);
  }
  side.camera.rotateY(random.range(-0.1, 0.1));
}

for (const seed of [1, 2, 3, 4])
  test(
    `any sequence of edits gives three.js's picture, seed ${seed}`,
    slowIf(seed > 1),
    async () => {
      const rig = await twins((side) => {
        if (seed % 2 === 0) occlude(side);
        return shadowedYard(side);
      }, READY);
      await rig.shows();
      for (const step of sequence(30)) {
        editAtRandom(rig.stockMade, rig.stock, createRandom(100 * seed + step));
        editAtRandom(rig.made, rig.culled, createRandom(100 * seed + step));
        if (step % 7 === 6) await rig.culling.ready();
        await rig.same();
      }
    },
  );
