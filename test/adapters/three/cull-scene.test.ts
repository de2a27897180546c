import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import { describe, expect, test } from 'vitest';
import { cullScene, occlusionPass } from '../../../src/adapters/three/index.js';
import { sequence } from '../../support/culler-scenes.js';
import { createRenderer, renderPixels } from '../../support/three.js';
import { gatherWarnings } from '../../support/warnings.js';
import { afterCall, watchDevice } from '../../support/watch-device.js';
import { at, basic, COUNT, differing, field, lambert, LEFT, MIDDLE } from './stage.js';
import { IS_R187, openTwins, type Side, sunlit } from './twins.js';

const twins = await openTwins();
const turn = (_, { camera }: Side) => camera.rotateY(0.3);
const failure = (code, text) =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });

/** Small fields in a row, each of which three.js tests against the frustum as a whole. */
function tiles({ scene }: Side, count: number) {
  return sequence(count).map((index) => {
    const mesh = Object.assign(field(lambert), { frustumCulled: true, castShadow: true });
    mesh.scale.setScalar(0.1);
    mesh.position.x = 6.5 * (index - count / 2);
    scene.add(mesh);
    return mesh;
  });
}

describe('objects are followed', () => {
  test('as they come, move, hide and go', async () => {
    const rig = await twins((side) => (sunlit(side), tiles(side, 5)));
    await rig.shows();
    await rig.shows((meshes) => (meshes[0].position.set(0, 1, 0), meshes[2].rotateY(1)));
    await rig.shows((meshes) => (meshes[0].visible = false));
    await rig.shows((meshes, { scene }) =>
      scene.add(new THREE.Group().add(meshes[1]).translateX(9).translateY(2)),
    );
    await rig.shows((meshes) => meshes[2].removeFromParent());
    await rig.shows((_, side) => side.add(field()).translateY(2.7));
    await rig.shows((meshes) => (meshes[0].visible = true));
    await rig.shows((meshes) => (meshes[0].count = 300));
    await rig.shows((meshes) => meshes[0].layers.set(3));
    expect(await rig.stats()).toMatchObject({ frame: 9, tested: 4 * COUNT });
    await rig.expectCulled();
  });

  test('as they move for a while, and then stand still', async () => {
    const rig = await twins((side) => tiles(side, 4));
    const shake = (meshes: THREE.InstancedMesh[]) => {
      for (const { instanceMatrix } of meshes.slice(1)) {
        instanceMatrix.array.forEach(
          (value, i) => (instanceMatrix.array[i] = value + 3 * Number(i % 16 === 14)),
        );
        instanceMatrix.needsUpdate = true;
      }
    };
    for (const _ of sequence(3)) await rig.shows(shake);
    await rig.shows((meshes) => meshes[2].dispose() ?? meshes[2].removeFromParent());
    for (const _ of sequence(35)) rig.culled.draw();
    await rig.shows(turn);
    await rig.shows((meshes) => {
      meshes[1].setMatrixAt(7, at(40, 20, 0).scale(new THREE.Vector3(9, 9, 9)));
      meshes[1].instanceMatrix.addUpdateRange(7 * 16, 16);
      meshes[1].instanceMatrix.needsUpdate = true;
    });
    await rig.shows(shake);
  });

  test('through what their own onBeforeRender does', async () => {
    const rig = await twins((side) => {
      const mesh = side.add(field(basic, { geometry: new THREE.BoxGeometry() }));
      const steps = [
        () => (mesh.count = MIDDLE),
        () => mesh.geometry.setDrawRange(12, 6),
        () => (mesh.geometry = new THREE.BoxGeometry().translate(9, 0, 0)),
      ];
      mesh.onBeforeRender = () => steps.shift()?.();
    });
    for (const _ of sequence(3)) await rig.shows();
    await rig.same();
    await rig.expectCulled();
  });

  test('in a scene that is only ever rendered inside another', async () => {
    const rig = await twins((side) => {
      const inner = new THREE.Scene().add(field());
      const target = new THREE.RenderTarget(64, 64);
      const screen = new THREE.Mesh(
        new THREE.PlaneGeometry(3, 3).translate(0, 2.5, 1),
        new THREE.MeshBasicMaterial({ map: target.texture }),
      );
      screen.renderOrder = 1;
      screen.onBeforeRender = () => {
        side.renderer.setRenderTarget(target);
        side.renderer.render(inner, side.camera);
        side.renderer.setRenderTarget(side.target);
      };
      side.scene.add(screen, field());
      return inner;
    });
    const inner = cullScene(rig.culled.renderer, rig.made);
    await rig.shows();
    await rig.shows(turn);
    expect(inner.isCulled(rig.made.children[0])).toBe(true);
    for (const culling of [inner, rig.culling])
      expect((await culling.readStats()).tested).toBe(COUNT);
    inner.dispose();
  });
});

