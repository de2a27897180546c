// One side of a comparison: a scene with a renderer of its own. It works in Node and in a browser.

import * as THREE from 'three/webgpu';
import { cullScene, type CullSceneOptions, type SceneCulling } from 'webgpu-cull/three';
import { createRenderer, nextFrame } from '../../test/support/three.js';
import type { Contender, Target } from '../harness.js';

export const IMAGE_SIZE = 256;

export interface World {
  readonly scene: THREE.Scene;
  readonly camera: THREE.PerspectiveCamera;
  /** Not timed. */
  advance(frame: number): void;
}

/** One way to draw a scene. */
export interface Way {
  readonly name: string;
  readonly target?: Target;
  /** With these, `cullScene` culls it. */
  readonly cull?: CullSceneOptions;
  /** The share of pixels that may be visibly off, if it does not set out to draw the same picture. */
  readonly mayChange?: number;
  build(): World;
  /** Before the first frame. */
  prepare?(side: Side): Promise<void>;
  /** Throws unless the latest frame was drawn in this way. */
  check?(side: Side): void | Promise<void>;
}

export interface Side extends World {
  readonly way: Way;
  readonly renderer: THREE.WebGPURenderer;
  readonly image: THREE.RenderTarget;
  readonly culling?: SceneCulling;
  render(): void;
  /** Waits for the GPU. */
  finish(): Promise<unknown>;
  dispose(): Promise<void>;
}

export async function openSide(device: GPUDevice, way: Way): Promise<Side> {
  const renderer = await createRenderer(device);
  const world = way.build();
  const image = new THREE.RenderTarget(IMAGE_SIZE, IMAGE_SIZE);
  const culling = way.cull && cullScene(renderer, world.scene, way.cull);
  renderer.shadowMap.enabled = true;
  renderer.setRenderTarget(image);
  const side: Side = {
    ...world,
    way,
    renderer,
    image,
    culling,
    render: () => renderer.render(world.scene, world.camera),
    finish: () => device.queue.onSubmittedWorkDone(),
    async dispose() {
      culling?.dispose();
      await renderer.dispose();
    },
  };
  await way.prepare?.(side);
  await culling?.ready();
  return side;
}

export async function openSides(device: GPUDevice, ways: readonly Way[]): Promise<Side[]> {
  const sides: Side[] = [];
  for (const way of ways) sides.push(await openSide(device, way));
  return sides;
}

/** In Node. A browser starts its own frames. */
export async function startFrame(sides: readonly Side[], frame: number): Promise<void> {
  nextFrame();
  for (const side of sides) side.advance(frame);
  for (const side of sides) await side.finish();
}

/** One whole frame in Node, for what is not timed. */
export async function drawFrame(side: Side, frame: number): Promise<void> {
  await startFrame([side], frame);
  side.render();
  await side.finish();
}

/** Times the call of `render` alone. */
export function contenderOf(side: Side): Contender {
  const { way } = side;
  return {
    name: way.name,
    target: way.target,
    run: () => side.render(),
    check: () => way.check?.(side),
  };
}
