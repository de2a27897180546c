// What the cases share for one scene. bvh.js takes seconds to build, so it is built once.

import { BVH, Frustum, HybridBuilder, WebGPUCoordinateSystem } from 'bvh.js';
import { createBoundsService } from 'webgpu-cull';
import type { Boxes, BoundsService } from 'webgpu-cull';
import type { Scene } from '../scene.js';

export type Bvh = BVH<object, number>;

export interface World {
  /** World bounds, min then max. */
  readonly boxes: Float32Array;
  readonly bvh: Bvh;
  /** Milliseconds, without the time to make its array for each box. */
  readonly bvhBuildTime: number;
}

const worlds = new WeakMap<Scene, World>();

export async function worldOf(scene: Scene): Promise<World> {
  const known = worlds.get(scene);
  if (known) return known;
  const boxes = await worldBoxes(scene);

  const ids = Array.from({ length: scene.count }, (_, id) => id);
  const leaves = ids.map((id) => {
    const leaf = new Float32Array(6);
    for (let part = 0; part < 6; part++) leaf[part] = boxes[6 * id + (part >> 1) + 3 * (part & 1)];
    return leaf;
  });
  const bvh: Bvh = new BVH(new HybridBuilder(), WebGPUCoordinateSystem);
  // Its f32 planes can drop a box that touches one, which the check would refuse.
  bvh.frustum = new Frustum(true, WebGPUCoordinateSystem);
  const start = performance.now();
  bvh.createFromArray(ids, leaves);
  const world = { boxes, bvh, bvhBuildTime: performance.now() - start };
  worlds.set(scene, world);
  return world;
}

export async function preparedSet(service: BoundsService, boxes: Float32Array): Promise<Boxes> {
  const set = service.createBoxes(boxes);
  await service.prepare(set);
  return set;
}

/** The scene's boxes in world space, as min-max floats. */
export async function worldBoxes(scene: Scene): Promise<Float32Array> {
  const service = await createBoundsService('cpu');
  const boxes = await service.transform(service.createBoxes(scene.boxes), scene.matrices).read();
  service.destroy();
  return boxes;
}
