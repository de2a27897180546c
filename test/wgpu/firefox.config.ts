import { defineConfig } from 'vitest/config';
import base from '../../vite.config.js';

process.env.WEBGPU_CULL_ADAPTER ??= 'lavapipe';

/** `npm run test:firefox` */
export default defineConfig({
  ...base,
  test: { ...base.test, include: ['test/wgpu/*.firefox.ts'] },
});
