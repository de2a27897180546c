import {
  createCullerSync,
  type Culler,
  CullError,
  type CullRequest,
  type Vec3,
} from '../../index.js';
import type { Crowd } from './crowd.js';
import { Lists, type Output, type Style } from './lists.js';
import { MATRIX_BYTES, Movers } from './movers.js';

/** The layer of the instances whose stats are asked for. The other 31 are for styles. */
export const PROBE_LAYER = 2 ** 31;
const GROWTH = 1.5;

/** A culler, and the crowds that share it. */
export class Pool {
  readonly device: GPUDevice;
  readonly culler: Culler;
  readonly movers: Movers;
  /** Everything is measured from here, so that f32 is enough far from the world's origin. */
  readonly origin: Vec3;
  /** In the order of their ids. */
  readonly crowds: Crowd[] = [];
  readonly #lists = new Map<string, Lists>();
  readonly #output?: Output;
  #retired: { destroy(): void }[] = [];

  constructor(device: GPUDevice, origin: Vec3, output?: Output) {
    this.#output = output;
    this.device = device;
    this.origin = origin;
    this.culler = createCullerSync(device, { capacity: 0, meshes: [] });
    this.movers = new Movers(device, this.culler);
  }

  /** Makes room for this many more ids at once, so that crowds which come together cost one growth. */
  expect(ids: number): void {
    try {
      this.#reserve(this.culler.count + ids);
    } catch (error) {
      // Those that fit will ask for themselves.
      if (!(error instanceof CullError)) throw error;
    }
  }

  /** The first free run of ids, and the place in `crowds` that goes with it. */
  findRoom(length: number): { first: number; place: number } {
    let [first, place] = [0, 0];
    for (; place < this.crowds.length && this.crowds[place].first - first < length; place++)
      first = this.crowds[place].first + this.crowds[place].length;
    this.#reserve(first + length);
    return { first, place };
  }

  listsOf(style: Style): Lists {
    const key = Object.values(style).join();
    const known = this.#lists.get(key);
    if (known) return known;
    const taken = new Set([...this.#lists.values()].map(({ layer }) => layer));
    let layer = 1;
    while (taken.has(layer)) layer *= 2;
    if (layer === PROBE_LAYER) {
      throw new CullError(
        'limit-exceeded',
        'the meshes have more than 31 combinations of hysteresis, minPixels and sort; give them fewer values',
      );
    }
    const lists = new Lists(this.culler, style, layer, this.#output);
    this.#lists.set(key, lists);
    return lists;
  }

  /** One submit: what `prepare` records, the placing of what has moved, and the culls. */
  submit(prepare: (encoder: GPUCommandEncoder) => readonly CullRequest[]): void {
    const encoder = this.device.createCommandEncoder({ label: 'webgpu-cull' });
    const requests = prepare(encoder);
    this.movers.record(encoder);
    this.culler.cull(encoder, requests);
    this.device.queue.submit([encoder.finish()]);
  }

  /** Destroys something once the engine has submitted what may use it. */
  retire(resource: { destroy(): void }): void {
    this.#retired.push(resource);
  }

  /** Call it when no render is under way. */
  tidy(): void {
    for (const resource of this.#retired.splice(0)) resource.destroy();
    for (const [key, lists] of this.#lists) {
      if (lists.users > 0) lists.trim();
      else if (this.#lists.delete(key)) lists.clear();
    }
  }

  destroy(): void {
    this.tidy();
    this.movers.destroy();
    this.culler.destroy();
  }

  #reserve(needed: number): void {
    const { capacity } = this.culler;
    if (needed <= capacity) return;
    const most = Math.floor(this.device.limits.maxBufferSize / MATRIX_BYTES);
    void this.culler.reserve(Math.max(needed, Math.min(Math.ceil(capacity * GROWTH), most / 2)));
  }
}
