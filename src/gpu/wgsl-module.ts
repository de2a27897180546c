import type { Vec3 } from '../math/types.js';

/** One `.wgsl` file: the default export of `import m from './x.wgsl'`. */
export interface WgslModule {
  /** The file's name without its extension. */
  readonly name: string;
  /** The file's own text, without that of its imports. */
  readonly source: string;
  /** The files named by its `// #include` lines. */
  readonly imports: readonly WgslModule[];
}

/** A resource variable of a kernel. */
export interface KernelBinding {
  readonly group: number;
  readonly binding: number;
  readonly kind:
    | 'uniform'
    | 'read-only-storage'
    | 'storage'
    | 'texture'
    | 'multisampled-texture'
    | 'texture-array';
}

/** A `@compute` function of a kernel. */
export interface KernelEntryPoint {
  /** Along x. */
  readonly workgroupSize: number;
  /** The resource variables that it uses, directly or through calls, in binding order. */
  readonly bindings: readonly string[];
}

/** Where a struct's member lies, in bytes. */
export interface FieldLayout {
  readonly offset: number;
  readonly size: number;
  /** The scalar under any vector, matrix, array or atomic. */
  readonly type: 'f32' | 'u32' | 'i32' | 'struct';
}

/** The memory layout of a struct, in bytes. */
export interface StructLayout {
  readonly size: number;
  readonly fields: Readonly<Record<string, FieldLayout>>;
}

export type FieldValue = number | boolean | ArrayLike<number> | Vec3;

/** The names that an entry point must be given. */
export interface EntrySignature {
  readonly resources: string;
  readonly constants: string;
}

/** A kernel as the type checker sees it: see shaders/reflected.d.ts. */
export interface KernelSignature {
  readonly entries: Readonly<Record<string, EntrySignature>>;
  readonly structs: Readonly<Record<string, Readonly<Record<string, FieldValue>>>>;
}

/** A shader reflected at build time: the default export of `import k from './x.wgsl?kernel'`. */
export interface KernelSource<Signature extends KernelSignature = KernelSignature> {
  /** Only a type: it has no value. */
  readonly signature?: Signature;
  readonly name: string;
  /** Minified, with what it uses of its includes. */
  readonly code: string;
  readonly bindings: Readonly<Record<string, KernelBinding>>;
  readonly entryPoints: Readonly<Record<string, KernelEntryPoint>>;
  /** For each entry point, the `override` constants that it uses. */
  readonly overrides: Readonly<Record<string, readonly string[]>>;
  /** The structs that can be stored in a buffer. */
  readonly structs: Readonly<Record<string, StructLayout>>;
}

/** The text of the modules and of all that they import: each once, dependencies first. */
export function link(...modules: readonly WgslModule[]): string {
  const seen = new Set<WgslModule>();
  const sources: string[] = [];
  function visit(module: WgslModule): void {
    if (seen.has(module)) return;
    seen.add(module);
    module.imports.forEach(visit);
    sources.push(module.source);
  }
  modules.forEach(visit);
  return sources.join('\n');
}
