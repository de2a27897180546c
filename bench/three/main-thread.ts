// The main thread's time for `renderer.render`, on the null back end. That draws nothing, so the same
// scenes are first drawn on the real adapter, and their pictures compared.

import * as THREE from 'three/webgpu';
import type { Bench, Contender, Target } from '../harness.js';
import { checkPictures } from './pictures.js';
import { contenderOf, openSides, type Side, startFrame, type Way, type World } from './side.js';

async function checkTested({ culling }: Side): Promise<void> {
  if ((await culling!.readStats()).tested === 0) throw new Error('nothing was culled');
}

/** `others` may add contenders, given the stock side. */
export async function compareMainThread(
  bench: Bench,
  detail: string,
  build: () => World,
  target: Target,
  others: (stock: Side) => Contender[] = () => [],
): Promise<void> {
  const ways: Way[] = [
    { name: 'three.js', build },
    { name: 'cullScene', build, cull: {}, check: checkTested, target },
  ];
  await checkPictures(bench.device, ways);
  const sides = await openSides(bench.nullDevice, ways);
  const [stock, culled] = sides.map(contenderOf);
  await bench.compare({
    detail: `${detail}, on the null back end`,
    warmUp: 300,
    contenders: [stock, ...others(sides[0]), culled],
    prepare: (frame) => startFrame(sides, frame),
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
