import { alignUp } from '../../gpu/buffers.js';
import { countersStruct } from '../../kernels/culler/layout.js';
import type { ViewStats } from '../types.js';

/** What is read back: the counters, then a begin and an end timestamp for each phase. */
export const TIMES_OFFSET = alignUp(countersStruct.size, 8);
export const TIMES_BYTES = 16;
export const STATS_BYTES = TIMES_OFFSET + 2 * TIMES_BYTES;

const sum = (values: readonly number[]): number =>
  values.reduce((total, value) => total + value, 0);

export function decodeStats(bytes: ArrayBuffer, lodCount: number, timed: boolean): ViewStats {
  const words = new Uint32Array(bytes);
  const counter = (name: string): number => words[countersStruct.word(name)];
  const visibleByLod = Array.from(
    words.subarray(countersStruct.word('visible')).subarray(0, lodCount),
  );
  const visible = sum(visibleByLod);
  const overflow = counter('overflow');
  const inFrustum = {
    layers: counter('wrong_layer'),
    distance: counter('too_far'),
    size: counter('too_small'),
    occlusion: counter('held_back') - counter('late'),
  };
  const frustum = counter('tested') - visible - overflow - sum(Object.values(inFrustum));
  const [begin, end, lateBegin, lateEnd] = new BigUint64Array(bytes, TIMES_OFFSET);
  return {
    frame: counter('frame'),
    tested: counter('tested'),
    visible,
    visibleByLod,
    late: counter('late'),
    rejected: { frustum, ...inFrustum },
    overflow,
    invalid: counter('invalid'),
    ...(timed && { gpuMilliseconds: Math.max(Number(end - begin + lateEnd - lateBegin), 0) / 1e6 }),
  };
}
