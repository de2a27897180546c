import { Kernel } from './kernel.js';
import { Struct } from './structs.js';
import type { KernelShape, KernelSource } from './wgsl-module.js';

/** A shader's entry points and structs, by their names in WGSL. */
export interface Shader<Shape extends KernelShape> {
  readonly kernels: { [Name in keyof Shape['entries']]: Kernel<Shape['entries'][Name]> };
  readonly structs: { [Name in keyof Shape['structs']]: Struct<Shape['structs'][Name]> };
}

export function shaderOf<Shape extends KernelShape>(source: KernelSource<Shape>): Shader<Shape> {
  const kernels = Object.keys(source.entryPoints).map((name) => [name, new Kernel(source, name)]);
  const structs = Object.entries(source.structs).map(([name, of]) => [name, new Struct(of)]);
  return { kernels: Object.fromEntries(kernels), structs: Object.fromEntries(structs) };
}
