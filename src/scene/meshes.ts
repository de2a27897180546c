import source from '../../shaders/kernels/scene/edit-scene.wgsl?kernel';
import { CullError } from '../errors.js';
import { shaderOf } from '../gpu/shader.js';
import * as aabb from '../math/aabb.js';
import type { Aabb, CenteredBox } from '../math/types.js';
import * as vec3 from '../math/vec3.js';
import {
  badArgument,
  checkInteger,
  checkObject,
  checkThreshold,
  describe,
} from '../packing/validate.js';
import { ARGS_WORDS, INVALID_EXTENT, MAX_LODS, NO_LIMIT } from './layout.js';
import type { Lod, Mesh } from './types.js';

const { structs } = shaderOf(source);

const MAX_MESHES = 65536;
const MAX_U32 = 2 ** 32 - 1;
const INDEXED_FIELDS = ['indexCount', 'firstIndex', 'baseVertex', 'maxDistance', 'minPixels'];
const PLAIN_FIELDS = ['vertexCount', 'firstVertex', 'maxDistance', 'minPixels'];

/** Empty bounds get negative extents, and invalid ones `INVALID_EXTENT`. */
function toCentered(bounds: Aabb): CenteredBox {
  const cube = (extent: number): CenteredBox => ({
    center: vec3.create(0, 0, 0),
    extents: vec3.create(extent, extent, extent),
  });
  if (aabb.isEmpty(bounds)) return cube(-1);
  if (!aabb.isInRange(bounds)) return cube(INVALID_EXTENT);
  return { center: aabb.center(bounds), extents: aabb.extents(bounds) };
}

function checkBounds(name: string, bounds: Aabb): void {
  const numbers = [bounds?.min, bounds?.max].flatMap((corner) => [corner?.x, corner?.y, corner?.z]);
  if (numbers.some((value) => typeof value !== 'number')) {
    throw badArgument(
      `${name} is ${describe(bounds)}; pass { min: { x, y, z }, max: { x, y, z } }`,
    );
  }
}

/** The five words of a draw, with an instance count and a first instance of zero. */
function drawArgs(name: string, lod: Lod): number[] {
  const indexed = lod?.vertexCount === undefined;
  checkObject(name, lod, indexed ? INDEXED_FIELDS : PLAIN_FIELDS);
  const { indexCount, vertexCount, firstIndex = 0, firstVertex = 0, baseVertex = 0 } = lod;
  const [count, first] = indexed ? [indexCount!, firstIndex] : [vertexCount!, firstVertex];
  checkInteger(`${name}.${indexed ? 'indexCount' : 'vertexCount'}`, count, 0, MAX_U32);
  checkInteger(`${name}.${indexed ? 'firstIndex' : 'firstVertex'}`, first, 0, MAX_U32);
  checkInteger(`${name}.baseVertex`, baseVertex, -(2 ** 31), 2 ** 31 - 1);
  return [count, 0, first, baseVertex, 0];
}

/** Rising limits, one a LOD: distances, or the inverses of sizes. */
function thresholds(name: string, lods: readonly Lod[], bySize: boolean): number[] {
  const field = bySize ? 'minPixels' : 'maxDistance';
  const limits = Array.from({ length: MAX_LODS }, () => NO_LIMIT);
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

/** A checked copy of the meshes, in the forms that the CPU and the GPU use. */
export class MeshTable {
  readonly count: number;
  /** The most LODs that a mesh has. */
  readonly lodCount: number;
  /** For each mesh, whether each of its LODs is indexed. */
  readonly indexed: readonly (readonly boolean[])[];
  readonly records: Uint32Array;
  /** `lodCount` draws a mesh. */
  readonly args: Uint32Array;
  readonly hasThresholds: boolean;
  readonly needsViewport: boolean;

  constructor(meshes: readonly Mesh[]) {
    checkShape(meshes);
    this.count = meshes.length;
    this.lodCount = meshes.reduce((most, mesh) => Math.max(most, mesh.lods.length), 1);
    this.args = new Uint32Array(this.count * this.lodCount * ARGS_WORDS);

    const records = meshes.map(({ bounds, lods }, mesh) => {
      const name = `meshes[${mesh}].lods`;
      lods.forEach((lod, i) =>
        this.args.set(drawArgs(`${name}[${i}]`, lod), (mesh * this.lodCount + i) * ARGS_WORDS),
      );
      const bySize = isBySize(lods);
      const limits = thresholds(name, lods, bySize);
      const { center, extents } = toCentered(bounds);
      return {
        center,
        extents,
        lod_count: lods.length,
        by_size: bySize,
        first_thresholds: limits.slice(0, 4),
        last_thresholds: limits.slice(4),
      };
    });
    this.records = structs.MeshRecord.pack(records);
    this.indexed = meshes.map(({ lods }) => lods.map((lod) => lod.vertexCount === undefined));
    this.hasThresholds = records.some((record) => record.first_thresholds[0] < NO_LIMIT);
    this.needsViewport = records.some((record) => record.by_size);
  }
}

function checkShape(meshes: readonly Mesh[]): void {
  if (!Array.isArray(meshes) || meshes.length === 0) {
    throw badArgument(
      `meshes is ${describe(meshes)}; pass an array of one or more { bounds, lods }`,
    );
  }
  if (meshes.length > MAX_MESHES) {
    throw new CullError(
      'limit-exceeded',
      `${meshes.length} meshes are over the limit of ${MAX_MESHES}; use several cullers`,
    );
  }
  for (const [index, mesh] of meshes.entries()) {
    checkObject(`meshes[${index}]`, mesh, ['bounds', 'lods']);
    checkBounds(`meshes[${index}].bounds`, mesh.bounds);
    checkLods(`meshes[${index}].lods`, mesh.lods);
  }
}

export function checkLods(name: string, lods: readonly Lod[]): void {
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
  for (const [index, lod] of lods.entries()) drawArgs(`${name}[${index}]`, lod);
  thresholds(name, lods, isBySize(lods));
}

function isBySize(lods: readonly Lod[]): boolean {
  return lods.some((lod) => lod.minPixels !== undefined);
}
