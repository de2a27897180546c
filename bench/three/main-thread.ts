// The main thread's time for `renderer.render`, on the null back end. That draws nothing, so the same
// scenes are first drawn on the real adapter, and their pictures compared.

import * as THREE from 'three/webgpu';
import { cullScene } from 'webgpu-cull/three';
import { createRenderer, nextFrame, renderPixels } from '../../test/support/three.js';
import type { Bench, Contender } from '../harness.js';

const IMAGE_SIZE = 256;
/** Where boxes meet at equal depth, the order of drawing shows. */
const MOST_WRONG_PIXELS = 8;

export interface World {
  readonly scene: THREE.Scene;
  readonly camera: THREE.PerspectiveCamera;
  /** Not timed. */
  advance(frame: number): void;
}

export interface Side extends World {
  readonly renderer: THREE.WebGPURenderer;
  readonly target: THREE.RenderTarget;
  dispose(): Promise<void>;
}

async function open(device: GPUDevice, build: () => World, isCulled: boolean): Promise<Side> {
  const renderer = await createRenderer(device);
  const world = build();
  const target = new THREE.RenderTarget(IMAGE_SIZE, IMAGE_SIZE);
  const culling = isCulled ? cullScene(renderer, world.scene) : undefined;
  renderer.shadowMap.enabled = true;
  renderer.setRenderTarget(target);
  async function dispose(): Promise<void> {
    if ((await culling?.readStats())?.tested === 0) throw new Error('nothing was culled');
    culling?.dispose();
    await renderer.dispose();
  }
  return { ...world, renderer, target, dispose };
}

async function checkPictures(device: GPUDevice, build: () => World): Promise<void> {
  const images: Uint32Array[] = [];
  for (const isCulled of [false, true]) {
    const side = await open(device, build, isCulled);
    const { renderer, target, scene, camera } = side;
    for (const frame of [0, 1]) {
      side.advance(frame);
      const bytes = await renderPixels(renderer, target, () => renderer.render(scene, camera));
      images[Number(isCulled)] = new Uint32Array(bytes.buffer);
    }
    await side.dispose();
  }
  if (new Set(images[0]).size < 2) throw new Error('The image is blank');
  const wrong = images[0].filter((pixel, at) => pixel !== images[1][at]).length;
  if (wrong > MOST_WRONG_PIXELS) throw new Error(`cullScene changes ${wrong} pixels`);
}

/** `others` may add contenders, given the stock side. */
export async function compareMainThread(
  bench: Bench,
  detail: string,
  build: () => World,
  target: Contender['target'],
  others: (stock: Side) => Contender[] = () => [],
): Promise<void> {
  await checkPictures(bench.device, build);
  const sides = [
    await open(bench.nullDevice, build, false),
    await open(bench.nullDevice, build, true),
  ];
  const [stock, culled] = sides.map(({ renderer, scene, camera }, index): Contender => ({
    name: ['three.js', 'cullScene'][index],
    run: () => renderer.render(scene, camera),
    check: () => {},
  }));
  await bench.compare({
    detail: `${detail}, on the null back end`,
    warmUp: 300,
    contenders: [stock, ...others(sides[0]), { ...culled, target }],
    async prepare(frame) {
      nextFrame();
      for (const side of sides) side.advance(frame);
      await bench.nullDevice.queue.onSubmittedWorkDone();
    },
  });
  for (const side of sides) await side.dispose();
}

export function streetCamera(): THREE.PerspectiveCamera {
  const camera = new THREE.PerspectiveCamera(50, 1, 0.5, 230);
  camera.position.y = 12;
  return camera;
}

export function turnCamera(camera: THREE.Camera, frame: number): void {
  camera.lookAt(40 * Math.sin(frame / 50), 0, -40 * Math.cos(frame / 50));
  camera.updateMatrixWorld();
}
