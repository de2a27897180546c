import { Box3, Frustum, Matrix4, WebGPUCoordinateSystem } from 'three';
import { createBoundsService, mat4 } from 'webgpu-cull';
import type { BoundsService } from 'webgpu-cull';
import { exactRounds, formatCount, formatShare, measure, report } from '../harness.js';
import type { Bench, Contender } from '../harness.js';
import { checkVisible } from '../reference.js';
import { cameraAt, VISIBLE_SHARES } from '../scene.js';
import type { Camera } from '../scene.js';
import { preparedSet, worldBoxes, worldOf } from './world.js';
import type { Bvh } from './world.js';

type Cull = (camera: Camera) => Uint32Array | Promise<Uint32Array>;

const SET_UP_ROUNDS = exactRounds(5, 1);

/** The oracle is slow, so it is spared a list that it has just passed. */
function visibleChecker(boxes: Float32Array, share: number) {
  const passed = new Map<number, Uint32Array>();
  return (indices: Uint32Array, frame: number): void => {
    const sorted = indices.toSorted();
    const known = passed.get(frame);
    if (known?.length === sorted.length && known.every((id, at) => id === sorted[at])) return;
    checkVisible({ boxes }, cameraAt(share, frame).frustum, sorted);
    passed.set(frame, sorted);
  };
}

function threeCuller(boxes: Float32Array): Cull {
  const visible = new Uint32Array(boxes.length / 6);
  const view = new Frustum();
  const matrix = new Matrix4();
  const box = new Box3();
  return ({ viewMatrix, projectionMatrix }) => {
    matrix.fromArray(mat4.mul(projectionMatrix, viewMatrix));
    view.setFromProjectionMatrix(matrix, WebGPUCoordinateSystem);
    let length = 0;
    for (let id = 0; id < visible.length; id++) {
      box.min.fromArray(boxes, 6 * id);
      box.max.fromArray(boxes, 6 * id + 3);
      if (view.intersectsBox(box)) visible[length++] = id;
    }
    return visible.subarray(0, length);
  };
}

/** Its list is left in the order of its tree, which spares it a sort. */
function bvhCuller(bvh: Bvh, count: number): Cull {
  const visible = new Uint32Array(count);
  return ({ viewMatrix, projectionMatrix }) => {
    let length = 0;
    bvh.frustumCulling(mat4.mul(projectionMatrix, viewMatrix), (leaf) => {
      visible[length++] = leaf.object!;
    });
    return visible.subarray(0, length);
  };
}

export async function cullAgainstOthers(bench: Bench): Promise<void> {
  const { count } = bench.scene;
  const { boxes, bvh } = await worldOf(bench.scene);
  const cpu = await createBoundsService('cpu');
  const gpu = await createBoundsService(bench.device);
  const cpuSet = await preparedSet(cpu, boxes);
  const gpuSet = await preparedSet(gpu, boxes);
  const visible = new Uint32Array(count);
  const onCpu: Cull = ({ frustum }) => visible.subarray(0, cpu.cullSync(cpuSet, frustum, visible));

  for (const share of VISIBLE_SHARES) {
    const check = visibleChecker(boxes, share);
    const contender = (name: string, cull: Cull, speedup?: number): Contender<Uint32Array> => ({
      name,
      target: speedup === undefined ? undefined : { speedup },
      run: (frame) => cull(cameraAt(share, frame)),
      check,
    });
    const seen = cpu.cullSync(cpuSet, cameraAt(share, 0).frustum, visible) / count;
    const detail = `${formatCount(count)} boxes, ${formatShare(seen)} visible`;
    await bench.compare({
      detail: `${detail}, against bvh.js`,
      contenders: [
        contender('bvh.js `frustumCulling`', bvhCuller(bvh, count)),
        contender('CPU `cullSync`', onCpu, 8),
        contender('GPU `cull`, read back', ({ frustum }) => gpu.cull(gpuSet, frustum)),
      ],
    });
    await bench.compare({
      detail: `${detail}, against three.js`,
      contenders: [
        contender('three.js `intersectsBox` loop', threeCuller(boxes)),
        contender('CPU `cullSync`', onCpu, 20),
      ],
    });
  }
  for (const service of [cpu, gpu]) service.destroy();
}

export async function setUpAgainstBvh(bench: Bench): Promise<void> {
  const { count } = bench.scene;
  const boxes = await worldBoxes(bench.scene);
  const camera = cameraAt(VISIBLE_SHARES[0], 0);
  const check = visibleChecker(boxes, VISIBLE_SHARES[0]);

  const cpu = await createBoundsService('cpu');
  const gpu = await createBoundsService(bench.device);
  const setUp = (name: string, service: BoundsService): Contender => {
    let set = service.createBoxes([]);
    return {
      name: `${name} \`createBoxes\` and \`prepare\``,
      target: service === cpu ? { speedup: 10 } : undefined,
      async run() {
        set.destroy();
        set = await preparedSet(service, boxes);
      },
      check: async () => check(await service.cull(set, camera.frustum), 0),
    };
  };
  const contenders = [setUp('CPU', cpu), setUp('GPU', gpu)];
  const timings = await measure({ contenders }, SET_UP_ROUNDS);
  // Built afterwards, or our allocations would pay for collections that walk its millions of objects.
  const { bvh, bvhBuildTime: time } = await worldOf(bench.scene);
  check(await bvhCuller(bvh, count)(camera), 0);
  const built: Contender = { name: 'bvh.js `createFromArray`', run() {}, check() {} };
  const once = { median: time, mean: time, fastest: time, slowest: time, rounds: 1 };
  bench.print(`${formatCount(count)} boxes`, report([built, ...contenders], [once, ...timings]));
  for (const service of [cpu, gpu]) service.destroy();
}
