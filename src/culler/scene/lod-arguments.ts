// What one LOD draws: a range of vertices, several parts, or meshlets.

import { CullError } from '../../errors.js';
import {
  badArgument,
  checkInteger,
  checkObject,
  countRecords,
  describe,
  MAX_MAGNITUDE,
} from '../../validate/arguments.js';
import type { Lod, Meshlets, Part } from './types.js';

const MAX_U32 = 2 ** 32 - 1;
const MAX_PARTS = 1024;
const THRESHOLDS = ['maxDistance', 'minPixels'];
const INDEXED_FIELDS = ['indexCount', 'firstIndex', 'baseVertex'];
const PLAIN_FIELDS = ['vertexCount', 'firstVertex'];
const LOD_FIELDS = {
  indexed: [...INDEXED_FIELDS, ...THRESHOLDS, 'parts', 'meshlets'],
  plain: [...PLAIN_FIELDS, ...THRESHOLDS, 'parts', 'meshlets'],
  parts: ['parts', ...THRESHOLDS],
  meshlets: ['vertexCount', 'meshlets', ...THRESHOLDS],
};

export const MESHLET_FLOATS = 8;

export interface CheckedPart {
  readonly indexed: boolean;
  /** The five words of its draw, with an instance count and a first instance of zero. */
  readonly args: readonly number[];
}

export interface CheckedMeshlets {
  /** As `meshlet_at` in test-meshlet.wgsl reads them. */
  readonly bounds: Float32Array;
  readonly count: number;
  readonly first: number;
}

export interface CheckedLod {
  readonly parts: readonly CheckedPart[];
  readonly meshlets?: CheckedMeshlets;
}

function readPart(name: string, part: Part): CheckedPart {
  const { indexCount, vertexCount, firstIndex = 0, firstVertex = 0, baseVertex = 0 } = part;
  const indexed = vertexCount === undefined;
  const count = indexed ? indexCount! : vertexCount;
  const first = indexed ? firstIndex : firstVertex;
  checkInteger(`${name}.${indexed ? 'indexCount' : 'vertexCount'}`, count, 0, MAX_U32);
  checkInteger(`${name}.${indexed ? 'firstIndex' : 'firstVertex'}`, first, 0, MAX_U32);
  checkInteger(`${name}.baseVertex`, baseVertex, -(2 ** 31), 2 ** 31 - 1);
  return { indexed, args: [count, 0, first, baseVertex, 0] };
}

function readParts(name: string, parts: readonly Part[]): CheckedPart[] {
  if (!Array.isArray(parts) || parts.length === 0) {
    throw badArgument(
      `${name} is ${describe(parts)}; pass one or more, such as [{ indexCount: 36 }]`,
    );
  }
  if (parts.length > MAX_PARTS)
    throw new CullError('limit-exceeded', `${name} has ${parts.length}; the limit is ${MAX_PARTS}`);
  return Array.from(parts, (part: Part, index) => {
    const fields = part?.vertexCount === undefined ? INDEXED_FIELDS : PLAIN_FIELDS;
    checkObject(`${name}[${index}]`, part, fields);
    return readPart(`${name}[${index}]`, part);
  });
}

function readMeshlets(name: string, meshlets: Meshlets): CheckedMeshlets {
  checkObject(name, meshlets, ['bounds', 'first']);
  const { bounds: given, first = 0 } = meshlets;
  const record = 'meshlet: its centre, radius, cone axis and cone cutoff';
  const count = countRecords(`${name}.bounds`, given, MESHLET_FLOATS, record);
  checkInteger(`${name}.first`, first, 0, MAX_U32 - count);
  const bounds = new Float32Array(given);
  const areValid = (from: number): boolean =>
    Math.max(Math.abs(bounds[from]), Math.abs(bounds[from + 1]), Math.abs(bounds[from + 2])) <=
      MAX_MAGNITUDE &&
    bounds[from + 3] >= 0 &&
    bounds[from + 3] <= MAX_MAGNITUDE;
  for (let at = 0; at < bounds.length; at += MESHLET_FLOATS) {
    const cone = at + 4;
    if (!areValid(at)) bounds.set([0, 0, 0, -1], at);
    if (!areValid(cone)) bounds.set([0, 0, 0, 1], cone);
    // A longer axis would cull what faces the camera.
    const length = Math.sqrt(bounds[cone] ** 2 + bounds[cone + 1] ** 2 + bounds[cone + 2] ** 2);
    if (length > 1) for (let axis = cone; axis < cone + 3; axis++) bounds[axis] /= length;
  }
  return { bounds, count, first };
}

export function readLod(name: string, lod: Lod): CheckedLod {
  if (lod?.parts !== undefined) {
    checkObject(name, lod, LOD_FIELDS.parts);
    return { parts: readParts(`${name}.parts`, lod.parts) };
  }
  if (lod?.meshlets !== undefined) {
    checkObject(name, lod, LOD_FIELDS.meshlets);
    checkInteger(`${name}.vertexCount`, lod.vertexCount!, 0, MAX_U32);
    const meshlets = readMeshlets(`${name}.meshlets`, lod.meshlets);
    return { parts: [readPart(name, lod)], meshlets };
  }
  checkObject(name, lod, lod?.vertexCount === undefined ? LOD_FIELDS.indexed : LOD_FIELDS.plain);
  return { parts: [readPart(name, lod)] };
}
