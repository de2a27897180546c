import { beforeAll, expect, onTestFinished, test } from 'vitest';
import {
  changedShare,
  colorCount,
  deviceCount,
  loseDevice,
  screenshot,
} from '../support/browser.js';
import { expectClear, expectNumbersBesideLabels, UPRIGHT } from '../support/demo-layout.js';
import { demoPages, demoSite } from '../support/demo-site.js';
import { Visit } from '../support/demo-visit.js';
import { SLOW, slowIf } from '../support/slow.js';

const VIEWPORT = { width: 320, height: 240 };

const visit = new Visit(
  demoSite(demoPages('meshlets.html')),
  'meshlets.html?rings=2&dropped=0&sort=maybe',
  {
    viewport: VIEWPORT,
  },
);
const { drag, setControl, settle, text, view } = visit;

/** The counts as the card shows them, all from one frame. */
async function counts() {
  const card = (await text('#stats')).replaceAll(',', '');
  const numberIn = (pattern) => Number(new RegExp(pattern).exec(card)![1]);
  const row = (name) => numberIn(`${name}\\s+(\\d+)`);
  const meshlets = (name) => numberIn(`${name}\\s+\\S+\\s+(\\d+)`);
  return {
    sculptures: {
      drawn: row('Drawn'),
      outside: row('Outside the frustum'),
      tooFar: row('Too far'),
      hidden: row('Hidden by occlusion'),
    },
    drawn: numberIn('(\\d+) meshlets of'),
    tested: row('meshlets of'),
    frustum: meshlets('Outside the frustum'),
    cone: meshlets('Facing away'),
    occlusion: meshlets('Hidden by occlusion'),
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

for (const reason of ['cone', 'occlusion'] as const)
  test(
    `draws more with ${reason}=0, and the same picture`,
    slowIf(reason === 'occlusion'),
    async () => {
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

test(
  'culls for the frozen camera while the view moves, and shows what was dropped',
  SLOW,
  async () => {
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
  },
);

test('counts each of the 32 sculptures while frozen, and explains the terms', async () => {
  await change('freeze', true);
  const { drawn, outside, tooFar, hidden } = (await counts()).sculptures;
  expect(drawn + outside + tooFar + hidden).toBe(32);
  // The camera stands in the middle, and sees about a fifth of the way round.
  expect(drawn + hidden).toSatisfy((count) => count >= 6 && count <= 12);
  expect(tooFar).toBe(0);

  await visit.press('#fates button');
  onTestFinished(() => visit.press('#terms button'));
  expect(await visit.page.isVisible('#terms')).toBe(true);
  const terms = await visit.page.locator('#terms dt').allInnerTexts();
  const reasons = await visit.page.locator('#fates tbody tr:not(:first-child) th').allInnerTexts();
  expect(terms).toEqual(expect.arrayContaining(['Meshlet', 'Overflow', ...reasons]));
});

test('upright on a phone, has each number beside its label, and Freeze in sight', async () => {
  const { page } = visit;
  await page.setViewportSize(UPRIGHT);
  onTestFinished(() => page.setViewportSize(VIEWPORT));
  await expectNumbersBesideLabels(page);
  await expectClear(page, ['#stats', '.lil-root', '#freeze']);
  for (const [label, saved] of [
    ['Unfreeze', '1'],
    ['Freeze', '0'],
  ]) {
    await page.click('#freeze');
    expect(await text('#freeze')).toBe(label);
    expect((await visit.inUrl()).freeze).toBe(saved);
  }
});

test('rebuilds the same view after device loss', SLOW, async () => {
  const devices = await deviceCount(visit.page);
  await loseDevice(visit.page);
  await expect.poll(() => deviceCount(visit.page), { timeout: 30_000 }).toBe(devices + 1);
  await settle();
  expect(changedShare(await view(), picture)).toBe(0);
  expect(await counts()).toEqual(start);
});

test('keeps the garden in sight from far out', SLOW, async () => {
  onTestFinished(() => visit.press('#reset'));
  await visit.scrollOut();
  expect((await counts()).sculptures).toMatchObject({ outside: 0, tooFar: 0 });
});

test('counts the sculptures that are hidden whole', SLOW, async () => {
  await visit.page.selectOption('[data-setting="rings"] select', '480', { force: true });
  await visit.draw(3);
  const { drawn, outside, hidden } = (await counts()).sculptures;
  expect(hidden).toBeGreaterThan(0);
  await change('occlusion', false);
  expect((await counts()).sculptures).toEqual({
    drawn: drawn + hidden,
    outside,
    tooFar: 0,
    hidden: 0,
  });
});
