import { CullError } from '../../index.js';
import { BufferPool } from './buffer-pool.js';
import {
  formatFor,
  type IndexFormat,
  indexFormatOf,
  measure,
  PIECE_INDICES,
  type Shape,
  type Sphere,
  type VertexSelection,
} from './shape.js';
import type { Steps } from '../../slices.js';
import { type VertexLayout, viewOf } from './vertex-layout.js';

/** So many of the longest vertices fit what can be staged at once. */
const PACKED_VERTICES = 4096;
const INDICES_A_WORD = { uint16: 2, uint32: 1, none: Infinity };

/** Where a shape is in the pool. */
export interface Copy {
  readonly page: BufferPool;
  readonly firstVertex: number;
  readonly vertexCount: number;
  readonly format: IndexFormat;
  /** In its format. Its indices count from `firstVertex`. */
  readonly firstIndex: number;
  readonly indexCount: number;
  /** Six numbers for each piece. */
  readonly boxes: number[];
  /** It lies in the sphere that the engine culls it by. */
  isEnclosed: boolean;
}

export const indexWordsOf = (format: IndexFormat, count: number): number =>
  Math.ceil(count / INDICES_A_WORD[format]);

export const lodFormatOf = ({ vertexCount }: Copy): IndexFormat => formatFor(vertexCount);

const tooLarge = (): CullError =>
  new CullError('limit-exceeded', 'its geometry does not fit the buffers of this device');

/** The vertices and indices of all merged meshes. */
export class GeometryPool {
  readonly indices: BufferPool;
  /** What is about to be copied, so that each buffer grows once. */
  readonly upcoming = { indexWords: 0, vertices: new Map<VertexLayout, number>() };
  readonly #device: GPUDevice;
  readonly #pages = new Map<VertexLayout, BufferPool[]>();
  readonly #onIndexBuffer: (buffer: GPUBuffer) => void;

  constructor(device: GPUDevice, onIndexBuffer: (buffer: GPUBuffer) => void) {
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.INDEX;
    this.indices = new BufferPool(device, 'pooled indices', usage, 4);
    this.#device = device;
    this.#onIndexBuffer = onIndexBuffer;
  }

  get usedBytes(): number {
    return this.#all().reduce((sum, { usedBytes }) => sum + usedBytes, 0);
  }

  /** Finds room for a shape with so many vertices. `write` must follow. */
  *place(shape: Shape, vertexCount: number): Steps<Copy> {
    const { layout } = shape.source;
    const { indices, upcoming } = this;
    const format = indexFormatOf(shape, vertexCount);
    const firstIndex = yield* this.#takeIndices(format, shape.count);
    const found =
      this.#takeVertices(layout, vertexCount) ?? (yield* this.#growVertices(layout, vertexCount));
    if (!found) {
      indices.give(indexWordsOf(format, firstIndex), indexWordsOf(format, shape.count));
      throw tooLarge();
    }
    upcoming.vertices.set(layout, upcoming.vertices.get(layout)! - vertexCount);
    const { page, firstVertex } = found;
    const indexCount = shape.count;
    return {
      page,
      firstVertex,
      vertexCount,
      format,
      firstIndex,
      indexCount,
      boxes: [],
      isEnclosed: true,
    };
  }

  /** The same for other indices over the vertices of a copy. It has no vertices of its own. */
  *placeLod(of: Copy, indexCount: number): Steps<Copy> {
    const format = lodFormatOf(of);
    const firstIndex = yield* this.#takeIndices(format, indexCount);
    return { ...of, vertexCount: 0, format, firstIndex, indexCount, boxes: [] };
  }

