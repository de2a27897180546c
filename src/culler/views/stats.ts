import source from '../../../shaders/culler/write-draws.wgsl?kernel';
import { alignUp } from '../../gpu/buffers.js';
import type { MeshletStats, ViewStats } from '../types.js';

const counters = source.structs.Counters;
export const COUNTERS_BYTES = counters.size;

/** What is read back: the counters, then a begin and an end timestamp for each phase. */
export const TIMES_OFFSET = alignUp(COUNTERS_BYTES, 8);
export const TIMES_BYTES = 16;
export const STATS_BYTES = TIMES_OFFSET + 2 * TIMES_BYTES;

const sum = (values: readonly number[]): number =>
  values.reduce((total, value) => total + value, 0);

function meshletStats(counter: (name: string) => number): MeshletStats {
  const [visible, late, overflow] = ['visible', 'late', 'overflow'].map((name) =>
    counter(`meshlets_${name}`),
  );
  const rejected = {
    frustum: counter('meshlets_outside'),
    cone: counter('meshlets_facing_away'),
    occlusion: Math.max(counter('meshlets_held_back') - late, 0),
  };
  return {
    tested: sum([visible, overflow, ...Object.values(rejected)]),
    visible,
    late,
    rejected,
    overflow,
  };
}

export function decodeStats(
  bytes: ArrayBuffer,
  lodCount: number,
  { timed, meshlets }: { timed: boolean; meshlets: boolean },
): ViewStats {
  const words = new Uint32Array(bytes);
  const counter = (name: string): number => words[counters.fields[name].offset / 4];
  const visibleByLod = Array.from(
    words.subarray(counters.fields.visible.offset / 4).subarray(0, lodCount),
  );
  const visible = sum(visibleByLod);
  const overflow = counter('overflow');
  const inFrustum = {
    layers: counter('wrong_layer'),
    distance: counter('too_far'),
    size: counter('too_small'),
    occlusion: Math.max(counter('held_back') - counter('late'), 0),
  };
  const frustum = counter('tested') - visible - overflow - sum(Object.values(inFrustum));
  const [begin, end, lateBegin, lateEnd] = new BigUint64Array(bytes, TIMES_OFFSET);
  const lateTime = counter('late_ran') === 1 ? lateEnd - lateBegin : 0n;
  return {
    frame: counter('frame'),
    tested: counter('tested'),
    visible,
    visibleByLod,
    late: counter('late'),
    rejected: { frustum, ...inFrustum },
    overflow,
    ...(meshlets && { meshlets: meshletStats(counter) }),
    invalid: counter('invalid'),
    ...(timed && { gpuMilliseconds: Math.max(Number(end - begin + lateTime), 0) / 1e6 }),
  };
}
