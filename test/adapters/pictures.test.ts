// Scenes whose picture depends on more than which boxes are in view, in every engine.

import type { MeshInstance } from 'playcanvas';
import { describe, expect, test } from 'vitest';
import { storageBuffer } from '../support/buffers.js';
import { sequence } from '../support/culler-scenes.js';
import { field, palette, placed, type Point } from '../support/engines/rig.js';
import { createRandom } from '../support/random.js';
import { SLOW, slowIf } from '../support/slow.js';
import { watchDevice } from '../support/watch-device.js';
import { ENGINES, useEngine } from './engines.js';

const CULLED = { isCulled: true };
const LEFT = { isCulled: false };

/** What an engine draws the matrices and the positions of a mesh from. */
const BUFFERS = {
  three: (mesh, { renderer: { backend } }) => ({
    matrices: backend.get(mesh.instanceMatrix).buffer,
    positions: backend.get(mesh.geometry.attributes.position).buffer,
  }),
  babylon: (mesh) => ({
    matrices: mesh.getVertexBuffer('world0').getBuffer().underlyingResource,
    positions: mesh.getVertexBuffer('position').getBuffer().underlyingResource,
  }),
  playcanvas: (instance) => ({
    matrices: instance.instancingData.vertexBuffer.impl.buffer,
    positions: instance.mesh.vertexBuffer.impl.buffer,
  }),
};

function submit(device: GPUDevice, record: (encoder: GPUCommandEncoder) => void) {
  const encoder = device.createCommandEncoder();
  record(encoder);
  device.queue.submit([encoder.finish()]);
}

/** Ways to put numbers in a buffer behind an engine's back. */
const WRITERS: Record<string, (device: GPUDevice, to: GPUBuffer, numbers: Float32Array) => void> = {
  writeBuffer: (device, to, numbers) => device.queue.writeBuffer(to, 0, numbers),
  'a copy': (device, to, numbers) => {
    const from = storageBuffer(device, numbers);
    submit(device, (encoder) => encoder.copyBufferToBuffer(from, 0, to, 0, numbers.byteLength));
  },
  'a compute pass': (device, to, numbers) => {
    const code = `@group(0) @binding(0) var<storage> given: array<f32>;
      @group(0) @binding(1) var<storage, read_write> written: array<f32>;
      @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) thread: vec3u) {
        written[thread.x] = given[thread.x];
      }`;
    const compute = { module: device.createShaderModule({ code }) };
    const pipeline = device.createComputePipeline({ layout: 'auto', compute });
    const entries = [storageBuffer(device, numbers), to].map((buffer, binding) => ({
      binding,
      resource: { buffer },
    }));
    submit(device, (encoder) => {
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(
        0,
        device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }),
      );
      pass.dispatchWorkgroups(numbers.length);
      pass.end();
    });
  },
};

describe('PlayCanvas', () => {
  const openScene = useEngine(ENGINES[2]);
  test.each([
    { litUserMainEndVS: 'let at = &output; (*at).position.x *= 0.5;' },
    {
      litUserCodeVS:
        'fn squeeze(given: VertexOutput) -> VertexOutput { var own = given; own.position.x *= 0.5; return own; }',
      litUserMainEndVS: 'output = squeeze(output);',
    },
    { litUserMainStartVS: 'let at = &instance_line4; (*at).x *= 0.5;' },
    { litUserMainStartVS: 'instance_line4[ 0 ] *= 0.5;' },
  ])('draws a mesh with the chunks %j', async (chunks) => {
    const scene = openScene();
    const [{ material }] = scene.stage.add({ matrices: field(900) }).meshes as MeshInstance[];
    material.shaderChunksVersion = '2.24';
    material.getShaderChunks('wgsl').add(chunks);
    material.update();
    const stock = await scene.stockPicture();
    await scene.cull();
    await scene.expectPicture(stock, LEFT);
  });
});

