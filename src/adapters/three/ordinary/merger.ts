import { CullError } from '../../../index.js';
import { isAffine } from '../../core/matrices.js';
import { failureOf, type Refusal } from '../../core/refusals.js';
import { EVERYWHERE, type MergedStore, unionOf } from '../../merge/merged-store.js';
import type { Segment } from '../../merge/segment.js';
import { type Shape, VertexSelection } from '../../merge/shape.js';
import type { Steps } from '../../../slices.js';
import type { VertexLayout } from '../../merge/vertex-layout.js';
import { Batch } from './batch.js';
import { geometryRefusal, LEFT, materialRefusal } from './fitness.js';
import type { Look, Looks } from './looks.js';
import type { Member, Part } from './member.js';
import { Members } from './members.js';
import { releaseLod, segmentFor, takeLod } from './part-lods.js';
import { batchKeyOf, type Chosen, piecesOf, type Plan, stateKeyOf } from './plan.js';
import type { SceneMirror, SceneNode } from './scene-mirror.js';
import { StandInGeometry } from './stand-in-geometry.js';
import { markStandIn } from './stand-ins.js';
import type { Candidate } from './survey.js';

/** Meshes go over to the merged draws in waves that double, as each wave ends with a wait for the GPU. */
const FIRST_WAVE = 1024;

/** Puts meshes into a store, and takes them out. It works only between frames. */
export class Merger {
  readonly store: MergedStore;
  readonly members: Members;
  /** Rises whenever meshes have been merged. */
  version = 0;
  /** The most that its pool and its ids have been used. */
  #peakBytes = 0;
  #peakIds = 0;
  readonly #mirror: SceneMirror;
  readonly #looks: Looks;
  readonly #batches = new Map<string, Batch>();
  readonly #geometries = new Map<VertexLayout, StandInGeometry>();

  constructor(store: MergedStore, mirror: SceneMirror, looks: Looks) {
    this.store = store;
    this.members = new Members(store, mirror);
    this.#mirror = mirror;
    this.#looks = looks;
  }

  /** Its buffers do not shrink, so it is better made anew. */
  get isOversized(): boolean {
    const { geometries, usedIds } = this.store;
    const hasIdleBytes = this.#peakBytes > 2 ** 22 && geometries.usedBytes < this.#peakBytes / 4;
    return hasIdleBytes || (this.#peakIds > 2 ** 13 && usedIds < this.#peakIds / 4);
  }

  partCountOf(batchKey: string): number {
    return this.#batches.get(batchKey)?.partCount ?? 0;
  }

  *merge(plan: Plan, leave: (node: SceneNode, refusal: Refusal) => void): Steps {
    const selection = new VertexSelection();
    this.#announce(plan);
    const wave: Member[] = [];
    let waveLength = FIRST_WAVE;
    for (const chosen of plan.chosen) {
      yield;
      const found = yield* this.#mergeOne(chosen, plan, selection);
      if ('reason' in found) leave(chosen.candidate.node, found);
      else wave.push(found);
      if (wave.length < waveLength) continue;
      yield* this.#activate(wave.splice(0));
      waveLength *= 2;
    }
    yield* this.#activate(wave);
  }

  release(member: Member): void {
    this.#detach(member);
    for (const part of member.parts) this.#releasePart(part);
    this.members.remove(member);
  }

  /** Call it after a run of merges and releases. */
  rest(): void {
    const { store } = this;
    store.commit();
    store.geometries.rest();
    this.#peakBytes = Math.max(this.#peakBytes, store.geometries.usedBytes);
    this.#peakIds = Math.max(this.#peakIds, store.usedIds);
  }

  destroy(): void {
    const { epoch } = this.#mirror;
    for (const member of this.members.bySlot) {
      if (!member) continue;
      this.#detach(member);
      for (const { paint } of member.parts) this.#looks.release(paint, epoch);
    }
    for (const { standIn } of this.#batches.values()) standIn.dispose();
    for (const geometry of this.#geometries.values()) geometry.dispose();
    this.store.destroy();
  }

  #detach(member: Member): void {
    this.#mirror.setMember(member.object, undefined);
    member.frozenIn?.thaw();
    member.geometry.release();
  }

  #announce({ shapes }: Plan): void {
    const { upcoming } = this.store.geometries;
    upcoming.indexWords = 0;
    upcoming.vertices.clear();
    for (const [shape, { layout, vertexCount, indexWords, uses, isInstanced }] of shapes) {
      const copies = isInstanced ? Number(!shape.shared) : uses;
      upcoming.indexWords += copies * indexWords;
      upcoming.vertices.set(layout, (upcoming.vertices.get(layout) ?? 0) + copies * vertexCount);
    }
  }

  *#activate(wave: readonly Member[]): Steps {
    if (wave.length === 0) return;
    yield* this.store.prove();
    const mirror = this.#mirror;
    const now = performance.now();
    for (const member of wave) {
      const node = mirror.nodeOf(member.object);
      member.wasDrawn = node.wasListed;
      member.mergedIn = mirror.epoch;
      member.mergedAt = now;
      mirror.setMember(member.object, member);
      if (node.refusal) this.members.withdraw(member);
    }
    this.version++;
  }

