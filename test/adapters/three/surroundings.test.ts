// What else goes on in a frame: hooks, mirrors, other passes, and uploads that nobody asked for.
import { MeshletDrawingPipeline } from 'three/addons/pipelines/MeshletDrawingPipeline.js';
import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { cullScene } from '../../../src/adapters/three/index.js';
import { sequence } from '../../support/culler-scenes.js';
import { SLOW } from '../../support/slow.js';
import { createRenderer, renderPixels } from '../../support/three.js';
import { gatherWarnings } from '../../support/warnings.js';
import { afterCall } from '../../support/watch-device.js';
import { at, basic, COUNT, field, LEFT } from './stage.js';
import { occlude, openTwins } from './twins.js';

const twins = await openTwins();
const IN_VIEW = at(0, 2, 0);

const pane = (options: object) =>
  new THREE.Mesh(
    new THREE.PlaneGeometry(3, 3),
    new THREE.MeshBasicNodeMaterial(options),
  ).translateY(1);

describe('beside other work', () => {
  test('matrices that need no needsUpdate, as their buffer is yet to be made', async () => {
    const rig = await twins((side) => side.add(field(basic)));
    for (const mesh of [rig.made, rig.stockMade]) mesh.layers.set(1);
    await rig.same(LEFT);
    await rig.shows((mesh, { camera }) => {
      IN_VIEW.toArray(mesh.instanceMatrix.array, 0);
      camera.layers.set(1);
    });
    await rig.shows((mesh) => {
      at(1, 2, 0).toArray(mesh.instanceMatrix.array, 16);
      mesh.instanceMatrix.dispose();
    });
    await rig.expectCulled();
  });

  test("beside three.js's meshlet add-on", SLOW, async () => {
    // Its kernels count on cleared workgroup memory, which the other devices do not give.
    const clearing = await openTwins(
      {},
      { dawnFlags: ['disable-dawn-features=disable_workgroup_init'] },
    );
    const rig = await clearing(
      async (side) => {
        const { renderer, scene, camera } = side;
        const material = new THREE.MeshNormalMaterial();
        const ball = new THREE.SphereGeometry(0.3, 24, 12);
        const balls = sequence(300).map((id) =>
          new THREE.Mesh(ball, material).translateX(id - 150).translateY(1.5),
        );
        renderer.drawingPipeline = new MeshletDrawingPipeline();
        onTestFinished(() => void (renderer.drawingPipeline = new THREE.StandardDrawingPipeline()));
        const mesh = side.add(field(material));
        // The add-on refuses this one.
        side.add(field(new THREE.MeshNormalMaterial({ flatShading: true }))).translateY(-2);
        await renderer.compileAsync(scene.add(...balls), camera);
        return mesh;
      },
      { isExact: false, hasIndirectDraws: true },
    );
    await rig.shows();
    await rig.same();
    await rig.shows((mesh) => {
      mesh.setMatrixAt(0, at(0, 2.5, 0));
      mesh.instanceMatrix.needsUpdate = true;
    });
    expect((await rig.stats()).tested).toBe(2 * COUNT);
  });

  test('beside a drawing pipeline of the user, which is set later and leaves a mesh out', async () => {
    class Choosy extends THREE.StandardDrawingPipeline {
      override pushRenderItem(list, object, ...rest) {
        if (object.name !== 'left out') super.pushRenderItem(list, object, ...rest);
      }
    }
    const rig = await twins((side) => [
      side.add(field(basic)),
      side.add(field(basic)).translateY(2),
    ]);
    for (const mesh of rig.made)
      rig.culling.configure(mesh, {
        lods: [8, undefined].map((maxDistance) => ({
          geometry: mesh.geometry.clone(),
          maxDistance,
        })),
      });
    await rig.shows();
    await rig.shows((meshes, { renderer }) => {
      meshes[1].name = 'left out';
      renderer.drawingPipeline = new Choosy();
      onTestFinished(() => void (renderer.drawingPipeline = new THREE.StandardDrawingPipeline()));
    });
    expect(rig.culled.renderer.drawingPipeline).toBeInstanceOf(Choosy);
  });

  test('a mirror that renders after the late phase', async () => {
    const rig = await twins((side) => {
      const mirror = TSL.reflector();
      side.add(field(basic));
      // It is listed by the frustum alone, as the mirror's instances are.
      side.add(field(new THREE.MeshBasicMaterial({ polygonOffset: true }))).translateY(1.6);
      side.scene.add(pane({ colorNode: mirror, transparent: true }).add(mirror.target));
      occlude(side);
    });
    await rig.shows();
    expect(await rig.same()).toBe(0);
  });

  test('an opaque material that reads the picture finds the late phase in it', async () => {
    const rig = await twins((side) => {
      const reader = pane({ colorNode: TSL.viewportTexture().rgb.oneMinus() }).translateZ(2);
      side.add(field(basic));
      side.scene.add(Object.assign(reader, { renderOrder: 1 }));
      occlude(side);
    });
    await rig.shows();
    await rig.same();
    await rig.shows((_, { camera }) => camera.translateX(2));
  });
});