describe.each(ENGINES)('$name', (engine) => {
  const openScene = useEngine(engine);
  type Scene = ReturnType<typeof openScene>;

  async function expectStockAfter(scene: Scene, change: () => unknown, before: Uint32Array) {
    const culling = await scene.cull();
    await change();
    const { pixels, hasCulledDraws } = await scene.shoot();
    expect([hasCulledDraws, pixels.some((pixel, at) => pixel !== before[at])]).toEqual([
      true,
      true,
    ]);
    culling.dispose();
    await scene.expectPicture(pixels, LEFT);
  }

  const OVERLAPPING = {
    'boxes at one depth': {},
    'flat tiles in one plane': { shape: 'tile' },
    'blended boxes': { looks: ['glass'] },
  } as const;
  for (const [what, spec] of Object.entries(OVERLAPPING))
    for (const frames of [1, 50])
      test(
        `2,000 overlapping ${what} keep their order, with an edit every ${frames} frames, seed 231`,
        slowIf(frames > 1),
        async () => {
          const scene = openScene();
          const random = createRandom(231);
          const points = sequence(2000).map((): Point => [
            random.range(-40, 40),
            0,
            random.range(-9, 9),
          ]);
          const crowd = scene.stage.add({
            matrices: placed(points, 2),
            colors: palette(2000),
            ...spec,
          });
          const stock = await scene.stockPicture();
          const culling = await scene.cull();
          for (const _ of sequence(4)) {
            await scene.expectPicture(stock, CULLED);
            for (const _ of sequence(frames - 1)) scene.stage.render();
            // This wears the scene's own order, so that it is sorted again.
            crowd.write(0, { matrices: placed(points.slice(0, 100), 2) });
          }
          await scene.expectPicture(stock, CULLED);
          expect((await culling.readStats()).visible).toBeLessThan(1000);
        },
      );

  test('a cull takes three dispatches and what a gather adds', SLOW, async () => {
    const scene = openScene();
    const watch = watchDevice(scene.device);
    for (const seed of sequence(3)) scene.stage.add({ matrices: field(400, 2, seed) });
    await scene.cull();
    for (const _ of sequence(200)) await scene.shoot();
    const { dispatches } = await watch.during(scene.shoot);
    expect(dispatches).toBe(engine.folder === 'three' ? 3 : 4);
  });

  // three.js gives its vertex buffers no storage usage.
  const writers = Object.keys(WRITERS).slice(0, engine.folder === 'three' ? 2 : 3);
  describe.each(['before', 'while'])('%s it is culled', (when) => {
    async function openWritten() {
      const scene = openScene();
      const [mesh] = scene.stage.add({ matrices: field(900) }).meshes;
      const before = await scene.stockPicture();
      if (when === 'while') {
        await scene.cull();
        for (const _ of sequence(40)) await scene.shoot();
      }
      return { scene, before, ...BUFFERS[engine.folder](mesh, scene.rig) };
    }

    test.each(writers)('%s replaces the matrices', async (name) => {
      const { scene, before, matrices } = await openWritten();
      const reversed = field(900).map((value, at) =>
        at % 16 === 12 || at % 16 === 14 ? -0.9 * value : value,
      );
      WRITERS[name](scene.device, matrices, reversed);
      await expectStockAfter(scene, () => {}, before);
    });

    test.each(writers.slice(0, 2))('%s moves a vertex far out', async (name) => {
      const { scene, before, positions } = await openWritten();
      WRITERS[name](scene.device, positions, Float32Array.of(9, 5, 9));
      await expectStockAfter(scene, () => {}, before);
    });
  });

  test('a few instances move by themselves, in bounds that the GPU has measured', async () => {
    const scene = openScene();
    const crowd = scene.stage.add({ matrices: field(900) });
    await scene.stockPicture();
    const { positions } = BUFFERS[engine.folder](crowd.meshes[0], scene.rig);
    WRITERS.writeBuffer(scene.device, positions, Float32Array.of(9, 5, 9));
    const before = await scene.stockPicture();
    await scene.cull();
    // Moves that go on must not keep all instances out of their clusters.
    for (const frame of sequence(40)) {
      crowd.write(3, { matrices: placed([[frame, 0, -40]]) });
      await scene.shoot();
    }
    const { live } = watchDevice(scene.device);
    await expectStockAfter(
      scene,
      async () => {
        crowd.write(3, { matrices: placed([[-9, -2, -14]]) });
        await scene.shoot();
        expect([...live].filter(({ label }) => label.includes('placed'))).toEqual([]);
      },
      before,
    );
  });

  test.each(['first', 'later'])('projective instance matrices, written %s', async (when) => {
    const scene = openScene();
    // They are drawn a tenth as far from the origin as their translations say.
    const matrices = placed(
      sequence(10).map((x) => [10 * x - 50, 40, 0]),
      10,
    ).map((value, at) => (at % 16 === 15 ? 10 : value));
    const crowd = scene.stage.add({ matrices: field(900) });
    const before = await scene.stockPicture();
    if (when === 'later') {
      await scene.cull();
      for (const _ of sequence(40)) await scene.shoot();
    }
    // three.js leaves out the last row, so there the change shows only where they were.
    crowd.write(460, { matrices });
    await expectStockAfter(scene, () => {}, before);
  });
});
