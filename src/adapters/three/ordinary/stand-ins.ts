import type { Object3D } from 'three/webgpu';
import type { Batch } from './batch.js';

export const STANDS_FOR = Symbol();

export const batchOf = (object: Object3D & { [STANDS_FOR]?: Batch }): Batch | undefined =>
  object[STANDS_FOR];
