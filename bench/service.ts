import { Box3, Frustum, Matrix4, Vector3, WebGPUCoordinateSystem } from 'three';
import { createBoundsService, mat4 } from 'webgpu-cull';
import type { GpuBoundsService, MatrixBuffer } from 'webgpu-cull';
import { readBuffer, storageBuffer } from '../test/support/buffers.js';
import { formatCount, formatShare, submitAndWait } from './harness.js';
import type { Bench, Case, Contender, Suite } from './harness.js';
import { tunedReader } from './read-only.js';
import { checkClasses, checkDistancesSq, checkUnionOf, checkVisible } from './reference.js';
import { cameraAt, createScene, VISIBLE_SHARES } from './scene.js';
import type { Camera, Scene } from './scene.js';

// Several passes a submit, so that the wait for it does not hide the kernels' difference.
const PASSES = 4;
const SMALL_SET = 64;
const SMALL_QUERIES = 256;

export const serviceSuite: Suite = {
  counts: [1_000_000, 10_000_000],
  cases: [
    serviceCase('GPU time of one pass over the boxes', passesAgainstReading),
    serviceCase('Transform, cull and read back', cullAgainstThree),
    {
      ...serviceCase('Small culls, each with its own camera', batchAgainstOneByOne),
      fixedSize: true,
    },
  ],
};

function serviceCase(
  title: string,
  run: (bench: Bench, service: GpuBoundsService) => Promise<void>,
): Case {
  return {
    title,
    async run(bench) {
      const service = await createBoundsService(bench.device);
      await run(bench, service);
      service.destroy();
    },
  };
}

async function passesAgainstReading(bench: Bench, service: GpuBoundsService): Promise<void> {
  const { device, scene } = bench;
  const boxes = await service.transform(service.createBoxes(scene.boxes), scene.matrices).read();
  const reader = await tunedReader(device, boxes, PASSES);
  const set = service.createBoxes(boxes);
  const output = { buffer: storageBuffer(device, new Uint32Array(scene.count + 1)) };
  const pass = (
    name: string,
    record: (encoder: GPUCommandEncoder, camera: Camera) => void,
    check: (bytes: ArrayBuffer, camera: Camera) => void,
  ): Contender => ({
    name: `\`record.${name}\``,
    target: bench.isSoftware ? undefined : { within: 1.5 },
    run: (frame) =>
      submitAndWait(device, (encoder) => {
        for (let repeat = 0; repeat < PASSES; repeat++)
          record(encoder, cameraAt(VISIBLE_SHARES[1], frame));
      }),
    async check(_, frame) {
      check(await readBuffer(device, output.buffer), cameraAt(VISIBLE_SHARES[1], frame));
      // The next contender must not pass on this one's answer.
      await submitAndWait(device, (encoder) => encoder.clearBuffer(output.buffer));
    },
  });

  const { record } = service;
  await bench.compare({
    detail: `${formatCount(scene.count)} boxes`,
    repeats: PASSES,
    clock: bench.gpuClock,
    contenders: [
      reader,
      pass(
        'classify',
        (encoder, { frustum }) => record.classify(encoder, set, frustum, output),
        (bytes, { frustum }) => checkClasses({ boxes }, frustum, new Uint8Array(bytes)),
      ),
      pass(
        'distanceSq',
        (encoder, { position }) => record.distanceSq(encoder, set, position, output),
        (bytes, { position }) => checkDistancesSq({ boxes }, position, new Float32Array(bytes)),
      ),
      pass(
        'union',
        (encoder) => record.union(encoder, set, output),
        (bytes) => checkUnionOf(boxes, new Float32Array(bytes, 0, 6)),
      ),
      pass(
        'cull',
        (encoder, { frustum }) => record.cull(encoder, set, frustum, output),
        (bytes, { frustum }) =>
          checkVisible({ boxes }, frustum, new Uint32Array(bytes, 4, new Uint32Array(bytes)[0])),
      ),
    ],
  });
  for (const resource of [reader, output.buffer]) resource.destroy();
}

/** The usual three.js loop, with nothing allocated in it. */
function threeCuller({ count, meshes, meshIds, matrices }: Scene): (camera: Camera) => Uint32Array {
  const bounds = meshes.map(
    ({ min, max }) => new Box3(new Vector3().copy(min), new Vector3().copy(max)),
  );
  const visible = new Uint32Array(count);
  const view = new Frustum();
  const matrix = new Matrix4();
  const box = new Box3();
  return ({ viewMatrix, projectionMatrix }) => {
    matrix.fromArray(mat4.mul(projectionMatrix, viewMatrix));
    view.setFromProjectionMatrix(matrix, WebGPUCoordinateSystem);
    let length = 0;
    for (let id = 0; id < count; id++) {
      box.copy(bounds[meshIds[id]]).applyMatrix4(matrix.fromArray(matrices, 16 * id));
      if (view.intersectsBox(box)) visible[length++] = id;
    }
    return visible.subarray(0, length);
  };
}

async function cullAgainstThree(bench: Bench, service: GpuBoundsService): Promise<void> {
  const { scene } = bench;
  const local = service.createBoxes(scene.boxes);
  const resident = { buffer: storageBuffer(bench.device, scene.matrices) };
  const world = service.transform(local, resident);
  const cullWith = (matrices: Float32Array | MatrixBuffer) => (camera: Camera) =>
    service.cull(service.transform(local, matrices, { into: world }), camera.frustum);
  const cullWithThree = threeCuller(scene);

  for (const share of VISIBLE_SHARES) {
    const contender = (
      name: string,
      cull: (camera: Camera) => Uint32Array | Promise<Uint32Array>,
    ): Contender<Uint32Array> => ({
      name,
      run: (frame) => cull(cameraAt(share, frame)),
      check: (indices, frame) => checkVisible(scene, cameraAt(share, frame).frustum, indices),
    });
    const seen = cullWithThree(cameraAt(share, 0)).length / scene.count;
    await bench.compare({
      detail: `${formatCount(scene.count)} boxes, ${formatShare(seen)} visible`,
      contenders: [
        contender('three.js `applyMatrix4` and `intersectsBox`', cullWithThree),
        contender('Matrices in a `GPUBuffer`', cullWith(resident)),
        contender('Matrices uploaded in each call', cullWith(scene.matrices)),
      ],
    });
  }
  resident.buffer.destroy();
}

async function batchAgainstOneByOne(bench: Bench, service: GpuBoundsService): Promise<void> {
  const scene = createScene(SMALL_SET);
  const world = service.transform(service.createBoxes(scene.boxes), scene.matrices);
  const views = Array.from(
    { length: SMALL_QUERIES },
    (_, query) => cameraAt((VISIBLE_SHARES[1] * (query + 1)) / SMALL_QUERIES, query).frustum,
  );
  const check = (results: Uint32Array[]): void =>
    views.forEach((view, query) => checkVisible(scene, view, results[query]));

  await bench.compare({
    detail: `${SMALL_QUERIES} culls of ${SMALL_SET} boxes`,
    contenders: [
      {
        name: 'Awaited one by one',
        async run() {
          const results = [];
          for (const view of views) results.push(await service.cull(world, view));
          return results;
        },
        check,
      },
      {
        name: 'Made in one tick',
        target: { speedup: 20 },
        run: () => Promise.all(views.map((view) => service.cull(world, view))),
        check,
      },
    ],
  });
}