describe('what is left to three.js', () => {
  const CASES: Record<string, (mesh: THREE.InstancedMesh, side: Side) => unknown> = {
    'few instances': (mesh) => Object.assign(mesh, { count: 255 }).translateZ(20),
    'a positionNode': (mesh) =>
      (mesh.material = new THREE.MeshBasicNodeMaterial({
        positionNode: TSL.positionLocal.add(TSL.vec3(7, 0, 0)),
      })),
    'a bundle': (mesh, { scene }) => scene.add(new THREE.BundleGroup().add(mesh)),
  };
  test.each(Object.keys(CASES))('%s', async (name) => {
    const rig = await twins((side) => {
      const mesh = side.add(field());
      CASES[name](mesh, side);
      return mesh;
    });
    await rig.shows(undefined, LEFT);
    expect([rig.culling.isCulled(rig.made), (await rig.stats()).tested]).toEqual([false, 0]);
  });

  test('an override material that moves vertices', async () => {
    const rig = await twins((side) => side.add(field()));
    await rig.shows();
    await rig.shows(
      (_, { scene }) =>
        (scene.overrideMaterial = new THREE.MeshBasicNodeMaterial({
          positionNode: TSL.positionLocal.add(TSL.vec3(7, 0, 0)),
        })),
      LEFT,
    );
  });

  test('a shader that has taken every vertex buffer, with a warning', async () => {
    const warnings = gatherWarnings();
    const rig = await twins((side) => {
      const mesh = field(new THREE.MeshBasicNodeMaterial(), { colors: false });
      const spares = sequence(IS_R187 ? 6 : 7).map(
        (i) => (
          mesh.geometry.setAttribute(`s${i}`, mesh.geometry.attributes.uv.clone()),
          TSL.attribute<'vec2'>(`s${i}`, 'vec2')
        ),
      );
      Object.assign(mesh.material, {
        colorNode: TSL.vec3(
          spares.reduce((a, b) => a.mul(b) as never),
          1,
        ),
      });
      return side.add(mesh);
    });
    await rig.shows(undefined, LEFT);
    await rig.shows(turn, LEFT);
    expect(warnings).toEqual([expect.stringContaining('is drawn without culling')]);
  });

  test('everything, on WebGL', async () => {
    const { culled } = await twins(() => {});
    const fallback = new THREE.WebGPURenderer({
      forceWebGL: true,
      canvas: culled.renderer.domElement,
    });
    const names = Object.keys(fallback);
    const mesh = field();
    const culling = cullScene(fallback, new THREE.Scene().add(mesh));
    culling.configure(mesh, { minPixels: 2 });
    expect([culling.isCulled(mesh), (await culling.readStats()).tested]).toEqual([false, 0]);
    expect(Object.keys(fallback)).toEqual(names);
    culling.dispose();
  });
});

test.each([
  [
    'bytes',
    () =>
      new THREE.InstancedBufferAttribute(
        Uint8Array.from({ length: 3 * COUNT }, (_, i) => i * 37),
        3,
        true,
      ),
  ],
  [
    'signed shorts',
    () =>
      new THREE.InstancedBufferAttribute(
        Int16Array.from({ length: 4 * COUNT }, (_, i) => i * 9973),
        4,
        true,
      ),
  ],
])('an attribute of %s follows its instance, and its edits', async (_, make) => {
  const rig = await twins(
    (side) => {
      const mesh = field(
        new THREE.MeshBasicNodeMaterial({ colorNode: TSL.attribute<'vec3'>('tint', 'vec3').abs() }),
        { colors: false },
      );
      side.add(mesh).geometry.setAttribute('tint', make());
      return mesh.geometry.attributes.tint as THREE.BufferAttribute;
    },
    { isExact: false },
  );
  await rig.shows();
  await rig.shows((tint) => {
    tint.setXYZ(MIDDLE, 1, 0, 1).addUpdateRange(MIDDLE * tint.itemSize, tint.itemSize);
    tint.needsUpdate = true;
  });
  await rig.expectCulled();
});

