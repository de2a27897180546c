import type { Page } from 'playwright-core';
import {
  afterAll,
  afterEach,
  beforeAll,
  beforeEach,
  describe,
  expect,
  onTestFinished,
  test,
} from 'vitest';
import {
  changedShare,
  colorCount,
  deviceCount,
  loseDevice,
  screenshot,
} from '../support/browser.js';
import { demoSite } from '../support/demo-site.js';

// A small still scene: frames are quick, and pixels and counts change only when a test acts.
const START = {
  scene: 'city',
  count: '2000',
  culling: 'gpu',
  occlusion: '0',
  lod: '0',
  color: 'lit',
  inset: '0',
  controls: 'orbit',
  traffic: '0',
  freeze: '0',
  fov: '55',
  far: '900',
};
const VIEWPORT = { width: 320, height: 240 };
const PATIENCE = { timeout: 30_000, interval: 50 };

const site = demoSite();
let page: Page;
let errors: string[];

afterEach(() => expect([...new Set(errors.splice(0))]).toEqual([]));

const numberIn = async (selector, attribute) =>
  Number(await page.getAttribute(selector, attribute));
const drawn = () => numberIn('#drawn', 'data-value');
const total = () => numberIn('#total', 'data-value');
const view = () => screenshot(page, '#view');
const inUrl = () => Object.fromEntries(new URL(page.url()).searchParams);
const eventually = (read) => expect.poll(read, PATIENCE);
const canvasSize = () =>
  page.$eval('#view', (canvas: HTMLCanvasElement) => [canvas.width, canvas.height]);

/** Waits until the page runs, and has drawn enough frames for its counts to come back. */
async function settle() {
  await page.waitForSelector('body[data-state="running"]');
  const frame = await numberIn('body', 'data-frame');
  await page.waitForFunction((from) => Number(document.body.dataset.frame) > from + 2, frame);
}

/** Finds a control, after opening the panel, which starts closed in a small window. */
async function control(setting, tag) {
  const found = page.locator(`[data-setting="${setting}"] ${tag}`);
  const closedTitle = page.locator('.lil-root.lil-closed > .lil-title');
  if (await closedTitle.count()) await closedTitle.click();
  return found;
}

/** Works a control of the panel, and expects the new value in the URL. */
async function setControl(setting, value: string | number | boolean) {
  if (typeof value === 'boolean') {
    await (await control(setting, 'input')).setChecked(value);
  } else if (typeof value === 'number') {
    const input = await control(setting, 'input');
    await input.fill(String(value));
    await input.blur();
  } else {
    await (await control(setting, 'select')).selectOption({ label: value });
  }
  const saved = typeof value === 'string' ? value.toLowerCase().replaceAll(',', '') : Number(value);
  expect(inUrl()[setting]).toBe(String(saved));
}

async function change(setting, value) {
  await setControl(setting, value);
  await settle();
}

/** Puts back each setting that a test changed. The camera stays where it is. */
async function restoreSettings() {
  const labels = { scene: 'City', count: '2,000', culling: 'GPU', color: 'Lit', controls: 'Orbit' };
  for (const [setting, value] of Object.entries(START)) {
    if (inUrl()[setting] === value) continue;
    const isFlag = value === '0' || value === '1';
    await setControl(setting, labels[setting] ?? (isFlag ? value === '1' : Number(value)));
  }
  await settle();
}

async function drag(pixels) {
  await page.mouse.move(20, 200);
  await page.mouse.down();
  await page.mouse.move(20 + pixels, 200);
  await page.mouse.up();
  await settle();
}

async function expectVerified() {
  await (await control('verify', 'button')).click();
  await eventually(() => page.getAttribute('#verdict', 'data-result')).not.toBeNull();
  const result = await page.getAttribute('#verdict', 'data-result');
  expect(result, await page.innerText('#verdict')).toBe('pass');
}

/** A sky alone has some dozens of colours, and a blank canvas has one. */
const expectScene = (image) => expect(colorCount(image)).toBeGreaterThan(150);