  /** `selection` has the copy's vertices. They all get this `owner`. */
  *write(
    copy: Copy,
    shape: Shape,
    selection: VertexSelection,
    owner: number,
    sphere: Sphere,
  ): Steps {
    const { source } = shape;
    const { page, firstVertex, vertexCount } = copy;
    for (let first = 0; first < vertexCount; first += PACKED_VERTICES) {
      if (first > 0) yield;
      const end = Math.min(first + PACKED_VERTICES, vertexCount);
      const start = page.stage(firstVertex + first, end - first);
      source.layout.pack(
        source.attributes,
        selection.vertices,
        first,
        end,
        owner,
        page.staging,
        start,
      );
    }
    const isOnePiece = shape.count <= PIECE_INDICES && vertexCount > 0;
    for (let first = 0; first < shape.count; first += PIECE_INDICES) {
      if (first > 0) yield;
      const count = Math.min(PIECE_INDICES, shape.count - first);
      const from = shape.first + first;
      if (source.indices) this.#writeIndices(copy, first, count, source.indices, from, selection);
      const isEnclosed = isOnePiece
        ? measure(source, selection.vertices, 0, vertexCount, sphere, copy.boxes)
        : measure(source, source.indices, from, from + count, sphere, copy.boxes);
      copy.isEnclosed &&= isEnclosed;
    }
  }

  free({ page, firstVertex, vertexCount, format, firstIndex, indexCount }: Copy): void {
    page.give(firstVertex, vertexCount);
    this.indices.give(indexWordsOf(format, firstIndex), indexWordsOf(format, indexCount));
  }

  flush(): void {
    for (const pool of this.#all()) pool.flush();
  }

  /** Sends what has been written, and frees the pages that nothing uses. */
  rest(): void {
    for (const pool of this.#all()) pool.rest();
    for (const [layout, pages] of this.#pages) {
      for (const page of pages) if (page.usedBytes === 0) page.destroy();
      this.#pages.set(
        layout,
        pages.filter(({ usedBytes }) => usedBytes > 0),
      );
    }
  }

  destroy(): void {
    for (const pool of this.#all()) pool.destroy();
  }

  #all(): BufferPool[] {
    return [this.indices, ...[...this.#pages.values()].flat()];
  }

  *#takeIndices(format: IndexFormat, count: number): Steps<number> {
    const { indices, upcoming } = this;
    const words = indexWordsOf(format, count);
    if (words === 0) return 0;
    let firstWord = indices.take(words);
    if (firstWord < 0) {
      if (!(yield* indices.grow(words, upcoming.indexWords))) throw tooLarge();
      this.#onIndexBuffer(indices.buffer!);
      firstWord = indices.take(words);
    }
    upcoming.indexWords -= words;
    return firstWord * INDICES_A_WORD[format];
  }

  #takeVertices(
    layout: VertexLayout,
    count: number,
  ): Pick<Copy, 'page' | 'firstVertex'> | undefined {
    for (const page of this.#pages.get(layout) ?? []) {
      const firstVertex = page.take(count);
      if (firstVertex >= 0) return { page, firstVertex };
    }
    return undefined;
  }

  *#growVertices(
    layout: VertexLayout,
    count: number,
  ): Steps<Pick<Copy, 'page' | 'firstVertex'> | undefined> {
    const upcoming = this.upcoming.vertices.get(layout) ?? 0;
    const pages = this.#pages.get(layout) ?? [];
    this.#pages.set(layout, pages);
    const last = pages.at(-1);
    if (!last || !(yield* last.grow(count, upcoming))) {
      const page = new BufferPool(
        this.#device,
        'pooled vertices',
        GPUBufferUsage.VERTEX,
        layout.stride,
      );
      pages.push(page);
      yield* page.grow(count, upcoming);
    }
    return this.#takeVertices(layout, count);
  }

  #writeIndices(
    { format, firstIndex }: Copy,
    first: number,
    count: number,
    source: ArrayLike<number>,
    from: number,
    selection: VertexSelection,
  ): void {
    const { indices } = this;
    const start = indices.stage(
      indexWordsOf(format, firstIndex + first),
      indexWordsOf(format, count),
    );
    const type = format === 'uint16' ? Uint16Array : Uint32Array;
    const target = viewOf(indices.staging, type);
    const to = start / type.BYTES_PER_ELEMENT;
    for (let at = 0; at < count; at++) target[to + at] = selection.placeOf(source[from + at]);
  }
}
