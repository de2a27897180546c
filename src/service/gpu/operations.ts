import { alignUp } from '../../gpu/buffers.js';
import type { Rows } from '../../gpu/jobs.js';
import type { Recording } from '../../gpu/recording.js';
import type { StructValues } from '../../gpu/structs.js';
import type { BoxSource } from '../../kernels/box-source.js';
import { indexListBytes } from '../../kernels/compact.js';
import { recordDistances } from '../../kernels/distance.js';
import { recordExport } from '../../kernels/export-boxes.js';
import { recordClassify, recordCull } from '../../kernels/frustum-queries.js';
import { recordUnion } from '../../kernels/union.js';
import type { Aabb } from '../../math/types.js';
import { BOX_BYTES } from '../../packing/boxes.js';

/** A kernel with the size and meaning of its result, for the scheduler and the recorder alike. */
export interface Operation<Result> {
  /** Names the dispatch that like queries share. Without it, each has its own. */
  readonly shared?: string;
  /** The result is a count, then that many indices. */
  readonly listsIndices?: boolean;
  bytes(count: number): number;
  record(
    recording: Recording,
    boxes: BoxSource,
    inputs: readonly StructValues[],
    output: Rows,
  ): void;
  decode(bytes: ArrayBuffer, count: number): Result;
}

function byteABox(shared: string, countPlanes: boolean): Operation<Uint8Array> {
  return {
    shared,
    bytes: (count) => alignUp(count, 4),
    record: (recording, boxes, inputs, output) =>
      recordClassify(recording, boxes, inputs, output, countPlanes),
    decode: (bytes, count) =>
      new Uint8Array(bytes.byteLength === count ? bytes : bytes.slice(0, count)),
  };
}

export const classify = byteABox('classify', false);
export const countPlanesOutside = byteABox('countPlanesOutside', true);

export const cull: Operation<Uint32Array> = {
  shared: 'cull',
  listsIndices: true,
  bytes: indexListBytes,
  record: recordCull,
  decode: (bytes) => new Uint32Array(bytes.slice(4)),
};

export const distanceSq: Operation<Float32Array> = {
  shared: 'distanceSq',
  bytes: (count) => count * 4,
  record: recordDistances,
  decode: (bytes) => new Float32Array(bytes),
};

export const read: Operation<Float32Array> = {
  bytes: (count) => count * BOX_BYTES,
  record: (recording, boxes, [origin], output) => recordExport(recording, boxes, origin, output),
  decode: (bytes) => new Float32Array(bytes),
};

/** With the low parts of its corners, so that f64 boxes keep their precision. */
export const union: Operation<Aabb> = {
  shared: 'union',
  bytes: () => 2 * BOX_BYTES,
  record: (recording, boxes, _, output) => recordUnion(recording, boxes, output),
  decode: (bytes) => {
    const parts = new Float32Array(bytes);
    const [x0, y0, z0, x1, y1, z1] = Array.from({ length: 6 }, (_, i) => parts[i] + parts[i + 6]);
    return { min: { x: x0, y: y0, z: z0 }, max: { x: x1, y: y1, z: z1 } };
  },
};
