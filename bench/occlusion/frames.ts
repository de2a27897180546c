// Whole frames with occlusion on and off, and how much it rejects.

import { idsInImage } from '../../test/support/render.js';
import { formatCount, formatShare, markdownTable, verdict } from '../harness.js';
import type { Bench, Case, Contender } from '../harness.js';
import { cullerOfBoxes, DrawnView } from './drawn-view.js';
import { createCity, createOpenField, type Tour } from './scenes.js';

const SIZE = { width: 1280, height: 720 };
const SAMPLED_FRAMES = [5, 20, 45, 80, 140];
/** Frames drawn before a sampled one, so that its history is not that of a camera cut. */
const LEAD_IN = 2;

interface Targets {
  readonly rejected?: number;
}

export const city: Case = {
  title: 'Street-level city',
  fixedSize: true,
  run: (bench) => compareFrames(bench, createCity(), { rejected: 0.9 }),
};

export const openField: Case = {
  title: 'Open scene',
  fixedSize: true,
  run: (bench) => compareFrames(bench, createOpenField(), {}),
};

/** The image, which both must have. */
async function sharedImage(off: DrawnView, on: DrawnView, frame: number): Promise<Uint32Array> {
  const expected = await off.renderer.readPixels();
  const actual = await on.renderer.readPixels();
  const wrong = expected.filter((pixel, index) => pixel !== actual[index]).length;
  if (wrong > 0) throw new Error(`occlusion changes ${wrong} pixels of frame ${frame}`);
  if (expected.every((pixel) => pixel === 0)) throw new Error(`frame ${frame} is blank`);
  return expected;
}

async function shareTable(
  tour: Tour,
  off: DrawnView,
  on: DrawnView,
  target?: number,
): Promise<string> {
  const rows: string[][] = [];
  for (const frame of SAMPLED_FRAMES) {
    for (let at = frame - LEAD_IN; at <= frame; at++) await on.draw(tour.viewMatrixAt(at));
    await off.draw(tour.viewMatrixAt(frame));
    const showing = idsInImage(await sharedImage(off, on, frame)).length;
    const inFrustum = (await off.view.readStats()).visible;
    const { visible, late } = await on.view.readStats();
    const rejected = 1 - visible / inFrustum;
    rows.push([
      ...[frame, inFrustum, visible, late].map(formatCount),
      ...[rejected, 1 - showing / inFrustum].map(formatShare),
      target ? verdict(`${formatShare(target)} rejected`, rejected >= target) : '',
    ]);
  }
  const header = ['Frame', 'In frustum', 'Drawn', 'Late', 'Rejected', 'Truly hidden', 'Target'];
  return markdownTable(header, rows);
}

async function compareFrames(bench: Bench, tour: Tour, targets: Targets): Promise<void> {
  const culler = await cullerOfBoxes(bench.device, tour.matrices);
  const off = new DrawnView(bench.device, culler, SIZE, false);
  const on = new DrawnView(bench.device, culler, SIZE, true);
  const detail = `${formatCount(culler.count)} instances, ${SIZE.width} x ${SIZE.height}`;
  bench.print(`${detail}, shares`, await shareTable(tour, off, on, targets.rejected));

  const latestFrame = new Map<DrawnView, number>();
  const contender = (name: string, drawn: DrawnView): Contender => ({
    name,
    run(frame) {
      latestFrame.set(drawn, frame);
      return drawn.draw(tour.viewMatrixAt(frame));
    },
    // Whichever runs second in the round compares the images.
    async check(_, frame) {
      if (latestFrame.get(off) === latestFrame.get(on)) await sharedImage(off, on, frame);
    },
  });
  await bench.compare({
    detail: `${detail}, whole frame`,
    contenders: [contender('Frustum only', off), contender('With occlusion', on)],
  });
  for (const { renderer } of [off, on]) renderer.destroy();
  culler.destroy();
}