test('range() and the velocity of single instances are those of stock', async () => {
  const rig = await twins((side) =>
    side.add(
      field(new THREE.MeshBasicNodeMaterial({ colorNode: TSL.range(TSL.vec3(0), TSL.vec3(1)) })),
    ),
  );
  const { renderer, target, draw } = rig.culled;
  // Its numbers follow the object, so the same one is drawn both ways.
  const culled = await renderPixels(renderer, target, draw);
  await rig.expectCulled();
  rig.culling.configure(rig.made, { enabled: false });
  expect(differing(await renderPixels(renderer, target, draw), culled)).toBe(0);
  expect(rig.culling.isCulled(rig.made)).toBe(false);

  const moving = await twins((side) => {
    side.target.texture.name = 'velocity';
    side.draw = () => {
      side.renderer.setMRT(TSL.mrt({ velocity: TSL.vec4(TSL.velocity.xy.abs().mul(4), 1, 1) }));
      side.renderer.render(side.scene, side.camera);
      side.renderer.setMRT(null);
    };
    return side.add(field(new THREE.MeshBasicMaterial()));
  });
  for (const y of [0, 1.5, 2])
    await moving.shows(
      (mesh) => (mesh.setMatrixAt(MIDDLE, at(0, y, 0)).instanceMatrix.needsUpdate = true),
    );
  await moving.expectCulled();
});

describe('configure', () => {
  test('changes LODs, hysteresis and minPixels from frame to frame, and back', async () => {
    const rig = await twins((side) => [side.add(field()), side.add(field()).translateY(-2)]);
    const [mesh] = rig.made;
    const { camera, renderer, target, draw } = rig.culled;
    const after = async (options) => {
      rig.culling.configure(mesh, options);
      await renderPixels(renderer, target, draw);
      return rig.stats();
    };
    await rig.shows();
    const plain = await rig.stats();
    const lods = [
      { geometry: new THREE.SphereGeometry(0.5, 5, 4), maxDistance: 9 },
      { geometry: mesh.geometry, maxDistance: 14 },
    ];
    const near = await after({ lods, hysteresis: 0.5 });
    expect(Math.min(near.visibleByLod[1], near.rejected.distance)).toBeGreaterThan(5);

    // Nothing new comes into view as the lens narrows, but distances shrink.
    Object.assign(camera, { zoom: 1.2 }).updateProjectionMatrix();
    const held = await after({});
    const free = await after({ hysteresis: 0 });
    expect(free.visibleByLod[0]).toBeGreaterThan(held.visibleByLod[0]);
    Object.assign(camera, { zoom: 1 }).updateProjectionMatrix();

    const small = await after({ lods: null, minPixels: 12 });
    expect(small.rejected.size).toBe(plain.visible - small.visible);
    expect(small.rejected.size).toBeGreaterThan(10);
    const bySize = await after({
      minPixels: 0,
      lods: [{ geometry: mesh.geometry, minPixels: 12 }],
    });
    expect(bySize.rejected).toEqual(small.rejected);
    rig.culling.configure(mesh, { lods: null });
    await rig.same();
  });

  test('sort draws transparent instances as a mesh in that order does', async () => {
    const rig = await twins((side) => {
      const mesh = field(
        new THREE.MeshBasicMaterial({ transparent: true, opacity: 0.6, depthWrite: false }),
      );
      side.camera.updateMatrixWorld();
      const instances = sequence(COUNT).map((id) => ({
        matrix: mesh.getMatrixAt(id, new THREE.Matrix4()),
        color: mesh.getColorAt(id, new THREE.Color()),
      }));
      const depth = ({ matrix }) =>
        new THREE.Vector3()
          .setFromMatrixPosition(matrix)
          .applyMatrix4(side.camera.matrixWorldInverse).z;
      instances.sort((a, b) => (side.isCulled ? -1 : 1) * (depth(a) - depth(b)));
      instances.forEach(({ matrix, color }, id) =>
        mesh.setMatrixAt(id, matrix).setColorAt(id, color),
      );
      return side.add(mesh);
    });
    await expect(rig.same()).rejects.toThrow('unlike stock');
    rig.culling.configure(rig.made, { sort: true });
    await rig.same();
    await rig.expectCulled();
  });

  test('refuses what makes no sense, and keeps what was set', async () => {
    const { culled, culling } = await twins(() => {});
    const mesh = field();
    const geometry = new THREE.BoxGeometry();
    const cases: [unknown, unknown, string][] = [
      [new THREE.Group(), {}, 'pass a Mesh'],
      [mesh, { margins: 1 }, 'margins'],
      [mesh, { margin: NaN }, 'options.margin'],
      [mesh, { hysteresis: 1 }, 'options.hysteresis'],
      [mesh, { sort: 'yes' }, 'options.sort'],
      [mesh, { margin: -1 }, 'options.margin'],
      [mesh, { lods: [] }, 'options.lods'],
      [mesh, { lods: [{}] }, 'geometry'],
      [mesh, { lods: [{ geometry, material: 'red' }] }, 'options.lods[0].material'],
      [mesh, { lods: [{ geometry }, { geometry }] }, 'only the last LOD'],
      [
        mesh,
        {
          lods: [
            { geometry, maxDistance: 9 },
            { geometry, maxDistance: 3 },
          ],
        },
        'out of order',
      ],
      [
        mesh,
        {
          lods: [
            { geometry, maxDistance: 9 },
            { geometry, minPixels: 3 },
          ],
        },
        "'maxDistance'",
      ],
      [new THREE.Mesh(), { minPixels: 2 }, 'takes only enabled'],
      [new THREE.BatchedMesh(1, 3), { sort: true }, 'neither lods nor sort'],
    ];
    for (const [object, options, text] of cases)
      expect(() => culling.configure(object as never, options as never)).toThrow(
        failure('invalid-argument', text),
      );
    const { renderer, scene } = culled;
    expect(() => cullScene(scene as never, scene)).toThrow(
      failure('invalid-argument', 'renderer is'),
    );
    expect(() => cullScene(renderer, new THREE.Scene(), { minInstances: -1 })).toThrow(
      'minInstances',
    );
    expect(() => occlusionPass(scene, undefined as never)).toThrow(
      failure('invalid-argument', 'camera is'),
    );
    culling.dispose();
    await expect(culling.readStats()).rejects.toEqual(failure('destroyed', 'call cullScene again'));
  });
});

