import measureModule from '../../../shaders/adapters/core/measure-vertices.wgsl';
import type { GpuBounds } from './bounds.js';
import { createPointPipeline, PointTarget } from './point-target.js';
import { BOX_BYTES, BOX_OFFSET, decodeBox, type RangeUniform } from './range-uniform.js';
import { compile, pipelineOf } from './shaders.js';
import type { Vertices } from './vertices.js';
import type { Aabb } from '../../index.js';

const LABEL = 'webgpu-cull measure vertices';

export interface Measurement {
  readonly uniform: RangeUniform;
  readonly bounds: GpuBounds;
  /** Gets the box round the vertices, some frames later. */
  readonly onRead: (box: Aabb) => void;
}

function pipelineFor(device: GPUDevice, { format, stride, offset }: Vertices): GPURenderPipeline {
  return pipelineOf(device, `measure ${format} ${stride} ${offset % 4}`, () => {
    const type = /^[su]int/.exec(format)?.[0] ?? 'float';
    const attributes = [{ shaderLocation: 0, offset: offset % 4, format }];
    return createPointPipeline(device, LABEL, {
      module: compile(device, measureModule),
      entryPoint: `read_${type}`,
      buffers: [{ arrayStride: stride, attributes }],
    });
  });
}

/** Measures vertices in the buffers that are drawn. The cull that follows has the boxes, with no readback. */
export class BoundsMeter {
  readonly #device: GPUDevice;
  readonly #due: Measurement[] = [];
  #target?: PointTarget;
  #unread?: { readonly buffer: GPUBuffer; readonly measurements: readonly Measurement[] };

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  /** It is made at the next `record`. */
  request(measurement: Measurement): void {
    this.#due.push(measurement);
  }

  record(encoder: GPUCommandEncoder): void {
    if (this.#due.length === 0) return;
    const due = this.#due.splice(0);
    this.#target ??= new PointTarget(this.#device);
    try {
      for (const { uniform, bounds } of due)
        for (const vertices of bounds.vertices) this.#measure(encoder, vertices, uniform);
    } finally {
      this.#target.end();
    }
    this.#copyOut(encoder, due);
  }

  /** Call it once what `record` recorded is submitted. */
  async read(): Promise<void> {
    if (!this.#unread) return;
    const { buffer, measurements } = this.#unread;
    this.#unread = undefined;
    try {
      await buffer.mapAsync(GPUMapMode.READ);
      const bytes = buffer.getMappedRange();
      measurements.forEach(({ onRead }, at) => onRead(decodeBox(bytes, at * BOX_BYTES)));
    } catch {
      // The GPU goes on placing those instances, which needs no box on the CPU.
    } finally {
      buffer.destroy();
    }
  }

  destroy(): void {
    this.#target?.destroy();
    this.#unread?.buffer.destroy();
  }

  #measure(encoder: GPUCommandEncoder, vertices: Vertices, uniform: RangeUniform): void {
    const { buffer, offset, count } = vertices;
    const pipeline = pipelineFor(this.#device, vertices);
    const entries = [{ binding: 0, resource: { buffer: uniform.buffer } }];
    const bindGroup = this.#device.createBindGroup({
      layout: pipeline.getBindGroupLayout(0),
      entries,
    });
    for (let first = 0; first < count;) {
      const [pass, points] = this.#target!.passFor(encoder, count - first);
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, bindGroup);
      pass.setVertexBuffer(0, buffer, offset - (offset % 4));
      pass.draw(points, 1, first);
      first += points;
    }
  }

  #copyOut(encoder: GPUCommandEncoder, measurements: readonly Measurement[]): void {
    const size = measurements.length * BOX_BYTES;
    const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
    const buffer = this.#device.createBuffer({ label: LABEL, size, usage });
    measurements.forEach(({ uniform }, at) =>
      encoder.copyBufferToBuffer(uniform.buffer, BOX_OFFSET, buffer, at * BOX_BYTES, BOX_BYTES),
    );
    this.#unread = { buffer, measurements };
  }
}
