import { describe, expect, onTestFinished, test } from 'vitest';
import { demoSite } from '../support/demo-site.js';
import { eventually, Visit } from '../support/demo-visit.js';
import { SLOW } from '../support/slow.js';

const site = demoSite();

describe('the benchmark page', () => {
  const visit = new Visit(site, 'bench.html?count=2,000', {
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  const result = () => visit.page.getAttribute('#verdict', 'data-result');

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
        /2,000 instances.*Main thread\s+GPU\s+The usual kernel.*The culler\s+[\d.]+ ms\s+[\d.]+ ms/s,
      );
    expect(charts[0]).toContain("An expert's kernel");

    await page.click('#copy');
    await eventually(() => visit.text('#verdict')).toContain('copied');
    const table = await page.evaluate(() => navigator.clipboard.readText());
    expect(table).toMatch(/^- Adapter: \w.*\n- Browser: .*Chrome\/\d+/);
    expect(table.match(/^\|.*\| The culler (\| [\d.]+ \| 7 ){2}\|$/gm)).toHaveLength(8);
  });

  test('stops when it is told to, frees its buffers, and offers no table', async () => {
    await visit.page.evaluate(() => {
      const alive = (globalThis.alive = new Set());
      // oxlint-disable-next-line typescript/unbound-method
      const { createBuffer } = GPUDevice.prototype;
      // oxlint-disable-next-line typescript/unbound-method
      const { destroy } = GPUBuffer.prototype;
      GPUDevice.prototype.createBuffer = function (descriptor) {
        const buffer = createBuffer.call(this, descriptor);
        if (buffer.size >= 64 * 2000) alive.add(buffer);
        return buffer;
      };
      GPUBuffer.prototype.destroy = function () {
        alive.delete(this);
        return destroy.call(this);
      };
    });
    await visit.page.click('#run');
    await visit.page.waitForFunction('alive.size > 0');
    await visit.press('#stop');
    await eventually(() => visit.text('#verdict')).toBe('Stopped.');
    await eventually(() => visit.page.evaluate('alive.size')).toBe(0);
    expect(await visit.page.evaluate('document.activeElement.id')).toBe('run');
    expect(await visit.page.isVisible('#copy')).toBe(false);
  });

  test('gives no figures for a wrong output', async () => {
    const { page } = visit;
    const dispatch = 'GPUComputePassEncoder.prototype.dispatchWorkgroups';
    await page.evaluate(
      `{ const real = ${dispatch}; window.mend = () => void (${dispatch} = real); ${dispatch} = function () { real.call(this, 1); }; 0 }`,
    );
    onTestFinished(() => page.evaluate('mend()'));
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

  test('every output is right, and every GPU time is above zero', async () => {
    await visit.page.click('#run');
    await visit.page.waitForSelector('#verdict[data-result]', { timeout: 0 });
    expect(await visit.text('#verdict')).toContain('Every output was right');
    const times = await visit.page.locator('#charts td:last-child').allInnerTexts();
    expect(times).toHaveLength(20);
    for (const time of times) expect(parseFloat(time)).toBeGreaterThan(0);
  });
});

test('without timestamps, it times whole frames, and says so', SLOW, async () => {
  const { page, errors } = await site.openPage();
  onTestFinished(() => page.close());
  await page.addInitScript(
    "Object.defineProperty(GPUAdapter.prototype, 'features', { value: new Set() })",
  );
  await page.goto(`${site.url}bench.html?count=1000`);
  await page.click('#run');
  await page.waitForSelector('#verdict[data-result]', { timeout: 0 });
  expect(await page.textContent('#table')).toContain('| Until the GPU is done, ms |');
  expect(errors).toEqual([]);
});
