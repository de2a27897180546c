import type { Draw } from 'webgpu-cull';
import type { Camera } from '../camera.js';
import { bind, upload } from '../gpu.js';
import type { Scene } from '../scene/scene.js';
import type { Settings } from '../settings.js';
import { FRAME_BYTES, frameUniforms, type Role } from './frame.js';
import type { Pipelines } from './pipelines.js';
import {
  BINDING_ALIGNMENT,
  DRAW_INFO_BYTES,
  drawInfoOffset,
  drawInfos,
  LOOK_BYTES,
  lookUniforms,
} from './uniforms.js';

/** Instances that each thread of the marking pass takes, if all of them are in one draw. */
const MARKS_PER_THREAD = 256;

/** Draws one scene from lists of ids, wherever they were made. */
export class Renderer {
  private readonly buffers: Record<
    'vertices' | 'indices' | 'matrices' | 'isDrawn' | 'counts' | 'drawInfos' | 'look' | Role,
    GPUBuffer
  >;
  private readonly groups: Record<Role | 'draw', GPUBindGroup>;
  private color: Settings['color'] = 'lit';

  constructor(
    private readonly device: GPUDevice,
    private readonly pipelines: Pipelines,
    private readonly scene: Scene,
  ) {
    const { VERTEX, INDEX, STORAGE, UNIFORM, COPY_DST } = GPUBufferUsage;
    const drawCount = 2 * scene.geometry.meshes.flatMap(({ lods }) => lods).length;
    const buffers = {
      vertices: upload(device, scene.geometry.vertices, VERTEX),
      indices: upload(device, scene.geometry.indices, INDEX),
      matrices: upload(device, scene.matrices, STORAGE),
      drawInfos: upload(device, drawInfos(scene.geometry.meshes), UNIFORM),
      isDrawn: device.createBuffer({ size: scene.count * 4, usage: STORAGE | COPY_DST }),
      counts: device.createBuffer({
        size: drawCount * BINDING_ALIGNMENT,
        usage: STORAGE | COPY_DST,
      }),
      look: device.createBuffer({ size: LOOK_BYTES, usage: UNIFORM | COPY_DST }),
      subject: device.createBuffer({ size: FRAME_BYTES, usage: UNIFORM | COPY_DST }),
      observer: device.createBuffer({ size: FRAME_BYTES, usage: UNIFORM | COPY_DST }),
    };
    const frameGroup = (role: Role): GPUBindGroup =>
      bind(
        device,
        pipelines.frameLayout,
        [buffers[role], buffers.matrices, buffers.isDrawn, buffers.look].map((buffer) => ({
          buffer,
        })),
      );
    this.buffers = buffers;
    this.groups = {
      subject: frameGroup('subject'),
      observer: frameGroup('observer'),
      draw: bind(device, pipelines.drawLayout, [
        { buffer: buffers.drawInfos, size: DRAW_INFO_BYTES },
      ]),
    };
  }

  /** Uploads what changes from frame to frame. */
  update(cameras: Record<Role, Camera>, settings: Settings): void {
    const { device, scene, buffers } = this;
    this.color = settings.color;
    if (scene.movingCount > 0)
      device.queue.writeBuffer(buffers.matrices, 0, scene.matrices, 0, scene.movingCount * 16);
    device.queue.writeBuffer(buffers.look, 0, lookUniforms(scene, settings));
    for (const role of ['subject', 'observer'] as const) {
      device.queue.writeBuffer(buffers[role], 0, frameUniforms(cameras[role], cameras.subject));
    }
  }

  drawVisible(
    pass: GPURenderPassEncoder,
    role: Role,
    draws: readonly Draw[],
    isLate: boolean,
  ): void {
    const { lit, flat } = this.pipelines.render;
    this.drawLists(pass, this.color === 'lit' ? lit : flat, role, draws, isLate);
  }

