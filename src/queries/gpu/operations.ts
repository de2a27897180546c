import { alignUp } from '../../gpu/buffers.js';
import type { Rows } from '../../gpu/readback/jobs.js';
import type { Recording } from '../../gpu/recording.js';
import type { BoxSource } from './kernels/box-source.js';
import { indexListBytes } from '../../gpu/primitives/compact.js';
import { recordDistances } from './kernels/distance.js';
import { recordExport } from './kernels/export-boxes.js';
import { recordFit, type WindowTree } from './kernels/box-tree.js';
import { type FrustumInput, recordClassify } from './kernels/classify.js';
import { answerBytes, decodeAnswers, recordSearch } from './kernels/search.js';
import { kindOf, recordSelect } from './kernels/select.js';
import { recordUnion } from './kernels/union.js';
import type { Aabb } from '../../math/types.js';
import { BOX_BYTES } from '../../validate/boxes.js';
import type { SplitPosition } from '../../validate/precision.js';
import type { Answers, Probes } from '../probes.js';
import type { Selection } from '../selections.js';

/** A kernel with the size and meaning of its result, for the scheduler and the recorder alike. */
export interface Operation<Input, Result> {
  /** Names the dispatch that like queries share. Without it, each has its own. */
  readonly shared?: string;
  /** The result is a count, then that many indices. */
  readonly listsIndices?: boolean;
  bytes(count: number): number;
  record(recording: Recording, boxes: BoxSource, inputs: readonly Input[], output: Rows): void;
  decode(bytes: ArrayBuffer, count: number): Result;
}

function byteABox(
  shared: string,
  countPlanes: boolean,
): Operation<FrustumInput, Uint8Array<ArrayBuffer>> {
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

export function select(
  like: Selection,
  trees?: readonly WindowTree[],
): Operation<Selection, Uint32Array<ArrayBuffer>> {
  return {
    shared: `select ${kindOf(like)} ${trees !== undefined}`,
    listsIndices: true,
    bytes: indexListBytes,
    record: (recording, boxes, inputs, output) =>
      recordSelect(recording, boxes, inputs, output, trees),
    decode: (bytes) => new Uint32Array(bytes.slice(4)),
  };
}

/** A larger search fills its workgroups alone. */
const MAX_SHARED_PROBES = 32;

export function search(
  like: Probes,
  trees: readonly WindowTree[],
  { refits }: { refits: boolean },
): Operation<Probes, Answers> {
  const { count, k, maxDistance, inverses } = like;
  return {
    shared:
      count <= MAX_SHARED_PROBES
        ? `${inverses ? 'rays' : 'points'} ${count} ${k} ${maxDistance}`
        : undefined,
    bytes: () => answerBytes(like),
    record(recording, boxes, inputs, output) {
      if (refits) recordFit(recording, boxes, trees);
      recordSearch(recording, boxes, inputs, output, trees);
    },
    decode: decodeAnswers,
  };
}

/** Settles when its turn comes. */
export const nothing: Operation<undefined, void> = {
  bytes: () => 0,
  record: () => {},
  decode: () => {},
};

export const distanceSq: Operation<SplitPosition, Float32Array<ArrayBuffer>> = {
  shared: 'distanceSq',
  bytes: (count) => count * 4,
  record: recordDistances,
  decode: (bytes) => new Float32Array(bytes),
};

export const read: Operation<SplitPosition, Float32Array<ArrayBuffer>> = {
  bytes: (count) => count * BOX_BYTES,
  record: (recording, boxes, [origin], output) => recordExport(recording, boxes, origin, output),
  decode: (bytes) => new Float32Array(bytes),
};

/** With the low parts of its corners, so that f64 boxes keep their precision. */
export const union: Operation<undefined, Aabb> = {
  shared: 'union',
  bytes: () => 2 * BOX_BYTES,
  record: (recording, boxes, _, output) => recordUnion(recording, boxes, output),
  decode: (bytes) => {
    const parts = new Float32Array(bytes);
    const [x0, y0, z0, x1, y1, z1] = Array.from({ length: 6 }, (_, i) => parts[i] + parts[i + 6]);
    return { min: { x: x0, y: y0, z: z0 }, max: { x: x1, y: y1, z: z1 } };
  },
};
