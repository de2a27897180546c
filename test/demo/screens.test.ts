// What the demo's pages have in common: their layout on small screens, their links and their notices.

import { describe, expect, onTestFinished, test } from 'vitest';
import { demoSite } from '../support/demo-site.js';
import { eventually, Visit } from '../support/demo-visit.js';
import { SLOW } from '../support/slow.js';

const UPRIGHT = { width: 390, height: 844 };
const SIDEWAYS = { width: 844, height: 390 };
const SMALL_SIDEWAYS = { width: 667, height: 375 };
const PHONE = { viewport: UPRIGHT, hasTouch: true, isMobile: true };

const site = demoSite();

const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** No card covers another or the middle of the window, and each holds its text and is whole inside the window. */
async function expectClear(page, selectors: string[]) {
  const { width, height } = page.viewportSize();
  const boxes = {
    middle: { x: 0.4 * width, y: 0.4 * height, width: width / 5, height: height / 5 },
  };
  for (const selector of selectors) {
    const box = await page.locator(selector).boundingBox();
    expect(await page.$eval(selector, (card) => card.scrollWidth - card.clientWidth)).toBe(0);
    expect(
      Math.min(box.x, box.y, width - box.x - box.width, height - box.y - box.height),
      selector,
    ).toBeGreaterThanOrEqual(0);
    for (const [name, other] of Object.entries(boxes))
      expect(overlap(box, other), `${selector} over ${name}`).toBe(false);
    boxes[selector] = box;
  }
}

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
    path: '?color=lod&count=20,000&far=100&fov=7',
    total: 20_000,
    bad: 'fov=7',
    cards: ['#legend'],
  },
  { path: 'three.html?count=many', total: 2000, bad: 'count=many', cards: [] },
  { path: 'meshlets.html?rings=1&cone=2', bad: 'cone=2', cards: [], tier: SLOW },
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

  test('fits, and as it is text, can be zoomed by the same pinch', async () => {
    expect(await visit.page.evaluate('document.documentElement.scrollWidth')).toBe(390);
    await pinch(visit.page, 'h2');
    await eventually(() => pageZoom(visit.page)).toBeGreaterThan(1);
  });
});

describe('a window 520 pixels high', () => {
  const viewport = { width: 1000, height: 520 };
  const visit = new Visit(site, '?color=lod&count=1000&far=100', { viewport });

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

test.each(['city.html', 'three.html', 'meshlets.html', 'bench.html'])(
  'without WebGPU, %s names browsers and shows a picture, and it links to the others',
  async (file) => {
    const { page, errors } = await site.openPage();
    onTestFinished(() => page.close());
    await page.addInitScript('delete Navigator.prototype.gpu');
    await page.goto(site.url + file);
    await page.waitForSelector('body[data-state="unsupported"]');
    expect(await page.isVisible('#message')).toBe(true);
    expect(await page.innerText('#message')).toMatch(/needs WebGPU.*Chrome.*Safari.*Firefox/);
    await eventually(() =>
      page.$eval('#picture', (image: HTMLImageElement) => image.naturalWidth),
    ).toBe(1024);
    expect(await page.isVisible('#picture')).toBe(true);

    const links = await page.$$eval('nav a', (all: HTMLAnchorElement[]) =>
      all.map(({ href }) => href),
    );
    expect(new Set([page.url(), ...links]).size).toBe(4);
    for (const link of links) expect((await fetch(link)).ok).toBe(true);
    expect(errors).toEqual([]);
  },
);
