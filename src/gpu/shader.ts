import { Kernel } from './kernel.js';
import { Struct } from './structs.js';
import type { KernelSignature, KernelSource } from './wgsl-module.js';

/** A shader's entry points and structs, by their names in WGSL. */
export interface Shader<Signature extends KernelSignature> {
  readonly kernels: { [Name in keyof Signature['entries']]: Kernel<Signature['entries'][Name]> };
  readonly structs: { [Name in keyof Signature['structs']]: Struct<Signature['structs'][Name]> };
}

export function shaderOf<Signature extends KernelSignature>(
  source: KernelSource<Signature>,
): Shader<Signature> {
  const kernels = Object.keys(source.entryPoints).map((name) => [name, new Kernel(source, name)]);
  const structs = Object.entries(source.structs).map(([name, of]) => [name, new Struct(of)]);
  return { kernels: Object.fromEntries(kernels), structs: Object.fromEntries(structs) };
}
