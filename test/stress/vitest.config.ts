import { defineConfig } from 'vitest/config';
import base from '../../vite.config.js';

/** `npm run stress`: the longest tests, one at a time so that their timings mean something. */
export default defineConfig({
  ...base,
  test: {
    ...base.test,
    include: ['test/stress/*.stress.ts'],
    fileParallelism: false,
    execArgv: ['--expose-gc'],
    reporters: 'verbose',
    testTimeout: 900_000,
  },
});
