import { readBuffer, storageBuffer } from '../../../support/buffers.js';
import { mathSource } from './catalog.js';
import { construct, encode, scalarsOf } from './marshal.js';

/** A reflected WGSL function, and the argument lists to call it with. */
export interface Batch {
  twin: { name: string; arguments: { name: string; type: unknown }[]; returnType: unknown };
  cases: unknown[][];
}

// Arguments come from a buffer, so that the compiler cannot work the results out in advance.
function shaderFor(batches: Batch[]) {
  const branches = batches.map(({ twin }, index) => {
    let count = 0;
    const values = twin.arguments.map(({ type }) =>
      construct(type, () => `inputs[at + ${count++}]`),
    );
    const stores = scalarsOf(twin.returnType, 'result').map(
      (scalar, i) => `outputs[call.z + ${i}] = ${scalar};`,
    );
    return `case ${index}: { let result = ${twin.name}(${values.join()}); ${stores.join(' ')} }`;
  });
  return `${mathSource}
    // The branch, and where its inputs and outputs start.
    @group(0) @binding(0) var<storage> calls: array<vec4u>;
    @group(0) @binding(1) var<storage> inputs: array<f32>;
    @group(0) @binding(2) var<storage, read_write> outputs: array<f32>;

    @compute @workgroup_size(1)
    fn main(@builtin(global_invocation_id) id: vec3u) {
      let call = calls[id.x];
      let at = call.y;
      switch call.x {
        ${branches.join('\n')}
        default: {}
      }
    }`;
}

/** A software adapter's compile time grows much faster than the shader. */
const BATCHES_A_SHADER = 4;

/** Gives the scalars of each result, by batch and by case. */
export async function runTwins(device: GPUDevice, batches: Batch[]): Promise<number[][][]> {
  const results: number[][][] = [];
  for (let at = 0; at < batches.length; at += BATCHES_A_SHADER)
    results.push(...(await runTogether(device, batches.slice(at, at + BATCHES_A_SHADER))));
  return results;
}

async function runTogether(device: GPUDevice, batches: Batch[]): Promise<number[][][]> {
  const calls: number[] = [];
  const inputs: number[] = [];
  let outputCount = 0;
  const ranges = batches.map(({ twin, cases }, branch) => {
    const size = scalarsOf(twin.returnType, '').length;
    return cases.map((values) => {
      calls.push(branch, inputs.length, outputCount, 0);
      twin.arguments.forEach(({ type, name }, i) => inputs.push(...encode(type, values[i], name)));
      outputCount += size;
      return [outputCount - size, outputCount];
    });
  });

  const pipeline = await device.createComputePipelineAsync({
    layout: 'auto',
    compute: { module: device.createShaderModule({ code: shaderFor(batches) }) },
  });
  const buffers = [
    Uint32Array.from(calls),
    Float32Array.from(inputs),
    new Float32Array(outputCount).fill(NaN),
  ].map((data) => storageBuffer(device, data));
  const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(calls.length / 4);
  pass.end();
  device.queue.submit([encoder.finish()]);

  const outputs = Array.from(new Float32Array(await readBuffer(device, buffers[2])));
  buffers.forEach((buffer) => buffer.destroy());
  return ranges.map((cases) => cases.map(([start, end]) => outputs.slice(start, end)));
}
