// Generated LODs and minPixels, for what only three.js has: ordinary meshes and batches.
import * as THREE from 'three/webgpu';
import { expect, test } from 'vitest';
import { cullScene } from '../../../src/adapters/three/index.js';
import { autoLods } from '../../../src/lods/index.js';
import { sequence } from '../../support/culler-scenes.js';
import { SLOW, slowIf } from '../../support/slow.js';
import { renderPixels } from '../../support/three.js';
import { watchTriangles, wrongShare } from '../../support/triangles.js';
import { gatherWarnings } from '../../support/warnings.js';
import { watchDevice } from '../../support/watch-device.js';
import { IS_R187, openTwins, type Side, sunlit } from './twins.js';
import { CENTRE, colorOf, expectAllTaken, yard } from './yard.js';

const open = await openTwins();
const SIZE = 128;
let count: ReturnType<typeof watchTriangles>;
const lit = (id: number) => new THREE.MeshLambertMaterial({ color: colorOf(id) });
const globe = (id = 0) => new THREE.SphereGeometry(0.4, 24 + (id % 5), 16);
const casting = (mesh: THREE.Mesh) => Object.assign(mesh, { castShadow: true });

async function twins<Made>(build: (side: Side) => Made, options: object = {}) {
  const lods = autoLods({ pixels: 0.5 });
  const rig = await open(build, { size: SIZE, isReady: true, lods, ...options });
  count ??= watchTriangles(rig.device);
  async function frameOf({ renderer, target, draw }: Side) {
    let pixels;
    const triangles = await count(
      async () => (pixels = await renderPixels(renderer, target, draw)),
    );
    return { triangles, pixels };
  }
  return {
    ...rig,
    /** Makes a change on both sides, and gives the share of the triangles that is drawn. */
    async drawnShare(change?: (made: Made, side: Side) => unknown) {
      change?.(rig.made, rig.culled);
      change?.(rig.stockMade, rig.stock);
      const [actual, expected] = [await frameOf(rig.culled), await frameOf(rig.stock)];
      expect(wrongShare(actual.pixels, expected.pixels, SIZE)).toBeLessThan(0.01);
      return actual.triangles / expected.triangles;
    },
  };
}

function inHalves(geometry: THREE.BufferGeometry) {
  const half = 3 * Math.floor(geometry.index!.count / 6);
  geometry.addGroup(0, half, 0);
  geometry.addGroup(half, Infinity, 1);
  return geometry;
}

const KINDS: Record<string, () => (id: number) => THREE.Mesh> = {
  'a geometry each': () => (id) => new THREE.Mesh(globe(id), lit(id)),
  'one geometry in two groups': () => {
    const geometry = inHalves(globe());
    return (id) => new THREE.Mesh(geometry, [lit(id), lit(id + 1)]);
  },
  'no indices, mirrored': () => (id) => {
    const mesh = new THREE.Mesh(globe(id).toNonIndexed(), lit(id));
    mesh.scale.x = -1;
    return mesh;
  },
};

for (const [name, makerOf] of Object.entries(KINDS))
  test(
    `meshes with ${name} are drawn coarser, through edits`,
    slowIf(name.includes('no')),
    async () => {
      const rig = await twins(
        (side) => {
          const make = makerOf();
          sunlit(side);
          return yard(side, (id) => casting(make(id)));
        },
        { occlusion: name.includes('each') },
      );
      const far = await rig.drawnShare();
      expect(far).toBeLessThan(0.5);
      expectAllTaken(rig);
      const { visible, visibleByLod } = await rig.stats();
      expect(visibleByLod.reduce((sum, count) => sum + count)).toBe(visible);
      expect(visibleByLod[0]).toBeLessThan(visible / 4);
      await rig.drawnShare((all) => {
        for (const mesh of all.slice(60, 100)) {
          mesh.position.y += 1;
          [mesh.material].flat()[0].color.set('white');
        }
      });
      await rig.drawnShare((all) => all[CENTRE].position.set(1.1, 3.4, 5.1));
      expect((await rig.stats()).visibleByLod[0]).toBeGreaterThan(visibleByLod[0]);
    },
  );

test('one heavy mesh gets LODs in a scene that is too small to merge, and new ones after an edit', async () => {
  const rig = await twins((side) => {
    sunlit(side);
    return side.add(new THREE.Mesh(new THREE.TorusKnotGeometry(1, 0.3, 300, 24), lit(1)));
  });
  expect(await rig.drawnShare()).toBeLessThan(0.5);
  expect(await rig.drawnShare(({ geometry }) => geometry.rotateX(1))).toBe(1);
  await expect.poll(() => rig.drawnShare(), { timeout: 60_000 }).toBeLessThan(0.5);
  rig.culling.configure(rig.made, { lods: null });
  expect(await rig.drawnShare()).toBe(1);
});

