import { readBuffer, storageBuffer } from '../../test/support/buffers.js';
import { submit } from '../harness.js';
import type { Contender } from '../harness.js';
import { cameraAt } from '../scene.js';
import type { Scene } from '../scene.js';
import { EXPERT_WORKGROUP, expertShader, SCATTER_SHADER, usualShader } from './baseline-shaders.js';
import { checkDrawn, worldBox } from './drawn.js';
import type { Changes } from './motion.js';

const ARGS_WORDS = 5;
const INDEX_COUNT = 0;
const INSTANCE_COUNT = 1;
const FIRST_INSTANCE = 4;
const MOST_WORKGROUPS = 65535;

type Dispatch = (pass: GPUComputePassEncoder) => void;

function kernel(
  device: GPUDevice,
  code: string,
  buffers: GPUBuffer[],
  workgroups: number,
): Dispatch {
  const module = device.createShaderModule({ code });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const bindings = device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: buffers.map((buffer, binding) => ({ binding, resource: { buffer } })),
  });
  const rows = Math.ceil(workgroups / MOST_WORKGROUPS);
  return (pass) => {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindings);
    pass.dispatchWorkgroups(Math.ceil(workgroups / rows), rows);
  };
}

function countByMesh({ meshes, meshIds }: Scene): Uint32Array {
  const counts = new Uint32Array(meshes.length);
  for (const mesh of meshIds) counts[mesh]++;
  return counts;
}

