// The inverse of src/gpu/packed-kernel.ts.

import {
  BINDING_KINDS,
  type PackedBinding,
  type PackedEntryPoint,
  type PackedField,
  type PackedStruct,
} from '../../src/gpu/packed-kernel.js';
import type { KernelSource, StructLayout } from '../../src/gpu/wgsl-module.js';

export interface PackedReflection {
  readonly bindings: PackedBinding[];
  readonly entryPoints: PackedEntryPoint[];
  readonly structs: PackedStruct[];
}

/** Leaves out the bindings that no entry point uses, and the structs that are not wanted. */
export function packReflection(
  { bindings, entryPoints, overrides, structs }: Omit<KernelSource, 'module'>,
  isWanted: (struct: string) => boolean,
): PackedReflection {
  const used = new Set(Object.values(entryPoints).flatMap((entry) => entry.bindings));
  const names = Object.keys(bindings).filter((name) => used.has(name));
  return {
    bindings: names.map((name) => {
      const { binding, kind, stride, group } = bindings[name];
      const packed = [name, binding, BINDING_KINDS.indexOf(kind), stride] as const;
      return group === 0 ? [...packed] : [...packed, group];
    }),
    entryPoints: Object.entries(entryPoints).map(([name, entry]) => {
      const indices = entry.bindings.map((binding) => names.indexOf(binding));
      return [name, entry.workgroupSize, indices, ...overrides[name]];
    }),
    structs: Object.keys(structs)
      .filter(isWanted)
      .map((name) => [name, structs[name].size, ...packFields(structs[name])]),
  };
}

function packFields({ fields }: StructLayout): PackedField[] {
  let end = 0;
  return Object.entries(fields).map(([name, { offset, size, type }]) => {
    const padding = offset - end;
    end = offset + size;
    if (padding > 0) return [name, type, size, padding];
    if (size !== 4) return [name, type, size];
    return type === 'u32' ? [name] : [name, type];
  });
}
