import type { Culler, Driven } from '../../index.js';
import { MATRIX_BYTES } from './matrices.js';
import { compile, hasPipeline, pipelineOf, type WgslModule } from './shaders.js';

/** A storage binding starts at a multiple of this many matrices. */
const ALIGNED_IDS = 4;
/** A range that has been still for this many frames goes back into clusters. */
const STILL_FRAMES = 30;
const MAX_WORKGROUPS = 1024;

/** A shader that includes place.wgsl, and reads the matrices from its binding 2. */
export interface PlacingShader {
  readonly module: WgslModule;
  readonly constants?: Record<string, number>;
}

/** Where the GPU finds a mesh's matrices. */
export interface MatrixSource {
  /** It may change only when the culler's capacity does. */
  readonly resource: GPUBindingResource;
}

/** A run of ids, with its `CulledRange` of instance-range.wgsl. */
export interface IdRange {
  readonly first: number;
  readonly length: number;
  readonly uniform: GPUBuffer;
}

/** How many instances are likely to have moved. Unless it is all, the range counts as still. */
export type MoveExtent = 'all' | 'few' | 'none';

interface Motion {
  source: MatrixSource;
  bindGroup?: GPUBindGroup;
  isStale: boolean;
  stillFor: number;
}

/** Neighbouring ranges, which the culler drives in one dispatch. */
interface Run {
  readonly first: number;
  end: number;
  driven?: Driven;
}

const keyOf = ({ module, constants }: PlacingShader): string =>
  module.name + JSON.stringify(constants);

function describe(
  device: GPUDevice,
  { module, constants }: PlacingShader,
): GPUComputePipelineDescriptor {
  return {
    label: 'webgpu-cull place',
    layout: 'auto',
    compute: { module: compile(device, module), constants },
  };
}

const placingPipelineOf = (device: GPUDevice, shader: PlacingShader): GPUComputePipeline =>
  pipelineOf(device, keyOf(shader), () => device.createComputePipeline(describe(device, shader)));

export const isPlacingCompiled = (device: GPUDevice, shader: PlacingShader): boolean =>
  hasPipeline(device, keyOf(shader));

export async function compilePlacing(device: GPUDevice, shader: PlacingShader): Promise<void> {
  if (isPlacingCompiled(device, shader)) return;
  const pipeline = await device.createComputePipelineAsync(describe(device, shader));
  pipelineOf(device, keyOf(shader), () => pipeline);
}

/** What it needs of its store. */
interface DrivenOwner {
  readonly device: GPUDevice;
  readonly culler: Culler;
  readonly placing: PlacingShader;
  allocate<Made>(create: () => Made): Made;
}

/**
 * The ranges that move as a whole. The GPU places their instances from the engine's own matrices, so
 * the main thread does nothing for each.
 */
export class DrivenRanges {
  readonly #owner: DrivenOwner;
  readonly #device: GPUDevice;
  readonly #culler: Culler;
  readonly #motions = new Map<IdRange, Motion>();
  #placed?: GPUBuffer;
  #runs: Run[] = [];
  #areRunsStale = false;

  constructor(owner: DrivenOwner) {
    this.#owner = owner;
    this.#device = owner.device;
    this.#culler = owner.culler;
  }

  has(range: IdRange): boolean {
    return this.#motions.has(range);
  }

  canTake({ length }: IdRange): boolean {
    return (length + ALIGNED_IDS) * MATRIX_BYTES <= this.#device.limits.maxStorageBufferBindingSize;
  }

  /** The source must be up to date before `record`. */
  move(range: IdRange, source: MatrixSource, extent: MoveExtent): void {
    const known = this.#motions.get(range);
    const bindGroup = known?.source === source ? known.bindGroup : undefined;
    const stillFor = { all: 0, few: known?.stillFor ?? 0, none: STILL_FRAMES }[extent];
    this.#motions.set(range, { source, bindGroup, isStale: true, stillFor });
    this.#areRunsStale ||= !known;
  }

