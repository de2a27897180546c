// The stats of some of a scene's meshes. A view counts all that it lists, so they come from a cull of their own.

import { CullError, type Draw, type ViewStats } from '../../index.js';
import { rebase } from './camera.js';
import type { EngineTypes, Pass } from './engine.js';
import { COUNTED_LAYER } from './instance-range.js';
import type { InstanceStore, Placement } from './instance-store.js';
import type { MeshProxy } from './mesh-proxy.js';
import { marginOf } from './pass-views.js';
import type { CachedView } from './view-cache.js';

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
  } catch (error) {
    const code = error instanceof RangeError ? 'out-of-memory' : 'gpu-error';
    throw new CullError(code, `the stats could not be read: ${String(error)}`);
  } finally {
    buffer.destroy();
  }
}

/** The first part of each LOD of these meshes of the culler. */
function drawsOf(meshIds: readonly number[], view: CachedView, phase: 'early' | 'late'): Draw[] {
  const byMesh = view.draws(phase);
  return meshIds.flatMap((mesh) => byMesh[mesh].map(([first]) => first));
}

async function readStoreStats<Types extends EngineTypes>(
  store: InstanceStore,
  proxies: readonly MeshProxy<Types>[],
  pass: Pass,
  occluded?: WeakSet<Placement>,
): Promise<ViewStats> {
  const ranges = new Set(proxies.map(({ placement }) => placement!.range));
  for (const range of store.ranges) range.setCounted(ranges.has(range));
  const user = { camera: pass.camera, cameraIndex: 0, turn: 0 };
  const camera = rebase(pass.state, store.origin);
  const margin = marginOf(proxies, pass, camera);
  const requests = store.views.requests('stats', user, camera, camera, margin);
  const counted = { ...requests.pop()!, layers: COUNTED_LAYER };
  store.cull(proxies, [...requests, counted]);
  const tested = sumOf([...ranges], ({ shownCount }) => shownCount);

  // What is in the frustum, and was drawn in neither phase, was hidden.
  const meshIds = proxies.flatMap((one) =>
    occluded?.has(one.placement!) ? one.placement!.range.meshIds : [],
  );
  const inFrustum = drawsOf(meshIds, store.views.get('stats', user), 'early');
  const drawn = meshIds.length > 0 ? store.views.get('occluded', user) : undefined;
  const phases = drawn ? [drawsOf(meshIds, drawn, 'early'), drawsOf(meshIds, drawn, 'late')] : [];
  const reads = [
    counted.view.readStats(),
    readCounts(store.device, [inFrustum, ...phases].flat()),
  ] as const;
  // If both fail, the view's error names the cause.
  await Promise.allSettled(reads);
  const stats = await reads[0];
  const counts = await reads[1];
  const visibleByLod = [...stats.visibleByLod];
  let late = 0;
  let occlusion = 0;
  inFrustum.forEach(({ lod }, index) => {
    const [all, early, newly] = [0, 1, 2].map((part) => counts[part * inFrustum.length + index]);
    const hidden = Math.max(all - early - newly, 0);
    visibleByLod[lod] -= hidden;
    occlusion += hidden;
    late += newly;
  });
  const visible = sumOf(visibleByLod, Number);
  const { distance, size } = stats.rejected;
  const frustum = tested - visible - distance - size - occlusion;
  const rejected = { frustum, layers: 0, distance, size, occlusion };
  return { ...NO_STATS, tested, visible, visibleByLod, late, rejected, invalid: stats.invalid };
}

export function addUp(all: readonly ViewStats[]): ViewStats {
  const sum = (of: (one: ViewStats) => number): number => sumOf(all, of);
  const lods = Math.max(1, ...all.map(({ visibleByLod }) => visibleByLod.length));
  return {
    ...NO_STATS,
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

/** `occluded` has the meshes that the pass drew with occlusion. */
export async function readStats<Types extends EngineTypes>(
  proxies: readonly MeshProxy<Types>[],
  pass: Pass,
  occluded?: WeakSet<Placement>,
): Promise<ViewStats> {
  const stores = new Set(proxies.map(({ placement }) => placement!.store));
  const reads = Array.from(stores, (store) => {
    const own = proxies.filter(({ placement }) => placement!.store === store);
    return readStoreStats(store, own, pass, occluded);
  });
  return addUp(await Promise.all(reads));
}

/** Reads share their views, so each waits for the one before. Those that wait together are one. */
export class StatsQueue {
  #running?: Promise<ViewStats>;
  #waiting?: Promise<ViewStats>;

  run(read: () => Promise<ViewStats>): Promise<ViewStats> {
    if (this.#waiting) return this.#waiting;
    if (!this.#running) {
      this.#running = read().finally(() => (this.#running = undefined));
      return this.#running;
    }
    const next = (): Promise<ViewStats> => {
      this.#waiting = undefined;
      return this.run(read);
    };
    this.#waiting = this.#running.then(next, next);
    return this.#waiting;
  }
}
