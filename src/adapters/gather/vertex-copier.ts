import copyModule from '../../../shaders/adapters/gather/copy-vertices.wgsl';
import { createPointPipeline, PointTarget } from '../core/point-target.js';
import { compile } from '../core/shaders.js';

/** What one point of copy-vertices.wgsl carries. No copy can be shorter. */
export const CHUNK_BYTES = 64;

export interface Copy {
  readonly from: GPUBuffer;
  /** The bytes to copy, both multiples of 4. Some before them may be copied too. */
  readonly first: number;
  readonly end: number;
  readonly to: GPUBuffer;
  /** Where byte 0 of `from` belongs in `to`. */
  readonly offset: number;
}

/** Copies from an engine's vertex buffers, whose usage allows nothing but a draw to read them. */
export class VertexCopier {
  readonly device: GPUDevice;
  readonly #pipeline: GPURenderPipeline;
  readonly #bindGroups = new WeakMap<GPUBuffer, GPUBindGroup>();
  readonly #target: PointTarget;

  constructor(device: GPUDevice) {
    const label = 'webgpu-cull copy vertices';
    const module = compile(device, copyModule);
    const attributes = [0, 1, 2, 3].map((at): GPUVertexAttribute => ({
      shaderLocation: at,
      offset: 16 * at,
      format: 'uint32x4',
    }));
    this.device = device;
    const buffers = [{ arrayStride: CHUNK_BYTES, attributes }];
    this.#pipeline = createPointPipeline(device, label, { module, buffers });
    this.#target = new PointTarget(device);
  }

  record(encoder: GPUCommandEncoder, copies: readonly Copy[]): void {
    try {
      for (const copy of copies) this.#record(encoder, copy);
    } finally {
      this.#target.end();
    }
  }

  destroy(): void {
    this.#target.destroy();
  }

  #record(encoder: GPUCommandEncoder, { from, first, end, to, offset }: Copy): void {
    for (let at = first; at < end;) {
      // The rest goes in a chunk that overlaps.
      const start = Math.max(Math.min(at, end - CHUNK_BYTES), 0);
      const wanted = Math.max(Math.floor((end - at) / CHUNK_BYTES), 1);
      const [pass, chunks] = this.#target.passFor(encoder, wanted);
      pass.setPipeline(this.#pipeline);
      pass.setBindGroup(0, this.#bind(to));
      pass.setVertexBuffer(0, from, start);
      pass.draw(chunks, 1, 0, (offset + start) / 4);
      at += chunks * CHUNK_BYTES;
    }
  }

  #bind(buffer: GPUBuffer): GPUBindGroup {
    let bindGroup = this.#bindGroups.get(buffer);
    if (bindGroup) return bindGroup;
    const layout = this.#pipeline.getBindGroupLayout(0);
    const entries = [{ binding: 0, resource: { buffer } }];
    bindGroup = this.device.createBindGroup({ layout, entries });
    this.#bindGroups.set(buffer, bindGroup);
    return bindGroup;
  }
}
