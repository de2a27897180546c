// The form in which a kernel is shipped: tuples, which repeat no keys. scripts/wgsl/pack.ts makes it.

import type { FieldLayout, KernelBinding, KernelSource, StructLayout } from './wgsl-module.js';

export const BINDING_KINDS: readonly KernelBinding['kind'][] = [
  'storage',
  'read-only-storage',
  'uniform',
  'texture',
  'texture-array',
  'multisampled-texture',
];

/** `padding` is the bytes between it and the field before. The defaults are those of a `u32`. */
export type PackedField = [
  name: string,
  type?: FieldLayout['type'],
  size?: number,
  padding?: number,
];
export type PackedStruct = [name: string, size: number, ...fields: PackedField[]];
/** Its kind is an index into `BINDING_KINDS`. */
export type PackedBinding = [name: string, binding: number, kind: number, group?: number];
/** Its bindings are indices into the kernel's. */
export type PackedEntryPoint = [
  name: string,
  workgroupSize: number,
  bindings: number[],
  ...overrides: string[],
];

export function unpackKernel(
  name: string,
  pieces: readonly [text: string][],
  bindings: readonly PackedBinding[],
  entryPoints: readonly PackedEntryPoint[],
  structs: readonly PackedStruct[],
): KernelSource {
  return {
    name,
    code: pieces.join(''),
    bindings: byName(bindings, ([, binding, kind, group = 0]) => ({
      group,
      binding,
      kind: BINDING_KINDS[kind],
    })),
    entryPoints: byName(entryPoints, ([, workgroupSize, used]) => ({
      workgroupSize,
      bindings: used.map((index) => bindings[index][0]),
    })),
    overrides: byName(entryPoints, ([, , , ...overrides]) => overrides),
    structs: byName(structs, unpackStruct),
  };
}

function unpackStruct([, structSize, ...packed]: PackedStruct): StructLayout {
  let end = 0;
  const fields = byName(packed, ([, type = 'u32', size = 4, padding = 0]) => {
    const offset = end + padding;
    end = offset + size;
    return { offset, size, type };
  });
  return { size: structSize, fields };
}

function byName<Packed extends [string, ...unknown[]], Value>(
  items: readonly Packed[],
  unpack: (item: Packed) => Value,
): Record<string, Value> {
  return Object.fromEntries(items.map((item) => [item[0], unpack(item)]));
}
