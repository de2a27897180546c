import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { defineConfig, type Plugin } from 'vite';
import { wgsl } from '../scripts/wgsl-plugin.js';
import { workerScript } from '../scripts/worker-plugin.js';
import library from '../vite.config.js';

const root = fileURLToPath(new URL('.', import.meta.url));
const pages = readdirSync(root).filter((name) => name.endsWith('.html'));

const plugins = (): Plugin[] => [wgsl(), workerScript()];

export default defineConfig({
  root,
  base: './',
  plugins: plugins(),
  worker: { format: 'es', plugins },
  resolve: { alias: library.resolve?.alias },
  build: { target: 'es2022', rolldownOptions: { input: pages.map((page) => join(root, page)) } },
});
