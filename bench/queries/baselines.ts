// Other ways to find the closest box. Each gives a plain distance for each probe, or Infinity.

import type { BVHNode } from 'bvh.js';
import { readBuffer, storageBuffer } from '../../test/support/buffers.js';
import { submitAndWait } from '../harness.js';
import type { Bvh } from './world.js';

/** Points are three numbers. Rays are an origin and a unit direction with no zero in it. */
export type ProbeKind = 'points' | 'rays';
export const PROBE_NUMBERS = { points: 3, rays: 6 };

/** On the GPU, a workgroup tries this many probes on this many boxes. */
export const GPU_SAMPLE = 64;
const CHUNK = 2048;
const INFINITY_BITS = 0x7f800000;

function eachProbe(
  kind: ProbeKind,
  probes: Float32Array,
  find: (probe: Float32Array) => number,
): Float64Array {
  const size = PROBE_NUMBERS[kind];
  return Float64Array.from({ length: probes.length / size }, (_, at) =>
    find(probes.subarray(size * at, size * (at + 1))),
  );
}

// Both scans leave a box as soon as one axis rules it out.
function scanForPoint(boxes: Float32Array, point: Float32Array): number {
  let best = Infinity;
  for (let at = 0; at < boxes.length; at += 6) {
    let sum = 0;
    for (let axis = 0; axis < 3 && sum < best; axis++) {
      const under = boxes[at + axis] - point[axis];
      const over = point[axis] - boxes[at + axis + 3];
      const gap = (under + Math.abs(under) + over + Math.abs(over)) / 2;
      sum += gap * gap;
    }
    if (sum < best) best = sum;
  }
  return Math.sqrt(best);
}

function scanForRay(boxes: Float32Array, ray: Float32Array): number {
  const inverse = Float64Array.from(ray.subarray(3), (part) => 1 / part);
  let best = Infinity;
  for (let at = 0; at < boxes.length; at += 6) {
    let enter = 0;
    let exit = best;
    for (let axis = 0; axis < 3 && enter <= exit; axis++) {
      const flip = inverse[axis] < 0 ? 3 : 0;
      const near = (boxes[at + axis + flip] - ray[axis]) * inverse[axis];
      const far = (boxes[at + axis + 3 - flip] - ray[axis]) * inverse[axis];
      if (near > enter) enter = near;
      if (far < exit) exit = far;
    }
    if (enter <= exit) best = enter;
  }
  return best;
}

export function scanOnCpu(
  kind: ProbeKind,
  boxes: Float32Array,
  probes: Float32Array,
): Float64Array {
  const scan = kind === 'points' ? scanForPoint : scanForRay;
  return eachProbe(kind, probes, (probe) => scan(boxes, probe));
}

/** bvh.js has no first-hit query: `rayIntersections` lists every hit. This walks its tree instead. */
function firstHit(bvh: Bvh, ray: Float32Array): number {
  const inverse = [1 / ray[3], 1 / ray[4], 1 / ray[5]];
  let best = Infinity;
  const entry = ({ box }: BVHNode<object, number>): number => {
    let enter = 0;
    let exit = Infinity;
    for (let axis = 0; axis < 3; axis++) {
      const flip = inverse[axis] < 0 ? 1 : 0;
      enter = Math.max(enter, (box[2 * axis + flip] - ray[axis]) * inverse[axis]);
      exit = Math.min(exit, (box[2 * axis + 1 - flip] - ray[axis]) * inverse[axis]);
    }
    return enter <= exit ? enter : Infinity;
  };
  const visit = (node: BVHNode<object, number>, distance: number): void => {
    if (distance >= best) return;
    if (node.object !== undefined) {
      best = distance;
      return;
    }
    const left = entry(node.left!);
    const right = entry(node.right!);
    visit(left <= right ? node.left! : node.right!, Math.min(left, right));
    visit(left <= right ? node.right! : node.left!, Math.max(left, right));
  };
  visit(bvh.root, entry(bvh.root));
  return best;
}

export function searchBvh(kind: ProbeKind, bvh: Bvh, probes: Float32Array): Float64Array {
  return eachProbe(kind, probes, (probe) =>
    kind === 'points' ? bvh.closestPointToPoint(probe) : firstHit(bvh, probe),
  );
}

// The threads of a workgroup read the same box at the same time, and only the minimum is read back.
const scanShader = (kind: ProbeKind): string => `
  @group(0) @binding(0) var<storage> boxes: array<f32>;
  @group(0) @binding(1) var<storage> probes: array<f32>;
  @group(0) @binding(2) var<storage, read_write> closest: array<atomic<u32>>;

  const RAYS = ${kind === 'rays'};
  const FAR = 1e30f;

  fn probe_part(at: u32) -> vec3f { return vec3f(probes[at], probes[at + 1], probes[at + 2]); }
  fn corner(at: u32) -> vec3f { return vec3f(boxes[at], boxes[at + 1], boxes[at + 2]); }

  @compute @workgroup_size(${GPU_SAMPLE})
  fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) probe: u32) {
    let origin = probe_part(probe * ${PROBE_NUMBERS[kind]});
    var inverse = vec3f();
    if RAYS { inverse = 1.0 / probe_part(probe * 6 + 3); }
    let end = min((group.x + 1) * ${6 * CHUNK}, arrayLength(&boxes));
    var best = FAR;
    for (var at = group.x * ${6 * CHUNK}; at < end; at += 6) {
      let low = corner(at) - origin;
      let high = corner(at + 3) - origin;
      if RAYS {
        let near = min(low * inverse, high * inverse);
        let far = max(low * inverse, high * inverse);
        let enter = max(max(near.x, near.y), max(near.z, 0.0));
        best = select(best, enter, enter <= min(min(far.x, far.y), min(far.z, best)));
      } else {
        let gap = max(max(low, -high), vec3f());
        best = min(best, dot(gap, gap));
      }
    }
    if best < FAR { atomicMin(&closest[probe], bitcast<u32>(abs(select(sqrt(best), best, RAYS)))); }
  }`;

/** For the first `GPU_SAMPLE` probes. */
export function gpuScanner(
  device: GPUDevice,
  kind: ProbeKind,
  boxes: Float32Array,
  probes: Float32Array,
): { scan(): Promise<Float32Array>; destroy(): void } {
  const misses = new Uint32Array(GPU_SAMPLE).fill(INFINITY_BITS);
  const buffers = [boxes, probes, misses].map((data) => storageBuffer(device, data));
  const module = device.createShaderModule({ code: scanShader(kind) });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const bindGroup = device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: buffers.map((buffer, binding) => ({ binding, resource: { buffer } })),
  });
  return {
    async scan() {
      device.queue.writeBuffer(buffers[2], 0, misses);
      await submitAndWait(device, (encoder) => {
        const pass = encoder.beginComputePass();
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, bindGroup);
        pass.dispatchWorkgroups(Math.ceil(boxes.length / 6 / CHUNK));
        pass.end();
      });
      return new Float32Array(await readBuffer(device, buffers[2]));
    },
    destroy: () => buffers.forEach((buffer) => buffer.destroy()),
  };
}
