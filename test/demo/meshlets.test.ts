import { beforeAll, expect, onTestFinished, test } from 'vitest';
import {
  changedShare,
  colorCount,
  deviceCount,
  loseDevice,
  screenshot,
} from '../support/browser.js';
import { demoSite } from '../support/demo-site.js';
import { Visit } from '../support/demo-visit.js';
import { SLOW } from '../support/slow.js';

const visit = new Visit(demoSite(), 'meshlets.html?rings=2&dropped=0&sort=maybe', {
  viewport: { width: 320, height: 240 },
});
const { drag, setControl, settle, text, view } = visit;

/** The counts as the card shows them, all from one frame. */
async function counts() {
  const card = (await text('#stats')).replaceAll(',', '');
  const numberIn = (pattern) => Number(new RegExp(pattern).exec(card)![1]);
  const row = (name) => numberIn(`${name}\\s+(\\d+)`);
  return {
    drawn: numberIn('(\\d+) meshlets of'),
    tested: row('meshlets of'),
    frustum: row('Outside the frustum'),
    cone: row('Facing away'),
    occlusion: row('Hidden by occlusion'),
    overflow: row('Overflow'),
    glass: row('Glass orbs drawn'),
    draws: row('Indirect draws'),
  };
}

/** Sets a switch until the end of the test. */
async function change(setting, isOn: boolean) {
  await visit.change(setting, isOn);
  onTestFinished(() => setControl(setting, !isOn));
}

let start: Awaited<ReturnType<typeof counts>>;
let picture: Awaited<ReturnType<typeof view>>;

beforeAll(async () => {
  await settle();
  [start, picture] = [await counts(), await view()];
});

test('draws meshlets in many colours, and accounts for each one tested', async () => {
  // With one colour for each sculpture, light and glass alone make about 2,400.
  expect(colorCount(picture)).toBeGreaterThan(3200);
  const { tested, drawn, frustum, cone, occlusion, overflow, glass, draws } = start;
  expect(Math.min(drawn, frustum, cone, occlusion, glass)).toBeGreaterThan(0);
  expect(drawn + frustum + cone + occlusion).toBe(tested);
  expect({ overflow, draws }).toEqual({ overflow: 0, draws: 4 });
  expect(await text('#verdict')).toContain('Ignored sort=maybe');
});

test.each(['cone', 'occlusion'] as const)(
  'draws more with %s=0, and the same picture',
  async (reason) => {
    await change(reason, false);
    const without = await counts();
    expect(without[reason]).toBe(0);
    expect(without.drawn).toBeGreaterThan(start.drawn);
    expect(changedShare(await view(), picture, 0)).toBe(0);
  },
);

test('blends the same glass into another picture without the sort', async () => {
  await change('sort', false);
  expect(await counts()).toEqual(start);
  expect(changedShare(await view(), picture)).toBeGreaterThan(0.005);
});

test('culls for the frozen camera while the view moves, and shows what was dropped', async () => {
  await change('freeze', true);
  const frozen = await counts();
  const outside = await view();
  expect(frozen.occlusion).toBeGreaterThan(0);

  await drag(230);
  expect(changedShare(await view(), outside)).toBeGreaterThan(0.1);
  expect(await counts()).toEqual(frozen);

  const inset = await screenshot(visit.page, '#inset');
  expect(colorCount(inset)).toBeGreaterThan(500);
  await change('occlusion', false);
  expect(changedShare(await screenshot(visit.page, '#inset'), inset, 0)).toBe(0);

  const withGaps = await view();
  await change('dropped', true);
  expect(changedShare(await view(), withGaps)).toBeGreaterThan(0.05);
});

test('rebuilds the same view after device loss', SLOW, async () => {
  const devices = await deviceCount(visit.page);
  await loseDevice(visit.page);
  await expect.poll(() => deviceCount(visit.page), { timeout: 30_000 }).toBe(devices + 1);
  await settle();
  expect(changedShare(await view(), picture)).toBe(0);
  expect(await counts()).toEqual(start);
});
