import type { BufferWrites } from '../core/buffer-writes.js';
import type { MeshSource, MeshState } from '../core/engine.js';
import {
  type Generated,
  type ShapeLods,
  shapeWith,
  type Triangles,
} from '../core/generated-lods.js';
import type { Placement } from '../core/instance-store.js';
import type { MeshOptions } from '../core/options.js';
import { type Refusal, refusal } from '../core/refusals.js';
import { areAlike, isSamePart } from '../core/shapes.js';
import { isSameVertices } from '../core/vertices.js';
import type {
  GatheredCall,
  GatheredEngine,
  GatheredTypes,
  Geometries,
  Geometry,
  Instancing,
} from './engine.js';
import { InstanceSync, isSameStream } from './instance-sync.js';
import { type RecordBuffers, storeLayoutOf } from './record-buffers.js';
import { CHUNK_BYTES, type VertexCopier } from './vertex-copier.js';

/** How many instances have a matrix. Nothing if the engine draws more than its buffers hold. */
function lengthOf({ streams, count }: Instancing): number | undefined {
  const lengths = streams.map(({ buffer, stride }) => Math.floor(buffer.size / stride));
  const fits = streams.every(
    ({ stride }, at) =>
      lengths[at] >= count && Math.min(lengths[at], lengths[0]) * stride >= CHUNK_BYTES,
  );
  return fits && Number.isInteger(count) ? lengths[0] : undefined;
}

const ODD_LAYOUT = refusal(
  'its instances are not in buffers of a layout that can be copied',
  "give them the engine's default matrix attributes",
);
const UNREADABLE = refusal(
  'its vertices cannot be read, or one of its LODs no longer matches it',
  'give it positions, and its LODs the same attributes',
);
const SHORT_BUFFERS = refusal(
  'its buffers hold fewer instances than it draws',
  'lower its count, or enlarge them',
);

const isSameInstancing = (a: Instancing, b: Instancing): boolean =>
  a.count === b.count &&
  a.matrixOffset === b.matrixOffset &&
  a.parent === b.parent &&
  areAlike(a.streams, b.streams, isSameStream);

const isSameGeometry = (a: Geometry, b: Geometry): boolean =>
  isSameVertices(a.vertices, b.vertices) && areAlike(a.parts, b.parts, isSamePart);

const areSameGeometries = (a: Geometries, b: Geometries): boolean =>
  a.padding === b.padding &&
  isSameGeometry(a.own, b.own) &&
  areAlike(a.lods, b.lods, isSameGeometry);

/** A mesh whose instances are in vertex buffers. */
export class GatheredSource<Types extends GatheredTypes> implements MeshSource<Types> {
  readonly #mesh: Types['mesh'];
  readonly #engine: GatheredEngine<Types>;
  readonly #writes: BufferWrites;
  readonly #copier: VertexCopier;
  readonly #lods: ShapeLods;
  #last?: {
    instancing: Instancing;
    geometries: Geometries;
    generated?: Generated;
    state: MeshState | Refusal;
  };
  #sync?: InstanceSync;
  /** What the engine would draw of the mesh itself, as it was followed. */
  #own?: Geometry;

  constructor(
    mesh: Types['mesh'],
    engine: GatheredEngine<Types>,
    writes: BufferWrites,
    copier: VertexCopier,
    lods: ShapeLods,
  ) {
    this.#mesh = mesh;
    this.#engine = engine;
    this.#writes = writes;
    this.#copier = copier;
    this.#lods = lods;
  }

  read(options: MeshOptions<Types['lod']>, _: number, call?: GatheredCall): MeshState | Refusal {
    const instancing = call?.instancing ?? this.#engine.instancingOf(this.#mesh);
    if (!instancing) return ODD_LAYOUT;
    const geometries = this.#engine.geometriesOf(this.#mesh, options);
    if (!geometries) return UNREADABLE;
    const generated = this.#lods.follow(options, () => this.#triangles(geometries.own));
    const last = this.#last;
    const isSame =
      last &&
      last.generated === generated &&
      isSameInstancing(last.instancing, instancing) &&
      areSameGeometries(last.geometries, geometries);
    if (isSame) return last.state;
    const state = this.#stateOf(instancing, geometries, generated);
    this.#last = { instancing, geometries, generated, state };
    return state;
  }

  partOf({ instancing, positions, partIndex, part }: GatheredCall): number {
    const own = this.#own!;
    const isSame =
      positions === own.vertices.buffer &&
      partIndex in own.parts &&
      isSamePart(own.parts[partIndex], part);
    return isSame && this.#sync!.matches(instancing) && !this.#awaitsWrite() ? partIndex : -1;
  }

  flush(): void {
    this.#sync!.flush();
  }

  release(): void {
    this.#sync?.stopListening();
    this.#sync = undefined;
  }

  destroy(): void {
    this.#lods.release();
  }

  #triangles({ parts, vertices }: Geometry): Triangles | undefined {
    const own = this.#engine.trianglesOf(this.#mesh);
    const watched = own?.buffers.map((buffer) => this.#writes.watch(buffer));
    if (!watched || watched.some(({ isWrittenByGpu }) => isWrittenByGpu)) return undefined;
    const stamp = watched.flatMap(({ buffer, revision }) => [buffer, revision]);
    return { key: vertices.buffer, stamp, parts, read: () => own!.read() };
  }

  /** A cull runs ahead of all that the engine has recorded, so it would miss such a write. */
  #awaitsWrite(): boolean {
    const writes = this.#writes;
    if (!writes.hasUnsubmitted) return false;
    const { instancing, geometries } = this.#last!;
    const read = [...instancing.streams, ...geometries.lods.map(({ vertices }) => vertices)];
    return read.some(({ buffer }) => writes.awaitsWrite(buffer));
  }

  #stateOf(
    instancing: Instancing,
    { own, lods, padding }: Geometries,
    generated?: Generated,
  ): MeshState | Refusal {
    const length = lengthOf(instancing);
    if (!length) return SHORT_BUFFERS;
    const levels = lods.map(({ parts, vertices }) => {
      const drawn = { ...vertices, watched: this.#writes.watch(vertices.buffer) };
      return { parts, measure: () => drawn };
    });
    const shape = generated ? shapeWith(levels[0], generated) : levels;
    return {
      layout: storeLayoutOf(this.#copier, instancing, shape.length),
      length,
      parent: instancing.parent,
      shapes: [shape],
      padding,
      follow: (placement) => this.#follow(placement, instancing, own),
    };
  }

  #follow({ store, range }: Placement, instancing: Instancing, own: Geometry): void {
    this.#sync ??= new InstanceSync(range, store.records as RecordBuffers, this.#writes);
    this.#sync.follow(instancing);
    this.#own = own;
  }
}
