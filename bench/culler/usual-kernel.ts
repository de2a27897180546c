// The baseline: a mat4 a thread, transform the box, test six planes, one atomic a visible instance.

import type { Frustum } from 'webgpu-cull';
import { readBuffer, storageBuffer } from '../../test/support/buffers.js';
import { submitAndWait } from '../harness.js';
import type { Contender } from '../harness.js';
import { cameraAt } from '../scene.js';
import type { Scene } from '../scene.js';
import { checkDrawn } from './drawn.js';

const WORKGROUP_SIZE = 64;
const ARGS_WORDS = 5;
const [INDEX_COUNT, INSTANCE_COUNT, FIRST_INSTANCE] = [0, 1, 4];

const CULL = `
  struct Bounds { center: vec3f, extents: vec3f }
  struct Args {
    index_count: u32,
    instance_count: atomic<u32>,
    first_index: u32,
    base_vertex: i32,
    first_instance: u32,
  }

  @group(0) @binding(0) var<uniform> planes: array<vec4f, 6>;
  @group(0) @binding(1) var<storage, read> matrices: array<mat4x4f>;
  @group(0) @binding(2) var<storage, read> mesh_ids: array<u32>;
  @group(0) @binding(3) var<storage, read> mesh_bounds: array<Bounds>;
  @group(0) @binding(4) var<storage, read_write> args: array<Args>;
  @group(0) @binding(5) var<storage, read_write> visible: array<u32>;

  fn reaches(plane: vec4f, center: vec3f, extents: vec3f) -> bool {
    return dot(plane.xyz, center) + dot(abs(plane.xyz), extents) >= plane.w;
  }

  @compute @workgroup_size(${WORKGROUP_SIZE})
  fn main(@builtin(global_invocation_id) thread: vec3u) {
    let id = thread.x;
    if (id >= arrayLength(&mesh_ids)) { return; }
    let matrix = matrices[id];
    let mesh = mesh_ids[id];
    let bounds = mesh_bounds[mesh];
    let center = (matrix * vec4f(bounds.center, 1)).xyz;
    let extents = mat3x3f(abs(matrix[0].xyz), abs(matrix[1].xyz), abs(matrix[2].xyz)) * bounds.extents;
    // Unrolled and without branches, which software adapters run faster than a loop.
    if (${[0, 1, 2, 3, 4, 5].map((plane) => `reaches(planes[${plane}], center, extents)`).join(' & ')}) {
      visible[args[mesh].first_instance + atomicAdd(&args[mesh].instance_count, 1u)] = id;
    }
  }`;

/** A change is a mat4 and then its id, padded to a multiple of 16 bytes. */
const CHANGE_WORDS = 20;

const SCATTER = `
  struct Change { matrix: mat4x4f, id: u32 }

  @group(0) @binding(0) var<storage, read> changes: array<Change>;
  @group(0) @binding(1) var<storage, read_write> matrices: array<mat4x4f>;

  @compute @workgroup_size(${WORKGROUP_SIZE})
  fn main(@builtin(global_invocation_id) thread: vec3u) {
    if (thread.x >= arrayLength(&changes)) { return; }
    matrices[changes[thread.x].id] = changes[thread.x].matrix;
  }`;

type Recorder = (encoder: GPUCommandEncoder) => void;

function kernel(device: GPUDevice, code: string, buffers: GPUBuffer[], threads: number): Recorder {
  const module = device.createShaderModule({ code });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const bindings = device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: buffers.map((buffer, binding) => ({ binding, resource: { buffer } })),
  });
  return (encoder) => {
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindings);
    pass.dispatchWorkgroups(Math.ceil(threads / WORKGROUP_SIZE));
    pass.end();
  };
}

/** Draw arguments with no instances, each with room for all of its mesh's. */
function emptyArgs({ meshes, meshIds }: Scene): Uint32Array {
  const counts = new Uint32Array(meshes.length);
  for (const mesh of meshIds) counts[mesh]++;
  const args = new Uint32Array(ARGS_WORDS * meshes.length);
  for (let mesh = 0, first = 0; mesh < meshes.length; first += counts[mesh++]) {
    args[ARGS_WORDS * mesh + INDEX_COUNT] = 36;
    args[ARGS_WORDS * mesh + FIRST_INSTANCE] = first;
  }
  return args;
}

function packBounds({ meshes }: Scene): Float32Array {
  const axes = ['x', 'y', 'z'] as const;
  const records = meshes.flatMap(({ min, max }) =>
    [1, -1].flatMap((sign) => [...axes.map((axis) => (max[axis] + sign * min[axis]) / 2), 0]),
  );
  return new Float32Array(records);
}

