import type {
  ArrayInfo,
  FunctionInfo,
  StructInfo,
  TemplateInfo,
  TypeInfo,
  VariableInfo,
} from 'wgsl_reflect';
import { ResourceType, WgslReflect } from 'wgsl_reflect/wgsl_reflect.module.js';
import type {
  FieldLayout,
  KernelBinding,
  KernelSource,
  StructLayout,
} from '../../src/gpu/wgsl-module.js';
import { declarationsOf, reachedFrom } from './declarations.js';

const SCALAR_OF_SUFFIX = { f: 'f32', u: 'u32', i: 'i32' } as const;

/** Parsing is most of a build, and the tests make a dozen builds. */
function once<Result>(parse: (code: string) => Result): (code: string) => Result {
  const results = new Map<string, Result>();
  return (code) => results.get(code) ?? results.set(code, parse(code)).get(code)!;
}
const reflectionOf = once((code) => new WgslReflect(code));
const usesOf = once(staticUses);

/**
 * For each entry point, the names that WGSL calls "statically accessed". A pipeline's automatic layout
 * holds exactly those variables, and one too many or too few fails validation.
 */
function staticUses(code: string): Map<string | undefined, Set<string | undefined>> {
  const all = declarationsOf(code);
  const entryPoints = all.filter(({ isEntryPoint }) => isEntryPoint);
  return new Map(
    entryPoints.map((entry) => {
      const names = Array.from(reachedFrom([entry], all), ({ name }) => name);
      return [entry.name, new Set(names)];
    }),
  );
}

/** The bindings, compute entry points and struct layouts of a linked shader. */
export function reflectKernel(code: string): Omit<KernelSource, 'name' | 'code'> {
  const reflection = reflectionOf(code);
  const variables = reflection.getBindGroups().flat().filter(Boolean);
  const uses = (entryPoint: string): Set<string | undefined> => usesOf(code).get(entryPoint)!;
  return {
    bindings: Object.fromEntries(variables.map((variable) => [variable.name, bindingOf(variable)])),
    entryPoints: Object.fromEntries(
      reflection.entry.compute.map((entry) => [
        entry.name,
        {
          workgroupSize: workgroupSizeOf(entry),
          bindings: variables.map(({ name }) => name).filter((name) => uses(entry.name).has(name)),
        },
      ]),
    ),
    overrides: Object.fromEntries(
      reflection.entry.compute.map((entry) => [
        entry.name,
        reflection.overrides.map(({ name }) => name).filter((name) => uses(entry.name).has(name)),
      ]),
    ),
    structs: Object.fromEntries(
      reflection.structs.filter(isHostShareable).map((struct) => [struct.name, layoutOf(struct)]),
    ),
  };
}

/** The structs that a shader's variables hold, alone or as an array. */
export function boundStructs(code: string): string[] {
  const types = reflectionOf(code)
    .getBindGroups()
    .flat()
    .filter(Boolean)
    .map(({ type }) => (type.isArray ? (type as ArrayInfo).format : type));
  return [...new Set(types.filter((type) => type.isStruct).map(({ name }) => name))];
}

function bindingOf(variable: VariableInfo): KernelBinding {
  const { group, binding } = variable;
  return { group, binding, kind: kindOf(variable) };
}

function kindOf({ name, resourceType, access, type }: VariableInfo): KernelBinding['kind'] {
  switch (resourceType) {
    case ResourceType.Uniform:
      return 'uniform';
    case ResourceType.Storage:
      return access === 'read_write' ? 'storage' : 'read-only-storage';
    case ResourceType.Texture:
      if (type.name.includes('array')) return 'texture-array';
      return type.name.includes('multisampled') ? 'multisampled-texture' : 'texture';
    default:
      throw new Error(`${name} is a ${type.name}; kernels bind only buffers and sampled textures`);
  }
}

function workgroupSizeOf({ name, attributes, workgroupSize }: FunctionInfo): number {
  const [x] = [attributes?.find(({ name }) => name === 'workgroup_size')?.value].flat();
  const literal = Number(x?.replace(/[iu]$/, ''));
  if (literal > 0) return literal;
  // wgsl_reflect answers 1 for a name that it cannot evaluate.
  if (workgroupSize && workgroupSize[0] > 1) return workgroupSize[0];
  throw new Error(
    `the workgroup size of ${name} is unknown; use a literal, or a const declared after its inputs`,
  );
}

function layoutOf({ size, members }: StructInfo): StructLayout {
  const fields = members.map(({ name, offset, size, type }): [string, FieldLayout] => [
    name,
    { offset, size, type: scalarOf(type)! },
  ]);
  return { size, fields: Object.fromEntries(fields) };
}

function isHostShareable({ members }: StructInfo): boolean {
  return members.every(
    ({ type, attributes }) =>
      scalarOf(type) !== undefined &&
      !attributes?.some(({ name }) => name === 'builtin' || name === 'location'),
  );
}

/** Undefined where a buffer cannot hold the type without an optional feature. */
function scalarOf(type: TypeInfo): FieldLayout['type'] | undefined {
  if (type.isStruct) return isHostShareable(type as StructInfo) ? 'struct' : undefined;
  const element = (type as ArrayInfo | TemplateInfo).format;
  if (element) return scalarOf(element);
  const match = /^([fui])32$|^(?:vec\d|mat\dx\d)([fui])$/.exec(type.name);
  return match ? SCALAR_OF_SUFFIX[(match[1] ?? match[2]) as 'f' | 'u' | 'i'] : undefined;
}
