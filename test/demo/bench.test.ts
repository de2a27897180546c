import type { Page } from 'playwright-core';
import { describe, expect, onTestFinished, test } from 'vitest';
import { conclusionOf, ratioWords, timeWords } from '../../demo/bench/figures.js';
import { poseAsHardware } from '../support/browser.js';
import { demoPages, demoSite } from '../support/demo-site.js';
import { eventually, Visit } from '../support/demo-visit.js';
import { SLOW } from '../support/slow.js';

const CHECKED = /first and last frame of each measurement.*between were timed, but not checked/;

const site = demoSite(demoPages('bench.html'));

/** Until the end of the test, runs a script first in each worker that the page starts. */
async function inWorkers(page: Page, script: () => void) {
  await page.route('**/worker-*.js', async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `(${String(script)})();\n${await response.text()}` });
  });
  onTestFinished(() => page.unrouteAll());
}

/** Runs in the worker. The baselines' dispatches then do nothing in the third to fifth frames. */
function skipMiddleFrames() {
  // oxlint-disable-next-line typescript/unbound-method
  const { writeBuffer } = GPUQueue.prototype;
  // oxlint-disable-next-line typescript/unbound-method
  const { dispatchWorkgroups } = GPUComputePassEncoder.prototype;
  let isSkipped = false;
  GPUQueue.prototype.writeBuffer = function (...args) {
    // The 28 numbers of a baseline's camera, whose x tells the frame.
    const camera = args[2] as Float32Array;
    isSkipped =
      camera.length === 28 &&
      [2, 3, 4].some((frame) => camera[24] === Math.fround(5 * Math.sin(0.2 * frame)));
    return writeBuffer.apply(this, args);
  };
  GPUComputePassEncoder.prototype.dispatchWorkgroups = function (...args) {
    if (isSkipped) console.log('skipped');
    else dispatchWorkgroups.apply(this, args);
    isSkipped = false;
  };
}

function makeInvalidBuffer() {
  // oxlint-disable-next-line typescript/unbound-method
  const { createShaderModule } = GPUDevice.prototype;
  GPUDevice.prototype.createShaderModule = function (descriptor) {
    this.createBuffer({ size: 4, usage: 0 });
    return createShaderModule.call(this, descriptor);
  };
}

function loseEachDevice() {
  // oxlint-disable-next-line typescript/unbound-method
  const { createShaderModule } = GPUDevice.prototype;
  GPUDevice.prototype.createShaderModule = function (descriptor) {
    this.destroy();
    return createShaderModule.call(this, descriptor);
  };
}

