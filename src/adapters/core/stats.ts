// The stats of some of a pool's crowds. A view counts all that it lists, so they come from a cull of their own.

import type { Draw, ViewStats } from '../../index.js';
import type { Crowd } from './crowd.js';
import type { Lens } from './lens.js';
import type { Lists } from './lists.js';
import { type Pool, PROBE_LAYER } from './pool.js';

/** What a camera's latest render culled with. */
export interface Shot {
  readonly camera: object;
  readonly lens: Lens;
  readonly frame: number;
  marginOf(lists: Lists): number;
  /** Whether the crowd was drawn from its list with occlusion. */
  wasOccluded(crowd: Crowd): boolean;
}

export const NO_STATS: ViewStats = Object.freeze({
  frame: 0,
  tested: 0,
  visible: 0,
  visibleByLod: Object.freeze([0]),
  late: 0,
  rejected: Object.freeze({ frustum: 0, layers: 0, distance: 0, size: 0, occlusion: 0 }),
  overflow: 0,
  invalid: 0,
});

const sumOf = <Item>(items: readonly Item[], of: (item: Item) => number): number =>
  items.reduce((sum, item) => sum + of(item), 0);

/** The instance count of each draw, as it stands in the queue now. */
async function readCounts(device: GPUDevice, draws: readonly Draw[]): Promise<Uint32Array> {
  if (draws.length === 0) return new Uint32Array();
  const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
  const buffer = device.createBuffer({ label: 'webgpu-cull stats', size: 4 * draws.length, usage });
  const encoder = device.createCommandEncoder();
  draws.forEach(({ args }, index) =>
    encoder.copyBufferToBuffer(args.buffer, args.offset + 4, buffer, 4 * index, 4),
  );
  device.queue.submit([encoder.finish()]);
  try {
    await buffer.mapAsync(GPUMapMode.READ);
    return new Uint32Array(buffer.getMappedRange().slice(0));
  } finally {
    buffer.destroy();
  }
}

/** The first part of each LOD of these crowds, in one kind of list. */
function drawsOf(
  crowds: readonly Crowd[],
  camera: object,
  kind: 'probe' | 'occluded',
  isLate = false,
): Draw[] {
  return crowds.flatMap(({ lists, meshIds }) => {
    const draws = lists.get(kind, camera).draws(isLate);
    return meshIds.flatMap((mesh) => draws[mesh].map(([first]) => first));
  });
}

/** `prepare` brings the crowds up to date, as those off screen are not. */
export async function readStats(
  pool: Pool,
  crowds: readonly Crowd[],
  shot: Shot,
  prepare: (encoder: GPUCommandEncoder) => void,
): Promise<ViewStats> {
  const { camera, lens, frame } = shot;
  const styles = [...new Set(crowds.map(({ lists }) => lists))];
  if (styles.length === 0) return { ...NO_STATS, frame };
  const asked = new Set(crowds);
  const probes = styles.map((lists) => {
    for (const crowd of pool.crowds) crowd.setProbed(asked.has(crowd) && crowd.lists === lists);
    const requests = lists.requests('probe', camera, lens, lens, shot.marginOf(lists));
    const probe = { ...requests.pop()!, layers: PROBE_LAYER };
    pool.submit((encoder) => (prepare(encoder), [...requests, probe]));
    return probe.view.readStats();
  });
  const occluded = crowds.filter((crowd) => shot.wasOccluded(crowd));
  const unhidden = drawsOf(occluded, camera, 'probe');
  const phases = [false, true].flatMap((isLate) => drawsOf(occluded, camera, 'occluded', isLate));
  const [stats, counts] = await Promise.all([
    Promise.all(probes),
    readCounts(pool.device, [...unhidden, ...phases]),
  ]);

  const visibleByLod = stats[0].visibleByLod.map((_, lod) =>
    sumOf(stats, (one) => one.visibleByLod[lod]),
  );
  let [late, occlusion] = [0, 0];
  unhidden.forEach(({ lod }, index) => {
    const [all, early, newly] = [0, 1, 2].map((part) => counts[part * unhidden.length + index]);
    const hidden = Math.max(all - early - newly, 0);
    visibleByLod[lod] -= hidden;
    occlusion += hidden;
    late += newly;
  });
  const tested = sumOf(crowds, ({ shownCount }) => shownCount);
  const visible = sumOf(visibleByLod, Number);
  const distance = sumOf(stats, ({ rejected }) => rejected.distance);
  const size = sumOf(stats, ({ rejected }) => rejected.size);
  const frustum = tested - visible - distance - size - occlusion;
  const rejected = { frustum, layers: 0, distance, size, occlusion };
  return {
    ...NO_STATS,
    frame,
    tested,
    visible,
    visibleByLod,
    late,
    rejected,
    invalid: stats[0].invalid,
  };
}

/** The stats of several pools as one. */
export function addStats(all: readonly ViewStats[], frame: number): ViewStats {
  const sum = (of: (one: ViewStats) => number): number => sumOf(all, of);
  const lods = Math.max(1, ...all.map(({ visibleByLod }) => visibleByLod.length));
  return {
    ...NO_STATS,
    frame,
    tested: sum((one) => one.tested),
    visible: sum((one) => one.visible),
    visibleByLod: Array.from({ length: lods }, (_, lod) =>
      sum((one) => one.visibleByLod[lod] ?? 0),
    ),
    late: sum((one) => one.late),
    rejected: {
      frustum: sum((one) => one.rejected.frustum),
      layers: 0,
      distance: sum((one) => one.rejected.distance),
      size: sum((one) => one.rejected.size),
      occlusion: sum((one) => one.rejected.occlusion),
    },
    invalid: sum((one) => one.invalid),
  };
}

/** Reads share their probes, so each waits for the one before. Those that wait with the same key are one. */
export class StatsQueue {
  #last?: Promise<unknown>;
  readonly #waiting = new Map<object, Promise<ViewStats>>();

  run(key: object, read: () => Promise<ViewStats>): Promise<ViewStats> {
    const known = this.#waiting.get(key);
    if (known) return known;
    const result = this.#last?.then(() => (this.#waiting.delete(key), read())) ?? read();
    if (this.#last) this.#waiting.set(key, result);
    const settled: Promise<unknown> = result
      .catch(() => {})
      .then(() => this.#last === settled && (this.#last = undefined));
    this.#last = settled;
    return result;
  }
}