describe('cullScene', () => {
  test('a mesh stays culled after a nested render that did not list it', async () => {
    const rig = await twins(({ scene, renderer, target }) => {
      const trigger = pane({});
      const inner = new THREE.RenderTarget(8, 8);
      const away = new THREE.PerspectiveCamera(30, 1, 0.1, 5).translateZ(200);
      trigger.onBeforeRender = () => {
        renderer.setRenderTarget(inner);
        renderer.render(scene, away);
        renderer.setRenderTarget(target);
      };
      scene.add(
        Object.assign(trigger, { renderOrder: -1 }),
        Object.assign(field(basic), { frustumCulled: true }),
      );
    });
    await rig.shows();
    await rig.same();
    expect(rig.culled.renderer.info.render.triangles).toBeLessThan(COUNT);
  });

  test("a mesh's hook is called off screen, and may move an instance into view", async () => {
    const rig = await twins((side) => {
      const mesh = side.add(field(basic)).translateX(200);
      mesh.onBeforeRender = () => {
        mesh.setMatrixAt(0, at(-200, 2, 0)).instanceMatrix.needsUpdate = true;
      };
    });
    await rig.shows();
  });

  test('a static mesh that moves all the same goes to three.js', async () => {
    const rig = await twins((side) => Object.assign(side.add(field(basic)), { static: true }));
    await rig.shows();
    await rig.same();
    expect(rig.culling.isCulled(rig.made)).toBe(true);
    rig.made.position.x = rig.stockMade.position.x = 12;
    await rig.same(LEFT);
    expect(rig.culling.isCulled(rig.made)).toBe(false);
  });

  test('flat instances that share planes are stacked as three.js stacks them', async () => {
    const rig = await twins((side) =>
      side.add(field(basic, { geometry: new THREE.PlaneGeometry(3, 3) })),
    );
    const place = (depth: (id: number) => number) => (mesh: THREE.InstancedMesh) => {
      for (const id of sequence(COUNT)) mesh.setMatrixAt(id, at((id % 30) - 15, 0, depth(id)));
      mesh.instanceMatrix.needsUpdate = true;
    };
    await rig.shows(place((id) => -id / 7));
    expect(rig.culling.isCulled(rig.made)).toBe(true);
    await rig.shows(place((id) => -(id % 7)));
    expect(rig.culling.isCulled(rig.made)).toBe(true);
  });

  test('an empty LOD draws nothing, and options that cannot apply are reported once', async () => {
    const warnings = gatherWarnings();
    const rig = await twins((side) => side.add(field(new THREE.MeshBasicNodeMaterial())));
    const near = { geometry: rig.made.geometry, maxDistance: 8 };
    const shoot = () =>
      renderPixels(rig.culled.renderer, rig.culled.target, () => rig.culled.draw());
    rig.culling.configure(rig.made, { lods: [near] });
    const expected = await shoot();
    rig.culling.configure(rig.made, { lods: [near, { geometry: new THREE.BufferGeometry() }] });
    expect([await shoot(), warnings]).toEqual([expected, []]);

    Object.assign(rig.made.material, { positionNode: TSL.positionLocal, needsUpdate: true });
    await rig.shows(undefined, LEFT);
    await rig.same(LEFT);
    expect(warnings).toEqual([expect.stringContaining('give it a margin')]);
  });

  test('a mesh with LODs and motion vectors can be disposed of', async () => {
    const rig = await twins((side) => {
      const pass = TSL.pass(side.scene, side.camera).setMRT(
        TSL.mrt({ output: TSL.output, velocity: TSL.velocity }),
      );
      const pipeline = new THREE.RenderPipeline(
        side.renderer,
        pass.getTextureNode('output').add(pass.getTextureNode('velocity')),
      );
      side.draw = () => pipeline.render();
      return side.add(field(basic));
    });
    const lods = [8, undefined].map((maxDistance) => ({
      geometry: rig.made.geometry.clone(),
      maxDistance,
    }));
    rig.culling.configure(rig.made, { lods });
    await rig.shows();
    rig.made.dispose();
    expect(await rig.same()).toBe(0);
  });

  test('can be called before the renderer is ready', async () => {
    const { device, culled } = await twins(() => {});
    const renderer = new THREE.WebGPURenderer({ device, canvas: culled.renderer.domElement });
    const scene = new THREE.Scene().add(field(basic));
    const culling = cullScene(renderer, scene);
    await renderer.init();
    await renderPixels(renderer, culled.target, () => renderer.render(scene, culled.camera));
    expect(await culling.readStats()).toMatchObject({ tested: COUNT });
    culling.dispose();
  });

  test("leaves three.js's render lists as they are", async () => {
    const rig = await twins((side) => side.add(field(basic)));
    const lists = new Set();
    const { drawingPipeline } = rig.culled.renderer;
    const spy = vi.spyOn(drawingPipeline, 'beginRenderList');
    onTestFinished(() => spy.mockRestore());
    await rig.shows();
    for (const [list] of spy.mock.calls) lists.add(Object.hasOwn(list, 'push'));
    expect([...lists]).toEqual([false]);
  });

  test("the renderer's own dispose frees the culler", async () => {
    const { device, culled } = await twins(() => {});
    const renderer = await createRenderer(device);
    const scene = new THREE.Scene().add(field(basic));
    const live = new Set<GPUBuffer>();
    afterCall(device, 'createBuffer', (buffer) => {
      if (buffer.label.includes('cull')) live.add(buffer);
      afterCall(buffer, 'destroy', () => live.delete(buffer));
    });
    cullScene(renderer, scene);
    await renderPixels(renderer, new THREE.RenderTarget(8, 8), () =>
      renderer.render(scene, culled.camera),
    );
    expect(live.size).toBeGreaterThan(5);
    await renderer.dispose();
    expect(live.size).toBe(0);
  });
});
