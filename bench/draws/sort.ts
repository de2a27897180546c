// A sorted view, against reading the visible ids back, sorting them and uploading them.

import { createCuller, type Culler, type CullRequest, mat4, vec3, type View } from 'webgpu-cull';
import { readBuffer, storageBuffer } from '../../test/support/buffers.js';
import { mesh, readDraws } from '../../test/support/culler-scenes.js';
import { createRandom } from '../../test/support/random.js';
import { placement } from '../../test/support/scenes.js';
import { formatCount, submit, submitAndWait } from '../harness.js';
import type { Bench, Case, Contender } from '../harness.js';
import { CpuSort } from './cpu-sort.js';

const COUNT = 1_000_000;
const PROJECTION = mat4.perspective({ fovY: 1.5, aspect: 1, near: 1, far: 2000 });

/** The others are behind the camera. */
function sceneWith(visible: number): { matrices: Float32Array; centers: Float32Array } {
  const random = createRandom(4);
  const matrices = new Float32Array(16 * COUNT);
  const centers = new Float32Array(3 * COUNT);
  for (let id = 0; id < COUNT; id++) {
    const depth = random.range(10, 1000) * (id % (COUNT / visible) ? -1 : 1);
    const [x, y] = [0, 1].map(() => depth * random.range(-0.6, 0.6));
    matrices.set(placement(x, y, -depth), 16 * id);
    centers.set([x, y, -depth], 3 * id);
  }
  return { matrices, centers };
}

function requestAt(view: View, frame: number): CullRequest {
  const target = { x: 0.05 * Math.sin(frame), y: 0.05 * Math.cos(frame), z: -1 };
  const viewMatrix = mat4.lookAt({ x: 0, y: 0, z: 0 }, target, { x: 0, y: 1, z: 0 });
  return { view, viewMatrix, projectionMatrix: PROJECTION };
}

interface Loaded {
  readonly culler: Culler;
  readonly plain: View;
  readonly sorted: View;
  /** Where the baseline uploads its ids. */
  readonly list: GPUBuffer;
  cull(view: View, frame: number): (encoder: GPUCommandEncoder) => void;
}

async function loaded(device: GPUDevice, matrices: Float32Array): Promise<Loaded> {
  const culler = await createCuller(device, { capacity: COUNT, meshes: [mesh()] });
  culler.setInstances({ matrices });
  const plain = culler.createView();
  const sorted = culler.createView({ sort: 'back-to-front' });
  const cull =
    (view: View, frame: number) =>
    (encoder: GPUCommandEncoder): void =>
      culler.cull(encoder, [requestAt(view, frame)]);
  return { culler, plain, sorted, cull, list: storageBuffer(device, new Uint32Array(COUNT)) };
}

async function compareSorts(bench: Bench, visible: number): Promise<void> {
  const { device, nullDevice } = bench;
  const { matrices, centers } = sceneWith(visible);
  const real = await loaded(device, matrices);
  const idle = await loaded(nullDevice, matrices);
  const cpu = new CpuSort(centers);
  const viewMatrixAt = (frame: number): ArrayLike<number> =>
    requestAt(real.plain, frame).viewMatrix;
  const detail = `${formatCount(visible)} visible of ${formatCount(COUNT)}`;

  function checkOrder(ids: Uint32Array, frame: number): void {
    const matrix = viewMatrixAt(frame);
    const depthOf = (id: number): number =>
      -mat4.transformPoint(matrix, vec3.fromArray(centers, 3 * id)).z;
    const distinct = new Set(ids.filter((id) => id % (COUNT / visible) === 0)).size;
    if (distinct !== visible || ids.length !== visible) throw new Error('the wrong ids are drawn');
    const wrong = ids.findIndex((id, at) => at > 0 && depthOf(id) > depthOf(ids[at - 1]) + 1e-3);
    if (wrong >= 0) throw new Error(`entry ${wrong} is out of order`);
  }
  const sortedView: Contender = {
    name: 'A sorted view',
    run: (frame) => submitAndWait(device, real.cull(real.sorted, frame)),
    check: async (_, frame) => checkOrder((await readDraws(device, real.sorted))[0].ids, frame),
  };
  const onCpu: Contender = {
    name: 'Read back, radix sort on the CPU, upload',
    async run(frame) {
      submit(device, real.cull(real.plain, frame));
      const ids = cpu.backToFront(await real.plain.readVisible(), viewMatrixAt(frame));
      device.queue.writeBuffer(real.list, 0, ids);
      await submitAndWait(device, () => {});
    },
    check: async (_, frame) =>
      checkOrder(new Uint32Array(await readBuffer(device, real.list), 0, visible), frame),
  };
  await bench.compare({
    detail: `${detail}, until it can be drawn`,
    contenders: [onCpu, sortedView],
  });

  const byId = real.culler.createView({ sort: 'id' });
  const listing = (name: string, view: View): Contender => ({
    name,
    run: (frame) => submitAndWait(device, real.cull(view, frame)),
    async check() {
      const [{ ids }] = await readDraws(device, view);
      const listed = view === byId ? ids : ids.toSorted();
      if (ids.length !== visible || listed.some((id, at) => id !== (at * COUNT) / visible))
        throw new Error('the wrong ids are drawn, or in the wrong order');
    },
  });
  await bench.compare({
    detail: `${detail}, in the order of the ids`,
    contenders: [listing('A plain view', real.plain), listing("sort: 'id'", byId)],
  });

  // The null back end reads nothing back, so the baseline is spared that.
  const ids = await real.plain.readVisible();
  await bench.compare({
    detail: `${detail}, main thread on the null back end`,
    warmUp: Math.ceil(1e7 / visible),
    contenders: [
      {
        name: 'Radix sort on the CPU, upload',
        run(frame) {
          nullDevice.queue.writeBuffer(idle.list, 0, cpu.backToFront(ids, viewMatrixAt(frame)));
          submit(nullDevice, idle.cull(idle.plain, frame));
        },
        check: () => {},
      },
      {
        name: sortedView.name,
        run: (frame) => submit(nullDevice, idle.cull(idle.sorted, frame)),
        check: () => {},
        target: { speedup: 1 },
      },
    ],
  });
  for (const owned of [real.culler, real.list, idle.culler, idle.list]) owned.destroy();
}

export const sortCases: readonly Case[] = [50_000, COUNT].map((visible) => ({
  title: 'Sorting',
  fixedSize: true,
  run: (bench) => compareSorts(bench, visible),
}));
