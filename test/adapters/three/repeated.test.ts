import { outline } from 'three/addons/tsl/display/OutlineNode.js';
import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import { describe, expect, test } from 'vitest';
import { sequence } from '../../support/culler-scenes.js';
import { COUNT, field, LEFT, MIDDLE } from './stage.js';
import { drawCallsOf, openTwins, type Side, sunlit } from './twins.js';

const twins = await openTwins();
const READY = { isReady: true };
const turn = (_, { camera }: Side) => camera.rotateY(0.3);

describe('ordinary meshes that share a geometry and a material', () => {
  function meshes(side: Side) {
    const source = field();
    const material = new THREE.MeshStandardMaterial({ color: 'orange' });
    const parent = new THREE.Group();
    for (const id of sequence(COUNT)) {
      const mesh = Object.assign(new THREE.Mesh(source.geometry, material), { castShadow: true });
      source.getMatrixAt(id, mesh.matrix).decompose(mesh.position, mesh.quaternion, mesh.scale);
      parent.add(mesh);
    }
    sunlit(side);
    side.scene.add(parent);
    return parent.children as THREE.Mesh[];
  }

  test('are one draw, and stay what they are', async () => {
    const rig = await twins(meshes, READY);
    const { scene } = rig.culled;
    await rig.shows();
    await rig.expectCulled();
    expect(await drawCallsOf(rig.stock)).toBeGreaterThan(100);
    expect(await drawCallsOf(rig.culled)).toBeLessThan(5);
    const hits = new THREE.Raycaster(
      new THREE.Vector3(0, 9, 0),
      new THREE.Vector3(0, -1, 0),
    ).intersectObject(scene);
    expect(hits[0].object).toBe(rig.made[MIDDLE]);
    expect(rig.culling.isCulled(rig.made[MIDDLE])).toBe(true);

    await rig.shows((all) => all[0].position.set(0, 2, 0));
    await rig.shows((all) => (all[MIDDLE].visible = false));
    await rig.shows((all) => all[0].removeFromParent());
    await rig.shows((all) => all[0].parent!.translateX(7).rotateY(1));
    await rig.shows(
      (all, side) =>
        side.scene.add(
          ...sequence(600).map((i) =>
            all[0]
              .clone()
              .translateY(2 + i * 1.5)
              .translateZ(30 - i),
          ),
        ) && turn(all, side),
    );
    // The clones are all out of view, so nothing of ours is drawn.
    await rig.shows((all) => all[0].parent!.clear(), LEFT);
    await rig.culling.ready();
    await rig.same(LEFT);
    expect((await rig.stats()).tested).toBe(600 + 1);
  });

  const APART: Record<string, (mesh: THREE.Mesh) => unknown> = {
    'with a hook': (mesh) => (mesh.onBeforeRender = () => {}),
    transparent: (mesh) => (mesh.material = new THREE.MeshNormalMaterial({ transparent: true })),
  };
  const TAKEN: typeof APART = {
    mirrored: (mesh) => mesh.scale.set(-1, 2, 1),
    'of another material': (mesh) => (mesh.material = new THREE.MeshNormalMaterial()),
    'casting no shadow': (mesh) => (mesh.castShadow = false),
    'in a THREE.LOD': (mesh) =>
      mesh.parent!.add(new THREE.LOD().addLevel(mesh).addLevel(new THREE.Group(), 50)),
  };
  test.each(Object.entries({ ...APART, ...TAKEN }))('one may be %s', async (name, change) => {
    const rig = await twins((side) => {
      const mesh = meshes(side)[MIDDLE];
      change(mesh.translateY(1));
      return mesh;
    }, READY);
    await rig.shows();
    const isTaken = name in TAKEN;
    // The ground is merged too.
    expect([rig.culling.isCulled(rig.made), (await rig.stats()).tested]).toEqual([
      isTaken,
      COUNT + Number(isTaken),
    ]);
  });

  const ORDERED: Record<string, (side: Side, all: THREE.Mesh[]) => void> = {
    'they are flat, and overlap in one plane': (_, all) => {
      const tile = new THREE.PlaneGeometry(5, 5).rotateX(-Math.PI / 2);
      for (const mesh of all) {
        mesh.geometry = tile;
        mesh.material = new THREE.MeshBasicMaterial({
          color: (0x123457 * all.indexOf(mesh)) % 2 ** 24,
        });
      }
    },
    'a mesh among them ignores depth': ({ scene }) => {
      const material = new THREE.MeshBasicMaterial({ depthTest: false });
      scene.add(new THREE.Mesh(new THREE.BoxGeometry(4, 4, 0.1), material));
    },
  };
  test.each(Object.keys(ORDERED))("keep three.js's order if %s", async (name) => {
    const rig = await twins((side) => {
      const all = meshes(side);
      ORDERED[name](side, all);
      return all[MIDDLE];
    }, READY);
    // Their shadows can be merged all the same.
    await rig.shows(undefined, { isCulled: name.includes('depth') });
    expect(rig.culling.isCulled(rig.made)).toBe(false);
  });

  const through = (side: Side, node: THREE.Node) => {
    const pipeline = new THREE.RenderPipeline(side.renderer, node);
    side.draw = () => pipeline.render();
  };
  const ASKING: Record<string, (side: Side, all: THREE.Mesh[]) => void> = {
    'an outline': (side, all) => {
      const { visibleEdge } = outline(side.scene, side.camera, { selectedObjects: [all[MIDDLE]] });
      through(side, TSL.pass(side.scene, side.camera).add(TSL.vec4(0, 0, visibleEdge.mul(5), 0)));
    },
    'an output': (side) => {
      const pass = TSL.pass(side.scene, side.camera);
      pass.setMRT(
        TSL.mrt({ output: TSL.output, own: TSL.vec4(TSL.modelPosition.div(9).abs(), 1) }),
      );
      through(side, pass.getTextureNode('own'));
    },
    'a fog': ({ scene }) =>
      (scene.fogNode = TSL.fog(TSL.color(0xffffff), TSL.modelViewPosition.z.div(-20))),
  };
  test.each(Object.keys(ASKING))('stay objects for %s that tells them apart', async (name) => {
    const rig = await twins((side) => {
      const all = meshes(side);
      ASKING[name](side, all);
      return all[MIDDLE];
    }, READY);
    // Their shadows are merged, and the pass under an outline is an ordinary one.
    await rig.shows();
    expect(await rig.same()).toBe(0);
    if (name !== 'an outline') expect(rig.culling.isCulled(rig.made)).toBe(false);
  });

  test('are left alone if their material has a node that asks for the object', async () => {
    const rig = await twins((side) => {
      const material = new THREE.MeshBasicNodeMaterial({
        colorNode: TSL.modelPosition.div(9).abs(),
      });
      for (const mesh of meshes(side)) mesh.material = material;
    }, READY);
    await rig.shows(undefined, { isCulled: true });
    expect(rig.culling.explain().map(({ objects }) => objects.length)).toEqual([COUNT]);
    // Only the ground.
    expect((await rig.stats()).tested).toBe(1);
  });
});
