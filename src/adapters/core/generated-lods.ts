// Generated LODs of meshes with instances. They are index lists of ours, drawn over the engine's own vertices.

import { aabb, type BufferRange, type Part } from '../../index.js';
import type { AutoLods, LodChain, LodGeometry, LodRange } from '../../lods/types.js';
import { runInSlices, type Steps, waitFor } from '../../slices.js';
import { checkedByGpu } from './gpu-errors.js';
import { LEAST_TRIANGLES, type LodJob, LodJobs } from './lod-jobs.js';
import { autoLodsOf, type MeshOptions, type SceneOptions } from './options.js';
import { areAlike, type Level, type Shape } from './shapes.js';

/** An edited geometry is simplified again once it has been left alone for so long. */
const QUIET_MILLISECONDS = 250;
const INDICES_A_WRITE = 2 ** 18;

/** The triangles of one shape, as the CPU has them. */
export interface Triangles {
  /** Shapes with the same key, stamp and parts share their LODs. */
  readonly key: object;
  /** Some of these change whenever the triangles may have. */
  readonly stamp: readonly unknown[];
  readonly parts: readonly Part[];
  /** Nothing if the CPU has no true copy. */
  read(): Omit<LodGeometry, 'parts'> | undefined;
}

/** A chain on the GPU. */
export interface Generated {
  readonly lods: LodChain['lods'];
  readonly indices: BufferRange;
}

interface Entry {
  readonly key: object;
  readonly stamp: readonly unknown[];
  users: number;
  job?: LodJob;
  generated?: Generated;
}

function rangeOf({ firstIndex, indexCount, firstVertex, vertexCount }: Part): LodRange {
  const count = indexCount ?? vertexCount ?? 0;
  return { firstIndex: firstIndex ?? firstVertex ?? 0, indexCount: count - (count % 3) };
}

/** The levels of a shape whose own triangles are `own`. The coarser ones lie within its bounds. */
export function shapeWith(own: Level, generated: Generated | undefined): Shape {
  if (!generated) return [own];
  const { lods, indices } = generated;
  const within = { measure: aabb.empty };
  return lods.map((lod, at) => ({ ...(at === 0 ? own : within), ...lod, indices }));
}

/** Those of one scene. */
export class GeneratedLods {
  /** Rises when any mesh may have other LODs than it was last given. */
  version = 0;
  /** While it is set, no edited geometry is waited for. */
  isHurried = false;
  readonly jobs = new LodJobs();
  readonly #owner: { readonly device: GPUDevice };
  readonly #settings: { readonly options: SceneOptions };
  readonly #entries = new WeakMap<object, Entry[]>();
  readonly #retired: GPUBuffer[] = [];

  constructor(owner: { readonly device: GPUDevice }, settings: { readonly options: SceneOptions }) {
    this.#owner = owner;
    this.#settings = settings;
  }

  lodsFor(options: MeshOptions): AutoLods | undefined {
    return autoLodsOf(this.#settings.options, options);
  }

  acquire(lods: AutoLods, triangles: Triangles, stamp: readonly unknown[]): Entry {
    const { key } = triangles;
    const entries = this.#entries.get(key) ?? [];
    let entry = entries.find((one) => areAlike(one.stamp, stamp, Object.is));
    if (!entry) {
      entry = { key, stamp, users: 0 };
      entries.push(entry);
      this.#entries.set(key, entries);
      this.#start(entry, lods, triangles);
    }
    if (entry.job?.isInVain(lods)) this.#start(entry, lods, triangles);
    entry.users++;
    return entry;
  }

  release(entry: Entry): void {
    if (--entry.users > 0) return;
    const entries = this.#entries.get(entry.key)!;
    entries.splice(entries.indexOf(entry), 1);
    entry.job?.abort();
    if (entry.generated) this.#retired.push(entry.generated.indices.buffer);
  }

  /** Call it when no draw is recorded. */
  collect(): void {
    for (const buffer of this.#retired.splice(0)) buffer.destroy();
  }

  #start(entry: Entry, lods: AutoLods, triangles: Triangles): void {
    const parts = triangles.parts.map(rangeOf);
    const corners = parts.reduce((sum, { indexCount }) => sum + indexCount, 0);
    const geometry = corners >= 3 * LEAST_TRIANGLES ? triangles.read() : undefined;
    if (!geometry) return;
    entry.job = this.jobs.start(lods, { ...geometry, parts }, (chain, signal) =>
      runInSlices(this.#upload(entry, chain), () => signal.aborted),
    );
  }

  *#upload(entry: Entry, { lods, indices }: LodChain): Steps {
    const { device } = this.#owner;
    const size = indices.byteLength;
    const usage = GPUBufferUsage.INDEX | GPUBufferUsage.COPY_DST;
    const { made: buffer, verdict } = checkedByGpu(device, () =>
      device.createBuffer({ label: 'webgpu-cull LODs', size, usage }),
    );
    try {
      yield* waitFor(verdict);
      for (let first = 0; first < indices.length; first += INDICES_A_WRITE) {
        yield;
        device.queue.writeBuffer(
          buffer,
          4 * first,
          indices.subarray(first, first + INDICES_A_WRITE),
        );
      }
      entry.generated = { lods, indices: { buffer, offset: 0, size } };
      this.version++;
    } finally {
      if (!entry.generated) buffer.destroy();
    }
  }
}

/** Follows the triangles of one shape of one mesh. */
export class ShapeLods {
  readonly #all: GeneratedLods;
  #stamp?: readonly unknown[];
  #quietAt = 0;
  #entry?: Entry;

  constructor(all: GeneratedLods) {
    this.#all = all;
  }

  /** It is not waiting for edits to stop. */
  get isAskedFor(): boolean {
    return this.#entry !== undefined;
  }

  /** Its LODs, if they are wanted and have been made. */
  follow(options: MeshOptions, trianglesOf: () => Triangles | undefined): Generated | undefined {
    const all = this.#all;
    const lods = all.lodsFor(options);
    const triangles = lods && trianglesOf();
    if (!triangles) {
      this.release();
      return undefined;
    }
    const ranges = triangles.parts.flatMap((part) => Object.values(rangeOf(part)) as number[]);
    const stamp = [lods.pixels, triangles.key, ...triangles.stamp, ...ranges];
    if (this.#stamp && !areAlike(this.#stamp, stamp, Object.is)) {
      this.release();
      this.#quietAt = performance.now() + QUIET_MILLISECONDS;
    }
    if (this.#entry?.job?.isInVain(lods)) this.release();
    this.#stamp = stamp;
    if (!this.#entry && (all.isHurried || performance.now() >= this.#quietAt))
      this.#entry = all.acquire(lods, triangles, stamp);
    return this.#entry?.generated;
  }

  release(): void {
    if (this.#entry) this.#all.release(this.#entry);
    this.#entry = undefined;
    this.#stamp = undefined;
  }
}
