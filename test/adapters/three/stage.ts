import * as THREE from 'three/webgpu';
import { expect } from 'vitest';
import { CulledMesh, renderWithOcclusion } from '../../../src/adapters/three/index.js';
import { readBuffer } from '../../support/buffers.js';
import { testDevice } from '../../support/device.js';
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

/** Notes the indirect draws of a real device. Each is still made. */
function watchDraws(device: GPUDevice) {
  const draws: [GPUBuffer, number][] = [];
  const createEncoder = device.createCommandEncoder.bind(device);
  device.createCommandEncoder = (descriptor) => {
    const encoder = createEncoder(descriptor);
    const begin = encoder.beginRenderPass.bind(encoder);
    encoder.beginRenderPass = (passDescriptor) => {
      const pass = begin(passDescriptor);
      for (const name of ['drawIndirect', 'drawIndexedIndirect'] as const) {
        const draw = pass[name].bind(pass);
        pass[name] = (buffer, offset) => {
          draws.push([buffer, offset]);
          return draw(buffer, offset);
        };
      }
      return pass;
    };
    return encoder;
  };
  return draws;
}

/** A renderer on the file's device. Scenes share it, and so its compiled shaders. */
export async function openStudio(options: RendererOptions = {}, deviceOptions = {}) {
  const device = await testDevice(deviceOptions);
  const draws = watchDraws(device);
  const renderer = await createRenderer(device, options);
  renderer.shadowMap.enabled = true;
  return { device, renderer, draws, stage };

  function stage(targetOptions: THREE.RenderTargetOptions = {}) {
    const target = new THREE.RenderTarget(64, 64, targetOptions);
    const scene = new THREE.Scene();
    scene.background = new THREE.Color(0x203040);
    const camera = new THREE.PerspectiveCamera(50, 1, 0.1, 25);
    camera.position.set(1.3, 4, 6);
    camera.lookAt(0, 0, 0);
    const self = {
      scene,
      target,
      camera: camera as THREE.Camera,
      parent: scene as THREE.Object3D,
      plain: () => renderer.render(scene, self.camera),
      occluded: () => renderWithOcclusion(renderer, scene, self.camera, target),
      async shot(object: THREE.Object3D, draw: () => void = self.plain) {
        self.parent.add(object);
        draws.length = 0;
        const pixels = await renderPixels(renderer, target, draw);
        object.removeFromParent();
        return pixels;
      },
      /** The culled mesh goes first, so that it finds nothing made ready by the other. */
      async same(stock: THREE.Object3D, culled: THREE.Object3D, draw: () => void = self.plain) {
        const actual = await self.shot(culled, draw);
        const drawn: number[] = [];
        for (const [buffer, offset] of draws)
          drawn.push(new Uint32Array(await readBuffer(device, buffer))[offset / 4 + 1]);
        const expected = await self.shot(stock, draw === self.occluded ? self.plain : draw);
        expect(differing(actual, expected), 'pixels unlike the InstancedMesh').toBe(0);
        return { pixels: actual, drawn };
      },
      /** As `same`, for a mesh that must show. */
      async check(stock: THREE.InstancedMesh, settings = {}, draw: () => void = self.plain) {
        const culled = CulledMesh.from(renderer, stock, settings);
        const result = await self.same(stock, culled, draw);
        const empty = await self.shot(new THREE.Group());
        expect(differing(result.pixels, empty), 'pixels that show the mesh').toBeGreaterThan(20);
        return { ...result, culled };
      },
    };
    return self;
  }
}
