import type { BufferGeometry, Material } from 'three/webgpu';
import {
  badArgument,
  checkChoice,
  checkObject,
  checkThreshold,
  describe,
} from '../engines/arguments.js';
import type { Style } from '../engines/lists.js';
import { CullError } from '../index.js';

const MAX_LODS = 8;

/** One level of detail of a mesh. */
export interface CulledMeshLod {
  /** What an instance looks like at this level. */
  readonly geometry: BufferGeometry;
  /** Default: the mesh's. */
  readonly material?: Material | Material[];
  /** Used up to this distance from the camera. Past the last LOD's, an instance is not drawn. */
  readonly maxDistance?: number;
  /** Instead of `maxDistance`: used down to this size on screen. */
  readonly minPixels?: number;
}

/** How one mesh is culled. */
export interface MeshCullOptions {
  /** False leaves the mesh to three.js. Default true. */
  readonly enabled?: boolean;
  /** From 1 to 8, finest first. `null` goes back to the mesh's own geometry. */
  readonly lods?: readonly CulledMeshLod[] | null;
  /** Leaves out instances that are smaller than this on screen. Default 0. */
  readonly minPixels?: number;
  /** Keeps a LOD until its threshold is passed by this fraction, such as 0.1. Default 0. */
  readonly hysteresis?: number;
  /** How far the material may move a vertex, before or after the instance's matrix. */
  readonly margin?: number;
  /** Draws the instances from back to front, for transparency. Default false. */
  readonly sort?: boolean;
}

export function checkMaterial(name: string, material: Material | Material[]): void {
  if (![material].flat().every((one) => one?.isMaterial))
    throw badArgument(`${name} is ${describe(material)}; pass a Material or an array of them`);
}

function checkAmount(name: string, value: number | undefined): void {
  if (value === undefined) return;
  checkThreshold(name, value);
  if (value > 2 ** 30) throw badArgument(`${name} is ${value}; use a number up to 2^30`);
}

export function readLods(lods: readonly CulledMeshLod[]): CulledMeshLod[] {
  if (!Array.isArray(lods) || lods.length === 0)
    throw badArgument(
      `options.lods is ${describe(lods)}; pass one or more { geometry, maxDistance }`,
    );
  if (lods.length > MAX_LODS)
    throw new CullError(
      'limit-exceeded',
      `options.lods has ${lods.length} LODs; the limit is ${MAX_LODS}`,
    );
  const field = lods.some((lod: CulledMeshLod) => lod?.minPixels !== undefined)
    ? 'minPixels'
    : 'maxDistance';
  return Array.from(lods, (lod: CulledMeshLod, index) => {
    const name = `options.lods[${index}]`;
    checkObject(name, lod, ['geometry', 'material', field]);
    if (!lod.geometry?.isBufferGeometry)
      throw badArgument(
        `the geometry of LOD ${index} is ${describe(lod.geometry)}; pass a BufferGeometry`,
      );
    if (lod.material !== undefined) checkMaterial(`${name}.material`, lod.material);
    const [value, before] = [lod[field], (lods[index - 1] as CulledMeshLod | undefined)?.[field]];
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
export function readOptions(
  options: MeshCullOptions,
  before: MeshCullOptions = {},
): MeshCullOptions {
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
    ...(lods !== undefined && lods !== null && { lods: readLods(lods) }),
  };
}

/** Whether they ask for another picture than three.js would draw. */
export const changesPicture = ({ lods, minPixels, sort }: MeshCullOptions): boolean =>
  Boolean(lods || minPixels || sort);

export function styleOf({
  lods,
  hysteresis = 0,
  minPixels = 0,
  sort = false,
  margin,
}: MeshCullOptions): Style {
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
