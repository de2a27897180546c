// The options of one mesh, which are the same in every engine but for what a LOD draws.

import { CullError } from '../../index.js';
import { badArgument, checkChoice, checkObject, checkThreshold, describe } from './arguments.js';
import type { Style } from './lists.js';

const MAX_LODS = 8;

export interface LodThreshold {
  /** Used up to this distance from the camera. Past the last LOD's, an instance is not drawn. */
  readonly maxDistance?: number;
  /** Instead of `maxDistance`: used down to this size on screen. */
  readonly minPixels?: number;
}

export interface MeshOptions<Lod extends LodThreshold = LodThreshold> {
  /** False leaves the mesh to the engine. Default true. */
  readonly enabled?: boolean;
  /** From 1 to 8, finest first. `null` goes back to the mesh's own geometry. */
  readonly lods?: readonly Lod[] | null;
  /** Leaves out instances that are smaller than this on screen. Default 0. */
  readonly minPixels?: number;
  /** Keeps a LOD until its threshold is passed by this fraction, such as 0.1. Default 0. */
  readonly hysteresis?: number;
  /** How far the material may move a vertex, before or after the instance's matrix. */
  readonly margin?: number;
  /** Draws the instances from back to front, for transparency. Default false. */
  readonly sort?: boolean;
}

/** The fields that say what an engine's LOD draws, and their check. */
export interface LodReader<Lod> {
  readonly fields: readonly string[];
  check(lod: Lod, index: number): void;
}

function checkAmount(name: string, value: number | undefined): void {
  if (value === undefined) return;
  checkThreshold(name, value);
  if (value > 2 ** 30) throw badArgument(`${name} is ${value}; use a number up to 2^30`);
}

export function readLods<Lod extends LodThreshold>(
  lods: readonly Lod[],
  reader: LodReader<Lod>,
): Lod[] {
  if (!Array.isArray(lods) || lods.length === 0)
    throw badArgument(
      `options.lods is ${describe(lods)}; pass one or more { ${reader.fields[0]}, maxDistance }`,
    );
  if (lods.length > MAX_LODS)
    throw new CullError(
      'limit-exceeded',
      `options.lods has ${lods.length} LODs; the limit is ${MAX_LODS}`,
    );
  const field = lods.some((lod: Lod) => lod?.minPixels !== undefined) ? 'minPixels' : 'maxDistance';
  return Array.from(lods, (lod: Lod, index) => {
    const name = `options.lods[${index}]`;
    checkObject(name, lod, [...reader.fields, field]);
    reader.check(lod, index);
    const [value, before] = [lod[field], (lods[index - 1] as Lod | undefined)?.[field]];
    if (value === undefined) {
      if (index < lods.length - 1)
        throw badArgument(`${name}.${field} is missing; only the last LOD can go without`);
      return { ...lod };
    }
    checkThreshold(`${name}.${field}`, value);
    if (before !== undefined && (field === 'minPixels' ? value > before : value < before))
      throw badArgument(
        `${name}.${field} is ${value}, out of order; list LODs from the finest to the coarsest`,
      );
    return { ...lod };
  });
}

/** A checked copy of `options`, over what was set before. */
export function readOptions<Lod extends LodThreshold>(
  options: MeshOptions<Lod>,
  reader: LodReader<Lod>,
  before: MeshOptions<Lod> = {},
): MeshOptions<Lod> {
  checkObject('options', options, ['enabled', 'lods', 'minPixels', 'hysteresis', 'margin', 'sort']);
  const { lods, hysteresis = 0, enabled = true, sort = false } = options;
  checkChoice('options.enabled', enabled, [true, false]);
  checkChoice('options.sort', sort, [true, false]);
  checkAmount('options.minPixels', options.minPixels);
  checkAmount('options.margin', options.margin);
  if (typeof hysteresis !== 'number' || !(hysteresis >= 0 && hysteresis < 1))
    throw badArgument(
      `options.hysteresis is ${describe(hysteresis)}; use a fraction from 0 to under 1, such as 0.1`,
    );
  return {
    ...before,
    ...options,
    ...(lods !== undefined && lods !== null && { lods: readLods(lods, reader) }),
  };
}

export function warnOfMesh(name: string, reason: string): void {
  console.warn(`webgpu-cull: the mesh '${name}' is drawn without culling: ${reason}`);
}

/** Whether they ask for another picture than the engine would draw. */
export const changesPicture = ({ lods, minPixels, sort }: MeshOptions): boolean =>
  Boolean(lods || minPixels || sort);

export function styleOf({
  lods,
  hysteresis = 0,
  minPixels = 0,
  sort = false,
  margin,
}: MeshOptions): Style {
  const [first] = lods ?? [];
  const measure =
    first?.minPixels !== undefined
      ? 'size'
      : first?.maxDistance !== undefined
        ? 'distance'
        : 'none';
  return {
    hysteresis: measure === 'none' ? 0 : hysteresis,
    minPixels,
    sort,
    measure,
    hasMargin: Boolean(margin),
  };
}
