// A small renderer for tests and benchmarks. A pixel's colour is the id that was drawn there.

import type { BufferRange, Draw, Mesh } from '../../src/culler/types.js';

// Corner i of the box has x, y and z in bits 0, 1 and 2. The quad is the same, with z = 0.
const sign = (corner: number, bit: number): number => ((corner >> bit) & 1) * 2 - 1;
const BOX = Array.from({ length: 8 }, (_, i) => [sign(i, 0), sign(i, 1), sign(i, 2)]);
const QUAD = BOX.slice(0, 4).map(([x, y]) => [x, y, 0]);
// prettier-ignore
const BOX_INDICES = [
  0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
  2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5,
];
const QUAD_INDICES = [0, 1, 2, 1, 3, 2];
const INDICES = [...BOX_INDICES, ...QUAD_INDICES];
const VERTICES = [
  ...BOX,
  ...QUAD,
  ...BOX_INDICES.map((index) => BOX[index]),
  ...QUAD_INDICES.map((index) => QUAD[index]),
];

const boundsOf = (z: number) => ({ min: { x: -1, y: -1, z: -z }, max: { x: 1, y: 1, z } });

/** The meshes that the renderer holds. They reach from -1 to 1, and both sides are drawn. */
export const shapes = {
  box: { bounds: boundsOf(1), lods: [{ indexCount: 36 }] },
  quad: { bounds: boundsOf(0), lods: [{ indexCount: 6, firstIndex: 36, baseVertex: 8 }] },
  unindexedBox: { bounds: boundsOf(1), lods: [{ vertexCount: 36, firstVertex: 12 }] },
  unindexedQuad: { bounds: boundsOf(0), lods: [{ vertexCount: 6, firstVertex: 48 }] },
} satisfies Record<string, Mesh>;

export interface RendererOptions {
  /** Default 256, as is `height`. */
  readonly width?: number;
  readonly height?: number;
  /** Default `'depth32float'`. */
  readonly depthFormat?: GPUTextureFormat;
  /** Clears to 0 and keeps the greater depth. */
  readonly reversedDepth?: boolean;
  /** With 4, pixels on edges are blends that stand for no id. */
  readonly sampleCount?: 1 | 4;
  /** Blends everything and writes no depth, so that the image shows the order of the draws. */
  readonly transparent?: boolean;
}

export interface IndirectOptions {
  /** How the draws' ranges are bound. `'storage'` needs a core device. Default `'vertex'`. */
  readonly use?: 'vertex' | 'storage';
  /** For a view that outputs ids, every id's matrix. Leave it out if the view outputs matrices. */
  readonly matrixBuffer?: GPUBuffer;
}

export interface PassOptions {
  /** Draws over the colour and depth that are there, instead of clearing them. */
  readonly load?: boolean;
  readonly viewport?: { x?: number; y?: number; width: number; height: number };
}

type DrawEncoder = GPURenderPassEncoder | GPURenderBundleEncoder;

/** Something to draw in a pass. */
export interface Batch {
  /** Work that must come before the pass. */
  prepare?(encoder: GPUCommandEncoder): void;
  record(pass: GPURenderPassEncoder): void;
}

/** A batch that can also go in a render bundle. */
export interface DrawBatch extends Batch {
  record(target: DrawEncoder): void;
}

const COLOR_FORMAT = 'rgba8unorm';
const MATRIX_BYTES = 64;
const MATRICES_A_ROW = 1024;

const ID_ATTRIBUTE = '@location(1) id: u32';
const INSTANCE_INDEX = '@builtin(instance_index) instance: u32';
const STORAGE_IDS = '@group(1) @binding(1) var<storage> ids: array<u32>;';
const STORAGE_MATRICES = '@group(1) @binding(0) var<storage> matrices: array<mat4x4f>;';
const COLUMNS = [0, 1, 2, 3];

