import { defineConfig, mergeConfig } from 'vitest/config';
import base from '../../../vite.config.js';

/** `npm run test:oldest-three`: the adapter's tests, on the oldest three.js that it serves. */
const config = mergeConfig(base, {
  resolve: { alias: [{ find: /^three(?=\/|$)/, replacement: 'three-oldest' }] },
  // Its own modules import each other by the package's name too.
  test: { server: { deps: { inline: [/three-oldest/] } } },
});

export default defineConfig({
  ...config,
  test: { ...config.test, include: ['test/adapters/three/*.test.ts'] },
});
