// Babylon.js and PlayCanvas, each against itself with `cullScene`.

import { readCanvas } from '../test/support/engines/pixels.js';
import {
  type Crowd,
  field,
  FIELD_OF_VIEW,
  type Rig,
  type Stage,
} from '../test/support/engines/rig.js';
import { headlessCanvas, offerDevice } from '../test/support/headless.js';
import { openDevice, openNullDevice } from './devices.js';
import {
  type Bench,
  type Case,
  type Contender,
  formatCount,
  formatShare,
  type Suite,
} from './harness.js';

const IMAGE_SIZE = 512;
const SPACING = 2;
const VISIBLE_AREA = 0.05;

type OpenRig = (canvas: HTMLCanvasElement) => Promise<Rig>;

const ENGINES: Record<string, () => Promise<{ openRig: OpenRig }>> = {
  'Babylon.js': () => import('../test/support/engines/babylon.js'),
  PlayCanvas: () => import('../test/support/engines/playcanvas.js'),
};

interface Layout {
  readonly meshes: number;
  readonly hasCascades?: boolean;
  readonly isMoving?: boolean;
}

interface Side {
  readonly name: string;
  /** Not timed. */
  advance(frame: number): void;
  render(): void;
  finish(): Promise<unknown>;
  dispose(): void;
  read(): Promise<Uint32Array>;
  visibleShare(): Promise<number>;
}

/** Each mesh takes every so-manieth instance, and so is scattered everywhere. */
function addCrowds(
  stage: Stage,
  count: number,
  meshes: number,
): [Crowd, Float32Array<ArrayBuffer>][] {
  const all = field(count, SPACING);
  return Array.from({ length: meshes }, (_, mesh) => {
    const matrices = new Float32Array((16 * count) / meshes).map(
      (__, at) => all[16 * ((at >> 4) * meshes + mesh) + (at & 15)],
    );
    return [stage.add({ matrices }), matrices];
  });
}

/** The engine owns the device, and destroys it. */
async function open(
  device: GPUDevice,
  engine: string,
  count: number,
  layout: Layout,
  isCulled: boolean,
): Promise<Side> {
  offerDevice(device);
  const canvas = headlessCanvas(device, IMAGE_SIZE, IMAGE_SIZE);
  const rig = await (await ENGINES[engine]()).openRig(canvas);
  const height = (SPACING * Math.sqrt(count * VISIBLE_AREA)) / 2 / Math.tan(FIELD_OF_VIEW / 2);
  const stage = rig.openStage(1.2 * height);
  const crowds = addCrowds(stage, count, layout.meshes);
  if (layout.hasCascades) stage.addShadows('cascades');
  const culling = isCulled ? await stage.cull() : undefined;
  await stage.ready();
  return {
    name: isCulled ? 'cullScene' : rig.name,
    advance(frame) {
      const x = 5 * Math.sin(frame);
      stage.eye.look([x, height, -1], [x, 0, 0]);
      if (layout.isMoving) for (const [crowd, matrices] of crowds) crowd.write(0, { matrices });
    },
    render: () => stage.render(),
    finish: () => device.queue.onSubmittedWorkDone(),
    dispose: () => rig.dispose(),
    read: () => readCanvas(device, canvas),
    visibleShare: async () => (await culling!.readStats()).visible / count,
  };
}

/** Both sides, once their pictures have been compared. */
async function openChecked(
  bench: Bench,
  engine: string,
  layout: Layout,
): Promise<{ sides: Side[]; detail: string }> {
  const { count } = bench.scene;
  const sides = [
    await open(await openDevice(), engine, count, layout, false),
    await open(await openDevice(), engine, count, layout, true),
  ];
  for (const frame of [0, 1]) {
    for (const side of sides) side.advance(frame);
    for (const side of sides) side.render();
  }
  await checkPictures(sides);
  const share = await sides[1].visibleShare();
  if (share === 0) throw new Error('nothing was culled');
  return {
    sides,
    detail: `${formatCount(count)} lit boxes, ${formatShare(share)} visible`,
  };
}

async function checkPictures([stock, culled]: readonly Side[]): Promise<void> {
  const expected = await stock.read();
  const actual = await culled.read();
  if (new Set(expected).size < 2) throw new Error('The image is blank');
  const wrong = actual.filter((pixel, at) => pixel !== expected[at]).length;
  if (wrong > 0) throw new Error(`cullScene changes ${wrong} pixels`);
}

async function compareFrames(bench: Bench, engine: string): Promise<void> {
  const { sides, detail } = await openChecked(bench, engine, { meshes: 1 });
  // A new mesh is put in clusters once it has been still for 30 frames.
  for (let frame = 0; frame < 60; frame++) await (sides[1].render(), sides[1].finish());
  await bench.compare({
    detail: `${detail}, ${IMAGE_SIZE}x${IMAGE_SIZE}`,
    contenders: sides.map((side, at): Contender => ({
      name: side.name,
      run: () => (side.render(), side.finish()),
      check: () => {},
      target: at > 0 ? { speedup: 3 } : undefined,
    })),
    prepare: (frame) => sides.forEach((side) => side.advance(frame)),
  });
  await checkPictures(sides);
  for (const side of sides) side.dispose();
}

async function compareMainThread(bench: Bench, engine: string, layout: Layout): Promise<void> {
  const { sides: checked, detail } = await openChecked(bench, engine, layout);
  for (const side of checked) side.dispose();
  const sides: Side[] = [];
  for (const isCulled of [false, true])
    sides.push(await open(await openNullDevice(), engine, bench.scene.count, layout, isCulled));
  await bench.compare({
    detail: `${detail}, on the null back end`,
    warmUp: layout.isMoving || layout.meshes > 1 ? 200 : 2000,
    contenders: sides.map((side, at): Contender => ({
      name: side.name,
      run: (frame) => (side.advance(frame), side.render()),
      settle: () => side.finish(),
      check: () => {},
      target: at > 0 ? { within: 2 } : undefined,
    })),
  });
  for (const side of sides) side.dispose();
}

const LAYOUTS: Record<string, Layout> = {
  'one mesh': { meshes: 1 },
  'one mesh with four cascades': { meshes: 1, hasCascades: true },
  'one mesh, all moving': { meshes: 1, isMoving: true },
  '200 meshes': { meshes: 200 },
  '200 meshes with four cascades': { meshes: 200, hasCascades: true },
};

export const enginesSuite: Suite = {
  counts: [200_000],
  cases: Object.keys(ENGINES).flatMap((engine): Case[] => [
    { title: `${engine}, whole frame`, run: (bench) => compareFrames(bench, engine) },
    ...Object.entries(LAYOUTS).map(([title, layout]) => ({
      title: `${engine}, main thread, ${title}`,
      run: (bench: Bench) => compareMainThread(bench, engine, layout),
    })),
  ]),
};
