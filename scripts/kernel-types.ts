// Types for the `?kernel` imports, so that a missing binding, constant or field fails to compile.

import { readdirSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';
import { normalizePath } from 'vite';
import { link, type StructLayout } from '../src/gpu/wgsl-module.js';
import { readWgsl } from './wgsl/files.js';
import { boundStructs, reflectKernel } from './wgsl/reflection.js';

const FOLDER = fileURLToPath(new URL('../shaders', import.meta.url));
export const KERNEL_TYPES_PATH = resolve(FOLDER, 'reflected.d.ts');
/** `Kernel` takes it from the tuning. */
const SUPPLIED = 'SPREAD_STEP';

const union = (names: readonly string[]): string =>
  names.map((name) => `'${name}'`).join(' | ') || 'never';

function fieldTypes({ fields }: StructLayout): string {
  const typeOf = (size: number): string =>
    size === 4
      ? 'number | boolean'
      : size === 12
        ? `Record<'x' | 'y' | 'z', number>`
        : 'ArrayLike<number>';
  return Object.entries(fields)
    .map(([name, { size }]) => `${name}: ${typeOf(size)}`)
    .join('; ');
}

function declaration(path: string): string {
  const code = link(readWgsl(normalizePath(path), new Map()));
  if (!code.includes('@compute')) return '';
  const { entryPoints, overrides, structs } = reflectKernel(code);
  const entries = Object.entries(entryPoints).map(([name, { bindings }]) => {
    const constants = overrides[name].filter((constant) => constant !== SUPPLIED);
    return `${name}: { resources: ${union(bindings)}; constants: ${union(constants)} }`;
  });
  const bound = boundStructs(code).map((name) => `${name}: { ${fieldTypes(structs[name])} }`);
  const shape = `{ entries: { ${entries.join('; ')} }; structs: { ${bound.join('; ')} } }`;
  return `declare module '*/${basename(path)}?kernel' {
    const kernel: import('../src/gpu/wgsl-module.js').KernelSource<${shape}>;
    export default kernel;
  }\n\n`;
}

/** What shaders/reflected.d.ts should hold. */
export async function kernelTypes(): Promise<string> {
  const files = readdirSync(FOLDER, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.wgsl'))
    .map(normalizePath)
    // The adapters compile theirs by hand.
    .filter((file) => !file.startsWith('adapters/'))
    .sort();
  const text = files.map((file) => declaration(resolve(FOLDER, file))).join('');
  return format(`// Made by \`npm run reflect\`. Do not edit.\n\n${text}`, {
    ...(await resolveConfig(KERNEL_TYPES_PATH)),
    filepath: KERNEL_TYPES_PATH,
  });
}
