import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { normalizePath } from 'vite';
import type { WgslModule } from '../../src/gpu/wgsl-module.js';

const INCLUDE_LINE = /^\/\/ #include +(\S+)[ \t]*\r?$/gm;

export interface WgslFile extends WgslModule {
  readonly path: string;
  readonly imports: readonly WgslFile[];
}

/** The paths of the files under a folder that end in `extension`, in one order on every system. */
export function filesUnder(folder: string, extension: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith(extension))
    .map((file) => normalizePath(resolve(folder, file)))
    .sort();
}

/** Every shader under a folder, and what they include. Their order decides the short names. */
export function readWgslFolder(folder: string): WgslFile[] {
  const files = new Map<string, WgslFile>();
  for (const path of filesUnder(folder, '.wgsl')) readWgsl(path, files);
  return [...files.values()];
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
