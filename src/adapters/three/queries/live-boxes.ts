// Asks the GPU which instances are near enough to matter. It only narrows a search: a mesh that it has no answer for
// is searched whole on the CPU.

import { Box3, type Mesh, type Plane } from 'three/webgpu';
import {
  type Boxes,
  createBoundsService,
  type Frustum,
  type GpuBoundsService,
  vec3,
} from '../../../index.js';
import { isOnGpu } from '../../core/bounds.js';
import type { InstanceStore } from '../../core/instance-store.js';
import { manhattanLength, RENDERING_ERROR, translationOf } from '../../core/matrices.js';
import type { MeshProxy } from '../../core/mesh-proxy.js';
import { areAlike } from '../../core/shapes.js';
import type { CulledScene } from '../culled-scene.js';
import type { PulledSource } from '../pulled-source.js';
import type { Three } from '../types.js';
import { instancesOf } from './instances.js';

type Proxy = MeshProxy<Three>;

/** For each mesh that was asked about, the indices of its instances, ascending. */
export type Candidates = ReadonlyMap<Mesh, Uint32Array>;

/** The layer of the instances that are shown. */
const SHOWN = { layers: 1 };

const known = new WeakMap<CulledScene, LiveBoxes>();

/** A mesh with LODs may draw other geometries than its own. */
function holdsGeometry({ mesh, bounds, placement }: Proxy): boolean {
  const instances = instancesOf(mesh);
  return Boolean(
    instances?.shapes().every((shape) => {
      const own = bounds.at(shape);
      const box = own && isOnGpu(own) ? placement!.range.measuredBox : own;
      if (!box) return false;
      const held = new Box3();
      held.min.copy(box.min);
      held.max.copy(box.max);
      // The GPU and three.js round quantised vertices differently.
      const slack = RENDERING_ERROR * held.min.distanceTo(held.max);
      return held.expandByScalar(slack).containsBox(instances.boxOf(shape));
    }),
  );
}

/** Nothing unless the culler's boxes hold the mesh as its arrays have it now. It changes whenever they do. */
function stampOf(proxy: Proxy): unknown[] | undefined {
  const { mesh, placement, isReady, source } = proxy;
  if (!isReady || placement!.range.isMisplaced || !holdsGeometry(proxy)) return undefined;
  const own = (source as PulledSource).stampIfFollowed();
  return own && [placement, ...proxy.bounds, ...mesh.matrixWorld.elements, ...own];
}

/** The instances were placed under their parent in f32. */
function roundingOf({ mesh, placement }: Proxy): number {
  const place = vec3.sub(translationOf(mesh.matrixWorld.elements), placement!.store.origin);
  return RENDERING_ERROR * manhattanLength(place);
}

/** In the space of a store. There may be fewer than six planes. */
function frustumIn({ origin }: InstanceStore, planes: readonly Plane[], margin: number): Frustum {
  const shifted = planes.map(({ normal, constant }) => {
    const offset = -constant - vec3.dot(normal, origin) - vec3.length(normal) * margin;
    return { normal, offset };
  });
  return { planes: Array.from({ length: 6 }, (_, at) => shifted.at(at) ?? shifted[0]) };
}

function indicesOf({ placement }: Proxy, ids: Uint32Array): Uint32Array {
  const { first, length } = placement!.range;
  const placeOf = (id: number): number => {
    let place = 0;
    for (let step = 2 ** 24; step >= 1; step /= 2) if (ids[place + step - 1] < id) place += step;
    return place;
  };
  return ids.subarray(placeOf(first), placeOf(first + length)).map((id) => id - first);
}

class LiveBoxes {
  readonly #service: Promise<GpuBoundsService>;
  readonly #sets = new Map<InstanceStore, Boxes>();

  constructor(culled: CulledScene) {
    this.#service = createBoundsService(culled.device);
    culled.onDestroyed(
      () => void this.#service.then((service) => service.destroy()).catch(() => {}),
    );
  }

  async find(proxiesNow: () => Proxy[], planes: readonly Plane[]): Promise<Candidates> {
    const service = await this.#service;
    const proxies = proxiesNow();
    const stamps = new Map(proxies.map((proxy) => [proxy, stampOf(proxy)]));
    const asked = proxies.filter((proxy) => stamps.get(proxy));
    const stores = new Set(asked.map(({ placement }) => placement!.store));
    this.#keepOnly(new Set(proxies.map(({ placement }) => placement?.store)));
    const reads = Array.from(stores, async (store) => {
      const own = asked.filter(({ placement }) => placement!.store === store);
      const margin = own.reduce((most, one) => Math.max(most, roundingOf(one)), 0);
      if (!this.#sets.has(store)) this.#sets.set(store, service.createBoxes(store.culler, SHOWN));
      const frustum = frustumIn(store, planes, margin);
      return [store, await service.cull(this.#sets.get(store)!, frustum)] as const;
    });
    const idsOf = new Map(await Promise.all(reads));
    // Frames may have gone by.
    const isSame = (proxy: Proxy): boolean =>
      areAlike(stamps.get(proxy)!, stampOf(proxy) ?? [], Object.is);
    return new Map(
      asked
        .filter(isSame)
        .map((one) => [one.mesh, indicesOf(one, idsOf.get(one.placement!.store)!)]),
    );
  }

  #keepOnly(stores: ReadonlySet<InstanceStore | undefined>): void {
    for (const [store, boxes] of this.#sets) {
      if (stores.has(store)) continue;
      boxes.destroy();
      this.#sets.delete(store);
    }
  }
}

/** The instances whose boxes may touch what is in front of all the planes. It holds until the task ends. */
export async function findCandidates(
  culled: CulledScene | undefined,
  planes: readonly Plane[],
): Promise<Candidates> {
  const finite = planes.filter(({ normal, constant }) =>
    Number.isFinite(normal.length() + constant),
  );
  if (!culled || finite.length === 0 || !culled.loop.proxies().some(stampOf)) return new Map();
  if (!known.has(culled)) known.set(culled, new LiveBoxes(culled));
  // The CPU gives the same answer if the device is lost, or has no memory.
  return known
    .get(culled)!
    .find(() => culled.loop.proxies(), finite)
    .catch(() => new Map());
}
