// What the demo's pages have in common: their layout on small screens, their links and their notices.

import type { Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import {
  expectClear,
  expectLinksFit,
  expectNumbersBesideLabels,
  overlap,
  SIDEWAYS,
  SMALL_SIDEWAYS,
  UPRIGHT,
} from '../support/demo-layout.js';
import { demoSite } from '../support/demo-site.js';
import { eventually, Visit } from '../support/demo-visit.js';
import { SLOW } from '../support/slow.js';

const PHONE = { viewport: UPRIGHT, hasTouch: true, isMobile: true };

const site = demoSite();

async function pinch(page, selector: string) {
  const { x, y, width, height } = await page.locator(selector).boundingBox();
  const cdp = await page.context().newCDPSession(page);
  const send = (type, gaps: number[]) =>
    cdp.send('Input.dispatchTouchEvent', {
      type,
      touchPoints: gaps.map((gap, id) => ({ id, x: x + width / 2 + gap, y: y + height / 2 })),
    });
  await send('touchStart', [-20, 20]);
  for (const gap of [40, 70, 100]) await send('touchMove', [-gap, gap]);
  await send('touchEnd', []);
  await cdp.detach();
}
const pageZoom = (page) => page.evaluate('visualViewport.scale');

for (const { path, total, bad, cards, tier = {} } of [
  {
    // A camera that is far too high is brought down, with no complaint.
    path: 'city.html?color=lod&count=20,000&far=100&fov=7&camera=4_5770415_150_0.2_0.07_170',
    total: 20_000,
    bad: 'fov=7',
    cards: ['#legend', '#freeze'],
  },
  { path: 'three.html?count=many', total: 2000, bad: 'count=many', cards: [], tier: SLOW },
  {
    path: 'meshlets.html?rings=1&cone=2&freeze=1',
    bad: 'cone=2',
    cards: ['#legend', '#freeze'],
    tier: SLOW,
  },
])
  describe(`${path} on a phone`, tier, () => {
    const visit = new Visit(site, path, PHONE);

    test('takes the good values of the URL, and names the bad one', async () => {
      await eventually(visit.total).toBeGreaterThan(0);
      if (total) expect(await visit.total()).toBe(total);
      expect(await visit.text('#verdict')).toMatch(new RegExp(`^Ignored ${bad}: use [^.]*\\.$`));
    });

    test('has hints for touch', async () => {
      expect(await visit.text('#help')).toBe('Drag to orbit · pinch to zoom · two fingers to pan');
    });

    test('has room for the five links', () => expectLinksFit(visit.page));

    if (cards.length > 0)
      test('keeps each number beside its label', () => expectNumbersBesideLabels(visit.page));

    test.each([UPRIGHT, SIDEWAYS, SMALL_SIDEWAYS])(
      'leaves the counts, messages and scene in view at %o',
      async (size) => {
        const { page } = visit;
        await page.setViewportSize(size);
        // A frame fits the overview to the window.
        if (cards.length > 0 && size !== UPRIGHT) await visit.draw(1);
        if (await page.locator('.lil-root.lil-closed').count())
          await page.tap('.lil-root > .lil-title');
        await page.waitForSelector('.lil-root:not(.lil-closed, .lil-transition)');
        await expectClear(page, ['#stats', '.lil-root', ...cards]);
        if (cards.length > 0 && size !== UPRIGHT) await expectClear(page, ['#stats', '#overview']);
        const panel = await page.locator('.lil-root').boundingBox();
        expect(panel.width * panel.height).toBeLessThan(0.3 * size.width * size.height);
      },
    );

    test('has targets of 44 pixels', async () => {
      const targets = 'a, select, button, label, input[type=text], input[type=number], .lil-slider';
      const small = await visit.page.$$eval(targets, (nodes) =>
        nodes
          .filter((node) => node.checkVisibility())
          .filter((node) => Math.min(node.offsetWidth, node.offsetHeight) < 44)
          .map((node) => `${node.outerHTML} ${node.offsetWidth}x${node.offsetHeight}`),
      );
      expect(small).toEqual([]);
    });

    test('does not zoom the page with a pinch on a panel', async () => {
      for (const panel of ['.lil-root', '#stats']) await pinch(visit.page, panel);
      expect(await pageZoom(visit.page)).toBe(1);
    });

    test('keeps a message clear of the open settings', async () => {
      const { page } = visit;
      await page.evaluate(`notice.hidden = retry.hidden = false;
      message.textContent = 'The GPU was lost, and WebGPU offers no other yet. If that lasts, restart the browser.'`);
      for (const size of [UPRIGHT, SIDEWAYS, SMALL_SIDEWAYS]) {
        await page.setViewportSize(size);
        const [notice, ...others] = await Promise.all(
          ['#notice', '#stats', '.lil-root'].map((selector) =>
            page.locator(selector).boundingBox(),
          ),
        );
        expect(others.filter((other) => overlap(notice, other))).toEqual([]);
      }
    });
  });

describe('the benchmark page on a phone', () => {
  const visit = new Visit(site, 'bench.html', PHONE);

  test('has room for the five links', () => expectLinksFit(visit.page));

  test('fits, and as it is text, can be zoomed by the same pinch', async () => {
    expect(await visit.page.evaluate('document.documentElement.scrollWidth')).toBe(390);
    await pinch(visit.page, 'h2');
    await eventually(() => pageZoom(visit.page)).toBeGreaterThan(1);
  });
});

describe('a window 520 pixels high', SLOW, () => {
  const viewport = { width: 1000, height: 520 };
  const visit = new Visit(site, 'city.html?color=lod&count=1000&far=100', { viewport });

  test('has a readable legend beside the open settings', async () => {
    expect(await visit.page.locator('#legend li').count()).toBe(5);
    expect(await visit.page.locator('.lil-root.lil-closed').count()).toBe(0);
    await expectClear(visit.page, ['#stats', '.lil-root', '#legend', '#overview', '#help']);
  });

  test('scrolls to the last setting', async () => {
    await visit.page.uncheck('[data-setting="inset"] input');
    expect(await visit.page.isVisible('#overview')).toBe(false);
  });
});

describe('without WebGPU', () => {
  const FILES = ['viewer.html', 'city.html', 'three.html', 'meshlets.html', 'bench.html'];
  let page: Page;
  let errors: string[];
  beforeAll(async () => {
    ({ page, errors } = await site.openPage());
    await page.addInitScript('delete Navigator.prototype.gpu');
  });
  afterAll(() => page?.close());

  test.each([
    ['viewer.html', /town/],
    ['city.html', /city/],
    ['three.html', /forest/],
    ['meshlets.html', /Sculptures/],
    ['bench.html', /time such culling/],
  ])(
    '%s names the project and browsers, and has a captioned picture and links',
    async (file, caption) => {
      await page.goto(site.url + file);
      await page.waitForSelector('body[data-state="unsupported"]');
      for (const selector of ['h1', 'nav', '#message', '#picture', '#picture + figcaption'])
        expect(await page.isVisible(selector), selector).toBe(true);
      expect(await page.innerText('h1')).toBe('webgpu-cull');
      expect(await page.innerText('#message')).toMatch(/needs WebGPU.*Chrome.*Safari.*Firefox/);
      expect(await page.innerText('#picture + figcaption')).toMatch(caption);
      await eventually(() =>
        page.$eval('#picture', (image: HTMLImageElement) => image.naturalWidth),
      ).toBe(1024);

      const links = await page.$$eval('nav a', (all: HTMLAnchorElement[]) =>
        all.map(({ href }) => href),
      );
      expect(links).toEqual(
        FILES.filter((other) => other !== file).map((other) => site.url + other),
      );
      await page.click('nav a', { trial: true });
      expect(errors).toEqual([]);
    },
  );

  test('the notice has room for the five links', async () => {
    await page.goto(`${site.url}city.html`);
    await page.waitForSelector('#notice nav');
    await expectLinksFit(page);
  });

  test('a link to the index with settings leads to the city', async () => {
    await page.goto(`${site.url}?count=1000`);
    await eventually(() => page.url()).toBe(`${site.url}city.html?count=1000`);
  });
});
