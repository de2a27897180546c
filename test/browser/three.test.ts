import { expect, onTestFinished, test } from 'vitest';
import { wgsl } from '../../scripts/wgsl-plugin.js';
import { changedShare, colorCount, screenshot, serveBuilt } from '../support/browser.js';
import { demoSite } from '../support/demo-site.js';

const site = demoSite();

async function open() {
  const opened = await site.openPage({ viewport: { width: 240, height: 180 } });
  onTestFinished(() => opened.page.close());
  return opened;
}

async function pictureWith(page, mesh) {
  // The frame in flight may have begun before the click.
  const frame = await page.$eval(`#${mesh}`, (radio) => {
    radio.click();
    return Number(document.body.dataset.frame);
  });
  await page.waitForFunction((from) => Number(document.body.dataset.frame) > from + 1, frame);
  return screenshot(page, '#view');
}

test('cullScene draws the pixels of three.js alone, shadows included', async () => {
  const { page, errors } = await open();
  await page.goto(`${site.url}three.html?count=600`);
  await page.waitForSelector('body:not([data-state="building"])');
  expect(errors).toEqual([]);
  const lods = await pictureWith(page, 'lods');
  const stock = await pictureWith(page, 'stock');
  const culled = await pictureWith(page, 'culled');

  expect(Number(await page.innerText('#drawn'))).toSatisfy((drawn) => drawn > 0 && drawn < 600);
  expect(colorCount(stock)).toBeGreaterThan(150);
  expect(changedShare(culled, stock, 0)).toBe(0);
  // Distant trees are coarser, which also shows that the switch works.
  expect(changedShare(lods, stock)).toBeGreaterThan(0.002);
  expect(changedShare(lods, stock)).toBeLessThan(0.2);
  expect(Number(await page.innerText('#time'))).not.toBeNaN();
  expect(errors).toEqual([]);
});

test('both pages say when there is no WebGPU, and link to each other', async () => {
  const { page, errors } = await open();
  await page.addInitScript('delete Navigator.prototype.gpu');
  await page.goto(site.url);
  for (const name of ['three.html', 'index.html']) {
    await page.goto(await page.$eval('h1 a', (link: HTMLAnchorElement) => link.href));
    expect(page.url()).toBe(site.url + name);
    await page.waitForSelector('body[data-state="unsupported"]');
    expect(await page.isVisible('#message')).toBe(true);
    expect(await page.innerText('#message')).toContain('needs WebGPU');
  }
  expect(errors).toEqual([]);
});

test('on the WebGL fallback, the same calls draw what three.js draws', async () => {
  const built = await serveBuilt({
    configFile: false,
    base: './',
    root: 'test/browser/fallback',
    plugins: [wgsl()],
  });
  onTestFinished(() => built.close());
  const { page, errors } = await open();
  await page.addInitScript('delete Navigator.prototype.gpu');
  await page.goto(built.url);
  const [stock, culled] = [await page.evaluate('draw(false)'), await page.evaluate('draw(true)')];
  expect(new Set(stock.pixels).size).toBeGreaterThan(5);
  expect(culled).toEqual({ isWebGl: true, tested: 0, pixels: stock.pixels });
  expect(errors.filter((text) => !String(text).includes('WebGL2 backend'))).toEqual([]);
});
