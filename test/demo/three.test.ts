import { describe, expect, onTestFinished, test } from 'vitest';
import { wgsl } from '../../scripts/wgsl-plugin.js';
import { changedShare, colorCount, serveBuilt, shareOf } from '../support/browser.js';
import { demoPages, demoSite } from '../support/demo-site.js';
import { eventually, SETTINGS, Visit } from '../support/demo-visit.js';
import { SLOW, slowIf } from '../support/slow.js';

const site = demoSite(demoPages('three.html'));

// The city's quick tests have the other settings.
for (const { name, options, samples, ratio } of SETTINGS)
  describe(`with the settings for ${name}`, slowIf(samples === 1), () => {
    const viewport = { width: 240, height: 180 };
    const visit = new Visit(site, 'three.html?count=600&mode=culled', { viewport, ...options });
    const { afterFrames, drawn, inUrl, press, settle, text, view } = visit;

    async function pictureWith(mode) {
      await press(`#${mode}`);
      await settle();
      return view();
    }
    const row = (mode) => visit.page.locator(`tr:has(#${mode}) td`).allInnerTexts();

    test(`starts in the mode of the URL, with ${samples} samples at a pixel ratio of ${ratio}`, async () => {
      expect(await visit.page.isChecked('#culled')).toBe(true);
      expect(await row('stock')).toEqual(['–', '–', '–']);
      expect(await visit.canvasSize()).toEqual([240 * ratio, 180 * ratio]);
      expect(await visit.page.evaluate('mostSamples')).toBe(samples);
    });

    test('cullScene draws the pixels of three.js alone, shadows included', async () => {
      const lods = await pictureWith('lods');
      const stock = await pictureWith('stock');
      const culled = await pictureWith('culled');

      expect(await drawn()).toSatisfy((count) => count > 0 && count < 600);
      expect(colorCount(stock)).toBeGreaterThan(150);
      expect(changedShare(culled, stock, 0)).toBe(0);
      // Distant trees are coarser, which also shows that the switch works.
      expect(changedShare(lods, stock)).toBeGreaterThan(0.002);
      expect(changedShare(lods, stock)).toBeLessThan(0.2);
      await afterFrames(() => text('#time')).toMatch(/^[\d.]+ ms$/);
    });

    test("keeps each mode's figures apart, and says what differs", SLOW, async () => {
      const [rows, sentences] = [{}, new Set()];
      let previous;
      for (const mode of ['stock', 'lods', 'culled']) {
        await press(`#${mode}`);
        await settle();
        await afterFrames(async () => (await row(mode))[2]).toMatch(/ ms$/);
        expect((await inUrl()).mode).toBe(mode);
        sentences.add(await text('#difference'));
        if (previous) rows[previous] = await row(previous);
        previous = mode;
      }
      expect(sentences.size).toBe(3);
      expect({ stock: await row('stock'), lods: await row('lods') }).toEqual(rows);
      const [stock, culled, lods] = await Promise.all(['stock', 'culled', 'lods'].map(row));
      expect([stock[0], culled[0], lods[0]]).toEqual(['600', `${await drawn()}`, culled[0]]);
      expect(parseFloat(lods[1])).toBeLessThan(parseFloat(culled[1]));
      expect(parseFloat(culled[1])).toBeLessThan(parseFloat(stock[1]));

      await visit.drag(30);
      expect(await text('#difference')).toContain('from another view');
      await press('#reset');
    });

    test('keeps 100 trees out of the fog, also from far out', async () => {
      // The ground is a yellower green, and the fog is sand.
      const firs = async () => shareOf(await view(), (r, g, b) => g > 1.3 * r && g > b);
      await visit.change('count', '100');
      await eventually(visit.total).toBe(100);
      expect(await row('stock')).toEqual(['–', '–', '–']);
      const near = await firs();
      expect(near).toBeGreaterThan(0.02);
      await visit.scrollOut();
      expect(await drawn()).toBe(100);
      expect(await firs()).toSatisfy((share) => share > 0.001 && share < near / 4);
    });

    test('offers another try when there is no device to be had', SLOW, async () => {
      await settle();
      const before = await view();
      await visit.loseAndRetry();
      await settle();
      expect(changedShare(await view(), before)).toBe(0);
    });
  });

test('on the WebGL fallback, the same calls draw what three.js draws', async () => {
  const built = await serveBuilt({
    configFile: false,
    base: './',
    root: 'test/adapters/browser/fallback',
    plugins: [wgsl()],
  });
  onTestFinished(() => built.close());
  const { page, errors } = await site.openPage({ viewport: { width: 240, height: 180 } });
  onTestFinished(() => page.close());
  await page.addInitScript('delete Navigator.prototype.gpu');
  await page.goto(built.url);
  const [stock, culled] = [await page.evaluate('draw(false)'), await page.evaluate('draw(true)')];
  expect(new Set(stock.pixels).size).toBeGreaterThan(5);
  expect(culled).toEqual({ isWebGl: true, tested: 0, pixels: stock.pixels });
  expect(errors.filter((text) => !String(text).includes('WebGL2 backend'))).toEqual([]);
});
