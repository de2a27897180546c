// The town in headless Chromium. The page reads the clock, and the rounds are run from here.

import type { Page } from 'playwright-core';
import type { Bench, Case, Contender } from '../harness.js';
import type { Visit } from './chromium-page.js';
import type { DrivenWindow } from './page/main.js';
import { type Row, ROWS } from './rows.js';
import { activityOf, StartUpTable } from './start-up-table.js';

/** Few, as a software adapter takes seconds for each. */
const ROUNDS = 9;
const WARM_UP = 8;
const START_UP_ROUNDS = 3;

/** Vite and Playwright are loaded only now, so that they are not in the heap of other benchmarks. */
export async function servePage(work: (visit: Visit) => Promise<void>): Promise<void> {
  await (await import('./chromium-page.js')).servePage(work);
}

async function timeRow(bench: Bench, row: Row, page: Page, version: string): Promise<void> {
  const { detail, ways } = await page.evaluate(
    (given) => (globalThis as DrivenWindow).driver.open(given),
    row,
  );
  let latestTime = 0;
  const contenders = ways.map((way, index): Contender => ({
    ...way,
    async run(frame) {
      latestTime = await page.evaluate(
        (turn) => (globalThis as DrivenWindow).driver.timeFrame(turn.index, turn.frame),
        { index, frame },
      );
    },
    // The page checks them together, below.
    check() {},
  }));
  await bench.compare({
    detail: `${detail}, Chromium ${version}`,
    contenders,
    clock: () => () => latestTime,
    rounds: ROUNDS,
    warmUp: WARM_UP,
  });
  await page.evaluate(() => (globalThis as DrivenWindow).driver.check());
}

async function timeStartUp(bench: Bench, visit: Visit): Promise<void> {
  const table = new StartUpTable();
  for (let round = 0; round < START_UP_ROUNDS; round++) {
    for (const isRendering of [false, true]) {
      const sample = await visit((page) =>
        page.evaluate((given) => (globalThis as DrivenWindow).driver.startUp(given), isRendering),
      );
      table.add(activityOf(isRendering), sample);
    }
  }
  bench.print('the town in a new browser, where each frame waits for the GPU', table.toString());
}

export const chromiumCases: readonly Case[] = [
  ...ROWS.map((row): Case => ({
    title: `Chromium, ${row.title}`,
    run: (bench) =>
      servePage((visit) => visit((page, version) => timeRow(bench, row, page, version))),
  })),
  { title: 'Chromium, start-up', run: (bench) => servePage((visit) => timeStartUp(bench, visit)) },
];
