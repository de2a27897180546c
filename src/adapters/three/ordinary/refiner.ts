// Gives members their generated LODs. Each LOD of a part is ids of its own, over the vertices that the part has.

import type { Object3D } from 'three/webgpu';
import { CullError } from '../../../index.js';
import type { AutoLods, LodChain } from '../../../lods/types.js';
import type { Steps } from '../../../slices.js';
import { LEAST_TRIANGLES, LodJobs } from '../../core/lod-jobs.js';
import { areAlike } from '../../core/shapes.js';
import { indexWordsOf, lodFormatOf } from '../../merge/geometry-pool.js';
import { VertexSelection } from '../../merge/shape.js';
import { lodGeometryOf } from '../triangles.js';
import type { Batch } from './batch.js';
import { type Drawable, geometryRefusal } from './fitness.js';
import { type GeometryLods, PooledShape } from './geometry-record.js';
import type { Member, Part } from './member.js';
import type { Members } from './members.js';
import { type Demand, segmentFor, takeLod } from './part-lods.js';
import { piecesOf } from './plan.js';
import { MANY_CHANGES, type SceneMirror } from './scene-mirror.js';

/** A LOD lies within the sphere of its part, if that does. */
const EVERYWHERE = { center: { x: 0, y: 0, z: 0 }, radius: Infinity };

export interface RefinerHost {
  readonly mirror: SceneMirror;
  lodsFor(mesh: Drawable): AutoLods | undefined;
}

interface Due {
  readonly member: Member;
  readonly lods: GeometryLods;
}

export const cornersOf = (parts: readonly { readonly shape: PooledShape }[]): number =>
  parts.reduce((sum, { shape }) => sum + shape.count, 0);

function isLevelOfLod({ parent }: Object3D): boolean {
  return parent !== null && ('isLOD' in parent || isLevelOfLod(parent));
}

const isReadable = ({ geometry }: Member): boolean =>
  geometry.isUnedited && !geometryRefusal(geometry.geometry);

const shapesOf = ({ lods }: LodChain): PooledShape[][] =>
  lods
    .slice(1)
    .map(({ parts }) => parts.map((part) => new PooledShape(part.firstIndex, part.indexCount)));

/** What the segments of each batch are about to be asked for. */
class Demands {
  readonly all = { ids: 0 };
  readonly #byBatch = new Map<Batch, Map<unknown, Demand>>();

  of({ batch, segment, copy }: Part, shape: PooledShape): Demand {
    const byKind = this.#byBatch.get(batch) ?? new Map<unknown, Demand>();
    const kind = segment.kind.instanced ? shape : lodFormatOf(copy);
    if (!byKind.has(kind)) byKind.set(kind, { ids: 0 });
    this.#byBatch.set(batch, byKind);
    return byKind.get(kind)!;
  }
}

const idCountOf = ({ segment }: Part, shape: PooledShape): number =>
  Math.min(piecesOf(shape), segment.kind.instanced ? 1 : Infinity);

export class Refiner {
  readonly jobs = new LodJobs();
  readonly #host: RefinerHost;
  #hasNewChains = false;

  constructor(host: RefinerHost) {
    this.#host = host;
  }

  /** Another run will have more to take on. */
  get isBehind(): boolean {
    return this.jobs.isBusy || this.#hasNewChains;
  }

  /** Nothing if the mesh is to have none. */
  lodsFor(object: Drawable): AutoLods | undefined {
    const lods = object.isMesh ? this.#host.lodsFor(object) : undefined;
    return lods && !isLevelOfLod(object) ? lods : undefined;
  }

  /** Asks for the chains that are lacking, and takes on those that have come. */
  *run(members: Members): Steps {
    const lacking: Due[] = [];
    for (const member of members.bySlot) {
      const lods = member && this.#lodsOf(member);
      const isUnwanted = member?.errors !== undefined && !lods;
      if (isUnwanted) members.removeLods(member);
      if (member) members.offerLods(member, lods !== undefined);
      if (lods && !member.errors) lacking.push({ member, lods });
      if (lods || isUnwanted) yield;
    }
    if (lacking.length === 0) this.jobs.abortAll();
    const unasked = lacking.filter(({ lods }) => !lods.chain);
    for (const due of unasked.sort((a, b) => b.lods.corners - a.lods.corners)) {
      this.#ask(due);
      yield;
    }
    this.#hasNewChains = false;
    const due = lacking.filter(({ lods }) => lods.chain);
    if (due.length > 0) yield* this.#refineAll(members, due);
  }