/** Draw arguments with no instances, each with room for all of its mesh's. */
function emptyArgs(scene: Scene, lods: number): Uint32Array {
  const counts = countByMesh(scene);
  const args = new Uint32Array(ARGS_WORDS * counts.length * lods);
  for (
    let draw = 0, first = 0;
    draw < counts.length * lods;
    first += counts[Math.floor(draw++ / lods)]
  ) {
    args[ARGS_WORDS * draw + INDEX_COUNT] = 36;
    args[ARGS_WORDS * draw + FIRST_INSTANCE] = first;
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

/** Eight words a box, mesh by mesh, each mesh padded to whole workgroups. */
function packWorldBoxes(scene: Scene): Uint32Array {
  const lengths = countByMesh(scene).map(
    (count) => Math.ceil(count / EXPERT_WORKGROUP) * EXPERT_WORKGROUP,
  );
  let total = 0;
  const next = lengths.map((length) => {
    const first = total;
    total += length;
    return first;
  });
  const words = new Uint32Array(8 * total).fill(2 ** 32 - 1);
  const floats = new Float32Array(words.buffer);
  next.forEach((first, mesh) => {
    for (let at = first; at < first + lengths[mesh]; at++) words[8 * at + 7] = mesh;
  });
  const box = new Float64Array(6);
  scene.meshIds.forEach((mesh, id) => {
    const at = 8 * next[mesh]++;
    worldBox(scene, id, box);
    words[at + 3] = id;
    for (let axis = 0; axis < 3; axis++) {
      floats[at + axis] = (box[axis + 3] + box[axis]) / 2;
      floats[at + 4 + axis] = (box[axis + 3] - box[axis]) / 2;
    }
  });
  return words;
}

interface BaselineOptions {
  /** Where each LOD but the last ends. */
  readonly distances?: readonly number[];
  /** For the usual kernel, in place of a copy of the scene's. */
  readonly matrices?: GPUBuffer;
}

/** A hand-written culling kernel, with its buffers. */
export class Baseline {
  readonly #device: GPUDevice;
  readonly #scene: Scene;
  readonly #name: string;
  readonly #distances: readonly number[];
  readonly #owned: GPUBuffer[] = [];
  readonly #matrices?: GPUBuffer;
  readonly #camera: GPUBuffer;
  readonly #emptyArgs: GPUBuffer;
  readonly #args: GPUBuffer;
  readonly #visible: GPUBuffer;
  readonly #cull: Dispatch;

  /** Those of the kinds whose instances fit in one binding. */
  static thatFit(
    device: GPUDevice,
    scene: Scene,
    kinds: readonly ('usual' | 'expert')[],
    options: BaselineOptions = {},
  ): Baseline[] {
    const bytes = {
      usual: 64 * scene.count,
      expert: 32 * (scene.count + EXPERT_WORKGROUP * scene.meshes.length),
    };
    return kinds
      .filter((kind) => bytes[kind] <= device.limits.maxStorageBufferBindingSize)
      .map((kind) => new Baseline(device, scene, kind, options));
  }

  private constructor(
    device: GPUDevice,
    scene: Scene,
    kind: 'usual' | 'expert',
    { distances = [], matrices }: BaselineOptions,
  ) {
    const { STORAGE, UNIFORM, INDIRECT, VERTEX } = GPUBufferUsage;
    const upload = (data: ArrayBufferView): GPUBuffer => this.#own(storageBuffer(device, data));
    const lods = distances.length + 1;
    this.#device = device;
    this.#scene = scene;
    this.#distances = distances;
    this.#camera = this.#create(7 * 16, UNIFORM);
    this.#emptyArgs = upload(emptyArgs(scene, lods));
    this.#args = this.#create(this.#emptyArgs.size, STORAGE | INDIRECT);
    this.#visible = this.#create(4 * scene.count * lods, STORAGE | VERTEX);
    const common = [this.#camera, this.#args, this.#visible];
    if (kind === 'usual') {
      this.#name = 'The usual kernel';
      this.#matrices = matrices ?? upload(scene.matrices);
      const inputs = [this.#matrices, upload(scene.meshIds), upload(packBounds(scene))];
      this.#cull = kernel(
        device,
        usualShader(distances),
        [...common, ...inputs],
        Math.ceil(scene.count / 64),
      );
    } else {
      this.#name = "An expert's kernel";
      const boxes = upload(packWorldBoxes(scene));
      this.#cull = kernel(
        device,
        expertShader(distances),
        [...common, boxes],
        boxes.size / 32 / EXPERT_WORKGROUP,
      );
    }
  }

  /** One frame. The usual kernel can start it by uploading and scattering changed matrices. */
  contender(share: number, changes?: Changes): Contender {
    const device = this.#device;
    const scatter = changes && this.#scatterer(changes);
    return {
      name: this.#name,
      run: (frame) =>
        submit(device, (encoder) => {
          device.queue.writeBuffer(this.#camera, 0, cameraAt(share, frame).packed);
          encoder.copyBufferToBuffer(this.#emptyArgs, 0, this.#args, 0, this.#args.size);
          const pass = encoder.beginComputePass();
          scatter?.(pass);
          this.#cull(pass);
          pass.end();
        }),
      settle: () => device.queue.onSubmittedWorkDone(),
      check: async (_, frame) => {
        const args = new Uint32Array(await readBuffer(device, this.#args));
        const visible = new Uint32Array(await readBuffer(device, this.#visible));
        const lods = this.#distances.length + 1;
        const draws = Array.from({ length: args.length / ARGS_WORDS }, (_, draw) => {
          const first = args[ARGS_WORDS * draw + FIRST_INSTANCE];
          const ids = visible.subarray(first, first + args[ARGS_WORDS * draw + INSTANCE_COUNT]);
          return { mesh: Math.floor(draw / lods), lod: draw % lods, ids };
        });
        checkDrawn(this.#scene, cameraAt(share, frame), draws, this.#distances);
      },
    };
  }

  destroy(): void {
    for (const buffer of this.#owned) buffer.destroy();
  }

  #scatterer({ ids, matrices }: Changes): Dispatch {
    const buffers = [ids, matrices].map(({ byteLength }) =>
      this.#create(byteLength, GPUBufferUsage.STORAGE),
    );
    const scatter = kernel(
      this.#device,
      SCATTER_SHADER,
      [...buffers, this.#matrices!],
      Math.ceil(ids.length / 64),
    );
    return (pass) => {
      this.#device.queue.writeBuffer(buffers[0], 0, ids);
      this.#device.queue.writeBuffer(buffers[1], 0, matrices);
      scatter(pass);
    };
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
