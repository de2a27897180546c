// The baseline: a thread for each meshlet of each visible instance, and one atomic for each that passes.
// It takes rigid matrices, and pads nothing.

import { frustum, mat4, type CullRequest, type Culler, type Draw } from 'webgpu-cull';
import { readBuffer, storageBuffer } from '../../test/support/buffers.js';
import type { MeshletModel } from '../../test/support/meshlet-model.js';

const code = `
  struct Camera { planes: array<vec4f, 6>, eye: vec4f }
  struct Meshlet { sphere: vec4f, cone: vec4f }
  @group(0) @binding(0) var<uniform> camera: Camera;
  @group(0) @binding(1) var<storage> matrices: array<mat4x4f>;
  @group(0) @binding(2) var<storage> meshlets: array<Meshlet>;
  @group(0) @binding(3) var<storage> args: array<u32>;
  @group(0) @binding(4) var<storage> ids: array<u32>;
  @group(0) @binding(5) var<storage, read_write> count: atomic<u32>;
  @group(0) @binding(6) var<storage, read_write> pairs: array<vec2u>;
  @group(0) @binding(7) var<storage, read_write> size: vec3u;

  @compute @workgroup_size(1) fn begin() {
    size = vec3u((arrayLength(&meshlets) + 63) / 64, args[1], 1);
    atomicStore(&count, 0);
  }

  @compute @workgroup_size(64) fn test(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= arrayLength(&meshlets) { return; }
    let id = ids[thread.y];
    let meshlet = meshlets[thread.x];
    let matrix = matrices[id];
    let center = matrix * vec4f(meshlet.sphere.xyz, 1);
    for (var side = 0; side < 6; side++) {
      if dot(camera.planes[side], center) < -meshlet.sphere.w { return; }
    }
    let sight = center.xyz - camera.eye.xyz;
    let axis = (matrix * vec4f(meshlet.cone.xyz, 0)).xyz;
    if dot(sight, axis) < meshlet.cone.w * length(sight) + meshlet.sphere.w {
      pairs[atomicAdd(&count, 1)] = vec2u(id, thread.x);
    }
  }`;

export interface UsualMeshlets {
  /** Follows a cull of the instances. */
  record(encoder: GPUCommandEncoder, request: CullRequest): void;
  readPairs(): Promise<Uint32Array>;
  destroy(): void;
}

export function usualMeshlets(
  device: GPUDevice,
  culler: Culler,
  { args, ids }: Draw,
  model: MeshletModel,
  room: number,
): UsualMeshlets {
  const { UNIFORM, COPY_DST, STORAGE, INDIRECT } = GPUBufferUsage;
  const camera = device.createBuffer({ size: 112, usage: UNIFORM | COPY_DST });
  const size = device.createBuffer({ size: 16, usage: STORAGE | INDIRECT });
  const [meshlets, count, pairs] = [
    model.bounds,
    new Uint32Array(1),
    new Uint32Array(2 * room),
  ].map((data) => storageBuffer(device, data));
  const buffers = [
    camera,
    culler.matrixBuffer,
    meshlets,
    args.buffer,
    ids.buffer,
    count,
    pairs,
    size,
  ];
  const module = device.createShaderModule({ code });
  const steps = Object.entries({ begin: [2, 3, 5, 7], test: [0, 1, 2, 4, 5, 6] }).map(
    ([entryPoint, bindings]) => {
      const pipeline = device.createComputePipeline({
        layout: 'auto',
        compute: { module, entryPoint },
      });
      const entries = bindings.map((binding) => ({
        binding,
        resource: { buffer: buffers[binding] },
      }));
      return {
        pipeline,
        group: device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }),
      };
    },
  );
  return {
    record(encoder, { viewMatrix, projectionMatrix }) {
      const { planes } = frustum.fromMatrices(viewMatrix, projectionMatrix);
      const rows = planes.flatMap(({ normal: { x, y, z }, offset }) => [x, y, z, -offset]);
      device.queue.writeBuffer(
        camera,
        0,
        Float32Array.of(...rows, ...mat4.invert(viewMatrix).slice(12)),
      );
      const pass = encoder.beginComputePass();
      for (const [index, { pipeline, group }] of steps.entries()) {
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, group);
        if (index === 0) pass.dispatchWorkgroups(1);
        else pass.dispatchWorkgroupsIndirect(size, 0);
      }
      pass.end();
    },
    async readPairs(): Promise<Uint32Array> {
      const [found] = new Uint32Array(await readBuffer(device, count));
      return new Uint32Array(await readBuffer(device, pairs), 0, 2 * found);
    },
    destroy: (): void => [camera, size, meshlets, count, pairs].forEach((own) => own.destroy()),
  };
}
