import { CullError } from '../errors.js';
import {
  badArgument,
  checkInteger,
  checkThreshold,
  countRecords,
  isCoordinate,
} from '../validate/arguments.js';

export const NO_BOX = 0xffffffff;
const MAX_K = 32;
/** So that the answers fit one binding on any device. */
const MAX_ANSWERS = 2 ** 23;
const MAX_PROBES = 2 ** 20;
/** A direction's part under this counts as zero, which keeps every quotient finite in f32. */
const PARALLEL = 2 ** -60;

/** A checked copy of points or rays, each of which looks for its `k` closest boxes. */
export interface Probes {
  readonly count: number;
  readonly k: number;
  /** Three numbers each. */
  readonly origins: Float64Array;
  /** For rays: one over each part of the unit direction, or zero where the ray is parallel. */
  readonly inverses?: Float64Array;
  readonly maxDistance: number;
}

/** `k` answers a probe, closest first: squared distances for points, and plain ones for rays. */
export interface Answers {
  readonly indices: Uint32Array<ArrayBuffer>;
  readonly values: Float32Array<ArrayBuffer>;
}

function readOrigins(name: string, data: ArrayLike<number>, size: number, k: number): Float64Array {
  const count = countRecords(
    name,
    data,
    size,
    size === 3 ? 'point' : 'ray (origin, then direction)',
  );
  const limit = Math.min(MAX_PROBES, Math.floor(MAX_ANSWERS / k));
  if (count > limit)
    throw new CullError(
      'limit-exceeded',
      `${count} ${name} are over the limit of ${limit} a call; make several calls`,
    );
  const origins = new Float64Array(count * 3);
  for (let i = 0; i < origins.length; i++) {
    const at = Math.floor(i / 3) * size + (i % 3);
    if (!isCoordinate(data[at]))
      throw badArgument(`${name}[${at}] is ${data[at]}; pass finite numbers up to 2^40`);
    origins[i] = data[at];
  }
  return origins;
}

export function readPoints(points: ArrayLike<number>, k = 1, maxDistance = Infinity): Probes {
  checkInteger('options.k', k, 1, MAX_K);
  checkThreshold('options.maxDistance', maxDistance);
  const origins = readOrigins('points', points, 3, k);
  return { count: origins.length / 3, k, origins, maxDistance };
}

export function readRays(rays: ArrayLike<number>, k = 1, maxDistance = Infinity): Probes {
  checkInteger('options.k', k, 1, MAX_K);
  checkThreshold('options.maxDistance', maxDistance);
  const origins = readOrigins('rays', rays, 6, k);
  const inverses = new Float64Array(origins.length);
  for (let ray = 0; ray < origins.length / 3; ray++) {
    const at = ray * 6 + 3;
    const length = Math.hypot(rays[at], rays[at + 1], rays[at + 2]);
    if (!(length > 0 && length < Infinity)) {
      throw badArgument(
        `rays has a direction of length ${length} in ray ${ray}; pass a finite one that is not zero`,
      );
    }
    for (let axis = 0; axis < 3; axis++) {
      const part = rays[at + axis] / length;
      inverses[ray * 3 + axis] = Math.abs(part) < PARALLEL ? 0 : 1 / part;
    }
  }
  return { count: origins.length / 3, k, origins, inverses, maxDistance };
}

/** The greatest value that an answer may have. */
export function valueLimit({ inverses, maxDistance }: Probes): number {
  return inverses ? maxDistance : maxDistance * maxDistance;
}
