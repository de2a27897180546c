// The snippet of docs/react.md, taken from the page, under React's StrictMode.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { PNG } from 'pngjs';
import type { Plugin } from 'vite';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { wgsl } from '../../../scripts/wgsl-plugin.js';
import { changedShare, colorCount, screenshot } from '../../support/browser.js';
import { demoSite } from '../../support/demo-site.js';
import { eventually } from '../../support/demo-visit.js';
import { SLOW } from '../../support/slow.js';

const ROOT = resolve('test/adapters/browser/react');
/** How many meshes each town of the page has. */
const MESHES = { first: 400, recolored: 400, thinned: 266, extended: 366 };
const EDITS = ['recolored', 'thinned', 'extended'] as const;
/** One for the houses, and one with which three.js tone-maps the picture. */
const MERGED_CALLS = 2;

function snippet(): Plugin {
  const file = resolve(ROOT, 'snippet.jsx');
  const [, code] = /^```jsx\r?\n(.*?)^```/ms.exec(readFileSync('docs/react.md', 'utf8'))!;
  return {
    name: 'snippet',
    resolveId: (source) => (source === './snippet.jsx' ? file : undefined),
    load: (id) => (id === file ? code : undefined),
  };
}

const site = demoSite({
  configFile: false,
  base: './',
  root: ROOT,
  plugins: [wgsl(), snippet()],
  resolve: { alias: { 'webgpu-cull/three': resolve(ROOT, 'watched-adapter.js') } },
  // StrictMode does nothing in React's production build.
  define: { 'process.env.NODE_ENV': '"development"' },
  build: { minify: false },
});

async function openTown(props: { isCulled?: boolean; frameloop?: 'demand' } = {}) {
  const { page, errors } = await site.openPage({ viewport: { width: 200, height: 150 } });
  page.on('console', (message) => {
    if (message.text().startsWith('webgpu-cull')) errors.push(message.text());
  });
  const call = (name: string, argument?: object) =>
    page.evaluate<Record<string, number>>(`${name}(${JSON.stringify(argument)})`);
  const look = () => call('look');
  async function callForFrame(name: string, argument?: object) {
    const { frames } = await look();
    await call(name, argument);
    await page.waitForFunction(`look().frames > ${frames}`);
  }
  await page.goto(site.url);
  await callForFrame('mount', { town: 'first', ...props });
  return {
    page,
    errors,
    call,
    look,
    picture: () => screenshot(page, 'canvas'),
    change: (changes: object) => callForFrame('change', changes),
    redraw: () => callForFrame('invalidate'),
  };
}

const stock = {} as Record<keyof typeof MESHES, { picture: PNG; drawCalls: number }>;
beforeAll(async () => {
  const { page, errors, look, picture, change } = await openTown({
    isCulled: false,
    frameloop: 'demand',
  });
  stock.first = { picture: await picture(), drawCalls: (await look()).drawCalls };
  let previous = stock.first;
  for (const town of EDITS) {
    await change({ town });
    stock[town] = { picture: await picture(), drawCalls: (await look()).drawCalls };
    expect(changedShare(stock[town].picture, previous.picture)).toBeGreaterThan(0);
    previous = stock[town];
  }
  await page.close();
  expect(errors).toEqual([]);
  expect(colorCount(stock.first.picture)).toBeGreaterThan(100);
  expect(stock.first.drawCalls).toBeGreaterThan(300);
});

test('the meshes are merged as frames go by, and follow React as in stock', async () => {
  const { page, errors, call, look, picture, change } = await openTown();
  onTestFinished(() => page.close());
  async function expectMerged(town: keyof typeof MESHES) {
    const meshes = MESHES[town];
    await eventually(look).toMatchObject({ meshes, merged: meshes, drawCalls: MERGED_CALLS });
    await expectStockPicture(town);
  }
  // The frames that were under way at a change may still be on screen.
  const expectStockPicture = (town: keyof typeof MESHES) =>
    eventually(async () => changedShare(await picture(), stock[town].picture, 0)).toBe(0);

  await expectMerged('first');
  for (const town of EDITS) {
    await change({ town });
    await expectMerged(town);
  }

  await change({ isCulled: false });
  await eventually(look).toMatchObject({ merged: 0, drawCalls: stock.extended.drawCalls });
  await expectStockPicture('extended');

  // StrictMode runs the effect twice only if the component mounts after its canvas.
  const { cullings } = await look();
  await change({ isCulled: true });
  await expectMerged('extended');
  expect((await look()).cullings).toBe(cullings + 2);

  await call('unmount');
  await page.evaluate('devices[0].lost.then(() => {})');
  expect(errors).toEqual([]);
});

test('with frameloop="demand", the one frame after each change is as in stock', SLOW, async () => {
  const { page, errors, look, picture, change, redraw } = await openTown({ frameloop: 'demand' });
  onTestFinished(() => page.close());
  async function expectStockUntilMerged(town: keyof typeof MESHES) {
    expect(changedShare(await picture(), stock[town].picture, 0)).toBe(0);
    const merged = { merged: MESHES[town], drawCalls: MERGED_CALLS };
    await eventually(() => redraw().then(look)).toMatchObject(merged);
    expect(changedShare(await picture(), stock[town].picture, 0)).toBe(0);
  }

  await expectStockUntilMerged('first');
  for (const town of EDITS) {
    await change({ town });
    await expectStockUntilMerged(town);
  }
  expect(errors).toEqual([]);
});
