import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { importsOf, sourceFiles } from '../support/imports.js';

// A layer imports from itself and from those before it.
const LAYERS = [
  'src/errors',
  'src/slices',
  'shaders/math',
  'src/math',
  'src/validate',
  'shaders/gpu',
  'src/gpu',
  'shaders/reflected',
  'src/wgsl',
  'shaders/culler',
  'src/culler',
  'shaders/queries',
  'src/queries',
  'src/lods',
  'src/index',
  'shaders/adapters',
  'src/adapters/core',
  'src/adapters/pull',
  'src/adapters/gather',
  'src/adapters/merge',
  'src/adapters/three',
  'src/adapters/babylon',
  'src/adapters/playcanvas',
  'src/node',
];
const PACKAGES_OF_LAYER = {
  'src/adapters/three': /^three(\/|$)/,
  'src/adapters/babylon': /^@babylonjs\/core\//,
  'src/adapters/playcanvas': /^playcanvas$/,
  'src/lods': /^(meshoptimizer(\/|$)|node:)/,
  'src/node': /^(webgpu$|node:)/,
};

const layerOf = (path) => LAYERS.find((layer) => new RegExp(`^${layer}[./]`).test(path)) ?? '';
const rankOf = (path) => LAYERS.indexOf(layerOf(path));

const library = [...sourceFiles('src'), ...sourceFiles('shaders')];
const libraryImports = library.flatMap((file) => importsOf(file));

test('every form of import is seen', () => {
  const text = [
    "import type {\n  A,\n} from '../a.js';",
    "export * as b from './b.js';",
    "import 'c';",
    "const d = await import('d');",
    '// #include e.wgsl',
  ].join('\n');
  const targets = importsOf('src/gpu/x.ts', text).map(({ target }) => target);
  expect(targets).toEqual(['src/a.js', 'src/gpu/b.js', 'c', 'd', 'src/gpu/e.wgsl']);
});

test('every file belongs to a layer', () => {
  expect(library).toContain('src/errors.ts');
  expect(library.filter((file) => !layerOf(file))).toEqual([]);
});

test('a layer imports only from those before it', () => {
  const offenders = libraryImports.filter(
    ({ file, target, isRelative }) =>
      isRelative && (!layerOf(target) || rankOf(target) > rankOf(file)),
  );
  expect(offenders).toEqual([]);
});

test('no files import each other in a ring, not even for types', () => {
  const targets = new Map(library.map((file) => [file, [] as string[]]));
  for (const { file, target } of libraryImports)
    targets.get(file)!.push(target.replace(/\.js$/, '.ts').replace('?kernel', ''));
  const cleared = new Set();
  function ringFrom(file: string, path: string[]) {
    if (path.includes(file)) return [...path.slice(path.indexOf(file)), file];
    if (cleared.has(file)) return [];
    cleared.add(file);
    return (targets.get(file) ?? []).flatMap((target) => ringFrom(target, [...path, file]));
  }
  expect(targets.get('src/index.ts')).toContain('src/errors.ts');
  expect(library.flatMap((file) => ringFrom(file, []))).toEqual([]);
});

test('only the adapters import packages, each its own', () => {
  const offenders = libraryImports.filter(
    ({ file, target, isRelative }) =>
      !isRelative && !PACKAGES_OF_LAYER[layerOf(file)]?.test(target),
  );
  expect(offenders).toEqual([]);
});

test('the adapters use the core through its public exports only', () => {
  const isAdapter = (path) => rankOf(path) > rankOf('src/index.') && layerOf(path) !== 'src/node';
  const others = libraryImports
    .filter(({ file, target, isRelative }) => isAdapter(file) && isRelative && !isAdapter(target))
    .filter(
      ({ target }) => !['src/index.js', 'src/slices.js', 'src/lods/types.js'].includes(target),
    )
    .map(({ file, target }) => `${file} ${target}`);
  // Those are checks of arguments, which know nothing of the culler.
  expect(others).toEqual(['src/adapters/core/arguments.ts src/validate/arguments.js']);
});

test('the demo and the example use public exports only', () => {
  const entryPoints = Object.keys(manifest.exports).map((path) => manifest.name + path.slice(1));
  const offenders = [...sourceFiles('demo'), ...sourceFiles('scripts')]
    .filter((file) => /^(demo\/|scripts\/example)/.test(file))
    .flatMap((file) => importsOf(file))
    .filter(({ target, isRelative }) =>
      isRelative
        ? /^(src|shaders|dist)\//.test(target)
        : target.startsWith(manifest.name) && !entryPoints.includes(target),
    );
  expect(offenders).toEqual([]);
});
