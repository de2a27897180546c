import type { WatchedBuffer } from './buffer-writes.js';

/** The types of number in the order of WebGL's constants, which the engines keep. Half floats come last. */
export const NUMBERS = [
  { type: 'sint', bits: 8 },
  { type: 'uint', bits: 8 },
  { type: 'sint', bits: 16 },
  { type: 'uint', bits: 16 },
  { type: 'sint', bits: 32 },
  { type: 'uint', bits: 32 },
  { type: 'float', bits: 32 },
  { type: 'float', bits: 16 },
] as const;

/** How an engine keeps the positions of a geometry in a buffer. */
export interface PositionLayout {
  readonly offset: number;
  readonly stride: number;
  readonly count: number;
  /** Of each number. */
  readonly type: 'float' | 'sint' | 'uint';
  readonly bits: number;
  readonly isNormalized: boolean;
  readonly size: number;
}

/** The same, as a draw reads them. */
export interface Vertices {
  readonly buffer: GPUBuffer;
  readonly offset: number;
  readonly stride: number;
  readonly count: number;
  readonly format: GPUVertexFormat;
}

/** Vertices that the CPU may have no true copy of. */
export interface DrawnVertices extends Vertices {
  readonly watched: WatchedBuffer;
}

export const isSameVertices = (a: Vertices, b: Vertices): boolean =>
  a === b ||
  (a.buffer === b.buffer &&
    a.offset === b.offset &&
    a.stride === b.stride &&
    a.count === b.count &&
    a.format === b.format);

/** Nothing if WebGPU has no way to read them. */
export function verticesIn(buffer: GPUBuffer, layout: PositionLayout): Vertices | undefined {
  const { offset, stride, type, bits, isNormalized } = layout;
  const size = bits < 32 && layout.size === 3 ? 4 : layout.size;
  const bytes = (size * bits) / 8;
  const isScaled = isNormalized && type !== 'float';
  if (size < 2 || size > 4 || bits > 32 || (isScaled && bits === 32)) return undefined;
  if (stride % 4 !== 0 || (offset % 4) + bytes > stride) return undefined;
  const count = Math.min(layout.count, Math.floor((buffer.size - offset - bytes) / stride) + 1);
  const format = `${isScaled ? `${type[0]}norm` : type}${bits}x${size}` as GPUVertexFormat;
  return count > 0 ? { buffer, offset, stride, count, format } : undefined;
}
