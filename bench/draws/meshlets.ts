// 400 instances of a mesh of 1M triangles, from a camera among them.

import { createCuller, type Culler, type CullRequest, mat4, type View } from 'webgpu-cull';
import { facing } from '../../test/support/culler-scenes.js';
import {
  meshletMesh,
  meshletModel,
  type MeshletModel,
  ringField,
} from '../../test/support/meshlet-model.js';
import { readMeshlets } from '../../test/support/meshlet-oracle.js';
import { MeshletRenderer } from '../../test/support/meshlet-render.js';
import { differingPixels, Renderer } from '../../test/support/render.js';
import { formatCount, markdownTable, submit, submitAndWait, verdict } from '../harness.js';
import type { Bench, Case, Contender } from '../harness.js';
import { usualMeshlets } from './usual-meshlets.js';

const TRIANGLES = 1_000_000;
const MAX_VISIBLE = 1_000_000;
const SIZE = { width: 1280, height: 720 };
const LEAST_SAVING = 3;
/** The pads keep a few that the baseline drops. */
const MOST_EXTRA = 0.005;

interface Loaded {
  readonly model: MeshletModel;
  readonly culler: Culler;
  /** A view of whole instances. */
  readonly instances: View;
  readonly requestAt: (view: View, frame: number) => CullRequest;
}

async function loaded({ device }: Bench): Promise<Loaded> {
  const model = await meshletModel(TRIANGLES);
  const { matrices, cameraAt } = ringField();
  const culler = await createCuller(device, { capacity: 400, meshes: [meshletMesh(model)] });
  culler.setInstances({ matrices });
  const requestAt = (view: View, frame: number): CullRequest => ({
    ...facing(view, cameraAt(0.3 + frame / 200)),
    viewport: undefined,
  });
  return { model, culler, requestAt, instances: culler.createView() };
}

async function compareTests(bench: Bench): Promise<void> {
  const { device } = bench;
  const { model, culler, requestAt, instances } = await loaded(bench);
  const view = culler.createView({
    output: 'meshlets',
    maxVisible: MAX_VISIBLE,
    coneCulling: true,
  });
  const usual = usualMeshlets(device, culler, instances.draws[0], model, MAX_VISIBLE);
  const runUsual = (frame: number): void =>
    submit(device, (encoder) => {
      culler.cull(encoder, [requestAt(instances, frame)]);
      usual.record(encoder, requestAt(instances, frame));
    });
  async function check(frame: number): Promise<void> {
    runUsual(frame);
    submit(device, (encoder) => culler.cull(encoder, [requestAt(view, frame)]));
    const wanted = await usual.readPairs();
    const [{ pairs }] = await readMeshlets(device, view.draws);
    const found = new Set(pairs);
    const missing = wanted.some((id, at) => at % 2 === 0 && !found.has(`${id}:${wanted[at + 1]}`));
    if (missing || found.size > (wanted.length / 2) * (1 + MOST_EXTRA))
      throw new Error(
        `${found.size} meshlets are drawn, and the baseline has ${wanted.length / 2}`,
      );
  }
  const contenders: Contender[] = [
    { name: 'A thread a meshlet', run: runUsual, check: () => {} },
    {
      name: 'A view of meshlets',
      run: (frame) => submit(device, (encoder) => culler.cull(encoder, [requestAt(view, frame)])),
      check: (_, frame) => check(frame),
    },
  ];
  const detail = `400 instances of ${formatCount(model.count)}`;
  const timings = await bench.compare({
    detail: `${detail}, GPU time`,
    contenders,
    clock: bench.gpuClock,
  });
  const { tested } = (await view.readStats()).meshlets!;
  const rates = timings.map(({ median }, index) => [
    contenders[index].name,
    formatCount(tested),
    (tested / median / 1000).toFixed(0),
  ]);
  bench.print(`${detail}, rate`, markdownTable(['Method', 'Tested', 'Millions a second'], rates));
  usual.destroy();
  culler.destroy();
}

async function compareFrames(bench: Bench): Promise<void> {
  const { device } = bench;
  const { model, culler, requestAt, instances } = await loaded(bench);
  const view = culler.createView({
    output: 'meshlets',
    maxVisible: MAX_VISIBLE,
    coneCulling: true,
    occlusion: true,
  });
  const [whole, parted] = [0, 1].map(() => new Renderer(device, SIZE));
  const [early, late] = [view.draws, view.lateDraws].map((draws) =>
    new MeshletRenderer(device, parted, model, culler.matrixBuffer).meshlets(draws),
  );
  const painter = new MeshletRenderer(device, whole, model, culler.matrixBuffer);
  const latest = [-1, -2];
  let ids = new Uint32Array();
  let batch = painter.whole([0]);
  const check = async (): Promise<void> => {
    if (latest[0] !== latest[1]) return;
    const wrong = differingPixels(await whole.readPixels(), await parted.readPixels());
    if (wrong > 0) throw new Error(`meshlets change ${wrong} pixels`);
  };
  await bench.compare({
    detail: `${SIZE.width} x ${SIZE.height}`,
    ...(bench.isSoftware && { rounds: 3, warmUp: 1 }),
    // The baseline's cull is left out of its time.
    async prepare(frame) {
      const request = requestAt(instances, frame);
      for (const renderer of [whole, parted])
        renderer.setCamera(mat4.mul(request.projectionMatrix, request.viewMatrix));
      submit(device, (encoder) => culler.cull(encoder, [request]));
      ids = await instances.readVisible();
      batch = painter.whole(ids);
    },
    contenders: [
      {
        name: 'The instances in the frustum',
        run(frame) {
          latest[0] = frame;
          return submitAndWait(device, (encoder) => whole.pass(encoder, [batch]));
        },
        check,
      },
      {
        name: 'Meshlets, with occlusion',
        run(frame) {
          latest[1] = frame;
          return submitAndWait(device, (encoder) => {
            culler.cull(encoder, [requestAt(view, frame)]);
            parted.pass(encoder, [early]);
            culler.cullLate(encoder, [{ view, depthTexture: parted.depthTexture }]);
            parted.pass(encoder, [late], { load: true });
          });
        },
        check,
      },
    ],
  });
  const { visible, rejected } = (await view.readStats()).meshlets!;
  const [{ vertexCount }] = await readMeshlets(device, view.draws);
  const all = ids.length * model.triangles;
  const drawn = (visible * vertexCount) / 3;
  const counts = [all, drawn, ...Object.values(rejected)].map(formatCount);
  const met = verdict(`${LEAST_SAVING}x fewer`, all >= LEAST_SAVING * drawn);
  const header = ['By instances', 'By meshlets', 'Outside', 'Facing away', 'Hidden', 'Target'];
  bench.print('triangles drawn, and meshlets rejected', markdownTable(header, [[...counts, met]]));
  for (const owned of [whole, parted, culler]) owned.destroy();
}

export const meshletCases: readonly Case[] = [
  { title: 'Meshlets tested', fixedSize: true, run: compareTests },
  { title: 'Meshlets, whole frame', fixedSize: true, run: compareFrames },
];
