import { createHash } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { normalizePath, type Plugin } from 'vite';
import { link } from '../src/gpu/wgsl-module.js';
import { readWgsl, type WgslFile } from './wgsl/files.js';
import { packReflection } from './wgsl/pack.js';
import { reflectKernel } from './wgsl/reflection.js';
import { print, tokenize } from './wgsl/tokens.js';
import { ShaderTree, treeFolderOf } from './wgsl/tree.js';

const UNPACKER = normalizePath(
  fileURLToPath(new URL('../src/gpu/packed-kernel.ts', import.meta.url)),
);
const SHARED_PREFIX = '\0wgsl/';

/** What shaders share, as modules named by their content, so that an edit leaves none stale. */
const sharedModules = new Map<string, string>();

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
    resolveId: (id) => (sharedModules.has(id) ? id : null),
    load(id) {
      if (sharedModules.has(id)) return { code: sharedModules.get(id)!, moduleType: 'js' };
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
  if (id.startsWith(SHARED_PREFIX)) return `shaders/shared/${id.slice(SHARED_PREFIX.length)}.js`;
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
  if (!pieces) return moduleCode(file, print(tokenize(file.source)));
  const text = share('piece', pieces);
  return [
    ...text.imports,
    'export default {',
    `  name: ${JSON.stringify(file.name)},`,
    `  source: /* @__PURE__ */ ${text.list}.join(''),`,
    '  imports: [],',
    '};',
  ].join('\n');
}

function kernelCode(file: WgslFile, tree: ShaderTree): string {
  const packed = packReflection(reflect(file), (name) => tree.namesStruct(name));
  const text = share('piece', tree.piecesOf(file.path) ?? []);
  const structs = share('struct', packed.structs);
  return [
    `import { unpackKernel } from ${JSON.stringify(UNPACKER)};`,
    ...text.imports,
    ...structs.imports,
    'export default /* @__PURE__ */ unpackKernel(',
    `  ${JSON.stringify(file.name)},`,
    `  ${text.list},`,
    `  ${JSON.stringify(packed.bindings)},`,
    `  ${JSON.stringify(packed.entryPoints)},`,
    `  ${structs.list},`,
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

/** Puts each value in a module of its own. Gives the code that imports them, and that lists them. */
function share(prefix: string, values: readonly unknown[]): { imports: string[]; list: string } {
  const imports = values.map((value, index) => {
    const code = `export default ${JSON.stringify(value)};`;
    const hash = createHash('sha256').update(code).digest('hex').slice(0, 10);
    const id = `${SHARED_PREFIX}${prefix}-${hash}`;
    sharedModules.set(id, code);
    return `import ${prefix}${index} from ${JSON.stringify(id)};`;
  });
  return { imports, list: `[${values.map((_, index) => prefix + index).join(', ')}]` };
}
