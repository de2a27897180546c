import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { normalizePath, type Plugin } from 'vite';
import { link, type WgslModule } from '../src/gpu/wgsl-module.js';
import { reflectKernel } from './wgsl-reflection.js';

const INCLUDE_LINE = /^\/\/ #include +(\S+)[ \t]*\r?$/gm;

interface WgslFile extends WgslModule {
  readonly path: string;
  readonly imports: readonly WgslFile[];
}

/** Serves `x.wgsl` as a `WgslModule` and `x.wgsl?kernel` as a `KernelSource`. */
export function wgsl(): Plugin {
  return {
    name: 'wgsl',
    enforce: 'pre',
    load(id) {
      const [path, query] = id.split('?');
      const flags = new URLSearchParams(query);
      if (!path.endsWith('.wgsl') || flags.has('raw') || flags.has('url')) return null;

      const files = new Map<string, WgslFile>();
      const file = readWgsl(path, files);
      for (const dependency of files.keys()) this.addWatchFile(dependency);
      return { code: flags.has('kernel') ? kernelCode(file) : moduleCode(file), moduleType: 'js' };
    },
  };
}

/** Reads a file and its includes into `files`, so that a shared include is one object. */
export function readWgsl(
  path: string,
  files: Map<string, WgslFile>,
  includers: string[] = [],
): WgslFile {
  const known = files.get(path);
  if (known) return known;
  const chain = [...includers, path];
  if (includers.includes(path)) {
    throw new Error(`WGSL files include each other: ${chain.join(' -> ')}`);
  }

  const source = readFileSync(path, 'utf8');
  const imports = Array.from(source.matchAll(INCLUDE_LINE), ([, relativePath]) => {
    const included = normalizePath(resolve(dirname(path), relativePath));
    if (!existsSync(included)) {
      throw new Error(`${path} includes ${relativePath}, but ${included} does not exist`);
    }
    return readWgsl(included, files, chain);
  });
  const file = { path, name: basename(path, '.wgsl'), source, imports };
  files.set(path, file);
  return file;
}

function moduleCode({ name, source, imports }: WgslFile): string {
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

function kernelCode(file: WgslFile): string {
  let reflection: ReturnType<typeof reflectKernel>;
  try {
    reflection = reflectKernel(link(file));
  } catch (cause) {
    // The parser throws plain objects, which have a message too.
    throw new Error(`Cannot reflect ${file.path}: ${(cause as Error).message}`, { cause });
  }
  return [
    `import shader from ${JSON.stringify(file.path)};`,
    'export default {',
    '  module: shader,',
    ...Object.entries(reflection).map(([key, value]) => `  ${key}: ${JSON.stringify(value)},`),
    '};',
  ].join('\n');
}
