import * as THREE from 'three/webgpu';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { sequence } from '../../support/culler-scenes.js';
import { createRenderer, renderPixels } from '../../support/three.js';
import { at, COUNT, differing, field, LEFT, MIDDLE } from './stage.js';
import { IS_R187, occlude, openTwins, type Side, sunlit } from './twins.js';

const twins = await openTwins();
const turn = (_, { camera }: Side) => camera.rotateY(0.3);

describe.each([
  { perObjectFrustumCulled: true, sortObjects: true },
  { perObjectFrustumCulled: false, sortObjects: false },
])('a BatchedMesh with %j', (flags) => {
  function batch(side: Side) {
    const source = field();
    const mesh = Object.assign(
      new THREE.BatchedMesh(COUNT + 5, 900, 2000, new THREE.MeshLambertMaterial()),
      flags,
    );
    for (const geometry of [
      new THREE.BoxGeometry(),
      new THREE.ConeGeometry(0.5, 1, 5),
      new THREE.SphereGeometry(0.5, 5, 4),
    ])
      mesh.addGeometry(geometry, 100, 200);
    for (const id of sequence(COUNT)) {
      mesh.setMatrixAt(mesh.addInstance(id % 3), source.getMatrixAt(id, new THREE.Matrix4()));
      mesh.setColorAt(id, source.getColorAt(id, new THREE.Color()));
    }
    sunlit(side);
    // r187 has one list of draws for the mesh and its shadow.
    const castShadow = !(IS_R187 && flags.sortObjects);
    side.scene.add(Object.assign(mesh, { castShadow, frustumCulled: false }));
    return mesh;
  }

  test('follows its instances and geometries', async () => {
    const rig = await twins(batch);
    await rig.shows();
    await rig.expectCulled();
    await rig.shows((mesh) => mesh.setVisibleAt(MIDDLE, false));
    await rig.shows((mesh) => mesh.setMatrixAt(0, at(0, 2, 0)));
    await rig.shows((mesh) => mesh.setGeometryIdAt(0, 1));
    await rig.shows((mesh) => mesh.deleteInstance(0));
    await rig.shows((mesh) => {
      const tall = mesh.addGeometry(new THREE.BoxGeometry(0.3, 30, 0.3).translate(0, 15, 0));
      mesh.setMatrixAt(mesh.addInstance(tall), at(1, -25, 1));
    });
    await rig.shows((mesh) =>
      mesh.setGeometryAt(2, new THREE.BoxGeometry(0.5, 0.5, 0.5).translate(7, 1.2, 0)),
    );
    await rig.shows((mesh) => mesh.deleteGeometry(1).optimize());
    await rig.shows((mesh) => mesh.translateX(5).rotateY(1));
    await rig.shows((mesh) => {
      mesh.setInstanceCount(2 * COUNT);
      if (IS_R187) mesh.material.needsUpdate = true;
      for (const id of sequence(COUNT))
        mesh.setMatrixAt(
          mesh.addInstance(0),
          at(id - 450, 3, 0).scale(new THREE.Vector3(0.4, 0.4, 0.4)),
        );
    });
    expect((await rig.stats()).tested).toBe(rig.made.instanceCount - 1);
    await rig.expectCulled();
  });

  test('goes to three.js and back', async () => {
    const rig = await twins(batch);
    const material = (mesh: THREE.BatchedMesh, more: object) =>
      Object.assign(mesh.material, more, { needsUpdate: true });
    await rig.shows((mesh) => mesh.setVisibleAt(3, false));
    await rig.shows((mesh) => material(mesh, { transparent: true, opacity: 0.5 }), LEFT);
    expect(rig.culling.isCulled(rig.made)).toBe(false);
    await rig.shows((mesh) => material(mesh.setVisibleAt(MIDDLE, false), { transparent: false }));
    expect(rig.culling.isCulled(rig.made)).toBe(true);
    // Otherwise three.js itself uses one kind of index's ranges for both the mesh and its shadow.
    for (const wireframe of flags.sortObjects ? [true, false] : [])
      await rig.shows((mesh) => material(mesh, { wireframe }));
    rig.culling.dispose();
    await rig.shows(turn, LEFT);
  });

  test('goes to three.js for as long as it is static', async () => {
    const rig = await twins((side) => Object.assign(batch(side), { static: true }));
    await rig.shows(undefined, LEFT);
    await rig.shows((mesh, side) => turn(Object.assign(mesh, { static: false }), side));
    for (const mesh of [rig.made, rig.stockMade]) mesh.static = true;
    await rig.same(LEFT);
    await rig.same(LEFT);
  });

  test('uploads no list of draws while it stays culled', async () => {
    const rig = await twins(batch);
    const { renderer, target, draw } = rig.culled;
    const writes = vi.spyOn(Object.getPrototypeOf(rig.device.queue), 'writeTexture');
    onTestFinished(() => writes.mockRestore());
    async function listsUploaded() {
      writes.mockClear();
      await renderPixels(renderer, target, draw);
      return writes.mock.calls.filter(([, data]) => data instanceof Uint32Array).length;
    }

    expect(await listsUploaded()).toBeGreaterThan(0);
    await rig.shows();
    await rig.shows(turn);
    expect(await listsUploaded()).toBe(0);
  });

  test('keeps an edit that a compile or another renderer has seen first', async () => {
    const rig = await twins(batch);
    const other = await createRenderer(rig.device);
    const target = new THREE.RenderTarget(64, 64);
    const elsewhere = ({ scene, camera }: Side) =>
      renderPixels(other, target, () => other.render(scene, camera));
    await rig.shows();
    await rig.shows(
      (mesh, { renderer, scene, camera }) =>
        mesh.setVisibleAt(MIDDLE, false) && renderer.compileAsync(scene, camera),
    );
    await rig.shows((mesh, side) => mesh.setVisibleAt(MIDDLE, true) && elsewhere(side));
    expect(differing(await elsewhere(rig.culled), await elsewhere(rig.stock))).toBe(0);
    await rig.same();
    await rig.expectCulled();
  });

  test('takes its bounds from its vertices', async () => {
    // three.js's own test would go by the stale bounds.
    const rig = await twins((side) =>
      Object.assign(batch(side), { perObjectFrustumCulled: false }),
    );
    const moveAll = ({ attributes: { position } }: THREE.BufferGeometry, offset: number) => {
      position.applyMatrix4(at(offset, 0, 0)).clearUpdateRanges();
      position.needsUpdate = true;
    };
    await rig.shows();
    await rig.shows((mesh) => moveAll(mesh.geometry, 7.3));
    await rig.shows((mesh) => {
      const stale = new THREE.BoxGeometry(0.5, 0.5, 0.5);
      stale.computeBoundingBox();
      moveAll(stale, -9.1);
      mesh.setGeometryAt(0, stale);
    });
    await rig.expectCulled();
  });

  test('follows vertices that a hook moves, and those that an upload leaves out', async () => {
    const rig = await twins((side) =>
      Object.assign(batch(side), { perObjectFrustumCulled: false, castShadow: false }),
    );
    await rig.shows();
    await rig.shows((mesh) => {
      const position = mesh.geometry.attributes.position as THREE.BufferAttribute;
      mesh.onBeforeRender = () => {
        position.applyMatrix4(at(7.3, 0, 0)).clearUpdateRanges();
        position.needsUpdate = true;
        Reflect.deleteProperty(mesh, 'onBeforeRender');
      };
    });
    await rig.shows((mesh) => {
      const position = mesh.geometry.attributes.position as THREE.BufferAttribute;
      position.array.fill(0.1);
      position.addUpdateRange(0, 3);
      position.needsUpdate = true;
    });
  });

  test('is hidden by a wall', async () => {
    const rig = await twins((side) => {
      side.scene.add(new THREE.Mesh(new THREE.BoxGeometry(30, 9, 0.2).translate(0, 0, -1)));
      (side.scene.children[0] as THREE.Mesh).material = new THREE.MeshBasicMaterial();
      occlude(side);
      return batch(side);
    });
    await rig.shows();
    await rig.same();
    expect((await rig.stats()).rejected.occlusion).toBeGreaterThan(30);
    await rig.shows((_, { scene }) => (scene.children[0].visible = false));
  });
});

test.each([false, true])(
  'a blended batch of one geometry, sortObjects: %s',
  async (sortObjects) => {
    const rig = await twins(({ scene }) => {
      const material = new THREE.MeshBasicMaterial({ transparent: true, opacity: 0.5 });
      const mesh = Object.assign(new THREE.BatchedMesh(COUNT, 24, 36, material), { sortObjects });
      const source = field();
      const box = mesh.addGeometry(source.geometry);
      for (const id of sequence(COUNT)) {
        mesh.setMatrixAt(mesh.addInstance(box), source.getMatrixAt(id, new THREE.Matrix4()));
        mesh.setColorAt(id, source.getColorAt(id, new THREE.Color()));
      }
      scene.add(mesh);
    });
    await rig.shows(undefined, { isCulled: !sortObjects });
  },
);
