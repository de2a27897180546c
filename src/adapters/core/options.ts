// The options of a scene and of one mesh, which are the same in every engine but for what a LOD draws.

import { CullError } from '../../index.js';
import type { AutoLods } from '../../lods/types.js';
import {
  badArgument,
  checkChoice,
  checkInteger,
  checkObject,
  checkThreshold,
  describe,
} from './arguments.js';

const MAX_LODS = 8;

/** Options of `cullScene`. */
export interface CullSceneOptions {
  /** Meshes with fewer instances are left to the engine. Default 256. */
  readonly minInstances?: number;
  /** Also leaves out what a camera cannot see behind other things. Default false. */
  readonly occlusion?: boolean;
  /** Leaves out what is smaller than this on screen, unless a mesh has its own. Default 0. */
  readonly minPixels?: number;
  /** From `autoLods` of `webgpu-cull/lods`: draws simpler triangles where they look the same. */
  readonly lods?: AutoLods;
}

export type SceneOptions = Required<Omit<CullSceneOptions, 'lods'>> &
  Pick<CullSceneOptions, 'lods'>;

export interface LodThreshold {
  /** Used up to this distance from the camera. Past the last LOD's, an instance is not drawn. */
  readonly maxDistance?: number;
  /** Instead of `maxDistance`: used down to this size on screen. */
  readonly minPixels?: number;
}

export interface MeshOptions<Lod extends LodThreshold = LodThreshold> {
  /** False leaves the mesh to the engine. True culls it however few its instances are. */
  readonly enabled?: boolean;
  /** From 1 to 8, finest first. `null` goes back to the mesh's own geometry, with no generated LODs either. */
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

/** All that the user has asked for in one scene. It outlasts a lost device. */
export interface Settings<Mesh extends object, Lod extends LodThreshold> {
  options: SceneOptions;
  readonly byMesh: WeakMap<Mesh, MeshOptions<Lod>>;
}

/** The fields that say what an engine's LOD draws, and their check. */
export interface LodReader<Lod> {
  readonly fields: readonly string[];
  check(lod: Lod, index: number): void;
}

export function readSceneOptions(options: CullSceneOptions): SceneOptions {
  checkObject('options', options, ['minInstances', 'occlusion', 'minPixels', 'lods']);
  const { minInstances = 256, occlusion = false, minPixels = 0, lods } = options;
  checkInteger('options.minInstances', minInstances, 0, Infinity);
  checkChoice('options.occlusion', occlusion, [true, false]);
  checkAmount('options.minPixels', minPixels);
  if (lods !== undefined && !(typeof lods?.simplify === 'function' && lods.pixels > 0))
    throw badArgument(
      `options.lods is ${describe(lods)}; pass autoLods() of 'webgpu-cull/lods', or give one mesh its LODs with configure`,
    );
  return { minInstances, occlusion, minPixels, lods };
}

function checkAmount(name: string, value: number | undefined): void {
  if (value === undefined) return;
  checkThreshold(name, value);
  if (value > 2 ** 30) throw badArgument(`${name} is ${value}; use a number up to 2^30`);
}

function readLods<Lod extends LodThreshold>(lods: readonly Lod[], reader: LodReader<Lod>): Lod[] {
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
    const value = lod[field];
    if (value === undefined) {
      if (index < lods.length - 1)
        throw badArgument(`${name}.${field} is missing; only the last LOD can go without`);
      return { ...lod };
    }
    checkThreshold(`${name}.${field}`, value);
    const before = (lods[index - 1] as Lod | undefined)?.[field];
    if (before !== undefined && (field === 'minPixels' ? value > before : value < before))
      throw badArgument(
        `${name}.${field} is ${value}, out of order; list LODs from the finest to the coarsest`,
      );
    return { ...lod };
  });
}

/** A checked copy of those that are given. One that is `undefined` is not. */
export function readMeshOptions<Lod extends LodThreshold>(
  options: MeshOptions<Lod>,
  reader: LodReader<Lod>,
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
  const given = Object.fromEntries(
    Object.entries(options).filter(([, value]) => value !== undefined),
  );
  if (lods === undefined || lods === null) return given;
  return { ...given, lods: readLods(lods, reader) };
}

/** Whether they ask for another picture than the engine would draw. */
export const changesPicture = ({ lods, minPixels, sort }: MeshOptions): boolean =>
  Boolean(lods || minPixels || sort);

/** The user's own LODs win, and the error of vertices that a shader moves is not known. */
export const autoLodsOf = (scene: SceneOptions, own: MeshOptions = {}): AutoLods | undefined =>
  own.lods === undefined && own.margin === undefined ? scene.lods : undefined;
