import * as THREE from 'three/webgpu';
import { expect, onTestFinished } from 'vitest';
import { cullScene, type MeshCullOptions } from '../../../src/adapters/three/index.js';
import { testDevice } from '../../support/device.js';
import { watchIndirectDraws } from '../../support/indirect-draws.js';
import { createRenderer, type RendererOptions, renderPixels } from '../../support/three.js';

export const SIDE = 30;
export const COUNT = SIDE * SIDE;
export const basic = new THREE.MeshBasicMaterial();
export const lambert = new THREE.MeshLambertMaterial();
export const at = (x, y, z) => new THREE.Matrix4().makeTranslation(x, y, z);

/** Boxes on a grid around the origin. None touch, so the order of drawing does not show. */
export function field(
  material: THREE.Material | THREE.Material[] = basic,
  { geometry = new THREE.BoxGeometry() as THREE.BufferGeometry, colors = true } = {},
) {
  const mesh = new THREE.InstancedMesh(geometry, material, COUNT);
  mesh.frustumCulled = false;
  for (let id = 0; id < COUNT; id++) {
    const matrix = new THREE.Matrix4().makeRotationY(id).scale(new THREE.Vector3(1, 1.4, 0.8));
    matrix.setPosition((id % SIDE) * 2 - SIDE, 0, Math.floor(id / SIDE) * 2 - SIDE);
    mesh.setMatrixAt(id, matrix);
    if (colors) mesh.setColorAt(id, new THREE.Color().setHSL((id * 0.37) % 1, 1, 0.5));
  }
  return mesh;
}

/** The id of the box at the origin, which the camera looks at. */
export const MIDDLE = (SIDE / 2) * (SIDE + 1);

export function differing(a: Uint8Array, b: Uint8Array) {
  let pixels = 0;
  for (let i = 0; i < a.length; i += 4)
    if ([0, 1, 2, 3].some((channel) => Math.abs(a[i + channel] - b[i + channel]) > 1)) pixels++;
  return pixels;
}

/** What `same` and `shows` take where three.js must make every draw itself. */
export const LEFT = { isCulled: false };

/** A renderer on the file's device. Scenes share it, and so its compiled shaders. */
export async function openStudio(options: RendererOptions = {}, deviceOptions = {}) {
  const device = await testDevice(deviceOptions);
  const draws = watchIndirectDraws(device);
  const renderer = await createRenderer(device, options);
  renderer.shadowMap.enabled = true;
  return { device, renderer, draws, stage };

  /** A scene in which only the meshes from `cull` and `culledCopy` are culled. */
  function stage(targetOptions: THREE.RenderTargetOptions = {}) {
    const target = new THREE.RenderTarget(64, 64, targetOptions);
    const scene = new THREE.Scene();
    scene.background = new THREE.Color(0x203040);
    const camera = new THREE.PerspectiveCamera(50, 1, 0.1, 25);
    camera.position.set(1.3, 4, 6);
    camera.lookAt(0, 0, 0);
    const cullWith = (occlusion: boolean) =>
      cullScene(renderer, scene, { minInstances: 2 ** 30, occlusion });
    const culling = cullWith(false);
    onTestFinished(() => culling.dispose());
    const self = {
      scene,
      target,
      culling,
      camera: camera as THREE.Camera,
      parent: scene as THREE.Object3D,
      plain: () => renderer.render(scene, self.camera),
      occluded() {
        cullWith(true);
        try {
          self.plain();
        } finally {
          cullWith(false);
        }
      },
      cull(mesh: THREE.InstancedMesh, settings: MeshCullOptions = {}) {
        culling.configure(mesh, { enabled: true, ...settings });
        return mesh;
      },
      /** It shares the geometry, material, matrices, colours and hooks of the source. */
      culledCopy(source: THREE.InstancedMesh, settings?: MeshCullOptions) {
        const { geometry, material, instanceMatrix, instanceColor, count } = source;
        const copy = new THREE.InstancedMesh(geometry, material, 0);
        THREE.Object3D.prototype.copy.call(copy, source, false);
        for (const hook of ['onBeforeRender', 'onAfterRender']) copy[hook] = source[hook];
        return self.cull(Object.assign(copy, { instanceMatrix, instanceColor, count }), settings);
      },
      async shot(object: THREE.Object3D, draw: () => void = self.plain) {
        self.parent.add(object);
        draws.clear();
        const pixels = await renderPixels(renderer, target, draw);
        object.removeFromParent();
        return pixels;
      },
      /** The culled mesh goes first, so that it finds nothing made ready by the other. */
      async same(
        stock: THREE.Object3D,
        culled: THREE.Object3D,
        draw: () => void = self.plain,
        { isCulled = true } = {},
      ) {
        const actual = await self.shot(culled, draw);
        const drawn = await draws.instanceCounts();
        expect(drawn.length > 0, 'culling is on').toBe(isCulled);
        const expected = await self.shot(stock, draw === self.occluded ? self.plain : draw);
        expect(draws.count(), 'culled draws of the InstancedMesh').toBe(0);
        expect(differing(actual, expected), 'pixels unlike the InstancedMesh').toBe(0);
        return { pixels: actual, drawn };
      },
      /** As `same`, for a mesh that must show. */
      async check(stock: THREE.InstancedMesh, settings = {}, draw: () => void = self.plain) {
        const culled = self.culledCopy(stock, settings);
        const result = await self.same(stock, culled, draw);
        const empty = await self.shot(new THREE.Group());
        expect(differing(result.pixels, empty), 'pixels that show the mesh').toBeGreaterThan(20);
        return { ...result, culled };
      },
    };
    return self;
  }
}
