// The inverse of src/gpu/packed-kernel.ts.

import {
  BINDING_KINDS,
  type PackedBinding,
  type PackedEntryPoint,
  type PackedField,
  type PackedStruct,
} from '../../src/gpu/packed-kernel.js';
import type { KernelSource, StructLayout } from '../../src/gpu/wgsl-module.js';

/** What the code needs of a struct's layout. */
export type StructUse = 'whole' | 'size' | 'none';

export interface PackedReflection {
  readonly bindings: PackedBinding[];
  readonly entryPoints: PackedEntryPoint[];
  readonly structs: PackedStruct[];
}

/** Leaves out the bindings that no entry point uses, and what is not used of the structs. */
export function packReflection(
  { bindings, entryPoints, overrides, structs }: Omit<KernelSource, 'name' | 'code'>,
  useOf: (struct: string) => StructUse,
): PackedReflection {
  const used = new Set(Object.values(entryPoints).flatMap((entry) => entry.bindings));
  const names = Object.keys(bindings).filter((name) => used.has(name));
  return {
    bindings: names.map((name) => {
      const { binding, kind, group } = bindings[name];
      const packed = [name, binding, BINDING_KINDS.indexOf(kind)] as const;
      return group === 0 ? [...packed] : [...packed, group];
    }),
    entryPoints: Object.entries(entryPoints).map(([name, entry]) => {
      const indices = entry.bindings.map((binding) => names.indexOf(binding));
      return [name, entry.workgroupSize, indices, ...overrides[name]];
    }),
    structs: Object.keys(structs)
      .filter((name) => useOf(name) !== 'none')
      .map((name) => {
        const fields = useOf(name) === 'whole' ? packFields(structs[name]) : [];
        return [name, structs[name].size, ...fields];
      }),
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
