// The CPU's copy of a mesh, for its generated LODs.

import type { LodAttribute, LodGeometry } from '../../lods/types.js';
import type { PositionLayout } from '../core/vertices.js';

const ARRAYS = {
  sint8: Int8Array,
  uint8: Uint8Array,
  sint16: Int16Array,
  uint16: Uint16Array,
  sint32: Int32Array,
  uint32: Uint32Array,
  float32: Float32Array,
};

export interface CpuTriangles {
  /** Those that have its vertices and its indices. */
  readonly buffers: readonly GPUBuffer[];
  read(): Omit<LodGeometry, 'parts'> | undefined;
}

export interface CpuAttribute {
  readonly role: 'position' | 'normal' | 'other';
  /** A plain array stands for floats. */
  readonly data: ArrayBufferLike | ArrayBufferView | number[] | null;
  readonly layout: Omit<PositionLayout, 'count'> | undefined;
}

/** Nothing for half floats, or numbers that are not aligned. */
function lodAttributeOf({ data, layout }: CpuAttribute): LodAttribute | undefined {
  const type = layout && ARRAYS[`${layout.type}${layout.bits}` as keyof typeof ARRAYS];
  if (!data || !type) return undefined;
  const unit = type.BYTES_PER_ELEMENT;
  const { size, isNormalized: normalized } = layout;
  const place = { size, normalized, offset: layout.offset / unit, stride: layout.stride / unit };
  if (Array.isArray(data)) return { ...place, array: data };
  const { buffer, byteOffset, byteLength } = ArrayBuffer.isView(data) ? data : new DataView(data);
  if (![place.offset, place.stride, byteOffset / unit].every(Number.isInteger)) return undefined;
  const length = Math.floor(byteLength / unit);
  return { ...place, array: new type(buffer as ArrayBuffer, byteOffset, length) };
}

export function lodGeometryOf(
  all: readonly CpuAttribute[],
  indices: ArrayLike<number> | undefined,
): LodGeometry | undefined {
  const read = all.map(lodAttributeOf);
  if (!read.every((one) => one !== undefined)) return undefined;
  const having = (role: CpuAttribute['role']): LodAttribute[] =>
    read.filter((_, at) => all[at].role === role);
  const [positions] = having('position');
  const normals = having('normal').find(({ size }) => size === 3);
  return positions?.size === 3
    ? { positions, normals, attributes: having('other'), indices }
    : undefined;
}