  #lodsOf(member: Member): GeometryLods | undefined {
    const { object, parts, geometry } = member;
    if (!this.lodsFor(object)) return undefined;
    const corners = cornersOf(parts);
    const movesVertices = parts.some(({ paint }) => paint.look.traits.movesVertices);
    if (corners < 3 * LEAST_TRIANGLES || movesVertices) return undefined;
    const shapes = parts.map(({ shape }) => shape);
    const known = geometry.lods.find((one) => areAlike(one.finest, shapes, Object.is));
    return known ?? geometry.lods[geometry.lods.push({ finest: shapes, corners, coarser: [] }) - 1];
  }

  #ask({ member, lods }: Due): void {
    const maker = this.lodsFor(member.object);
    if (!maker || lods.chain || lods.job?.isInVain(maker) === false) return;
    const geometry = isReadable(member) && lodGeometryOf(member.geometry.geometry);
    if (!geometry) return;
    const parts = lods.finest.map(({ first, count }) => ({ firstIndex: first, indexCount: count }));
    lods.job = this.jobs.start(maker, { ...geometry, parts }, (chain) => {
      this.#hasNewChains = true;
      lods.chain = chain;
      lods.coarser = shapesOf(chain);
      this.#host.mirror.changes += MANY_CHANGES;
    });
  }

  *#refineAll(members: Members, due: readonly Due[]): Steps {
    const { store } = members;
    const demands = yield* this.#announce(members, due);
    const selection = new VertexSelection();
    const refined: Due[] = [];
    for (const one of due) {
      yield;
      if (!isReadable(one.member) || !one.member.isPlaceable) continue;
      try {
        yield* this.#refine(members, one, demands, selection);
        refined.push(one);
      } catch (error) {
        if (!(error instanceof CullError) || error.code !== 'limit-exceeded') throw error;
        // The store has no room for them.
        members.removeLods(one.member);
        one.member.errors = [0];
      }
    }
    yield* store.prove();
    for (const { member, lods } of refined) {
      member.errors = lods.chain!.errors;
      members.offerLods(member, this.lodsFor(member.object) !== undefined);
    }
  }

  *#announce({ store }: Members, due: readonly Due[]): Steps<Demands> {
    const demands = new Demands();
    const { upcoming } = store.geometries;
    const counted = new Set<PooledShape>();
    upcoming.indexWords = 0;
    for (const { member, lods } of due) {
      for (const shapes of lods.coarser)
        member.parts.forEach((part, at) => {
          const shape = shapes[at];
          demands.of(part, shape).ids += idCountOf(part, shape);
          demands.all.ids += idCountOf(part, shape);
          if (part.segment.kind.instanced && (shape.shared || counted.has(shape))) return;
          counted.add(shape);
          upcoming.indexWords += indexWordsOf(lodFormatOf(part.copy), shape.count);
        });
      yield;
    }
    return demands;
  }

  *#refine(
    members: Members,
    { member, lods }: Due,
    demands: Demands,
    selection: VertexSelection,
  ): Steps {
    const { store } = members;
    const own = member.geometry.source();
    const source = { ...own, indices: lods.chain!.indices };
    for (const [at, part] of member.parts.entries()) {
      const {
        batch,
        segment: { kind },
      } = part;
      let isSelected = false;
      for (const shapes of lods.coarser) {
        const shape = shapes[at];
        const idCount = idCountOf(part, shape);
        if (idCount === 0) {
          part.coarser.push(undefined);
          continue;
        }
        const shared = kind.instanced && shape.shared?.copy;
        const copy = shared ?? (yield* store.geometries.placeLod(part.copy, shape.count));
        try {
          if (!shared && !isSelected) yield* selection.select(part.shape.of(own));
          isSelected ||= !shared;
          if (!shared)
            yield* store.geometries.write(copy, shape.of(source), selection, 0, EVERYWHERE);
          const ownKind = { ...kind, format: copy.format, instanced: kind.instanced && copy };
          const demand = { own: demands.of(part, shape), all: demands.all };
          const segment = yield* segmentFor(store, batch, ownKind, idCount, demand);
          members.addLod(part, takeLod(segment, idCount, shape, copy));
        } catch (error) {
          if (!shared) store.geometries.free(copy);
          throw error;
        }
      }
      yield;
    }
  }
}