  /** Draws, for the observer, those of `draws` that `markDrawn` was not given. */
  drawCulled(pass: GPURenderPassEncoder, draws: readonly Draw[]): void {
    this.drawLists(pass, this.pipelines.render.culled, 'observer', draws, false);
  }

  /** Draws the sky, the ground and the guides. It comes last, to shade only what is left. */
  drawSurroundings(pass: GPURenderPassEncoder, role: Role): void {
    const { backdrop, beam } = this.pipelines.render;
    const draw = (pipeline: GPURenderPipeline, vertexCount: number): void => {
      pass.setPipeline(pipeline);
      pass.draw(vertexCount);
    };
    pass.setBindGroup(0, this.groups[role]);
    draw(backdrop, 3);
    if (this.color === 'distance') draw(beam, 3);
    if (role === 'observer') this.pipelines.drawFrustum(pass);
  }

  markDrawn(encoder: GPUCommandEncoder, draws: readonly Draw[]): void {
    const { mark } = this.pipelines;
    const layout = mark.getBindGroupLayout(0);
    const { counts, isDrawn } = this.buffers;
    encoder.clearBuffer(isDrawn);
    // `args` are not aligned for binding, so each instance count is copied to where it is.
    const groups = draws.map(({ args, ids }, index) => {
      const offset = index * BINDING_ALIGNMENT;
      encoder.copyBufferToBuffer(args.buffer, args.offset + 4, counts, offset, 4);
      return bind(this.device, layout, [
        { buffer: counts, offset, size: 4 },
        ids,
        { buffer: isDrawn },
      ]);
    });
    const pass = encoder.beginComputePass();
    pass.setPipeline(mark);
    for (const group of groups) {
      pass.setBindGroup(0, group);
      pass.dispatchWorkgroups(Math.ceil(this.scene.count / (64 * MARKS_PER_THREAD)));
    }
    pass.end();
  }

  /** Whether no sample of `draws` is in front of the subject's depth, by an occlusion query. */
  async areHidden(draws: readonly Draw[], depth: GPUTexture): Promise<boolean> {
    const { device } = this;
    const { QUERY_RESOLVE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    const query = device.createQuerySet({ type: 'occlusion', count: 1 });
    const resolved = device.createBuffer({ size: 8, usage: QUERY_RESOLVE | COPY_SRC });
    const staging = device.createBuffer({ size: 8, usage: MAP_READ | COPY_DST });
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginRenderPass({
      colorAttachments: [],
      depthStencilAttachment: { view: depth.createView(), depthReadOnly: true },
      occlusionQuerySet: query,
    });
    pass.beginOcclusionQuery(0);
    this.drawLists(pass, this.pipelines.render.probe, 'subject', draws, false);
    pass.endOcclusionQuery();
    pass.end();
    encoder.resolveQuerySet(query, 0, 1, resolved, 0);
    encoder.copyBufferToBuffer(resolved, 0, staging, 0, 8);
    device.queue.submit([encoder.finish()]);
    await staging.mapAsync(GPUMapMode.READ);
    const [samples] = new BigUint64Array(staging.getMappedRange());
    for (const resource of [query, resolved, staging]) resource.destroy();
    return samples === 0n;
  }

  destroy(): void {
    for (const buffer of Object.values(this.buffers)) buffer.destroy();
  }

  private drawLists(
    pass: GPURenderPassEncoder,
    pipeline: GPURenderPipeline,
    role: Role,
    draws: readonly Draw[],
    isLate: boolean,
  ): void {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, this.groups[role]);
    pass.setVertexBuffer(0, this.buffers.vertices);
    pass.setIndexBuffer(this.buffers.indices, 'uint32');
    for (const draw of draws) {
      const { instances, args } = draw;
      pass.setBindGroup(1, this.groups.draw, [drawInfoOffset(draw, isLate)]);
      pass.setVertexBuffer(1, instances.buffer, instances.offset, instances.size);
      pass.drawIndexedIndirect(args.buffer, args.offset);
    }
  }
}
