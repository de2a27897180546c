import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';
import base from '../../vite.config.js';

/** `npm run test:deno`: `requestDevice` gets its adapter from Deno instead of Dawn. */
export default defineConfig({
  ...base,
  test: {
    ...base.test,
    include: ['test/{gpu,culler,queries,math/parity}/**/*.test.ts'],
    // It asks V8 for a collection in a way that only Node offers.
    exclude: ['test/queries/dropped-sets.test.ts'],
    alias: { './dawn.js': resolve('test/wgpu/deno-instance.ts') },
    // The launcher has chosen the driver.
    globalSetup: [],
  },
});
