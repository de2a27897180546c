import { fileURLToPath } from 'node:url';
import type { Page } from 'playwright-core';
import { wgsl } from '../../scripts/wgsl-plugin.js';
import { workerScript } from '../../scripts/worker-plugin.js';
import { launchBrowser, openPage, serveBuilt } from '../../test/support/browser.js';
import library from '../../vite.config.js';

/** Opens the page in a new browser, which has compiled no shader yet, and closes it after the work. */
export type Visit = <Result>(
  work: (page: Page, version: string) => Promise<Result>,
) => Promise<Result>;

function visitOf(url: string): Visit {
  return async (work) => {
    const browser = await launchBrowser();
    try {
      const { page, errors } = await openPage(browser);
      await page.goto(url);
      const result = await work(page, browser.version());
      // Invalid work is skipped, and would look fast.
      for (const error of errors) {
        console.error(`Error in the page; disregard these figures: ${error}`);
        process.exitCode = 1;
      }
      return result;
    } finally {
      await browser.close();
    }
  };
}

/** Builds the page, and serves it until the work is done. */
export async function servePage(work: (visit: Visit) => Promise<void>): Promise<void> {
  const site = await serveBuilt({
    configFile: false,
    base: './',
    root: fileURLToPath(new URL('page', import.meta.url)),
    plugins: [wgsl(), workerScript()],
    resolve: { alias: library.resolve?.alias },
    build: { target: 'es2022' },
  });
  try {
    await work(visitOf(site.url));
  } finally {
    await site.close();
  }
}
