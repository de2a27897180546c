import {
  badArgument,
  checkChoice,
  checkInteger,
  checkMultiple,
  checkNumbers,
  checkObject,
  describe,
} from '../validate/arguments.js';
import type { AutoLodsOptions, LodAttribute, LodGeometry, LodRange } from './types.js';

export interface CheckedAttribute extends Required<LodAttribute> {
  /** As errors name its array. */
  readonly name: string;
  readonly vertexCount: number;
}

/** Its arrays are still the caller's. */
export interface CheckedGeometry {
  readonly positions: CheckedAttribute;
  readonly normals?: CheckedAttribute;
  readonly attributes: readonly CheckedAttribute[];
  readonly indices?: ArrayLike<number>;
  readonly parts: readonly LodRange[];
  readonly triangles: number;
}

export function checkOptions(options: AutoLodsOptions): void {
  checkObject('options', options, ['pixels', 'onProgress']);
  const { pixels = 1, onProgress } = options;
  if (!Number.isFinite(pixels) || pixels <= 0)
    throw badArgument(`options.pixels is ${describe(pixels)}; use a finite number over 0`);
  if (onProgress !== undefined && typeof onProgress !== 'function')
    throw badArgument(`options.onProgress is ${describe(onProgress)}; pass a function`);
}

/** A plain array's items are checked as they are copied, since reading a long one would hold up a frame. */
function checkArray(name: string, array: unknown): void {
  if (!Array.isArray(array)) checkNumbers(name, array);
}

function readAttribute(name: string, attribute: LodAttribute, minSize: number): CheckedAttribute {
  checkObject(name, attribute, ['array', 'size', 'offset', 'stride', 'normalized']);
  const { array, size, offset = 0, stride = size, normalized = false } = attribute;
  checkArray(`${name}.array`, array);
  checkInteger(`${name}.size`, size, minSize, Infinity);
  checkInteger(`${name}.offset`, offset, 0, Infinity);
  checkInteger(`${name}.stride`, stride, size, Infinity);
  checkChoice(`${name}.normalized`, normalized, [true, false]);
  const vertexCount = Math.max(Math.floor((array.length - offset - size) / stride) + 1, 0);
  return { name: `${name}.array`, array, size, offset, stride, normalized, vertexCount };
}

/** Three numbers for each vertex. A fourth, as in padded data, is left out. */
function readVectors(name: string, given: ArrayLike<number> | LodAttribute): CheckedAttribute {
  const isAttribute = typeof given === 'object' && given !== null && !('length' in given);
  if (isAttribute) return { ...readAttribute(name, given, 3), size: 3 };
  checkArray(name, given);
  if (given.length % 3 !== 0)
    throw badArgument(`${name} has ${given.length} numbers; pass 3 for each vertex`);
  return { ...readAttribute(name, { array: given, size: 3 }, 3), name };
}

function readPart(name: string, part: LodRange, available: number): LodRange {
  checkObject(name, part, ['firstIndex', 'indexCount']);
  const { firstIndex, indexCount } = part;
  checkInteger(`${name}.firstIndex`, firstIndex, 0, available);
  checkMultiple(`${name}.indexCount`, indexCount, 3, 0);
  checkInteger(`${name}.indexCount`, indexCount, 0, available - firstIndex);
  return { firstIndex, indexCount };
}

function readParts(parts: readonly LodRange[] | undefined, available: number): LodRange[] {
  // A draw ignores a last triangle that is not whole, too.
  if (parts === undefined) return [{ firstIndex: 0, indexCount: available - (available % 3) }];
  if (!Array.isArray(parts) || parts.length === 0) {
    throw badArgument(
      `geometry.parts is ${describe(parts)}; pass one or more, such as [{ firstIndex: 0, indexCount: 36 }]`,
    );
  }
  return Array.from(parts, (part: LodRange, at) =>
    readPart(`geometry.parts[${at}]`, part, available),
  );
}

export function readGeometry(geometry: LodGeometry): CheckedGeometry {
  checkObject('geometry', geometry, ['positions', 'normals', 'attributes', 'indices', 'parts']);
  const { normals, attributes = [], indices } = geometry;
  const positions = readVectors('geometry.positions', geometry.positions);
  if (indices !== undefined) checkArray('geometry.indices', indices);
  if (!Array.isArray(attributes)) {
    throw badArgument(
      `geometry.attributes is ${describe(attributes)}; pass a list, such as [{ array: uvs, size: 2 }]`,
    );
  }
  const parts = readParts(geometry.parts, indices?.length ?? positions.vertexCount);
  return {
    positions,
    normals: normals === undefined ? undefined : readVectors('geometry.normals', normals),
    attributes: Array.from(attributes, (attribute: LodAttribute, at) =>
      readAttribute(`geometry.attributes[${at}]`, attribute, 1),
    ),
    indices,
    parts,
    triangles: parts.reduce((sum, { indexCount }) => sum + indexCount / 3, 0),
  };
}
