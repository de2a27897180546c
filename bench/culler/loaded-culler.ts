import { createCuller } from 'webgpu-cull';
import type { Culler, CullRequest, Instances, View } from 'webgpu-cull';
import { readBuffer } from '../../test/support/buffers.js';
import { formatCount, formatShare, submit } from '../harness.js';
import type { Contender } from '../harness.js';
import { cameraAt } from '../scene.js';
import type { Camera, Scene } from '../scene.js';
import { checkDrawn } from './drawn.js';
import type { Changes } from './motion.js';

/** A culler that holds a scene, and one view of it. */
export interface LoadedCuller {
  readonly device: GPUDevice;
  readonly scene: Scene;
  readonly culler: Culler;
  readonly view: View;
  readonly distances: readonly number[];
}

interface LoadOptions {
  readonly matrices?: Instances['matrices'];
  /** Where each LOD but the last ends. */
  readonly distances?: readonly number[];
}

export async function loadCuller(
  device: GPUDevice,
  scene: Scene,
  { matrices = scene.matrices, distances = [] }: LoadOptions = {},
): Promise<LoadedCuller> {
  const lods = [...distances, undefined].map((maxDistance) => ({ indexCount: 36, maxDistance }));
  const meshes = scene.meshes.map((bounds) => ({ bounds, lods }));
  const culler = await createCuller(device, { capacity: scene.count, meshes });
  culler.setInstances({ matrices, meshIds: scene.meshIds });
  return { device, scene, culler, view: culler.createView(), distances };
}

export function requestOf(view: View, { viewMatrix, projectionMatrix }: Camera): CullRequest {
  return { view, viewMatrix, projectionMatrix };
}

/** Checks the buffers that the view's indirect draws read. */
export async function checkView(
  { device, scene, view, distances }: LoadedCuller,
  camera: Camera,
): Promise<void> {
  const contents = new Map<GPUBuffer, ArrayBuffer>();
  for (const buffer of new Set(view.draws.flatMap(({ args, ids }) => [args.buffer, ids.buffer]))) {
    contents.set(buffer, await readBuffer(device, buffer));
  }
  const draws = view.draws.map(({ mesh, lod, args, ids }) => {
    const [, instanceCount] = new Uint32Array(contents.get(args.buffer)!, args.offset, 2);
    return {
      mesh,
      lod,
      ids: new Uint32Array(contents.get(ids.buffer)!, ids.offset, instanceCount),
    };
  });
  checkDrawn(scene, camera, draws, distances);
}

/** One frame, which starts with the `changes`. */
export function cullerContender(
  loaded: LoadedCuller,
  share: number,
  target?: Contender['target'],
  changes?: Changes,
): Contender {
  const { device, culler, view } = loaded;
  return {
    name: 'The culler',
    target,
    run: (frame) =>
      submit(device, (encoder) => {
        if (changes) culler.updateInstances({ ids: changes.ids, matrices: changes.matrices });
        culler.cull(encoder, [requestOf(view, cameraAt(share, frame))]);
      }),
    settle: () => device.queue.onSubmittedWorkDone(),
    check: (_, frame) => checkView(loaded, cameraAt(share, frame)),
  };
}

export function describeView({ count }: Scene, share: number): string {
  return `${formatCount(count)} instances, ${formatShare(share)} visible`;
}
