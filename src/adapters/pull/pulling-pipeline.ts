import type { Draw } from '../../index.js';
import type { IdRange } from '../core/driven-ranges.js';
import { areAlike } from '../core/shapes.js';
import type { InstanceTexture } from './instance-texture.js';
import { pullingShader } from './pulling-shader.js';

export type DrawEncoder = GPURenderPassEncoder | GPURenderBundleEncoder;

/** What an engine made one of its pipelines from. */
export interface PipelineRecipe {
  readonly descriptor: GPURenderPipelineDescriptor;
  readonly groupLayouts: readonly GPUBindGroupLayout[];
  readonly vertexCode: string;
}

interface Bound {
  readonly textures: readonly InstanceTexture[];
  readonly bindGroup: GPUBindGroup;
}

/** An engine's pipeline, but for its instances, which come from a list of ids. It binds as the original does. */
export class PullingPipeline {
  /** The vertex buffers that it reads from textures. */
  readonly pulled: readonly { readonly slot: number; readonly stride: number }[];
  /** The slot and the bind group that it takes for itself. */
  readonly idSlot: number;
  readonly group: number;
  readonly #device: GPUDevice;
  readonly #layout: GPUBindGroupLayout;
  readonly #descriptor: GPURenderPipelineDescriptor;
  #pipeline?: GPURenderPipeline;
  readonly #bound = new WeakMap<IdRange, Bound>();

  /** Nothing if the original leaves no room for what it adds, or cannot be read. */
  static from(device: GPUDevice, recipe: PipelineRecipe): PullingPipeline | undefined {
    const buffers = [...(recipe.descriptor.vertex.buffers ?? [])] as GPUVertexBufferLayout[];
    const pulled = buffers.filter(({ stepMode }) => stepMode === 'instance');
    const locations = buffers.flatMap(({ attributes }) =>
      [...attributes].map((one) => one.shaderLocation),
    );
    const idLocation =
      pulled.length > 0
        ? [...pulled[0].attributes][0].shaderLocation
        : Math.max(-1, ...locations) + 1;
    const idSlot = pulled.length > 0 ? buffers.indexOf(pulled[0]) : buffers.length;
    const group = recipe.groupLayouts.length;
    const { maxVertexAttributes, maxVertexBuffers, maxBindGroups } = device.limits;
    if (idLocation >= maxVertexAttributes || idSlot >= maxVertexBuffers || group >= maxBindGroups)
      return undefined;
    const code = pullingShader(recipe.vertexCode, pulled, group, idLocation);
    if (!code) return undefined;
    return new PullingPipeline(device, recipe, buffers, code, { idSlot, idLocation });
  }

  private constructor(
    device: GPUDevice,
    { descriptor, groupLayouts }: PipelineRecipe,
    original: readonly GPUVertexBufferLayout[],
    code: string,
    { idSlot, idLocation }: { idSlot: number; idLocation: number },
  ) {
    const label = `${descriptor.label}, culled`;
    const visibility = GPUShaderStage.VERTEX;
    this.#device = device;
    this.idSlot = idSlot;
    this.group = groupLayouts.length;
    this.pulled = original.flatMap(({ stepMode, arrayStride: stride }, slot) =>
      stepMode === 'instance' ? { slot, stride } : [],
    );
    this.#layout = device.createBindGroupLayout({
      label,
      entries: [
        { binding: 0, visibility, buffer: {} },
        ...this.pulled.map((_, index): GPUBindGroupLayoutEntry => ({
          binding: index + 1,
          visibility,
          texture: { sampleType: 'uint' },
        })),
      ],
    });
    const buffers = original.map((layout) => (layout.stepMode === 'instance' ? null : layout));
    const id: GPUVertexAttribute = { shaderLocation: idLocation, offset: 0, format: 'uint32' };
    buffers[idSlot] = { arrayStride: 4, stepMode: 'instance', attributes: [id] };
    this.#descriptor = {
      ...descriptor,
      label,
      layout: device.createPipelineLayout({ bindGroupLayouts: [...groupLayouts, this.#layout] }),
      vertex: { ...descriptor.vertex, module: device.createShaderModule({ label, code }), buffers },
    };
  }

  /** It is compiled now, unless `compile` has done that. */
  get pipeline(): GPURenderPipeline {
    this.#pipeline ??= this.#device.createRenderPipeline(this.#descriptor);
    return this.#pipeline;
  }

  async compile(): Promise<void> {
    this.#pipeline = await this.#device.createRenderPipelineAsync(this.#descriptor);
  }

  /** `textures` has one for each of `pulled`. The bind group is made again only when they change. */
  bindGroup(range: IdRange, textures: readonly InstanceTexture[]): GPUBindGroup {
    const known = this.#bound.get(range);
    if (known && areAlike(known.textures, textures, Object.is)) return known.bindGroup;
    const resources = [{ buffer: range.uniform }, ...textures.map(({ resource }) => resource)];
    const entries = resources.map((resource, binding) => ({ binding, resource }));
    const label = 'webgpu-cull';
    const bindGroup = this.#device.createBindGroup({ label, layout: this.#layout, entries });
    this.#bound.set(range, { textures, bindGroup });
    return bindGroup;
  }

  /** All that the original needs must be set. */
  draw(encoder: DrawEncoder, bindGroup: GPUBindGroup, draws: readonly Draw[]): void {
    encoder.setBindGroup(this.group, bindGroup);
    for (const { ids, args, indexed, indices } of draws) {
      if (indices) encoder.setIndexBuffer(indices.buffer, 'uint32');
      encoder.setVertexBuffer(this.idSlot, ids.buffer, ids.offset, ids.size);
      if (indexed) encoder.drawIndexedIndirect(args.buffer, args.offset);
      else encoder.drawIndirect(args.buffer, args.offset);
    }
  }
}
