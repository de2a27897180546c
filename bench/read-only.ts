// The floor for a pass over a buffer: a kernel that reads every word and only adds them up.

import { readBuffer } from '../test/support/buffers.js';
import { exactRounds, measure, submitAndWait } from './harness.js';
import type { Contender } from './harness.js';

const WORKGROUP_SIZE = 64;
const TUNING_ROUNDS = 5;

interface Shape {
  /** How many vec4u a thread reads. */
  readonly loads: number;
  /** Whether neighbouring threads read neighbouring vectors, which hardware prefers. */
  readonly interleaved: boolean;
}

const SHAPES: Shape[] = [6, 12, 48, 192].flatMap((loads) =>
  [false, true].map((interleaved) => ({ loads, interleaved })),
);

function shader({ loads, interleaved }: Shape, vectors: number): string {
  const step = interleaved ? WORKGROUP_SIZE : 1;
  const unrolled = [0, 1, 2, 3, 4, 5].map((load) => `data[at + ${load * step}u]`).join(' + ');
  return `
    @group(0) @binding(0) var<storage, read> data: array<vec4u, ${vectors}>;
    @group(0) @binding(1) var<storage, read_write> sums: array<u32>;

    @compute @workgroup_size(${WORKGROUP_SIZE})
    fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
      var at = group.x * ${WORKGROUP_SIZE * loads}u + lane * ${interleaved ? 1 : loads}u;
      var sum = vec4u();
      for (var load = 0u; load < ${loads}u; load += 6u) {
        sum += ${unrolled};
        at += ${6 * step}u;
      }
      sums[group.x * ${WORKGROUP_SIZE}u + lane] = sum.x + sum.y + sum.z + sum.w;
    }`;
}

const checksum = (words: Uint32Array): number => words.reduce((sum, word) => (sum + word) >>> 0, 0);

function reader(device: GPUDevice, data: Float32Array, shape: Shape, repeats: number): Reader {
  // Padded with zeros to whole workgroups, which spares the kernel a test of the end.
  const groupBytes = 16 * shape.loads * WORKGROUP_SIZE;
  const groups = Math.ceil(data.byteLength / groupBytes);
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
  const input = device.createBuffer({ size: groups * groupBytes, usage });
  const sums = device.createBuffer({ size: 4 * groups * WORKGROUP_SIZE, usage });
  device.queue.writeBuffer(input, 0, data.buffer, data.byteOffset, data.byteLength);
  const module = device.createShaderModule({ code: shader(shape, input.size / 16) });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const bindings = device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: [input, sums].map((buffer, binding) => ({ binding, resource: { buffer } })),
  });
  const order = shape.interleaved ? 'interleaved' : 'consecutive';
  return {
    name: `Only read the bytes (${shape.loads} ${order} vec4 a thread)`,
    run: () =>
      submitAndWait(device, (encoder) => {
        for (let repeat = 0; repeat < repeats; repeat++) {
          const pass = encoder.beginComputePass();
          pass.setPipeline(pipeline);
          pass.setBindGroup(0, bindings);
          pass.dispatchWorkgroups(groups);
          pass.end();
        }
      }),
    async check() {
      const expected = checksum(new Uint32Array(data.buffer, data.byteOffset, data.length));
      const actual = checksum(new Uint32Array(await readBuffer(device, sums)));
      if (actual !== expected) throw new Error(`the checksum is ${actual}, not ${expected}`);
    },
    destroy() {
      input.destroy();
      sums.destroy();
    },
  };
}

export interface Reader extends Contender {
  destroy(): void;
}

/** The fastest of several shapes of that kernel on this adapter. A run has `repeats` passes. */
export async function tunedReader(
  device: GPUDevice,
  data: Float32Array,
  repeats: number,
): Promise<Reader> {
  const readers = SHAPES.map((shape) => reader(device, data, shape, repeats));
  const medians = (await measure({ contenders: readers }, exactRounds(TUNING_ROUNDS, 3))).map(
    ({ median }) => median,
  );
  const [fastest] = readers.splice(medians.indexOf(Math.min(...medians)), 1);
  for (const slower of readers) slower.destroy();
  return fastest;
}
