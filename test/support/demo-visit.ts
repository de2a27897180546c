import type { BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { deviceCount, loseDevice, poseAsHardware, screenshot } from './browser.js';
import type { demoSite } from './demo-site.js';
import { holdFrames } from './held-frames.js';

const PATIENCE = { timeout: 60_000, interval: 20 };

export const eventually = (read) => expect.poll(read, PATIENCE);

type VisitOptions = BrowserContextOptions & { isHardware?: boolean };

/** The demo draws in one of two ways, by its adapter. */
export const SETTINGS = [
  { name: 'software', options: {}, samples: 1, ratio: 1 },
  { name: 'hardware', options: { isHardware: true, deviceScaleFactor: 2 }, samples: 4, ratio: 2 },
];

/**
 * One load of a demo page for the tests of a group, because each load compiles every shader again.
 * After its first frame, it draws only when told to.
 */
export class Visit {
  page!: Page;
  private errors: string[] = [];

  constructor(site: ReturnType<typeof demoSite>, path: string, options: VisitOptions) {
    const { isHardware, ...context } = options;
    beforeAll(async () => {
      ({ page: this.page, errors: this.errors } = await site.openPage(context));
      if (isHardware) await this.page.addInitScript(poseAsHardware);
      await this.page.addInitScript(holdFrames);
      await this.page.goto(site.url + path);
      await this.page.waitForSelector('body:not([data-state="building"])');
    });
    afterEach(() => expect([...new Set(this.errors.splice(0))]).toEqual([]));
    afterAll(() => this.page?.close());
  }

  /** For a test that expects some. */
  takeErrors = () => this.errors.splice(0);

  view = () => screenshot(this.page, '#view');
  text = (selector: string) => this.page.innerText(selector);
  inUrl = () => this.page.evaluate(() => Object.fromEntries(new URLSearchParams(location.search)));
  drawn = async () => Number(await this.page.getAttribute('#drawn', 'data-value'));
  total = async () => Number(await this.page.getAttribute('#total', 'data-value'));
  canvasSize = () =>
    this.page.$eval('#view', (canvas: HTMLCanvasElement) => [canvas.width, canvas.height]);

  draw = (frames: number) => this.page.evaluate(`drawFrames(${frames})`);

  /** Occlusion takes two frames to follow a change. */
  settle = () => this.draw(2);

  /** As `eventually`, with a frame before each try. */
  afterFrames = (read) => eventually(() => this.draw(1).then(read));

  /** A window this small has no room for the cards, so they cannot be reached by the mouse. */
  press = (selector: string) => this.page.dispatchEvent(selector, 'click');

  /** Works a control of the panel, and expects the new value in the URL. */
  setControl = async (setting: string, value: string | number | boolean) => {
    await this.page.$eval(
      `[data-setting="${setting}"] :is(select, input)`,
      (control: HTMLInputElement, given) => {
        if (typeof given === 'boolean') return control.checked === given || control.click();
        control.value = String(given);
        for (const type of ['input', 'change', 'blur']) control.dispatchEvent(new Event(type));
      },
      value,
    );
    const saved = typeof value === 'string' ? value.toLowerCase().replaceAll(',', '') : +value;
    expect((await this.inUrl())[setting]).toBe(String(saved));
  };

  change = async (setting: string, value: string | number | boolean) => {
    await this.setControl(setting, value);
    await this.settle();
  };

  /** Uses the mouse on the scene, with the cards out of its way. */
  onScene = async (act: (mouse: Page['mouse']) => Promise<void>) => {
    const content = 'body > :not(#view) { visibility: hidden !important }';
    const style = await this.page.addStyleTag({ content });
    await act(this.page.mouse);
    await style.evaluate((node: Element) => node.remove());
    await this.settle();
  };

  drag = (pixels: number) =>
    this.onScene(async (mouse) => {
      await mouse.move(20, 100);
      await mouse.down();
      await mouse.move(20 + pixels, 100);
      await mouse.up();
    });

  scrollOut = () =>
    this.onScene(async (mouse) => {
      await mouse.move(20, 100);
      await mouse.wheel(0, 10_000);
    });

  /** Loses the device while the browser has no other, and then takes the page's offer of another try. */
  loseAndRetry = async () => {
    const { page } = this;
    const devices = await deviceCount(page);
    await page.evaluate('navigator.gpu.requestAdapter = async () => null; 0');
    await loseDevice(page);
    await page.waitForSelector('#retry', { state: 'visible' });
    expect(await this.text('#message')).toContain('The GPU was lost');
    await page.evaluate('delete navigator.gpu.requestAdapter');
    await this.press('#retry');
    await eventually(() => deviceCount(page)).toBe(devices + 1);
    await page.waitForSelector('body[data-state="running"]');
    expect(await page.isVisible('#notice')).toBe(false);
  };
}