describe('the benchmark page', () => {
  const visit = new Visit(site, 'bench.html?count=2,000', {
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  const result = () => visit.page.getAttribute('#verdict', 'data-result');

  async function expectPromptStop() {
    const { page } = visit;
    await visit.press('#stop');
    expect(await visit.text('#verdict')).toBe('Stopped.');
    expect(await page.evaluate('document.activeElement.id')).toBe('run');
    expect(await page.isVisible('#copy')).toBe(false);
    expect(await visit.text('#conclusion')).toBe('');
    // The worker's device and buffers end with it.
    await eventually(() => page.workers()).toEqual([]);
  }

  test('shows its progress, charts every case, and copies a table', async () => {
    const { page } = visit;
    await page.click('#run');
    await eventually(() =>
      page.$eval('#done', (bar: HTMLProgressElement) => bar.value),
    ).toBeGreaterThan(0);
    await eventually(result).not.toBeNull();
    expect(await result(), await visit.text('#verdict')).toBe('pass');
    const charts = await page.locator('#charts table').allInnerTexts();
    expect(charts).toHaveLength(8);
    for (const chart of charts)
      expect(chart).toMatch(
        /2,000 instances.*CPU time\s+GPU time\s+The usual kernel\s+baseline.*The culler\s+\S.*\t([\d.]+× (faster|slower)|about the same) [\d.]+ ms$/s,
      );
    expect(charts[0]).toContain("An expert's kernel");
    expect(charts.join()).not.toContain(' 0.000 ms');
    expect(await visit.text('#verdict')).toMatch(CHECKED);
    expect(await visit.text('#conclusion')).toMatch(
      /^The culler beat the usual kernel in \d of 8 tests on the GPU \(.+\), and in .+\.$/,
    );
    expect(await page.isVisible('#key')).toBe(true);
    const bars = await page.$$eval('#charts table:first-child td', (cells) =>
      cells.map((cell) => ({
        share: parseFloat(cell.style.getPropertyValue('--share')) / 100,
        time: parseFloat(cell.lastChild!.textContent!) || 0,
      })),
    );
    const longest = Math.max(...bars.map(({ time }) => time));
    for (const { share, time } of bars)
      expect(Math.abs(share * longest - time)).toBeLessThan(0.011);

    await page.click('#copy');
    await eventually(() => visit.text('#verdict')).toContain('copied');
    const table = await page.evaluate(() => navigator.clipboard.readText());
    expect(table).toMatch(/^- Adapter: \w.*\n- Browser: .*Chrome\/\d+/);
    expect(table).toMatch(CHECKED);
    expect(
      table.match(/^\|.*\| The culler (\| [^|]+ ){2}\| \d+ \| [\d.]+ ms \| [^|]+ \| 7 \|$/gm),
    ).toHaveLength(8);
  });

  test('stops at once, and offers no table', async () => {
    const { page } = visit;
    await page.click('#run');
    await eventually(() => visit.text('#verdict')).toContain('Measuring');
    expect(await page.isDisabled('#run')).toBe(true);
    const opacity = await page.$eval('#run', (run) => Number(getComputedStyle(run).opacity));
    expect(opacity).toBeLessThan(0.5);
    await expectPromptStop();
  });

  test('responds and stops during work that never pauses', SLOW, async () => {
    const { page } = visit;
    await inWorkers(page, () => {
      GPUDevice.prototype.createBuffer = () => {
        console.log('busy');
        for (;;);
      };
    });
    const isBusy = page.waitForEvent('console', (message) => message.text() === 'busy');
    await page.click('#run');
    await isBusy;
    await expectPromptStop();
  });

  test('claims no check of the frames that it only times', SLOW, async () => {
    const { page } = visit;
    await inWorkers(page, skipMiddleFrames);
    const hasSkipped = page.waitForEvent('console', (message) => message.text() === 'skipped');
    await page.click('#run');
    await hasSkipped;
    await eventually(result).not.toBeNull();
    expect(await visit.text('#verdict')).toMatch(CHECKED);
    expect(await visit.text('main')).not.toMatch(/every output/i);
  });

  test.for([
    { fault: 'invalid work', reason: /void.*usage/i, script: makeInvalidBuffer },
    { fault: "the loss of the worker's device", reason: /void/, script: loseEachDevice },
  ])('gives no figures after $fault', SLOW, async ({ reason, script }) => {
    await inWorkers(visit.page, script);
    await visit.page.click('#run');
    await eventually(result).toBe('fail');
    expect(await visit.text('#verdict')).toMatch(reason);
    expect(await visit.text('#charts')).toBe('');
  });

  test('gives no figures for a wrong output', async () => {
    const { page } = visit;
    await inWorkers(page, () => {
      // oxlint-disable-next-line typescript/unbound-method
      const { dispatchWorkgroups } = GPUComputePassEncoder.prototype;
      GPUComputePassEncoder.prototype.dispatchWorkgroups = function () {
        dispatchWorkgroups.call(this, 1);
      };
    });
    await page.click('#run');
    await eventually(result).toBe('fail');
    expect(await visit.text('#charts')).toBe('');
    expect(await page.isVisible('#copy')).toBe(false);
  });

  test('can run again on the device that follows a lost one', SLOW, async () => {
    await visit.page.click('#run');
    await visit.loseAndRetry();
    expect(await visit.text('#verdict')).toMatch(/void.*The GPU was lost/);
    await visit.page.click('#run');
    await visit.page.waitForSelector('#charts table');
    await visit.press('#stop');
    await eventually(() => visit.text('#verdict')).toBe('Stopped.');
  });
});

describe('with the rounds of a hardware GPU', SLOW, () => {
  const visit = new Visit(site, 'bench.html?count=1000', { isHardware: true });

  test('every checked output is right, and every GPU time is above zero', async () => {
    await inWorkers(visit.page, poseAsHardware);
    await visit.page.click('#run');
    await visit.page.waitForSelector('#verdict[data-result]', { timeout: 0 });
    expect(await visit.text('#verdict')).toMatch(CHECKED);
    const times = await visit.page.locator('#charts td:last-child span').allInnerTexts();
    expect(times).toHaveLength(20);
    for (const time of times) expect(parseFloat(time)).toBeGreaterThan(0);
  });
});

test('without timestamps, it times whole frames, and says so', SLOW, async () => {
  const { page, errors } = await site.openPage();
  onTestFinished(() => page.close());
  const hideFeatures = () =>
    void Object.defineProperty(GPUAdapter.prototype, 'features', { value: new Set() });
  await page.addInitScript(hideFeatures);
  await inWorkers(page, hideFeatures);
  await page.goto(`${site.url}bench.html?count=1000`);
  await page.click('#run');
  await page.waitForSelector('#verdict[data-result]', { timeout: 0 });
  expect(await page.textContent('#table')).toContain('| Until the GPU is done |');
  expect(errors).toEqual([]);
});

test('gives no time or ratio for a frame that is shorter than the clock can tell', () => {
  const resultWith = (cpu: number, gpu: number) => ({
    title: 'Nothing moves',
    detail: '',
    frames: { cpu: 7, gpu: 7 },
    rows: [
      { name: 'The usual kernel', cpu: 0.1, gpu: 2 },
      { name: 'The culler', cpu, gpu },
    ],
  });
  const results = [resultWith(0, 0.5), resultWith(0.0004, 2.1), resultWith(0, 3)];
  const ratios = (measure) => results.map((result) => ratioWords(result, result.rows[1], measure));
  expect(timeWords(0.0004)).toBe('too short to time');
  expect(ratios('cpu')).toEqual(['no ratio', 'no ratio', 'no ratio']);
  expect(ratios('gpu')).toEqual(['4.0× faster', 'about the same', '1.5× slower']);
  expect(conclusionOf(results)).toBe(
    'The culler beat the usual kernel in 1 of 3 tests on the GPU (1.5× slower to 4.0× faster), and in no test that could be timed on the CPU.',
  );
});
