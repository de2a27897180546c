import { expect, test } from 'vitest';
import { readBuffer, storageBuffer } from '../support/buffers.js';
import { testDevice } from '../support/device.js';

// Hardware may clear it anyway. The tests of both tunings lean on this where it does not.
test("on a software adapter, the tests' devices do not clear workgroup memory", async () => {
  const device = await testDevice();
  const code = `
@group(0) @binding(0) var<storage, read_write> found: array<u32>;
var<workgroup> left: array<atomic<u32>, 64>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  found[id.x] = atomicExchange(&left[id.x % 64u], 1u);
}`;
  const compute = { module: device.createShaderModule({ code }) };
  const pipeline = device.createComputePipeline({ layout: 'auto', compute });
  const buffer = storageBuffer(device, new Uint32Array(64 * 1024));
  const entries = [{ binding: 0, resource: { buffer } }];
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(1024);
  pass.end();
  device.queue.submit([encoder.finish()]);
  const isDirty = new Uint32Array(await readBuffer(device, buffer)).some((word) => word !== 0);
  expect(isDirty || !device.adapterInfo.isFallbackAdapter).toBe(true);
});
