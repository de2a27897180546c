import placeModule from '../../shaders/engines/place.wgsl';
import type { Culler, Driven } from '../index.js';
import type { Crowd } from './crowd.js';
import type { Mirror } from './mirror.js';

export const MATRIX_BYTES = 64;
/** A storage binding starts at a multiple of this many matrices. */
const ALIGNED_IDS = 4;
/** A crowd that has been still for this many frames goes back into clusters. */
const STILL_FRAMES = 30;
const MAX_WORKGROUPS = 1024;

const pipelines = new WeakMap<GPUDevice, GPUComputePipeline>();

function pipelineOf(device: GPUDevice): GPUComputePipeline {
  const known = pipelines.get(device);
  if (known) return known;
  const label = 'webgpu-cull place';
  const code = [...placeModule.imports, placeModule].map(({ source }) => source).join('\n');
  const module = device.createShaderModule({ label, code });
  const pipeline = device.createComputePipeline({ label, layout: 'auto', compute: { module } });
  pipelines.set(device, pipeline);
  return pipeline;
}

interface Mover {
  mirror: Mirror;
  bindGroup?: GPUBindGroup;
  isStale: boolean;
  stillFor: number;
}

/**
 * The crowds that move as a whole. The GPU places their instances from the engine's own matrices, so
 * the main thread does nothing for each. Neighbours are driven as one run, which takes one dispatch.
 */
export class Movers {
  readonly #device: GPUDevice;
  readonly #culler: Culler;
  readonly #movers = new Map<Crowd, Mover>();
  #placed?: GPUBuffer;
  /** By their first id and end. */
  readonly #runs = new Map<string, Driven>();
  #areRunsStale = false;

  constructor(device: GPUDevice, culler: Culler) {
    this.#device = device;
    this.#culler = culler;
  }

  has(crowd: Crowd): boolean {
    return this.#movers.has(crowd);
  }

  canTake({ length }: Crowd): boolean {
    return (length + ALIGNED_IDS) * MATRIX_BYTES <= this.#device.limits.maxStorageBufferBindingSize;
  }

  /** The mirror must be up to date before `record`. */
  note(crowd: Crowd, mirror: Mirror): void {
    const known = this.#movers.get(crowd);
    const bindGroup = known?.mirror === mirror ? known.bindGroup : undefined;
    this.#movers.set(crowd, { mirror, bindGroup, isStale: true, stillFor: 0 });
    this.#areRunsStale ||= !known;
  }

  /** The crowd stays where it was last placed, and its ids can be edited again. */
  drop(crowd: Crowd): void {
    if (!this.#movers.delete(crowd)) return;
    for (const [key, run] of this.#runs) {
      const [first, end] = key.split(' ').map(Number);
      if (crowd.first >= first && crowd.first < end && this.#runs.delete(key)) run.release();
    }
    this.#areRunsStale = true;
  }

  /** Call it once a frame. */
  age(): void {
    for (const [crowd, mover] of this.#movers)
      if (++mover.stillFor > STILL_FRAMES) this.drop(crowd);
    if (this.#movers.size === 0) this.destroy();
  }

  /** A cull must follow in the same encoder. */
  record(encoder: GPUCommandEncoder): void {
    if (this.#movers.size === 0) return;
    const placed = this.#makeRoom();
    let pass: GPUComputePassEncoder | undefined;
    for (const [crowd, mover] of this.#movers) {
      if (!mover.isStale) continue;
      if (!pass) (pass = encoder.beginComputePass()).setPipeline(pipelineOf(this.#device));
      pass.setBindGroup(0, (mover.bindGroup ??= this.#bind(crowd, mover.mirror, placed)));
      pass.dispatchWorkgroups(Math.min(Math.ceil(crowd.length / 256), MAX_WORKGROUPS));
      mover.isStale = false;
    }
    pass?.end();
    if (this.#areRunsStale) this.#driveRuns(placed);
  }

  destroy(): void {
    this.#placed?.destroy();
    this.#placed = undefined;
  }

  #makeRoom(): GPUBuffer {
    const size = this.#culler.capacity * MATRIX_BYTES;
    if (this.#placed && this.#placed.size >= size) return this.#placed;
    this.destroy();
    for (const run of this.#runs.values()) run.release();
    this.#runs.clear();
    this.#areRunsStale = true;
    for (const mover of this.#movers.values())
      Object.assign(mover, { bindGroup: undefined, isStale: true });
    const usage = GPUBufferUsage.STORAGE;
    return (this.#placed = this.#device.createBuffer({ label: 'webgpu-cull movers', size, usage }));
  }

  #bind({ first, length, uniform }: Crowd, mirror: Mirror, buffer: GPUBuffer): GPUBindGroup {
    const lead = first % ALIGNED_IDS;
    const own = {
      buffer,
      offset: (first - lead) * MATRIX_BYTES,
      size: (lead + length) * MATRIX_BYTES,
    };
    return this.#device.createBindGroup({
      layout: pipelineOf(this.#device).getBindGroupLayout(0),
      entries: [{ buffer: uniform }, mirror.view, own].map((resource, binding) => ({
        binding,
        resource,
      })),
    });
  }

  #driveRuns(buffer: GPUBuffer): void {
    const wanted: [number, number][] = [];
    for (const { first, length } of [...this.#movers.keys()].sort((a, b) => a.first - b.first)) {
      if (wanted.at(-1)?.[1] === first) wanted.at(-1)![1] += length;
      else wanted.push([first, first + length]);
    }
    const keys = new Set(wanted.map((run) => run.join(' ')));
    for (const [key, run] of this.#runs)
      if (!keys.has(key) && this.#runs.delete(key)) run.release();
    for (const [firstId, end] of wanted) {
      const [key, matrices] = [`${firstId} ${end}`, { buffer, offset: firstId * MATRIX_BYTES }];
      if (!this.#runs.has(key))
        this.#runs.set(key, this.#culler.drive({ firstId, count: end - firstId, matrices }));
    }
    this.#areRunsStale = false;
  }
}