  /** The range stays where it was last placed, and its ids can be edited again. */
  release(range: IdRange): void {
    if (!this.#motions.delete(range)) return;
    this.#releaseRuns(({ first, end }) => range.first >= first && range.first < end);
  }

  endFrame(): void {
    for (const [range, motion] of this.#motions)
      if (++motion.stillFor > STILL_FRAMES) this.release(range);
    if (this.#motions.size === 0) this.destroy();
  }

  /** A cull must follow in the same encoder. */
  record(encoder: GPUCommandEncoder): void {
    if (this.#motions.size === 0) return;
    const placed = this.#reservePlaced();
    let pass: GPUComputePassEncoder | undefined;
    for (const [range, motion] of this.#motions) {
      if (!motion.isStale) continue;
      const { source } = motion;
      pass ??= this.#beginPass(encoder);
      motion.bindGroup ??= this.#bind(range, source, placed);
      pass.setBindGroup(0, motion.bindGroup);
      pass.dispatchWorkgroups(Math.min(Math.ceil(range.length / 256), MAX_WORKGROUPS));
      motion.isStale = false;
    }
    pass?.end();
    if (this.#areRunsStale) this.#driveRuns(placed);
  }

  destroy(): void {
    this.#placed?.destroy();
    this.#placed = undefined;
  }

  get #pipeline(): GPUComputePipeline {
    return placingPipelineOf(this.#device, this.#owner.placing);
  }

  #beginPass(encoder: GPUCommandEncoder): GPUComputePassEncoder {
    const pass = encoder.beginComputePass();
    pass.setPipeline(this.#pipeline);
    return pass;
  }

  #reservePlaced(): GPUBuffer {
    const size = this.#culler.capacity * MATRIX_BYTES;
    if (this.#placed && this.#placed.size >= size) return this.#placed;
    this.destroy();
    this.#releaseRuns(() => true);
    for (const motion of this.#motions.values()) {
      motion.bindGroup = undefined;
      motion.isStale = true;
    }
    const label = 'webgpu-cull placed matrices';
    this.#placed = this.#owner.allocate(() =>
      this.#device.createBuffer({ label, size, usage: GPUBufferUsage.STORAGE }),
    );
    return this.#placed;
  }

  #bind(range: IdRange, source: MatrixSource, buffer: GPUBuffer): GPUBindGroup {
    const lead = range.first % ALIGNED_IDS;
    const offset = (range.first - lead) * MATRIX_BYTES;
    const size = (lead + range.length) * MATRIX_BYTES;
    const resources = [{ buffer: range.uniform }, { buffer, offset, size }, source.resource];
    return this.#device.createBindGroup({
      layout: this.#pipeline.getBindGroupLayout(0),
      entries: resources.map((resource, binding) => ({ binding, resource })),
    });
  }

  #releaseRuns(isOver: (run: Run) => boolean): void {
    for (const run of this.#runs) if (isOver(run)) run.driven!.release();
    this.#runs = this.#runs.filter((run) => !isOver(run));
    this.#areRunsStale = true;
  }

  #driveRuns(buffer: GPUBuffer): void {
    const wanted: Run[] = [];
    for (const { first, length } of [...this.#motions.keys()].sort((a, b) => a.first - b.first)) {
      const last = wanted.at(-1);
      if (last?.end === first) last.end += length;
      else wanted.push({ first, end: first + length });
    }
    const missing = new Map(wanted.map((run) => [run.first, run]));
    this.#releaseRuns(({ first, end }) => missing.get(first)?.end !== end);
    for (const { first } of this.#runs) missing.delete(first);
    for (const { first, end } of missing.values()) {
      const matrices = { buffer, offset: first * MATRIX_BYTES };
      const driven = this.#culler.drive({ firstId: first, count: end - first, matrices });
      this.#runs.push({ first, end, driven });
    }
    this.#areRunsStale = false;
  }
}