function packPlanes({ planes }: Frustum): Float32Array<ArrayBuffer> {
  return new Float32Array(planes.flatMap(({ normal: { x, y, z }, offset }) => [x, y, z, offset]));
}

/** Changed matrices as the one upload that `UsualKernel.scatterer` takes. */
export function packChanges(ids: Uint32Array, matrices: Float32Array): ArrayBuffer {
  const words = new Uint32Array(CHANGE_WORDS * ids.length);
  const floats = new Float32Array(words.buffer);
  ids.forEach((id, at) => {
    floats.set(matrices.subarray(16 * at, 16 * (at + 1)), CHANGE_WORDS * at);
    words[CHANGE_WORDS * at + 16] = id;
  });
  return words.buffer;
}

export class UsualKernel {
  readonly #device: GPUDevice;
  readonly #scene: Scene;
  readonly #owned: GPUBuffer[] = [];
  readonly #matrices: GPUBuffer;
  readonly #planes: GPUBuffer;
  readonly #emptyArgs: GPUBuffer;
  readonly #args: GPUBuffer;
  readonly #visible: GPUBuffer;
  readonly #cull: Recorder;

  /** Gives nothing where the matrices do not fit in one binding. */
  static ifItFits(device: GPUDevice, scene: Scene, matrices?: GPUBuffer): UsualKernel | undefined {
    const fits = scene.matrices.byteLength <= device.limits.maxStorageBufferBindingSize;
    return fits ? new UsualKernel(device, scene, matrices) : undefined;
  }

  private constructor(device: GPUDevice, scene: Scene, matrices?: GPUBuffer) {
    const { STORAGE, UNIFORM, INDIRECT, VERTEX } = GPUBufferUsage;
    const upload = (data: ArrayBufferView): GPUBuffer => this.#own(storageBuffer(device, data));
    this.#device = device;
    this.#scene = scene;
    this.#matrices = matrices ?? upload(scene.matrices);
    this.#planes = this.#create(6 * 16, UNIFORM);
    this.#emptyArgs = upload(emptyArgs(scene));
    this.#args = this.#create(this.#emptyArgs.size, STORAGE | INDIRECT);
    this.#visible = this.#create(4 * scene.count, STORAGE | VERTEX);
    const inputs = [this.#planes, this.#matrices, upload(scene.meshIds), upload(packBounds(scene))];
    this.#cull = kernel(device, CULL, [...inputs, this.#args, this.#visible], scene.count);
  }

  /** Gives a function that uploads `count` packed changes and records their scattering. */
  scatterer(count: number): (encoder: GPUCommandEncoder, changes: ArrayBuffer) => void {
    const buffer = this.#create(4 * CHANGE_WORDS * count, GPUBufferUsage.STORAGE);
    const scatter = kernel(this.#device, SCATTER, [buffer, this.#matrices], count);
    return (encoder, changes) => {
      this.#device.queue.writeBuffer(buffer, 0, changes);
      scatter(encoder);
    };
  }

  /** One frame, which starts with `edit`. */
  contender(share: number, edit?: Recorder): Contender {
    const device = this.#device;
    return {
      name: 'The usual kernel',
      run: (frame) =>
        submitAndWait(device, (encoder) => {
          edit?.(encoder);
          device.queue.writeBuffer(this.#planes, 0, packPlanes(cameraAt(share, frame).frustum));
          encoder.copyBufferToBuffer(this.#emptyArgs, 0, this.#args, 0, this.#args.size);
          this.#cull(encoder);
        }),
      check: async (_, frame) => {
        const args = new Uint32Array(await readBuffer(device, this.#args));
        const visible = new Uint32Array(await readBuffer(device, this.#visible));
        const draws = Array.from(this.#scene.meshes.keys(), (mesh) => {
          const first = args[ARGS_WORDS * mesh + FIRST_INSTANCE];
          return {
            mesh,
            ids: visible.subarray(first, first + args[ARGS_WORDS * mesh + INSTANCE_COUNT]),
          };
        });
        checkDrawn(this.#scene, cameraAt(share, frame).frustum, draws);
      },
    };
  }

  destroy(): void {
    for (const buffer of this.#owned) buffer.destroy();
  }

  #create(size: number, usage: number): GPUBuffer {
    const copies = GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    return this.#own(this.#device.createBuffer({ size, usage: usage | copies }));
  }

  #own(buffer: GPUBuffer): GPUBuffer {
    this.#owned.push(buffer);
    return buffer;
  }
}
