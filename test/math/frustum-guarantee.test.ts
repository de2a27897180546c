import { expect, test } from 'vitest';
import frustumModule from '../../shaders/math/frustum.wgsl';
import { link } from '../../src/gpu/wgsl-module.js';
import { Containment, frustum, vec3 } from '../../src/math/index.js';
import { readBuffer, storageBuffer } from '../support/buffers.js';
import { testDevice } from '../support/device.js';
import { LATTICE_FRUSTUM, onPlaneBoxes } from '../support/on-plane.js';
import { createRandom } from '../support/random.js';

const COUNT = 20_000;
const touching = onPlaneBoxes(createRandom(9), COUNT, 'min-max');

/** A WGSL expression in `frustum` and `box`, for each box. */
async function evaluate(expression: string, boxes: Float32Array) {
  const device = await testDevice();
  const code = `${link(frustumModule)}
    @group(0) @binding(0) var<storage> frustum: Frustum;
    @group(0) @binding(1) var<storage> boxes: array<array<array<f32, 3>, 2>>;
    @group(0) @binding(2) var<storage, read_write> results: array<u32>;
    @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
      let box = Aabb(vec3_from_array(boxes[id.x][0]), vec3_from_array(boxes[id.x][1]));
      results[id.x] = u32(${expression});
    }`;
  const module = device.createShaderModule({ code });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const planes = LATTICE_FRUSTUM.planes.flatMap((p) => [...vec3.toArray(p.normal), p.offset]);
  const contents = [Float32Array.from(planes), boxes, new Uint32Array(boxes.length / 6).fill(99)];
  const buffers = contents.map((data) => storageBuffer(device, data));
  const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(boxes.length / 6);
  pass.end();
  device.queue.submit([encoder.finish()]);
  return Array.from(new Uint32Array(await readBuffer(device, buffers[2])));
}

test('the CPU keeps every box that touches a plane (seed 9)', () => {
  const results = Array.from({ length: COUNT }, (_, i) => {
    const [min, max] = [0, 3].map((offset) => vec3.fromArray(touching, 6 * i + offset));
    return frustum.intersectsAabb(LATTICE_FRUSTUM, { min, max });
  });
  expect(new Set(results)).toEqual(new Set([true]));
});

test('WGSL keeps every box that touches a plane, and calls none inside (seed 9)', async () => {
  const results = await evaluate('frustum_containment(frustum, box)', touching);
  expect(new Set(results)).toEqual(new Set([Containment.Intersecting]));
});

test('WGSL keeps the one corner that touches, as a point (seed 9)', async () => {
  const corners = Array.from({ length: 8 }, (_, i) => {
    const corner = `select(box.min, box.max, (vec3u(${i}) & vec3u(1, 2, 4)) != vec3u())`;
    return `frustum_contains_point(frustum, ${corner})`;
  });
  expect(new Set(await evaluate(corners.join(' || '), touching))).toEqual(new Set([1]));
});

test('WGSL keeps a box with a NaN or out of range, unless it is empty', async () => {
  const kept = [NaN, Infinity, 2 ** 41].flatMap((x) => [1e9, 1e9, 1e9, x, 1e9, 1e9]);
  const empty = [Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity, 1, NaN, 0, 0, 0, 0];
  const boxes = Float32Array.from([...kept, ...empty]);
  expect(await evaluate('frustum_classify_aabb(frustum, box)', boxes)).toEqual([0, 0, 0, 6, 6]);
  expect(await evaluate('frustum_containment(frustum, box)', boxes)).toEqual([1, 1, 1, 0, 0]);
});
