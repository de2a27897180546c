import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import manifest from './package.json' with { type: 'json' };
import { renewedForks } from './scripts/adapter/worker-pool.js';
import { builtName, wgsl } from './scripts/wgsl-plugin.js';
import { keepPeerUrls, workerScript } from './scripts/worker-plugin.js';

// `exports` in package.json is the one list of entry points: dist/math/index.js is src/math/index.ts.
const entries = Object.entries(manifest.exports).map(([subpath, { default: built }]) => ({
  specifier: manifest.name + subpath.slice(1),
  file: fileURLToPath(new URL(built.replace(/dist(.*)js$/, 'src$1ts'), import.meta.url)),
}));
const peers = Object.keys(manifest.peerDependencies);

export default defineConfig({
  plugins: [wgsl(), workerScript(), keepPeerUrls()],
  resolve: {
    alias: entries.map(({ specifier, file }) => ({
      find: new RegExp(`^${specifier}$`),
      replacement: file,
    })),
  },
  build: {
    target: 'es2022',
    minify: false,
    lib: {
      entry: [
        ...entries.map(({ file }) => file),
        'src/adapters/three/node.ts',
        'src/lods/meshoptimizer/simplifier.ts',
      ],
      formats: ['es'],
    },
    rolldownOptions: {
      // Reflecting the shaders is most of the build, and is meant to be.
      checks: { pluginTimings: false },
      external: [/^node:/, ...peers.map((peer) => new RegExp(`^${peer}(/|$)`))],
      output: {
        preserveModules: true,
        preserveModulesRoot: 'src',
        entryFileNames: ({ facadeModuleId }) => builtName(facadeModuleId ?? ''),
      },
    },
  },
  test: {
    include: ['test/**/*.test.ts'],
    tags: [{ name: 'slow', description: 'See test/support/slow.ts.' }],
    globalSetup: 'scripts/adapter/setup.ts',
    // Dawn crashes in worker threads.
    pool: renewedForks,
    // See test/support/device.ts.
    isolate: false,
    setupFiles: 'test/support/setup.ts',
    // By default one core is left idle. Each worker takes up to 3 GB.
    maxWorkers: Math.min(availableParallelism(), 4),
    // Software adapters compile and run shaders slowly.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
