import { describe, expect, onTestFinished, test } from 'vitest';
import { changedShare, colorCount, shareOf } from '../support/browser.js';
import {
  expectClear,
  expectLinksFit,
  SIDEWAYS,
  SMALL_SIDEWAYS,
  UPRIGHT,
} from '../support/demo-layout.js';
import { demoPages, demoSite } from '../support/demo-site.js';
import { eventually, Visit } from '../support/demo-visit.js';
import { SLOW } from '../support/slow.js';

const site = demoSite(demoPages('index.html', 'viewer.html'));
const viewport = { width: 240, height: 180 };

describe('the town', () => {
  const visit = new Visit(site, 'viewer.html?blocks=2', { viewport });
  const { afterFrames, draw, press, setControl, text, view } = visit;
  const figuresOf = async (row: string) => ({
    draws: Number((await text(`#${row} td:nth-of-type(1)`)).replaceAll(',', '')),
    triangles: Number(await visit.page.getAttribute(`#${row}`, 'data-triangles')),
  });
  /** Until the culled row has been counted for the view and the settings as they are. */
  async function change(setting: string, value: string | boolean) {
    await setControl(setting, value);
    await draw(1);
    await afterFrames(() => text('#difference')).not.toMatch(/ready|Simplified/);
    await draw(3);
    return figuresOf('culled');
  }

  test("stands beside three.js's own figures, with the same picture", async () => {
    await afterFrames(() => text('#difference')).toMatch(/^In this view, /);
    const stock = await figuresOf('stock');
    const culled = await figuresOf('culled');
    expect(await text('#model')).toBe('852 meshes: A generated town');
    expect(await text('#explain')).toBe('cullScene draws every mesh');
    expect(stock.draws).toBeGreaterThan(50 * culled.draws);
    expect(culled.triangles).toSatisfy((count) => count > 5000 && count < stock.triangles);
    expect(await text('#stock')).toMatch(/[\d.]+ ms\s+[\d.]+ ms$/);
    await draw(1);
    const picture = await view();
    await setControl('culling', false);
    await draw(1);
    expect(await visit.page.getAttribute('#stock', 'aria-current')).toBe('true');
    expect(colorCount(picture)).toBeGreaterThan(100);
    expect(changedShare(picture, await view())).toBeLessThan(0.001);
    await setControl('culling', true);
  });

  test('a click names and marks a part, and one on the sky clears that', async () => {
    const marked = async () => shareOf(await view(), (r, g, b) => r > 1.5 * g && b > 1.5 * g);
    await visit.onScene((mouse) => mouse.click(150, 118));
    await eventually(() => visit.page.textContent('#part')).toBe('Roof, in House 31');
    await afterFrames(marked).toBeGreaterThan(0.005);
    await visit.onScene((mouse) => mouse.click(120, 4));
    await afterFrames(marked).toBe(0);
    expect(await visit.page.textContent('#part')).toBe('');
  });

  test('freezing flies out and goes on drawing the same, and unfreezing returns', async () => {
    await draw(1);
    const before = { picture: await view(), figures: await figuresOf('culled') };
    await press('#freeze');
    await draw(4);
    const frozen = await figuresOf('culled');
    expect(changedShare(before.picture, await view())).toBeGreaterThan(0.3);
    expect(Math.abs(frozen.triangles / before.figures.triangles - 1)).toBeLessThan(0.02);
    expect((await change('occlusion', false)).triangles).toBeGreaterThan(1.2 * frozen.triangles);
    expect((await change('occlusion', true)).triangles).toBe(frozen.triangles);
    await press('#freeze');
    await draw(1);
    expect(changedShare(before.picture, await view())).toBe(0);
  });

  test('walking starts in the street, and goes on by key', SLOW, async () => {
    const above = await view();
    await change('controls', 'Walk');
    const start = await view();
    await visit.page.keyboard.press('KeyW', { delay: 300 });
    await draw(1);
    expect(changedShare(above, start)).toBeGreaterThan(0.3);
    expect(changedShare(start, await view())).toBeGreaterThan(0.05);
    await press('#reset');
    await draw(1);
    expect(changedShare(start, await view())).toBe(0);
    await change('controls', 'Orbit');
  });

  test('LODs save triangles, shadows show, and copies multiply the meshes', SLOW, async () => {
    const full = await figuresOf('culled');
    expect((await change('lods', true)).triangles).toBeLessThan(0.7 * full.triangles);
    expect((await change('lods', false)).triangles).toBe(full.triangles);
    const unshaded = await view();
    await change('shadows', true);
    expect(changedShare(unshaded, await view())).toBeGreaterThan(0.03);
    await change('shadows', false);
    await visit.page.selectOption('[data-setting=tiles] select', '2 x 2', { force: true });
    await afterFrames(() => text('#model')).toBe('3,408 meshes: A generated town');
    expect((await visit.inUrl()).tiles).toBe('2');
    await visit.page.selectOption('[data-setting=tiles] select', '1 x 1', { force: true });
    await afterFrames(() => text('#model')).toBe('852 meshes: A generated town');
  });

  test('keeps its model and its camera when the device is lost', SLOW, async () => {
    await visit.drag(30);
    const before = await view();
    await visit.loseAndRetry();
    await draw(1);
    expect(changedShare(before, await view())).toBeLessThan(0.001);
    visit.takeErrors();
  });
});

describe('on a phone', SLOW, () => {
  const phone = { viewport: UPRIGHT, hasTouch: true, isMobile: true, isHardware: true };
  const visit = new Visit(site, 'viewer.html?blocks=1&controls=walk', phone);

  test('a tap names a part, and the cards leave the middle free', async () => {
    const { page } = visit;
    await page.touchscreen.tap(300, 560);
    await eventually(() => page.textContent('#part')).not.toBe('');
    for (const size of [SIDEWAYS, SMALL_SIDEWAYS, UPRIGHT]) {
      await page.setViewportSize(size);
      await expectClear(page, ['#stats', '#part', '#actions', '#help', '#settings']);
    }
    await expectLinksFit(page);
    await page.tap('#explain');
    expect(await page.innerText('#taken')).toMatch(/^cullScene has taken \d+ of \d+ meshes/);
    await page.tap('#reasons button');
  });

  test('holding the button walks', async () => {
    const before = await visit.view();
    await visit.page.hover('#forward');
    await visit.page.mouse.down();
    await visit.draw(2);
    await visit.page.mouse.up();
    expect(changedShare(before, await visit.view())).toBeGreaterThan(0.02);
  });
});

test(
  'the index leads to it, and three.js draws alone if the kernels cannot be loaded',
  SLOW,
  async () => {
    const { page } = await site.openPage({ viewport });
    onTestFinished(() => page.close());
    const warnings: string[] = [];
    page.on('console', (message) => warnings.push(message.text()));
    await page.route(/assets\/(merging|instance-store)-/, (route) => route.abort());
    await page.goto(site.url);
    await page.waitForSelector('body[data-state="running"]');
    expect(page.url()).toBe(`${site.url}viewer.html`);
    await eventually(() => page.innerText('#explain')).toBe('Why three.js still draws 852 meshes');
    expect(warnings.filter((line) => line.includes('drawn without merging'))).toHaveLength(1);
    expect(Number(await page.getAttribute('#culled', 'data-triangles'))).toBeGreaterThan(5000);
  },
);
