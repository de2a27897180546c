import * as TSL from 'three/tsl';
import type { NodeFrame, Object3D } from 'three/webgpu';
import { Patches } from '../../core/patches.js';
import { internals } from '../internals.js';

/**
 * three.js takes a mesh's motion from where it last drew it, which may be long ago if the mesh was merged since.
 * So while `draw` runs, it is told where the mesh was in the frame before.
 */
export function drawWithPreviousMatrix(
  object: Object3D,
  previous: readonly number[],
  draw: () => void,
): void {
  const { previousModelWorldMatrix } = internals.open('VelocityNode', TSL.velocity);
  const patches = new Patches();
  patches.wrap(TSL.velocity, 'update', (stock) => (frame: NodeFrame) => {
    const result = stock(frame);
    if (frame.object === object) previousModelWorldMatrix.value.fromArray(previous);
    return result;
  });
  try {
    draw();
  } finally {
    patches.undo();
  }
}
