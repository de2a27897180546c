import placeModule from '../../../shaders/adapters/core/place.wgsl';
import type { Culler, Driven } from '../../index.js';
import type { Crowd } from './crowd.js';
import { madeOnce, moduleOf } from './shaders.js';

export const MATRIX_BYTES = 64;
/** A storage binding starts at a multiple of this many matrices. */
const ALIGNED_IDS = 4;
/** A crowd that has been still for this many frames goes back into clusters. */
const STILL_FRAMES = 30;
const MAX_WORKGROUPS = 1024;

/** Where place.wgsl finds a crowd's matrices. */
export interface MatrixSource {
  readonly stage: Pick<GPUProgrammableStage, 'entryPoint' | 'constants'>;
  /** It may change only when the culler's capacity does. */
  readonly entry: GPUBindGroupEntry;
}

const pipelineOf = (device: GPUDevice, { stage }: MatrixSource): GPUComputePipeline =>
  madeOnce(device, stage, () =>
    device.createComputePipeline({
      label: 'webgpu-cull place',
      layout: 'auto',
      compute: { module: moduleOf(device, placeModule), ...stage },
    }),
  );

interface Mover {
  source: MatrixSource;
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

  /** The source must be up to date before `record`. */
  note(crowd: Crowd, source: MatrixSource): void {
    const known = this.#movers.get(crowd);
    const bindGroup = known?.source === source ? known.bindGroup : undefined;
    this.#movers.set(crowd, { source, bindGroup, isStale: true, stillFor: 0 });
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
    let stage: MatrixSource['stage'] | undefined;
    for (const [crowd, mover] of this.#movers) {
      if (!mover.isStale) continue;
      pass ??= encoder.beginComputePass();
      if (mover.source.stage !== stage) pass.setPipeline(pipelineOf(this.#device, mover.source));
      stage = mover.source.stage;
      pass.setBindGroup(0, (mover.bindGroup ??= this.#bind(crowd, mover.source, placed)));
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

  #bind({ first, length, uniform }: Crowd, source: MatrixSource, buffer: GPUBuffer): GPUBindGroup {
    const lead = first % ALIGNED_IDS;
    const own = {
      buffer,
      offset: (first - lead) * MATRIX_BYTES,
      size: (lead + length) * MATRIX_BYTES,
    };
    return this.#device.createBindGroup({
      layout: pipelineOf(this.#device, source).getBindGroupLayout(0),
      entries: [
        { binding: 0, resource: { buffer: uniform } },
        { binding: 1, resource: own },
        source.entry,
      ],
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