/** The ways for a vertex to find its `id` and `model`, and how many instance buffers each takes. */
const INPUTS = {
  vertexMatrices: {
    buffers: 2,
    bindings: '',
    parameters: [ID_ATTRIBUTE, ...COLUMNS.map((i) => `@location(${i + 2}) c${i}: vec4f`)].join(),
    fetch: 'let model = mat4x4f(c0, c1, c2, c3);',
  },
  vertexIds: {
    buffers: 1,
    bindings: STORAGE_MATRICES,
    parameters: ID_ATTRIBUTE,
    fetch: 'let model = matrices[id];',
  },
  vertexIdsFromTexture: {
    buffers: 1,
    bindings: '@group(1) @binding(0) var matrices: texture_2d<f32>;',
    parameters: ID_ATTRIBUTE,
    fetch: `let at = vec2u(id % ${MATRICES_A_ROW} * 4, id / ${MATRICES_A_ROW});
      let model = mat4x4f(${COLUMNS.map((i) => `textureLoad(matrices, at + vec2u(${i}, 0), 0)`).join()});`,
  },
  storageMatrices: {
    buffers: 0,
    bindings: STORAGE_MATRICES + STORAGE_IDS,
    parameters: INSTANCE_INDEX,
    fetch: 'let id = ids[instance]; let model = matrices[instance];',
  },
  storageIds: {
    buffers: 0,
    bindings: STORAGE_MATRICES + STORAGE_IDS,
    parameters: INSTANCE_INDEX,
    fetch: 'let id = ids[instance]; let model = matrices[id];',
  },
};
type Input = keyof typeof INPUTS;

const VERTEX_LAYOUTS: GPUVertexBufferLayout[] = [
  { arrayStride: 12, attributes: [{ shaderLocation: 0, offset: 0, format: 'float32x3' }] },
  {
    arrayStride: 4,
    stepMode: 'instance',
    attributes: [{ shaderLocation: 1, offset: 0, format: 'uint32' }],
  },
  {
    arrayStride: MATRIX_BYTES,
    stepMode: 'instance',
    attributes: COLUMNS.map((i) => ({
      shaderLocation: i + 2,
      offset: i * 16,
      format: 'float32x4',
    })),
  },
];

const shaderFor = ({ bindings, parameters, fetch }: (typeof INPUTS)[Input]): string => `
  @group(0) @binding(0) var<uniform> view_projection: mat4x4f;
  ${bindings}

  struct Vertex {
    // Invariant, so that every pipeline covers the same pixels.
    @builtin(position) @invariant position: vec4f,
    @location(0) @interpolate(flat, either) id: u32,
  }

  @vertex fn place(@location(0) position: vec3f, ${parameters}) -> Vertex {
    ${fetch}
    return Vertex(view_projection * (model * vec4f(position, 1)), id);
  }

  @fragment fn paint(vertex: Vertex) -> @location(0) vec4f {
    return unpack4x8unorm(vertex.id | 0xff000000);
  }`;

/** The ids that show in an image, ascending. The background is 0. */
export function idsInImage(pixels: Uint32Array): number[] {
  const colors = [...new Set(pixels)].filter((color) => color !== 0);
  return colors.map((color) => color & 0xffffff).toSorted((a, b) => a - b);
}

export const differingPixels = (a: Uint32Array, b: Uint32Array): number =>
  a.filter((pixel, index) => pixel !== b[index]).length;

/** Draws `shapes` into a colour and a depth texture of its own. Ids go up to 2^24 - 1. */
export class Renderer {
  readonly width: number;
  readonly height: number;
  /** Has `TEXTURE_BINDING` usage. */
  readonly depthTexture: GPUTexture;
  /** The view-projection matrix, as a uniform. */
  readonly camera: GPUBuffer;
  readonly #device: GPUDevice;
  readonly #reversedDepth: boolean;
  readonly #transparent: boolean;
  readonly #image: GPUTexture;
  readonly #samples?: GPUTexture;
  readonly #vertices: GPUBuffer;
  readonly #indices: GPUBuffer;
  readonly #pipelines = new Map<Input, GPURenderPipeline>();
  readonly #owned: { destroy(): void }[] = [];

