import { mkdtempSync, rmSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium, type Browser, type BrowserContextOptions, type Page } from 'playwright-core';
import { PNG } from 'pngjs';
import { build, preview, type InlineConfig } from 'vite';
import { findChromium } from '../../scripts/browser/find-chromium.js';

/** For the hook that calls `launchBrowser`, whose first run may download Chromium. */
export const LAUNCH_TIMEOUT = 900_000;

const SUB_PATH = '/some/sub-path/';

// With fewer of these there is an adapter, but the canvas stays blank.
const SOFTWARE_FLAGS = [
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--use-angle=swiftshader',
];
const OFFLINE_FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

/**
 * Builds a page with Vite and serves the files on 127.0.0.1 under a sub-path that the build does
 * not know, so the page loads only if its links are relative. `url` ends in a slash.
 */
export async function serveBuilt(config: InlineConfig) {
  const outDir = mkdtempSync(join(tmpdir(), 'webgpu-cull-page-'));
  const remove = () => rmSync(outDir, { recursive: true, force: true });
  try {
    await build({
      logLevel: 'error',
      ...config,
      build: { ...config.build, outDir, emptyOutDir: true },
    });
    const server = await preview({
      configFile: false,
      logLevel: 'warn',
      // A missing file is a 404, as on a static host.
      appType: 'mpa',
      base: SUB_PATH,
      build: { outDir },
      preview: { host: '127.0.0.1', port: 0 },
    });
    const { port } = server.httpServer.address() as AddressInfo;
    return {
      url: `http://127.0.0.1:${port}${SUB_PATH}`,
      close: () => server.close().finally(remove),
    };
  } catch (error) {
    remove();
    throw error;
  }
}

/** Headless Chromium with WebGPU, on its own SwiftShader on Linux, that reaches only 127.0.0.1. */
export function launchBrowser(): Promise<Browser> {
  return chromium.launch({
    executablePath: findChromium(),
    args: [
      '--enable-unsafe-webgpu',
      ...(process.platform === 'linux' ? SOFTWARE_FLAGS : []),
      ...OFFLINE_FLAGS,
    ],
    // These choose the driver for Dawn in Node.
    env: { ...process.env, VK_ICD_FILENAMES: undefined, VK_DRIVER_FILES: undefined },
  });
}

/** A blank page, and a list that gathers its console errors, exceptions and WebGPU errors. */
export async function openPage(browser: Browser, options: BrowserContextOptions = {}) {
  const page = await browser.newPage({ viewport: { width: 640, height: 400 }, ...options });
  const errors: string[] = [];
  page.on('console', (message) => {
    if (message.type() === 'error') errors.push(`${message.text()} (${message.location().url})`);
  });
  page.on('pageerror', (error) => errors.push(error.stack ?? error.message));
  page.on('crash', () => errors.push('The page crashed'));
  await page.addInitScript(watchDevices);
  return { page, errors };
}

/** An init script. The demo then takes the settings that it has on a hardware GPU. */
export function poseAsHardware() {
  const info = { vendor: 'forced', architecture: '', description: '', isFallbackAdapter: false };
  Object.defineProperty(GPUAdapter.prototype, 'info', { value: info });
}

/** Destroys the newest device of a page from `openPage`, which really loses it. */
export function loseDevice(page: Page): Promise<void> {
  return page.evaluate(() => (globalThis as DeviceLog).devices!.at(-1)!.destroy());
}

/** How many devices a page from `openPage` has made since it loaded. */
export function deviceCount(page: Page): Promise<number> {
  return page.evaluate(() => (globalThis as DeviceLog).devices?.length ?? 0);
}

type DeviceLog = { devices?: GPUDevice[]; mostSamples?: number };

/** Runs in the page. Chromium itself logs a validation error only as a warning. */
export function watchDevices() {
  if (typeof GPUAdapter === 'undefined') return;
  const devices: GPUDevice[] = [];
  (globalThis as DeviceLog).devices = devices;
  // oxlint-disable-next-line typescript/unbound-method
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    const device = await requestDevice.call(this, descriptor);
    device.addEventListener('uncapturederror', ({ error }) => console.error(error.message));
    devices.push(device);
    return device;
  };
  // oxlint-disable-next-line typescript/unbound-method
  const { createTexture } = GPUDevice.prototype;
  GPUDevice.prototype.createTexture = function (descriptor) {
    const log = globalThis as DeviceLog;
    log.mostSamples = Math.max(log.mostSamples ?? 1, descriptor.sampleCount ?? 1);
    return createTexture.call(this, descriptor);
  };
  // oxlint-disable-next-line typescript/unbound-method
  const { writeBuffer } = GPUQueue.prototype;
  GPUQueue.prototype.writeBuffer = function (buffer, offset, data, first, size) {
    if (size === 0 || data.byteLength === 0) console.error('writeBuffer of zero bytes');
    return writeBuffer.call(this, buffer, offset, data as GPUAllowSharedBufferSource, first, size);
  };
}

/** The pixels on screen of one element, with the rest of the page hidden. */
export async function screenshot(page: Page, selector: string): Promise<PNG> {
  const clip = await page.locator(selector).boundingBox();
  if (!clip) throw new Error(`${selector} is not visible`);
  // The browser does not blend a rounded corner alike each time.
  const style = `body * { visibility: hidden !important; border-radius: 0 !important }
    ${selector} { visibility: visible !important }`;
  return PNG.sync.read(await page.screenshot({ clip, style }));
}

/** How many colours an image has, at 5 bits a channel. A blank canvas has one. */
export function colorCount({ data }: PNG): number {
  const colors = new Set<number>();
  for (let at = 0; at < data.length; at += 4) colors.add(data.readUInt32BE(at) & 0xf8f8f800);
  return colors.size;
}

/** The share of pixels, from 0 to 1, whose red, green and blue pass the test. */
export function shareOf({ data }: PNG, isSo: (r: number, g: number, b: number) => boolean): number {
  let count = 0;
  for (let at = 0; at < data.length; at += 4)
    if (isSo(data[at], data[at + 1], data[at + 2])) count++;
  return count / (data.length / 4);
}

/** The share of pixels, from 0 to 1, in which a channel differs by more than `tolerance`. */
export function changedShare(a: PNG, b: PNG, tolerance = 8): number {
  if (a.width !== b.width || a.height !== b.height) {
    throw new Error(`The images are ${a.width}x${a.height} and ${b.width}x${b.height}`);
  }
  let changed = 0;
  for (let at = 0; at < a.data.length; at += 4) {
    const differs = (channel: number) =>
      Math.abs(a.data[at + channel] - b.data[at + channel]) > tolerance;
    if (differs(0) || differs(1) || differs(2)) changed++;
  }
  return changed / (a.width * a.height);
}
