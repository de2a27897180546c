import { CullError } from '../errors.js';
import { link, type WgslModule } from '../gpu/wgsl-module.js';

const PREVIEW_LENGTH = 40;

// Filled as strings are made, not from a list, so that a bundler can drop the unused ones.
const modulesOfText = new Map<string, readonly WgslModule[]>();

/** The linked text of the modules, which `combine` will accept. */
export function publish(...modules: readonly WgslModule[]): string {
  const text = link(...modules);
  modulesOfText.set(text, [...new Set(modules)]);
  return text;
}

/**
 * Joins strings of this library, or earlier results of `combine`, with every definition once.
 * Add your own WGSL after the result: `` `${combine(frustum, quat)} ${yourCode}` ``.
 */
export function combine(...modules: readonly string[]): string {
  return publish(...modules.flatMap(modulesOf));
}

function modulesOf(text: unknown, index: number): readonly WgslModule[] {
  const modules = typeof text === 'string' ? modulesOfText.get(text) : undefined;
  if (modules) return modules;
  throw new CullError(
    'invalid-argument',
    `modules[${index}] is ${describe(text)}; pass an unchanged export of 'webgpu-cull/wgsl', ` +
      'and add your own WGSL to the result',
  );
}

function describe(value: unknown): string {
  if (typeof value !== 'string') return `of type ${typeof value}`;
  const ellipsis = value.length > PREVIEW_LENGTH ? '...' : '';
  return JSON.stringify(value.slice(0, PREVIEW_LENGTH) + ellipsis);
}