describe('what a frame asks of the device', () => {
  async function watched(count: number) {
    const { device, culled } = await twins(() => {});
    const renderer = await createRenderer(device);
    const side = { ...culled, renderer, scene: new THREE.Scene() };
    const watch = watchDevice(device);
    const made = { groups: 0, textures: new Set<GPUTexture>() };
    afterCall(device, 'createBindGroup', () => made.groups++);
    afterCall(device, 'createTexture', (texture) => {
      made.textures.add(texture);
      afterCall(texture, 'destroy', () => made.textures.delete(texture));
    });
    renderer.shadowMap.enabled = true;
    sunlit(side);
    const meshes = tiles(side, count);
    async function frame() {
      const groups = made.groups;
      const calls = await watch.during(() =>
        renderPixels(renderer, side.target, () => renderer.render(side.scene, side.camera)),
      );
      return { ...calls, groups: made.groups - groups };
    }
    const ours = () =>
      [...watch.live, ...made.textures].filter(({ label }) => label.startsWith('webgpu-cull'));
    return { ...side, meshes, frame, ours };
  }

  test('one submit a camera for all meshes, none for those off screen, and nothing after dispose', async () => {
    const { renderer, scene, meshes, frame, ours } = await watched(20);
    const names = [renderer, renderer.backend].flatMap(Object.keys);
    await frame();
    const stock = await frame();
    const culling = cullScene(renderer, scene);
    // The first frames sort the new instances.
    for (const _ of sequence(15)) await frame();
    expect(await frame()).toEqual({ ...stock, submits: stock.submits + 2, dispatches: 6 });
    expect(ours().length).toBeGreaterThan(20);

    for (const mesh of meshes) mesh.position.z = 500;
    await frame();
    for (const mesh of meshes) mesh.instanceMatrix.needsUpdate = true;
    expect(await frame()).toEqual(stock);
    expect(await culling.readStats()).toMatchObject({ tested: 20 * COUNT, visible: 0 });
    culling.dispose();
    expect(ours()).toEqual([]);
    expect([renderer, renderer.backend].flatMap(Object.keys)).toEqual(names);
  });

  test('changed bounds rebuild nothing, and a mesh that has gone is freed in time', async () => {
    const { renderer, scene, camera, meshes, frame, ours } = await watched(2);
    const culling = cullScene(renderer, scene);
    const grow = () => meshes[1].geometry.scale(1.1, 1.1, 1.1) && frame();
    await grow();
    await grow();
    const held = ours();
    await grow();
    expect(held.filter((resource) => !ours().includes(resource))).toEqual([]);
    expect(ours()).toHaveLength(held.length);

    scene.clear();
    for (const _ of sequence(610)) renderer.render(scene, camera);
    expect(ours()).toEqual([]);
    culling.dispose();
  });
});
