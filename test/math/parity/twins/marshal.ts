// Carries CPU values to and from a shader as runs of f32, guided by their reflected WGSL types.

const F32_MAX = (2 - 2 ** -23) * 2 ** 127;
const F32 = { name: 'f32' };
const AXES = ['x', 'y', 'z', 'w'];

/** The strings that a u32 of each name stands for, in the order of their WGSL constants. */
export const ENUM_OF_NAME = {
  depth: ['zero-to-one', 'minus-one-to-one', 'reversed'],
  handedness: ['right', 'left'],
  side: ['near', 'far', 'left', 'right', 'top', 'bottom'],
};

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

/** The members of a composite type: how WGSL and the CPU reach each. Undefined for a scalar. */
function partsOf(type) {
  if (type.isStruct) {
    return type.members.map(({ name, type }) => ({
      name,
      type,
      access: `.${name}`,
      of: (value) => value[camelCase(name)],
    }));
  }
  const indexed = (count, type, of) =>
    times(count, (i) => ({ type, access: `[${i}]`, of: (value) => of(value, i) }));
  if (type.isArray) return indexed(type.count, type.format, (value, i) => value[i]);
  const [, kind, digit] = /^(vec|mat)(\d)/.exec(type.name) ?? [];
  const size = Number(digit);
  if (kind === 'vec') return indexed(size, F32, (value, i) => value[AXES[i]] ?? value[i]);
  if (kind === 'mat') {
    return indexed(size, { name: `vec${size}f` }, (value, i) => value.slice(i * size));
  }
  return undefined;
}

/** The numbers that stand for a CPU value in the shader's input. */
export function encode(type, value, name): number[] {
  if (type.name === 'WorldPosition') {
    const exact = [value.x, value.y, value.z];
    return [...exact.map(Math.fround), ...exact.map((x) => x - Math.fround(x))];
  }
  const parts = partsOf(type);
  if (parts) return parts.flatMap((part) => encode(part.type, part.of(value), part.name));
  if (typeof value === 'string') return [ENUM_OF_NAME[name].indexOf(value)];
  return [name === 'far' && value === Infinity ? F32_MAX : value];
}

/** A WGSL expression that builds a value of the type from the expressions that `next` gives. */
export function construct(type, next: () => string): string {
  const parts = partsOf(type);
  const members = parts?.map((part) => construct(part.type, next)).join(', ');
  return `${type.name}(${members ?? next()})`;
}

/** One f32 expression for each scalar of a WGSL value. */
export function scalarsOf(type, expression: string): string[] {
  const parts = partsOf(type);
  if (!parts) return [`f32(${expression})`];
  return parts.flatMap((part) => scalarsOf(part.type, expression + part.access));
}

export interface Pair {
  cpu: number;
  gpu: number;
  /** `count` is an integer or a boolean, and `position` a coordinate of a world position. */
  kind: 'float' | 'count' | 'position';
}

/** Pairs each number of a CPU result with the shader's, which it takes off the front of `output`. */
export function pairUp(type, value, output: number[]): Pair[] {
  if (type.name === 'WorldPosition') {
    const high = output.splice(0, 3);
    const low = output.splice(0, 3);
    return times(3, (i) => ({ cpu: value[AXES[i]], gpu: high[i] + low[i], kind: 'position' }));
  }
  const parts = partsOf(type);
  if (parts) return parts.flatMap((part) => pairUp(part.type, part.of(value), output));
  const gpu = output.shift()!;
  // The largest f32 stands in for infinity.
  const widened = Math.abs(gpu) === F32_MAX && Math.abs(value) === Infinity ? gpu * Infinity : gpu;
  return [{ cpu: Number(value), gpu: widened, kind: type.name === 'f32' ? 'float' : 'count' }];
}
