// Draws a model into a `Renderer`'s targets: by meshlets, or whole. Back faces are culled.
import type { Draw } from 'webgpu-cull';
import type { MeshletModel } from './meshlet-model.js';
import type { DrawBatch, Renderer } from './render.js';

const code = `
  @group(0) @binding(0) var<uniform> view_projection: mat4x4f;
  @group(0) @binding(1) var<storage> matrices: array<mat4x4f>;
  @group(0) @binding(2) var<storage> positions: array<f32>;
  @group(0) @binding(3) var<storage> indices: array<u32>;
  @group(0) @binding(4) var<storage> starts: array<u32>;

  struct Vertex {
    @builtin(position) @invariant position: vec4f,
    @location(0) local: vec3f,
    @location(1) @interpolate(flat, either) id: u32,
  }

  fn place(id: u32, index: u32) -> Vertex {
    let local = vec3f(positions[3 * index], positions[3 * index + 1], positions[3 * index + 2]);
    return Vertex(view_projection * (matrices[id] * vec4f(local, 1)), local, id);
  }

  @vertex fn whole(@builtin(vertex_index) index: u32, @location(0) id: u32) -> Vertex {
    return place(id, index);
  }

  // Corners past the meshlet's last all lie on that one, and cover nothing.
  @vertex fn pulled(@builtin(vertex_index) corner: u32, @location(0) pair: vec2u) -> Vertex {
    return place(pair.x, indices[min(starts[pair.y] + corner, starts[pair.y + 1] - 1)]);
  }

  // The top byte tells an instance's surfaces apart.
  @fragment fn paint(vertex: Vertex) -> @location(0) vec4f {
    let cell = vec3u((vertex.local + 1) * 2.5);
    return unpack4x8unorm(vertex.id | ((128 + cell.x + 5 * cell.y + 25 * cell.z) << 24));
  }`;

export class MeshletRenderer {
  readonly #model: MeshletModel;
  readonly #renderer: Renderer;
  readonly #indices: GPUBuffer;
  readonly #begin: (entryPoint: 'whole' | 'pulled') => DrawBatch['record'];

  constructor(
    device: GPUDevice,
    renderer: Renderer,
    model: MeshletModel,
    matrices: GPUBuffer,
    primitive: GPUPrimitiveState = { cullMode: 'back' },
  ) {
    const { STORAGE, INDEX } = GPUBufferUsage;
    const [positions, indices, starts] = [model.positions, model.indices, model.starts].map(
      (data) => renderer.upload(data, STORAGE | INDEX),
    );
    const module = device.createShaderModule({ code });
    this.#model = model;
    this.#renderer = renderer;
    this.#indices = indices;
    this.#begin = (entryPoint) => {
      const isWhole = entryPoint === 'whole';
      const format = isWhole ? 'uint32' : 'uint32x2';
      const list: GPUVertexBufferLayout = {
        arrayStride: isWhole ? 4 : 8,
        stepMode: 'instance',
        attributes: [{ shaderLocation: 0, offset: 0, format }],
      };
      const pipeline = renderer.pipelineOf({ module, entryPoint, buffers: [list] }, primitive);
      const buffers = [renderer.camera, matrices, positions, ...(isWhole ? [] : [indices, starts])];
      const group = device.createBindGroup({
        layout: pipeline.getBindGroupLayout(0),
        entries: buffers.map((buffer, binding) => ({ binding, resource: { buffer } })),
      });
      return (target) => {
        target.setPipeline(pipeline);
        target.setBindGroup(0, group);
      };
    };
  }

  /** One indirect draw for each. */
  meshlets(draws: readonly Draw[]): DrawBatch {
    const begin = this.#begin('pulled');
    return {
      record(target) {
        begin(target);
        for (const { instances, args } of draws) {
          target.setVertexBuffer(0, instances.buffer, instances.offset, instances.size);
          target.drawIndirect(args.buffer, args.offset);
        }
      },
    };
  }

  /** Every triangle of these instances. */
  whole(ids: ArrayLike<number>): DrawBatch {
    const begin = this.#begin('whole');
    const list = this.#renderer.upload(Uint32Array.from(ids), GPUBufferUsage.VERTEX);
    return {
      record: (target) => {
        begin(target);
        target.setVertexBuffer(0, list);
        target.setIndexBuffer(this.#indices, 'uint32');
        target.drawIndexed(this.#model.indices.length, ids.length);
      },
    };
  }
}
