import { join } from 'node:path';
import type { BrowserContextOptions } from 'playwright-core';
import type { InlineConfig } from 'vite';
import { afterAll, beforeAll } from 'vitest';
import demo from '../../demo/vite.config.js';
import { LAUNCH_TIMEOUT, launchBrowser, openPage, serveBuilt } from './browser.js';

/** A config for `demoSite` with only these pages, which builds sooner than the whole demo. */
export function demoPages(...files: string[]): InlineConfig {
  const input = files.map((file) => join(demo.root!, file));
  return { ...demo, configFile: false, build: { ...demo.build, rolldownOptions: { input } } };
}

/** Serves the built demo, or another site, with a browser to visit it, for the tests of one file. */
export function demoSite(config: InlineConfig = { ...demo, configFile: false }) {
  let site, browser;
  beforeAll(async () => {
    browser = await launchBrowser();
    site = await serveBuilt(config);
  }, LAUNCH_TIMEOUT);
  afterAll(async () => {
    await browser?.close();
    await site?.close();
  });
  return {
    get url(): string {
      return site.url;
    },
    openPage: (options?: BrowserContextOptions) => openPage(browser, options),
  };
}