  /** Frames have passed since the survey. What is edited after it has been read here makes the member dormant. */
  *#mergeOne(chosen: Chosen, plan: Plan, selection: VertexSelection): Steps<Member | Refusal> {
    const { candidate } = chosen;
    const { object, geometry, parts } = candidate;
    const isEdited = !geometry.isUnedited || !isAffine(object.matrixWorld.elements);
    if (isEdited || geometryRefusal(geometry.geometry)) return LEFT.waiting;
    if (geometry.geometry.boundingSphere === null) geometry.geometry.computeBoundingSphere();
    const source = geometry.source();
    const member = this.members.add(candidate);
    const isInstanced = parts.some(({ shape }) => plan.shapes.get(shape)!.isInstanced);
    if (isInstanced && object.isMesh) member.isMirrored = object.matrixWorld.determinant() < 0;
    geometry.retain();
    try {
      for (const [index, { material, shape }] of parts.entries()) {
        if (index > 0) yield;
        if (materialRefusal(material)) return this.#giveUp(member, LEFT.waiting);
        yield* this.#mergePart(member, chosen, index, shape.of(source), plan, selection);
      }
    } catch (error) {
      if (!(error instanceof CullError) || error.code !== 'limit-exceeded') throw error;
      return this.#giveUp(member, failureOf(error));
    }
    this.members.complete(member);
    return member;
  }

  #giveUp(member: Member, refusal: Refusal): Refusal {
    this.release(member);
    return refusal;
  }

  *#mergePart(
    member: Member,
    { candidate, demands }: Chosen,
    index: number,
    source: Shape,
    plan: Plan,
    selection: VertexSelection,
  ): Steps {
    const { store } = this;
    const { material, group, shape } = candidate.parts[index];
    const { isInstanced } = plan.shapes.get(shape)!;
    const sphere = candidate.geometry.geometry.boundingSphere!;
    const shared = isInstanced ? shape.shared : undefined;
    const paint = this.#looks.retain(material, this.#mirror.epoch);
    const batch = this.#batchOf(candidate, paint.look, isInstanced && member.isMirrored === true);
    const idCount = isInstanced ? 1 : piecesOf(shape);
    let copy = shared?.copy;
    let segment: Segment | undefined;
    try {
      if (!copy) yield* selection.select(source);
      copy ??= yield* store.geometries.place(source, selection.count);
      const { page, format } = copy;
      const instanced = isInstanced ? copy : undefined;
      const kind = { page, format, isLines: !member.object.isMesh, instanced };
      const demand = { own: demands[index], all: plan.demand };
      segment = yield* segmentFor(store, batch, kind, idCount, demand);
    } finally {
      if (!segment && !shared && copy) store.geometries.free(copy);
      if (!segment) this.#leaveBatch(batch, paint);
    }
    const lod = takeLod(segment, idCount, shape, copy);
    const { ids } = lod;
    const owners = [ids[0]];
    member.parts.push({
      ...lod,
      member,
      group,
      paint,
      batch,
      owners,
      coarser: [],
      colorVersion: -1,
    });

    // The instances of a shape bring their own ids.
    if (!shared)
      yield* store.geometries.write(copy, source, selection, isInstanced ? 0 : ids[0], sphere);
    const isBounded = !paint.look.traits.movesVertices;
    store.add(segment, ids, copy, this.members.seen.matrixOf(member.slot), isBounded);
    member.box = unionOf(member.box.concat(isBounded ? copy.boxes : EVERYWHERE));
    member.isEnclosed &&= copy.isEnclosed && isBounded;
    member.hasNodes ||= paint.look.hasNodes;
  }

  /** The caller must leave it again. */
  #batchOf(candidate: Candidate, look: Look, isMirrored: boolean): Batch {
    const key = batchKeyOf(`look ${look.id}`, stateKeyOf(candidate), isMirrored);
    let batch = this.#batches.get(key);
    if (!batch) {
      const { object, geometry, receiveShadow, renderOrder } = candidate;
      const layout = geometry.layout!;
      if (!this.#geometries.has(layout)) this.#geometries.set(layout, new StandInGeometry(layout));
      const state = {
        isLines: !object.isMesh,
        isMirrored,
        receiveShadow,
        renderOrder,
        isBundled: candidate.surroundings.isBundled,
      };
      batch = new Batch(key, look, this.#geometries.get(layout)!, state);
      markStandIn(batch);
      this.#batches.set(key, batch);
    }
    batch.partCount++;
    return batch;
  }

  #leaveBatch(batch: Batch, paint: Part['paint']): void {
    if (--batch.partCount === 0) {
      batch.standIn.dispose();
      this.#batches.delete(batch.key);
    }
    this.#looks.release(paint, this.#mirror.epoch);
  }

  #releasePart(part: Part): void {
    const { batch, paint, coarser } = part;
    for (const lod of [...coarser, part]) if (lod) releaseLod(this.store, batch, lod);
    this.#leaveBatch(batch, paint);
  }
}
