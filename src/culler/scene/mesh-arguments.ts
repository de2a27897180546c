import { CullError } from '../../errors.js';
import * as aabb from '../../math/aabb.js';
import type { Aabb, CenteredBox } from '../../math/types.js';
import * as vec3 from '../../math/vec3.js';
import {
  badArgument,
  checkInteger,
  checkObject,
  checkThreshold,
  describe,
} from '../../validate/arguments.js';
import { INVALID_EXTENT, MAX_LODS, NO_LIMIT } from './layout.js';
import { type CheckedLod, readLod } from './lod-arguments.js';
import type { Lod, Mesh } from './types.js';

const MAX_BATCH = 255;
const AXES = ['x', 'y', 'z'] as const;
const MESH_FIELDS = ['bounds', 'lods', 'batch'];

export interface CheckedLods {
  readonly levels: readonly CheckedLod[];
  readonly hasMeshlets: boolean;
  readonly bySize: boolean;
  /** Rising, and `MAX_LODS` long: distances, or the inverses of sizes. */
  readonly limits: readonly number[];
}

/** A checked copy of a mesh. */
export interface CheckedMesh {
  /** Empty bounds have negative extents, and invalid ones `INVALID_EXTENT`. */
  readonly box: CenteredBox;
  readonly lods: CheckedLods;
  readonly batch: number;
}

const isCorner = (corner: Aabb['min']): boolean =>
  typeof corner?.x === 'number' && typeof corner.y === 'number' && typeof corner.z === 'number';

/** A box that is meant to be empty is so on every axis, or by infinities. Any other is a slip. */
function checkOrder(name: string, { min, max }: Aabb): void {
  const inverted = AXES.filter((axis) => min[axis] > max[axis]);
  if (inverted.length === AXES.length) return;
  const axis = inverted.find((one) => Number.isFinite(min[one] - max[one]));
  if (axis === undefined) return;
  throw badArgument(
    `${name} has min.${axis} ${min[axis]} over max.${axis} ${max[axis]}; swap them, or pass aabb.empty() to hide the mesh`,
  );
}

function readBounds(name: string, bounds: Aabb): CenteredBox {
  if (!isCorner(bounds?.min) || !isCorner(bounds.max)) {
    throw badArgument(
      `${name} is ${describe(bounds)}; pass { min: { x, y, z }, max: { x, y, z } }`,
    );
  }
  checkOrder(name, bounds);
  const cube = (extent: number): CenteredBox => ({
    center: vec3.create(0, 0, 0),
    extents: vec3.create(extent, extent, extent),
  });
  if (aabb.isEmpty(bounds)) return cube(-1);
  if (!aabb.isInRange(bounds)) return cube(INVALID_EXTENT);
  return { center: aabb.center(bounds), extents: aabb.extents(bounds) };
}

function thresholds(name: string, lods: readonly Lod[], bySize: boolean): number[] {
  const field = bySize ? 'minPixels' : 'maxDistance';
  const limits: number[] = Array(MAX_LODS).fill(NO_LIMIT);
  lods.forEach((lod, index) => {
    const path = `${name}[${index}].${field}`;
    if (bySize && lod.maxDistance !== undefined)
      throw badArgument(`${name} mixes maxDistance and minPixels; use one of them`);
    const value = lod[field];
    if (value === undefined) {
      if (index < lods.length - 1)
        throw badArgument(`${path} is missing; only the last LOD can go without`);
      return;
    }
    checkThreshold(path, value);
    limits[index] = Math.min(bySize ? 1 / value : value, NO_LIMIT);
    if (index > 0 && limits[index] < limits[index - 1]) {
      throw badArgument(
        `${path} is ${value}, out of order; list LODs from the finest to the coarsest`,
      );
    }
  });
  return limits;
}

export function readLods(name: string, lods: readonly Lod[]): CheckedLods {
  if (!Array.isArray(lods) || lods.length === 0) {
    throw badArgument(
      `${name} is ${describe(lods)}; pass one or more, such as [{ indexCount: 36 }]`,
    );
  }
  if (lods.length > MAX_LODS)
    throw new CullError(
      'limit-exceeded',
      `${name} has ${lods.length} LODs; the limit is ${MAX_LODS}`,
    );
  const levels = [...lods].map((lod, index) => readLod(`${name}[${index}]`, lod));
  const hasMeshlets = levels[0].meshlets !== undefined;
  if (levels.some(({ meshlets }) => (meshlets !== undefined) !== hasMeshlets))
    throw badArgument(`${name} has meshlets in some LODs only; give them to all or to none`);
  const bySize = lods.some((lod) => lod.minPixels !== undefined);
  return { levels, hasMeshlets, bySize, limits: thresholds(name, lods, bySize) };
}

const isSameLod = (a: CheckedLod, b: CheckedLod): boolean =>
  a.meshlets === b.meshlets &&
  a.parts.length === b.parts.length &&
  a.parts.every(({ indexed, args }, part) => {
    const other = b.parts[part];
    return indexed === other.indexed && args.every((word, at) => word === other.args[at]);
  });

/** Whether a cull that was recorded for one mesh chooses the other's LODs rightly, and has its draws. */
export function drawAlike(a: CheckedMesh, b: CheckedMesh): boolean {
  return (
    a.batch === b.batch &&
    a.lods.bySize === b.lods.bySize &&
    a.lods.levels.length === b.lods.levels.length &&
    a.lods.levels.every((lod, index) => isSameLod(lod, b.lods.levels[index]))
  );
}

/** With `before`, what is left out stays as it is there. */
export function readMesh(name: string, mesh: Partial<Mesh>, before?: CheckedMesh): CheckedMesh {
  checkObject(name, mesh, MESH_FIELDS);
  const { bounds, lods, batch = before?.batch ?? 0 } = mesh;
  checkInteger(`${name}.batch`, batch, 0, MAX_BATCH);
  return {
    batch,
    box: before && bounds === undefined ? before.box : readBounds(`${name}.bounds`, bounds!),
    lods: before && lods === undefined ? before.lods : readLods(`${name}.lods`, lods!),
  };
}
