import type { Object3D } from 'three/webgpu';
import type { Batch } from './batch.js';

const STANDS_FOR = Symbol();

/** Lets `batchOf` find the batch from its stand-in. */
export function markStandIn(batch: Batch): void {
  Object.assign(batch.standIn, { [STANDS_FOR]: batch });
}

export const batchOf = (object: Object3D & { [STANDS_FOR]?: Batch }): Batch | undefined =>
  object[STANDS_FOR];
