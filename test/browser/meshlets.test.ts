import type { Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import {
  changedShare,
  colorCount,
  deviceCount,
  loseDevice,
  screenshot,
} from '../support/browser.js';
import { demoSite } from '../support/demo-site.js';

const VIEWPORT = { width: 320, height: 240 };

const site = demoSite();
let page: Page;
let errors: string[];

afterEach(() => expect([...new Set(errors.splice(0))]).toEqual([]));

const view = () => screenshot(page, '#view');

/** Waits until the page runs, and has drawn enough frames for its counts to come back. */
async function settle() {
  await page.waitForSelector('body[data-state="running"]');
  const frame = Number(await page.getAttribute('body', 'data-frame'));
  await page.waitForFunction((from) => Number(document.body.dataset.frame) > from + 2, frame);
}

/** The counts as the card shows them, all from one frame. */
async function counts() {
  const card = (await page.innerText('#stats')).replaceAll(',', '');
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

/** Works a switch of the panel, and expects the new value in the URL. */
async function setSwitch(setting, isOn: boolean) {
  await page.setChecked(`[data-setting="${setting}"] input`, isOn);
  expect(new URL(page.url()).searchParams.get(setting)).toBe(String(Number(isOn)));
}

/** Sets a switch until the end of the test. */
async function change(setting, isOn: boolean) {
  await setSwitch(setting, isOn);
  onTestFinished(() => setSwitch(setting, !isOn));
  await settle();
}

describe('with WebGPU', () => {
  let start: Awaited<ReturnType<typeof counts>>;
  let picture: Awaited<ReturnType<typeof view>>;

  // One load for all, because each compiles every shader again.
  beforeAll(async () => {
    ({ page, errors } = await site.openPage({ viewport: VIEWPORT }));
    await page.goto(`${site.url}meshlets.html?rings=2&dropped=0&sort=maybe`);
    await settle();
    [start, picture] = [await counts(), await view()];
    // The panel starts closed in a small window.
    await page.click('.lil-root > .lil-title');
  }, 60_000);
  afterAll(() => page.close());

  test('draws meshlets in many colours, and accounts for each one tested', async () => {
    // With one colour for each sculpture, light and glass alone make about 2,400.
    expect(colorCount(picture)).toBeGreaterThan(3200);
    const { tested, drawn, frustum, cone, occlusion, overflow, glass, draws } = start;
    expect(Math.min(drawn, frustum, cone, occlusion, glass)).toBeGreaterThan(0);
    expect(drawn + frustum + cone + occlusion).toBe(tested);
    expect({ overflow, draws }).toEqual({ overflow: 0, draws: 4 });
    expect(await page.innerText('#verdict')).toContain('Ignored sort=maybe');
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
    const [frozen, outside] = [await counts(), await view()];
    expect(frozen.occlusion).toBeGreaterThan(0);

    await page.mouse.move(20, 225);
    await page.mouse.down();
    await page.mouse.move(250, 225);
    await page.mouse.up();
    await settle();
    expect(changedShare(await view(), outside)).toBeGreaterThan(0.1);
    expect(await counts()).toEqual(frozen);

    const inset = await screenshot(page, '#inset');
    expect(colorCount(inset)).toBeGreaterThan(500);
    await change('occlusion', false);
    expect(changedShare(await screenshot(page, '#inset'), inset, 0)).toBe(0);

    const withGaps = await view();
    await change('dropped', true);
    expect(changedShare(await view(), withGaps)).toBeGreaterThan(0.05);
  });

  test('rebuilds the same view after device loss', async () => {
    const devices = await deviceCount(page);
    await loseDevice(page);
    await expect.poll(() => deviceCount(page), { timeout: 30_000 }).toBe(devices + 1);
    await settle();
    expect(changedShare(await view(), picture)).toBe(0);
    expect(await counts()).toEqual(start);
  });
});

test('says when there is no WebGPU, and links to the other pages and back', async () => {
  ({ page, errors } = await site.openPage());
  await page.addInitScript('delete Navigator.prototype.gpu');
  const follow = async (name) =>
    page.goto(await page.$eval(`h1 a[href$="${name}"]`, (link: HTMLAnchorElement) => link.href));
  await page.goto(`${site.url}meshlets.html`);
  for (const name of ['index.html', 'three.html']) {
    await follow(name);
    await follow('meshlets.html');
  }
  await page.waitForSelector('body[data-state="unsupported"]');
  expect(await page.isVisible('#message')).toBe(true);
  expect(await page.innerText('#message')).toContain('needs WebGPU');
});