  constructor(device: GPUDevice, options: RendererOptions = {}) {
    const { width = 256, height = 256, depthFormat = 'depth32float', sampleCount = 1 } = options;
    const { RENDER_ATTACHMENT, TEXTURE_BINDING, COPY_SRC } = GPUTextureUsage;
    this.width = width;
    this.height = height;
    this.#device = device;
    this.#reversedDepth = options.reversedDepth ?? false;
    this.#transparent = options.transparent ?? false;

    const target = (format: GPUTextureFormat, samples: number, usage: number): GPUTexture =>
      this.#texture({
        size: [width, height],
        format,
        sampleCount: samples,
        usage: usage | RENDER_ATTACHMENT,
      });
    this.depthTexture = target(depthFormat, sampleCount, TEXTURE_BINDING);
    this.#image = target(COLOR_FORMAT, 1, COPY_SRC);
    if (sampleCount > 1) this.#samples = target(COLOR_FORMAT, sampleCount, 0);
    this.camera = this.upload(new Float32Array(16), GPUBufferUsage.UNIFORM);
    this.#vertices = this.upload(new Float32Array(VERTICES.flat()), GPUBufferUsage.VERTEX);
    this.#indices = this.upload(new Uint16Array(INDICES), GPUBufferUsage.INDEX);
  }

  /** Goes through the queue, so all passes of one submit have the same camera. */
  setCamera(viewProjection: ArrayLike<number>): void {
    this.#device.queue.writeBuffer(this.camera, 0, Float32Array.from(viewProjection));
  }

  /** A copy of these instances, drawn at their finest LOD with no culler. `ids` picks some. */
  unculled(
    meshes: readonly Mesh[],
    instances: { matrices: ArrayLike<number>; meshIds?: ArrayLike<number> },
    ids: Iterable<number> = Array.from({ length: instances.matrices.length / 16 }).keys(),
  ): DrawBatch {
    const idsOfMesh = meshes.map((): number[] => []);
    for (const id of ids) idsOfMesh[instances.meshIds?.[id] ?? 0].push(id);
    const sorted = Uint32Array.from(idsOfMesh.flat());
    const matrices = new Float32Array(sorted.length * 16);
    for (let i = 0; i < matrices.length; i++)
      matrices[i] = instances.matrices[sorted[i >> 4] * 16 + (i & 15)];
    const buffers = [sorted, matrices].map((data) => this.upload(data, GPUBufferUsage.VERTEX));
    const begin = this.#beginning('vertexMatrices');
    return {
      record: (target) => {
        begin(target);
        buffers.forEach((buffer, index) => target.setVertexBuffer(index + 1, buffer));
        let first = 0;
        idsOfMesh.forEach(({ length }, mesh) => {
          const { indexCount, firstIndex, baseVertex, vertexCount, firstVertex } =
            meshes[mesh].lods[0];
          if (length === 0) return;
          if (vertexCount !== undefined) target.draw(vertexCount, length, firstVertex ?? 0, first);
          else target.drawIndexed(indexCount!, length, firstIndex ?? 0, baseVertex ?? 0, first);
          first += length;
        });
      },
    };
  }

  /** Indirect draws, at their present offsets: make the batch again when `drawsVersion` rises. */
  indirect(
    draws: readonly Draw[],
    { use = 'vertex', matrixBuffer }: IndirectOptions = {},
  ): DrawBatch {
    // A compatibility device has no storage buffers in the vertex stage, but it has textures.
    const needsTexture =
      matrixBuffer && use === 'vertex' && !this.#device.features.has('core-features-and-limits');
    const copy = needsTexture ? this.#matrixTexture(matrixBuffer) : undefined;
    const input: Input = copy
      ? 'vertexIdsFromTexture'
      : `${use}${matrixBuffer ? 'Ids' : 'Matrices'}`;
    const begin = this.#beginning(input);
    const table = copy?.view ?? (matrixBuffer && { buffer: matrixBuffer });
    const tableGroup = table && use === 'vertex' ? this.#bindGroup(input, 1, [table]) : undefined;

    const steps = draws.map(({ indexed, args, ids, instances }) => {
      const ranges: BufferRange[] = (table ? [instances] : [ids, instances]).map((range) => ({
        ...range,
      }));
      const group =
        use === 'storage' ? this.#bindGroup(input, 1, [table ?? instances, ranges[0]]) : tableGroup;
      return { indexed, args, group, vertexRanges: use === 'vertex' ? ranges : [] };
    });
    return {
      prepare: copy?.refresh,
      record: (target) => {
        begin(target);
        for (const { indexed, args, group, vertexRanges } of steps) {
          if (group) target.setBindGroup(1, group);
          vertexRanges.forEach(({ buffer, offset, size }, index) =>
            target.setVertexBuffer(index + 1, buffer, offset, size),
          );
          if (indexed) target.drawIndexedIndirect(args.buffer, args.offset);
          else target.drawIndirect(args.buffer, args.offset);
        }
      },
    };
  }

  /** Records a batch once, into a render bundle. */
  bundle(batch: DrawBatch): Batch {
    const { format, sampleCount } = this.depthTexture;
    const encoder = this.#device.createRenderBundleEncoder({
      colorFormats: [COLOR_FORMAT],
      depthStencilFormat: format,
      sampleCount,
    });
    batch.record(encoder);
    const bundle = encoder.finish();
    return {
      prepare: (commands) => batch.prepare?.(commands),
      record: (pass) => pass.executeBundles([bundle]),
    };
  }

  /** Records one render pass. With no batches it only clears. */
  pass(
    encoder: GPUCommandEncoder,
    batches: readonly Batch[],
    { load, viewport }: PassOptions = {},
  ): void {
    for (const batch of batches) batch.prepare?.(encoder);
    const loadOp = load ? 'load' : 'clear';
    const hasStencil = this.depthTexture.format.includes('stencil');
    const pass = encoder.beginRenderPass({
      colorAttachments: [
        {
          view: (this.#samples ?? this.#image).createView(),
          ...(this.#samples && { resolveTarget: this.#image.createView() }),
          loadOp,
          storeOp: 'store',
        },
      ],
      depthStencilAttachment: {
        view: this.depthTexture.createView(),
        depthClearValue: this.#reversedDepth ? 0 : 1,
        depthLoadOp: loadOp,
        depthStoreOp: 'store',
        ...(hasStencil && { stencilLoadOp: loadOp, stencilStoreOp: 'store' }),
      },
    });
    if (viewport)
      pass.setViewport(viewport.x ?? 0, viewport.y ?? 0, viewport.width, viewport.height, 0, 1);
    pass.setBlendConstant([0.5, 0.5, 0.5, 0.5]);
    for (const batch of batches) batch.record(pass);
    pass.end();
  }

  /** One RGBA word a pixel, in rows from the top, after all work submitted so far. */
  async readPixels(): Promise<Uint32Array> {
    const { width, height } = this;
    const rowWords = Math.ceil(width / 64) * 64;
    const buffer = this.#device.createBuffer({
      size: rowWords * 4 * height,
      usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST,
    });
    const encoder = this.#device.createCommandEncoder();
    encoder.copyTextureToBuffer({ texture: this.#image }, { buffer, bytesPerRow: rowWords * 4 }, [
      width,
      height,
    ]);
    this.#device.queue.submit([encoder.finish()]);
    await buffer.mapAsync(GPUMapMode.READ);
    const padded = new Uint32Array(buffer.getMappedRange());
    const pixels = new Uint32Array(width * height);
    for (let y = 0; y < height; y++)
      pixels.set(padded.subarray(y * rowWords, y * rowWords + width), y * width);
    buffer.destroy();
    return pixels;
  }

  /** For these targets. The module's one fragment function paints. */
  pipelineOf(vertex: GPUVertexState, primitive?: GPUPrimitiveState): GPURenderPipeline {
    const mix: GPUBlendComponent = { srcFactor: 'constant', dstFactor: 'one-minus-constant' };
    const blend = this.#transparent ? { color: mix, alpha: {} } : undefined;
    return this.#device.createRenderPipeline({
      layout: 'auto',
      vertex,
      primitive,
      fragment: { module: vertex.module, targets: [{ format: COLOR_FORMAT, blend }] },
      depthStencil: {
        format: this.depthTexture.format,
        depthWriteEnabled: !this.#transparent,
        depthCompare: this.#reversedDepth ? 'greater' : 'less',
      },
      multisample: { count: this.depthTexture.sampleCount },
    });
  }

  /** Frees the textures and every batch. */
  destroy(): void {
    for (const resource of this.#owned.splice(0)) resource.destroy();
  }

  /** A buffer that is freed with the renderer. */
  upload(
    data: Float32Array<ArrayBuffer> | Uint32Array<ArrayBuffer> | Uint16Array<ArrayBuffer>,
    usage: number,
  ): GPUBuffer {
    const buffer = this.#device.createBuffer({
      size: data.byteLength,
      usage: usage | GPUBufferUsage.COPY_DST,
    });
    this.#device.queue.writeBuffer(buffer, 0, data);
    this.#owned.push(buffer);
    return buffer;
  }

  #texture(descriptor: GPUTextureDescriptor): GPUTexture {
    const texture = this.#device.createTexture(descriptor);
    this.#owned.push(texture);
    return texture;
  }

  /** A texture with a column of a matrix in each texel, and the copy that brings it up to date. */
  #matrixTexture(buffer: GPUBuffer) {
    const count = Math.floor(buffer.size / MATRIX_BYTES);
    const fullRows = Math.floor(count / MATRICES_A_ROW);
    const rest = count % MATRICES_A_ROW;
    const bytesPerRow = MATRICES_A_ROW * MATRIX_BYTES;
    const texture = this.#texture({
      size: [MATRICES_A_ROW * 4, Math.ceil(count / MATRICES_A_ROW)],
      format: 'rgba32float',
      usage: GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST,
    });
    const refresh = (encoder: GPUCommandEncoder): void => {
      const copy = (row: number, size: number[]): void =>
        encoder.copyBufferToTexture(
          { buffer, offset: row * bytesPerRow, bytesPerRow },
          { texture, origin: [0, row] },
          size,
        );
      if (fullRows > 0) copy(0, [MATRICES_A_ROW * 4, fullRows]);
      if (rest > 0) copy(fullRows, [rest * 4, 1]);
    };
    return { view: texture.createView(), refresh };
  }

  #pipeline(input: Input): GPURenderPipeline {
    const known = this.#pipelines.get(input);
    if (known) return known;
    const module = this.#device.createShaderModule({ code: shaderFor(INPUTS[input]) });
    const buffers = VERTEX_LAYOUTS.slice(0, INPUTS[input].buffers + 1);
    const pipeline = this.pipelineOf({ module, buffers });
    this.#pipelines.set(input, pipeline);
    return pipeline;
  }

  #bindGroup(input: Input, group: number, resources: GPUBindingResource[]): GPUBindGroup {
    return this.#device.createBindGroup({
      layout: this.#pipeline(input).getBindGroupLayout(group),
      entries: resources.map((resource, binding) => ({ binding, resource })),
    });
  }

  /** Sets the state that all draws of a batch share. */
  #beginning(input: Input): (target: DrawEncoder) => void {
    const camera = this.#bindGroup(input, 0, [{ buffer: this.camera }]);
    return (target) => {
      target.setPipeline(this.#pipeline(input));
      target.setBindGroup(0, camera);
      target.setVertexBuffer(0, this.#vertices);
      target.setIndexBuffer(this.#indices, 'uint16');
    };
  }
}