describe('with WebGPU', () => {
  // One load for all, because each compiles every shader again.
  beforeAll(async () => {
    ({ page, errors } = await site.openPage({ viewport: VIEWPORT }));
    await page.goto(`${site.url}?${new URLSearchParams(START).toString()}`);
  });
  beforeEach(restoreSettings);
  afterAll(() => page.close());

  test('draws the same picture with GPU culling, CPU culling, occlusion and no culling', async () => {
    await change('culling', 'None');
    expect([await drawn(), await total()]).toEqual([2000, 2000]);
    const everything = await view();
    expectScene(everything);
    const expectSamePicture = async () => {
      expect(changedShare(await view(), everything)).toBeLessThan(0.002);
      await expectVerified();
    };

    await change('culling', 'CPU');
    await eventually(drawn).toBeLessThan(2000);
    const byCpu = await drawn();
    await expectSamePicture();

    await change('culling', 'GPU');
    const byGpu = await drawn();
    // The GPU's safety margin may keep a box that all but touches the frustum.
    expect(Math.abs(byGpu - byCpu)).toBeLessThan(5);
    await expectSamePicture();

    await change('occlusion', true);
    await eventually(drawn).toBeLessThan(byGpu);
    await expectSamePicture();
  });

  test('culls for the frozen camera while the view moves, and shows it in the inset', async () => {
    const atStart = await drawn();
    await change('freeze', true);
    const frozen = await view();
    await drag(150);
    expect(changedShare(await view(), frozen)).toBeGreaterThan(0.1);
    expect(await drawn()).toBe(atStart);

    await change('inset', true);
    expectScene(await screenshot(page, '#inset'));
  });

  test('gives each colour mode its own picture and legend', async () => {
    await change('occlusion', true);
    const pictures = [await view()];
    const legends = { Class: 'Intersecting', LOD: 'LOD 1', Phase: 'Late', Distance: 'point' };
    for (const [mode, word] of Object.entries(legends)) {
      await change('color', mode);
      expect(await page.innerText('#legend')).toContain(word);
      const picture = await view();
      for (const other of pictures) {
        expect(changedShare(picture, other), mode).toBeGreaterThan(0.02);
      }
      pictures.push(picture);
    }
  });

  test('changes the picture with LOD and traffic, and the counts with the lens', async () => {
    await change('color', 'LOD');
    const finest = await view();
    await change('lod', true);
    const still = await view();
    expect(changedShare(still, finest)).toBeGreaterThan(0.001);
    await change('traffic', true);
    await eventually(async () => changedShare(await view(), still)).toBeGreaterThan(0);
    await expectVerified();
    await setControl('traffic', false);

    for (const [setting, value] of Object.entries({ fov: 25, far: 150 })) {
      const before = await drawn();
      await change(setting, value);
      await eventually(drawn).toBeLessThan(before);
    }
  });

  test('follows the size of the window', async () => {
    await change('occlusion', true);
    onTestFinished(() => page.setViewportSize(VIEWPORT));
    const wide = await drawn();
    await page.setViewportSize({ width: 240, height: 360 });
    await eventually(canvasSize).toEqual([240, 360]);
    await settle();
    expect(await drawn()).not.toBe(wide);
    expectScene(await view());
    await expectVerified();
  });

  test('rebuilds the same view after device loss', async () => {
    await drag(20);
    const [before, devices] = [await view(), await deviceCount(page)];
    await loseDevice(page);
    await eventually(() => deviceCount(page)).toBe(devices + 1);
    await settle();
    expect(changedShare(await view(), before)).toBe(0);
    await expectVerified();
  });

  // These come last, because they leave the view that the others rely on.
  test('moves the camera by mouse and keyboard, and the counts follow', async () => {
    const [before, atStart] = [await view(), await drawn()];
    await drag(150);
    await eventually(drawn).not.toBe(atStart);
    expect(changedShare(await view(), before)).toBeGreaterThan(0.2);

    await change('controls', 'Fly');
    const afterOrbit = await drawn();
    await drag(150);
    await eventually(drawn).not.toBe(afterOrbit);

    const afterLook = await drawn();
    await page.keyboard.down('w');
    await eventually(drawn).not.toBe(afterLook);
    await page.keyboard.up('w');
    await expectVerified();
  });

  test('builds another scene and count, and restores them from the URL', async () => {
    const city = await view();
    await setControl('scene', 'Field');
    await change('count', '1,000');
    await eventually(total).toBe(1000);
    const [field, inField] = [await view(), await drawn()];
    expectScene(field);
    expect(changedShare(field, city)).toBeGreaterThan(0.2);

    await page.reload();
    await settle();
    await eventually(drawn).toBe(inField);
    expect(changedShare(await view(), field)).toBe(0);
  });
});

test('says so where the browser has no WebGPU', async () => {
  ({ page, errors } = await site.openPage());
  await page.addInitScript('delete Navigator.prototype.gpu');
  await page.goto(site.url);
  await eventually(() => page.getAttribute('body', 'data-state')).toBe('unsupported');
  expect(await page.isVisible('#message')).toBe(true);
  expect(await page.innerText('#message')).toContain('needs WebGPU');
});
