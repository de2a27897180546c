import { type BufferGeometry, DynamicDrawUsage } from 'three/webgpu';
import type { LodChain } from '../../../lods/types.js';
import type { LodJob } from '../../core/lod-jobs.js';
import type { Copy } from '../../merge/geometry-pool.js';
import type { GeometrySource, Shape } from '../../merge/shape.js';
import {
  type AttributeFormat,
  layoutKeyOf,
  NUMBER_ARRAYS,
  VertexLayout,
} from '../../merge/vertex-layout.js';
import { type Attribute, uploadedOf } from '../bounds.js';
import type { Uploaded } from '../internals.js';
import { lodAttributeOf } from '../triangles.js';
import { type Flat, flatOf } from './flats.js';

/** A range of a geometry that meshes draw. */
export class PooledShape {
  readonly first: number;
  readonly count: number;
  /** How many meshes have a copy of their own. */
  copies = 0;
  /** The one copy that the others share, as its instances. */
  shared?: { readonly copy: Copy; users: number };

  constructor(first: number, count: number) {
    this.first = first;
    this.count = count;
  }

  of(source: GeometrySource): Shape {
    return { source, first: this.first, count: this.count };
  }
}

/** The generated LODs of some ranges of a geometry, which are simplified together. */
export interface GeometryLods {
  readonly finest: readonly PooledShape[];
  readonly corners: number;
  job?: LodJob;
  chain?: LodChain;
  /** For each further LOD, the ranges of the chain's indices. */
  coarser: readonly (readonly PooledShape[])[];
}

const layouts = new Map<string, VertexLayout>();

function formatOf(name: string, attribute: Attribute): AttributeFormat | undefined {
  const { itemSize: size, normalized: isNormalized, array } = attribute;
  const type = NUMBER_ARRAYS.find((one) => array instanceof one);
  if (!type || size > 4 || 'isFloat16BufferAttribute' in attribute) return undefined;
  const isShort = type.BYTES_PER_ELEMENT < 4;
  if (isNormalized) return isShort && size > 1 ? { name, type, size, isNormalized } : undefined;
  // three.js widens these as it uploads them, in place.
  const widened = type.name.startsWith('Uint') ? Uint32Array : Int32Array;
  const isWidened = isShort && (size === 1 || !('isInterleavedBufferAttribute' in attribute));
  return { name, type: isWidened ? widened : type, size, isNormalized };
}

function layoutOf({ attributes }: BufferGeometry): VertexLayout | undefined {
  const formats = Object.keys(attributes)
    .sort()
    .map((name) => formatOf(name, attributes[name]));
  if (!formats.every((format) => format !== undefined)) return undefined;
  const key = layoutKeyOf(formats);
  if (!layouts.has(key)) layouts.set(key, new VertexLayout(formats));
  return layouts.get(key);
}

/** A geometry as it was when it was read, to tell whether it still is. */
export class GeometryRecord {
  readonly geometry: BufferGeometry;
  /** Nothing if it has a format that cannot be pooled. */
  readonly layout?: VertexLayout;
  lods: GeometryLods[] = [];
  readonly #shapes: PooledShape[] = [];
  /** Four entries an attribute, in one array for the sake of the cache: its name, itself, its upload and that one's version. */
  readonly #seen: unknown[] = [];
  readonly #index: Uploaded | null;
  readonly #indexVersion: number;
  readonly #start: number;
  readonly #count: number;
  #flat?: Flat | null;
  #checkedAt = -1;
  #isSame = true;
  #users = 0;
  /** three.js reads the arrays afresh after that. */
  #onDispose?: () => void;
  #isDisposed = false;

  constructor(geometry: BufferGeometry) {
    this.geometry = geometry;
    this.layout = layoutOf(geometry);
    for (const [name, attribute] of Object.entries(geometry.attributes))
      this.#seen.push(name, attribute, uploadedOf(attribute), uploadedOf(attribute).version);
    this.#index = geometry.index;
    this.#indexVersion = geometry.index?.version ?? 0;
    this.#start = geometry.drawRange.start;
    this.#count = geometry.drawRange.count;
  }

  /** `null` unless it lies in one plane. */
  get flat(): Flat | null {
    if (this.#flat === undefined) this.#flat = flatOf(this.geometry);
    return this.#flat;
  }

  /** It holds the arrays, so it is not kept. */
  source(): GeometrySource {
    const { attributes, index } = this.geometry;
    const sources = this.layout!.attributes.map(({ name }) => lodAttributeOf(attributes[name]));
    const vertexCount = Math.floor(attributes.position.count);
    return { layout: this.layout!, attributes: sources, vertexCount, indices: index?.array };
  }

  /** `guess` is where it most likely is among the others. */
  shapeOf(first: number, count: number, guess: number): PooledShape {
    const shapes = this.#shapes;
    const fits = (shape?: PooledShape): boolean => shape?.first === first && shape.count === count;
    const known = fits(shapes[guess]) ? shapes[guess] : shapes.slice(0, 64).find(fits);
    return known ?? shapes[shapes.push(new PooledShape(first, count)) - 1];
  }

  /** As `isUnedited`, but it looks once in each epoch. */
  isCurrent(epoch: number): boolean {
    if (this.#checkedAt !== epoch) {
      this.#checkedAt = epoch;
      this.#isSame = this.isUnedited;
    }
    return this.#isSame;
  }

  retain(): void {
    if (this.#users++ > 0) return;
    this.#onDispose = () => {
      this.#isDisposed = true;
    };
    this.geometry.addEventListener('dispose', this.#onDispose);
  }

  release(): void {
    if (--this.#users > 0) return;
    this.geometry.removeEventListener('dispose', this.#onDispose!);
    // Its meshes may be merged again, so a chain that has come is kept.
    for (const { job } of this.lods) job?.abort();
    this.lods = this.lods.filter(({ chain }) => chain);
  }

  get hasSameRange(): boolean {
    const { start, count } = this.geometry.drawRange;
    return start === this.#start && count === this.#count;
  }

  get isUnedited(): boolean {
    const { attributes, index, indirect } = this.geometry;
    if (this.#isDisposed || index !== this.#index || indirect) return false;
    if (index && (index.version !== this.#indexVersion || index.usage === DynamicDrawUsage))
      return false;
    if (!this.hasSameRange) return false;
    const seen = this.#seen;
    let at = 0;
    for (const name in attributes) {
      if (name !== seen[at] || attributes[name] !== seen[at + 1]) return false;
      const { version, usage } = seen[at + 2] as Uploaded;
      if (version !== seen[at + 3] || usage === DynamicDrawUsage) return false;
      at += 4;
    }
    return at === seen.length;
  }
}
