import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';
import { wgsl } from '../scripts/wgsl-plugin.js';
import { workerScript } from '../scripts/worker-plugin.js';
import library from '../vite.config.js';

const root = fileURLToPath(new URL('.', import.meta.url));
const pages = readdirSync(root).filter((name) => name.endsWith('.html'));

export default defineConfig({
  root,
  base: './',
  plugins: [wgsl(), workerScript()],
  resolve: { alias: library.resolve?.alias },
  build: { target: 'es2022', rolldownOptions: { input: pages.map((page) => join(root, page)) } },
});
