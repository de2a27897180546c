import type { BufferRange, Draw } from 'webgpu-cull';
import type { Camera } from '../camera.js';
import { bind, upload } from '../gpu.js';
import { FRAME_BYTES, frameUniforms, type Role } from '../render/frame.js';
import { PITCH, type Garden } from './garden.js';
import { ORB } from './orb.js';
import type { Pipelines } from './pipelines.js';
import type { Sculptures } from './sculptures.js';

function setList(
  pass: GPURenderPassEncoder,
  slot: number,
  { buffer, offset, size }: BufferRange,
): void {
  pass.setVertexBuffer(slot, buffer, offset, size);
}

/** Draws a garden from the culler's lists. */
export class Renderer {
  private readonly buffers: Record<
    'plot' | 'vertices' | 'indices' | 'starts' | 'orbVertices' | 'orbIndices' | Role,
    GPUBuffer
  >;
  private readonly groups: Record<Role, GPUBindGroup>;

  constructor(
    private readonly device: GPUDevice,
    private readonly pipelines: Pipelines,
    sculptures: Sculptures,
    { radius }: Garden,
    matrices: GPUBuffer,
  ) {
    const { VERTEX, INDEX, STORAGE, UNIFORM, COPY_DST } = GPUBufferUsage;
    this.buffers = {
      plot: upload(device, Float32Array.of(PITCH, radius), UNIFORM),
      vertices: upload(device, sculptures.vertices, STORAGE),
      indices: upload(device, sculptures.indices, STORAGE),
      starts: upload(device, sculptures.starts, STORAGE),
      orbVertices: upload(device, ORB.vertices, VERTEX),
      orbIndices: upload(device, ORB.indices, INDEX),
      subject: device.createBuffer({ size: FRAME_BYTES, usage: UNIFORM | COPY_DST }),
      observer: device.createBuffer({ size: FRAME_BYTES, usage: UNIFORM | COPY_DST }),
    };
    const { plot, vertices, indices, starts, subject, observer } = this.buffers;
    const groupWith = (frame: GPUBuffer): GPUBindGroup =>
      bind(
        device,
        pipelines.layout,
        [frame, plot, matrices, vertices, indices, starts].map((buffer) => ({ buffer })),
      );
    this.groups = { subject: groupWith(subject), observer: groupWith(observer) };
  }

  update(cameras: Record<Role, Camera>): void {
    for (const role of ['subject', 'observer'] as const) {
      this.device.queue.writeBuffer(
        this.buffers[role],
        0,
        frameUniforms(cameras[role], cameras.subject),
      );
    }
  }

  /** Comes first in each pass. */
  lookFrom(pass: GPURenderPassEncoder, role: Role): void {
    pass.setBindGroup(0, this.groups[role]);
  }

  drawMeshlets(pass: GPURenderPassEncoder, style: Role | 'dropped', draws: readonly Draw[]): void {
    pass.setPipeline(this.pipelines.render[style]);
    for (const { instances, args } of draws) {
      setList(pass, 0, instances);
      pass.drawIndirect(args.buffer, args.offset);
    }
  }

  /** Comes after the meshlets, to shade only what they leave. */
  drawSkyAndGround(pass: GPURenderPassEncoder): void {
    pass.setPipeline(this.pipelines.render.ground);
    pass.draw(3);
  }

  /** Comes after all that is opaque. */
  drawGlass(pass: GPURenderPassEncoder, draws: readonly Draw[]): void {
    pass.setPipeline(this.pipelines.render.glass);
    pass.setVertexBuffer(0, this.buffers.orbVertices);
    pass.setIndexBuffer(this.buffers.orbIndices, 'uint32');
    for (const { instances, gathered, args } of draws) {
      setList(pass, 1, instances);
      setList(pass, 2, gathered[0]);
      pass.drawIndexedIndirect(args.buffer, args.offset);
    }
  }

  drawFrustum(pass: GPURenderPassEncoder): void {
    this.pipelines.drawFrustum(pass);
  }

  destroy(): void {
    for (const buffer of Object.values(this.buffers)) buffer.destroy();
  }
}
