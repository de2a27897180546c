import { fileURLToPath } from 'node:url';
import { normalizePath, type Plugin } from 'vite';
import { link } from '../src/gpu/wgsl-module.js';
import { readWgsl, type WgslFile } from './wgsl/files.js';
import { packReflection } from './wgsl/pack.js';
import { reflectKernel } from './wgsl/reflection.js';
import { importing, share, sharedCode, sharedName } from './wgsl/shared-modules.js';
import { print, tokenize } from './wgsl/tokens.js';
import { ShaderTree, treeFolderOf } from './wgsl/tree.js';

const UNPACKER = normalizePath(
  fileURLToPath(new URL('../src/gpu/packed-kernel.ts', import.meta.url)),
);

/**
 * Serves `x.wgsl?kernel` as a minified `KernelSource`, and `x.wgsl` as a `WgslModule`. That is the file
 * as written, except under `shaders/adapters`, where it is minified too.
 */
export function wgsl(): Plugin {
  const trees = new Map<string, ShaderTree>();
  return {
    name: 'wgsl',
    enforce: 'pre',
    watchChange: () => trees.clear(),
    resolveId: (id) => (sharedCode(id) ? id : null),
    load(id) {
      const shared = sharedCode(id);
      if (shared) return { code: shared, moduleType: 'js' };
      const [path, query] = id.split('?');
      const flags = new URLSearchParams(query);
      if (!path.endsWith('.wgsl') || flags.has('raw') || flags.has('url')) return null;

      const files = new Map<string, WgslFile>();
      const file = readWgsl(path, files);
      for (const dependency of files.keys()) this.addWatchFile(dependency);
      const folder = treeFolderOf(path);
      const tree = trees.get(folder) ?? new ShaderTree(folder);
      trees.set(folder, tree);

      if (flags.has('kernel')) return { code: kernelCode(file, tree), moduleType: 'js' };
      const isAdapters = path.startsWith(`${folder}/adapters/`);
      const code = isAdapters ? adapterCode(file, tree) : moduleCode(file, file.source);
      return { code, moduleType: 'js' };
    },
  };
}

/** Where the library's build writes a module, as a pattern for `entryFileNames`. */
export function builtName(id: string): string {
  const shared = sharedName(id);
  if (shared) return `shaders/shared/${shared}.js`;
  return id.endsWith('?kernel') ? '[name].kernel.js' : '[name].js';
}

function moduleCode({ name, imports }: WgslFile, source: string): string {
  const locals = imports.map((_, index) => `include${index}`);
  return [
    ...imports.map(({ path }, index) => `import ${locals[index]} from ${JSON.stringify(path)};`),
    'export default {',
    `  name: ${JSON.stringify(name)},`,
    `  source: ${JSON.stringify(source)},`,
    `  imports: [${locals.join(', ')}],`,
    '};',
  ].join('\n');
}

function adapterCode(file: WgslFile, tree: ShaderTree): string {
  const pieces = tree.piecesOf(file.path);
  // With no entry point it is spliced into an engine's shader, where short names could clash.
  if (pieces.length === 0) return moduleCode(file, print(tokenize(file.source)));
  const text = importing(pieces);
  return [
    ...text.imports,
    'export default {',
    `  name: ${JSON.stringify(file.name)},`,
    `  source: /* @__PURE__ */ ${text.array}.join(''),`,
    '  imports: [],',
    '};',
  ].join('\n');
}

function kernelCode(file: WgslFile, tree: ShaderTree): string {
  const packed = packReflection(reflect(file), (name) => tree.useOf(name));
  const text = importing(tree.piecesOf(file.path));
  const structs = importing(packed.structs.flatMap((struct) => share(struct[0], [struct])));
  return [
    `import { unpackKernel } from ${JSON.stringify(UNPACKER)};`,
    ...text.imports,
    ...structs.imports,
    'export default /* @__PURE__ */ unpackKernel(',
    `  ${JSON.stringify(file.name)},`,
    `  ${text.array},`,
    `  ${JSON.stringify(packed.bindings)},`,
    `  ${JSON.stringify(packed.entryPoints)},`,
    `  ${structs.array},`,
    ');',
  ].join('\n');
}

function reflect(file: WgslFile): ReturnType<typeof reflectKernel> {
  try {
    return reflectKernel(link(file));
  } catch (cause) {
    // The parser throws plain objects, which have a message too.
    throw new Error(`Cannot reflect ${file.path}: ${(cause as Error).message}`, { cause });
  }
}