test('the levels of a THREE.LOD, displaced meshes and broken ones keep their triangles', async () => {
  const rig = await twins((side) => {
    const displacementMap = new THREE.DataTexture(new Uint8Array([9, 9, 9, 9]));
    return yard(side, (id) => {
      const mesh = new THREE.Mesh(globe(), lit(id));
      if (id % 3 === 0) return new THREE.LOD().addLevel(mesh);
      if (id % 3 === 1) mesh.material.displacementMap = displacementMap;
      else mesh.geometry.attributes.position.setX(30, NaN);
      mesh.geometry.boundingSphere = new THREE.Sphere(new THREE.Vector3(), 0.4);
      return mesh;
    });
  });
  await rig.same();
});

test(
  'the geometries of a BatchedMesh get LODs, and one that is set gets new ones',
  SLOW,
  async () => {
    const rig = await twins((side) => {
      const batch = new THREE.BatchedMesh(144, 3000, 9000, lit(1));
      const ids = [globe(), new THREE.BoxGeometry(0.5, 0.5, 0.5), globe(3)].map((one) =>
        batch.addGeometry(one),
      );
      for (const id of sequence(144)) {
        const matrix = new THREE.Matrix4().makeTranslation(
          (id % 12) - 6,
          0,
          Math.floor(id / 12) - 6,
        );
        batch.setMatrixAt(batch.addInstance(ids[id % 3]), matrix);
      }
      sunlit(side);
      // r187 has one list of draws for the mesh and its shadow.
      return side.add(IS_R187 ? batch : casting(batch)) as THREE.BatchedMesh;
    });
    expect(await rig.drawnShare()).toBeLessThan(0.5);
    const egg = () => new THREE.SphereGeometry(0.3, 20, 16).scale(1, 2, 1);
    expect(await rig.drawnShare((batch) => batch.setGeometryAt(0, egg()))).toBeGreaterThan(0.8);
    await rig.culling.ready();
    expect(await rig.drawnShare()).toBeLessThan(0.6);
  },
);

test('a far caster that is out of view keeps the detail of its shadow', async () => {
  const rig = await twins((side) => {
    const sun = sunlit(side);
    sun.position.set(0, 60, 0);
    sun.shadow.mapSize.set(256, 256);
    side.add(
      casting(new THREE.Mesh(new THREE.TorusKnotGeometry(2, 0.5, 200, 16), lit(1))).translateY(40),
    );
  });
  expect(await rig.drawnShare()).toBeGreaterThan(0.5);
});

test(
  'after a failure other LODs are tried, and switching them off ends their work',
  SLOW,
  async () => {
    gatherWarnings();
    const signals: AbortSignal[] = [];
    const failing = { pixels: 0.5, simplify: () => Promise.reject(new Error('no worker')) };
    const endless = {
      pixels: 0.5,
      simplify: (_, { signal }) =>
        new Promise((_, reject) => signals.push(signal) && (signal.onabort = reject)),
    };
    const rig = await twins((side) => yard(side, KINDS['a geometry each']()), { lods: failing });
    const use = (lods?: object) => cullScene(rig.culled.renderer, rig.culled.scene, { lods });
    const first = use(endless).ready();
    await expect.poll(() => signals.length).toBe(144);
    await Promise.all([use().ready(), first]);
    expect(signals.every(({ aborted }) => aborted)).toBe(true);
    await use(autoLods({ pixels: 0.5 })).ready();
    expect(await rig.drawnShare()).toBeLessThan(0.5);
  },
);

test('LODs can be switched on and off, and leave no memory behind', SLOW, async () => {
  const rig = await twins((side) => yard(side, KINDS['a geometry each']()), { lods: undefined });
  const { renderer, scene } = rig.culled;
  const { live } = watchDevice(rig.device);
  await rig.same();
  cullScene(renderer, scene, { lods: autoLods({ pixels: 0.5 }) });
  await expect.poll(() => rig.drawnShare(), { timeout: 60_000 }).toBeLessThan(0.5);
  await cullScene(renderer, scene).ready();
  await rig.same();
  await cullScene(renderer, scene, { lods: autoLods({ pixels: 0.5 }) }).ready();
  expect(await rig.drawnShare()).toBeLessThan(0.5);
  scene.clear();
  await rig.culling.ready();
  expect([...live].filter(({ label }) => label.startsWith('webgpu-cull'))).toEqual([]);
});

test('minPixels leaves out small meshes, merged or not, but not their shadows', async () => {
  const rig = await twins(
    (side) => {
      sunlit(side);
      const all = yard(side, (id) => casting(new THREE.Mesh(globe(), lit(id))));
      all[CENTRE].material.transparent = true;
      const small = all.slice(CENTRE - 2, CENTRE + 2);
      for (const mesh of small) mesh.translateY(0.5).scale.setScalar(0.3);
      // It still casts, in three.js's picture too.
      for (const { material } of side.isCulled ? [] : small)
        material.setValues({ colorWrite: false, depthWrite: false });
      for (const mesh of side.isCulled ? [] : small) mesh.renderOrder = 1;
    },
    { lods: undefined, minPixels: 5.5 },
  );
  await rig.same();
  expect((await rig.stats()).rejected.size).toBe(3);
});
