import { Matrix3 } from 'three/webgpu';
import { isAffine } from '../../core/matrices.js';
import { layersOf, RENDER_LAYERS } from '../../merge/merged-pass.js';
import type { MergedStore } from '../../merge/merged-store.js';
import { OWNER_TEXELS } from '../../merge/owner-table.js';
import type { Segment } from '../../merge/segment.js';
import type { Batch } from './batch.js';
import { type Drawable, stateRefusal } from './fitness.js';
import type { GeometryRecord } from './geometry-record.js';
import type { MaterialRecord } from './looks.js';
import { lodOf, Member, type Part, type PartLod, type Surveyed } from './member.js';
import { releaseLod } from './part-lods.js';
import type { SceneMirror } from './scene-mirror.js';
import { Flag, Sightings } from './sightings.js';
import { TieWatch, type Unmerged } from './tie-watch.js';

/** What a render wants of a member. Its LOD is added to `in`. One that is out of view can stay in its layer, which saves an edit. */
export const Want = { out: 0, in: 1, either: 255 } as const;

/** What a render tells its members. */
export interface FrameState {
  /** It counts animation frames, as motion vectors do. */
  readonly frame: number;
  readonly hasVelocity: boolean;
}

const normalMatrix = /* @__PURE__ */ new Matrix3();

/** The merged meshes of a scene. It finds their edits, and passes those that need no merging on to the store. */
export class Members {
  readonly store: MergedStore;
  readonly seen = new Sightings();
  readonly bySlot: (Member | undefined)[] = [];
  count = 0;
  /** By slot, of a member with one part. A frame then need not touch the member at all. */
  readonly batches: (Batch | undefined)[] = [];
  readonly segments: (Segment | undefined)[] = [];
  /** By slot, of a member whose LODs may be drawn. */
  readonly errors: (readonly number[] | undefined)[] = [];
  readonly #geometries: (GeometryRecord | undefined)[] = [];
  readonly #paints: (MaterialRecord | undefined)[] = [];
  readonly #colorVersions: number[] = [];
  readonly #freeSlots: number[] = [];
  readonly #ties = new TieWatch();
  readonly #mirror: SceneMirror;

  constructor(store: MergedStore, mirror: SceneMirror) {
    this.store = store;
    this.#mirror = mirror;
  }

  /** `complete` must follow, once it has its parts. */
  add(surveyed: Surveyed): Member {
    const slot = this.#freeSlots.pop() ?? this.bySlot.length;
    const member = new Member(surveyed, slot);
    this.#fill(slot, member);
    this.seen.begin(slot, surveyed.object);
    this.count++;
    return member;
  }

  complete(member: Member): void {
    this.#fill(member.slot, member);
    this.#place(member);
    this.#settle(member);
  }

  remove(member: Member): void {
    this.#fill(member.slot, undefined);
    this.#freeSlots.push(member.slot);
    this.#ties.remove(member);
    this.count--;
  }

  /** Adds the next of a part's LODs, in no layer. */
  addLod(part: Part, lod: PartLod): void {
    const { store } = this;
    part.coarser.push(lod);
    store.add(lod.segment, lod.ids, lod.copy, this.seen.matrixOf(part.member.slot), true);
    if (!lod.segment.kind.instanced) return;
    part.owners.push(lod.ids[0]);
    store.owners.copy(part.ids[0], lod.ids[0]);
  }

  removeLods(member: Member): void {
    const { renderWants } = this.seen;
    member.errors = undefined;
    for (let at = RENDER_LAYERS * member.slot; at < RENDER_LAYERS * (member.slot + 1); at++)
      if (renderWants[at] > Want.in) renderWants[at] = Want.out;
    for (const { batch, coarser, owners } of member.parts) {
      for (const lod of coarser.splice(0)) if (lod) releaseLod(this.store, batch, lod);
      owners.length = 1;
    }
  }

  offerLods({ slot, errors }: Member, areWanted: boolean): void {
    this.errors[slot] = areWanted ? errors : undefined;
  }

  isDormant({ slot }: Member): boolean {
    return this.seen.has(slot, Flag.dormant);
  }

  /** Only three.js may draw it from now on. */
  withdraw(member: Member): void {
    member.isWithdrawn = true;
    member.frozenIn?.thaw();
    this.seen.set(member.slot, Flag.settled, false);
    this.seen.checkedAt[member.slot] = -1;
    this.#ties.remove(member);
  }

  /** Withdraws those that have come to tie in depth with another flat mesh. Says whether there were any. */
  withdrawTied(unmerged: readonly Unmerged[]): boolean {
    const tied = Array.from(this.#ties.find(unmerged), (mesh) => this.#mirror.find(mesh)?.member);
    const merged = tied.filter((member): member is Member => member?.isWithdrawn === false);
    for (const member of merged) this.withdraw(member);
    this.#mirror.changes += merged.length;
    return merged.length > 0;
  }

  /** Reads all of a member that is in view, and has been looked at. */
  check(slot: number, object: Drawable, state: FrameState): void {
    this.seen.takeMatrix(slot, object);
    if (this.checkSettled(slot, object)) return;
    const { seen } = this;
    const { epoch } = this.#mirror;
    const member = this.bySlot[slot]!;
    // three.js does not update the uniforms of such a mesh, nor upload its vertices.
    const isStatic = object.static && member.isPainted && !member.hasNodes && !state.hasVelocity;
    const isSame =
      member.hasSameParts() &&
      member.parts.every(({ paint }) => paint.isCurrent(epoch) && paint.material.visible) &&
      (isStatic ? member.geometry.hasSameRange : member.geometry.isCurrent(epoch));
    // A dormant one is followed too, so that its motion is known whoever draws it next.
    if (!isStatic) this.follow(member, state.frame);
    const isCurrent = isSame && member.isPlaceable;
    if (!isCurrent && !seen.has(slot, Flag.dormant)) {
      this.#mirror.changes++;
      member.dormantSince = performance.now();
    }
    seen.set(slot, Flag.dormant, !isCurrent);
    seen.set(
      slot,
      Flag.settled,
      isCurrent && member.movedIn < 0 && this.batches[slot] !== undefined,
    );
    this.#noteChecked(slot, object);
  }

  /** The same for one that has not changed, which is nearly all. Says false if it may have. */
  checkSettled(slot: number, object: Drawable): boolean {
    if ((this.seen.flags[slot] & (Flag.settled | Flag.moved)) !== Flag.settled) return false;
    const { epoch } = this.#mirror;
    const { standIn } = this.batches[slot]!;
    const geometry = this.#geometries[slot]!;
    const paint = this.#paints[slot]!;
    const isSame =
      object.material === paint.material &&
      object.geometry === geometry.geometry &&
      object.receiveShadow === standIn.receiveShadow &&
      object.renderOrder === standIn.renderOrder &&
      paint.material.visible &&
      stateRefusal(object) === undefined &&
      paint.isCurrent(epoch) &&
      geometry.isCurrent(epoch) &&
      paint.colorVersion === this.#colorVersions[slot];
    if (isSame) this.#noteChecked(slot, object);
    return isSame;
  }

  /** Whether it can be drawn where it is now without being merged again. */
  canFollow({ object: { matrixWorld }, isMirrored }: Member): boolean {
    if (!isAffine(matrixWorld.elements)) return false;
    return isMirrored === undefined || isMirrored === matrixWorld.determinant() < 0;
  }

  /** Takes on its colours and the matrix that was last seen. */
  follow(member: Member, frame: number): void {
    const { seen, store } = this;
    const { slot, parts } = member;
    const hasMoved = seen.has(slot, Flag.moved);
    if (hasMoved) member.isPlaceable = this.canFollow(member);
    if ((hasMoved || !member.isPainted) && member.object.isMesh && member.geometry.flat)
      this.#ties.place(member);
    if (member.movedIn !== frame && (hasMoved || member.movedIn >= 0)) {
      this.#settle(member);
      member.movedIn = hasMoved ? frame : -1;
    }
    if (hasMoved) {
      this.#place(member);
      if (member.isPlaceable) this.#move(member);
      // three.js gives no motion to what it draws for the first time.
      if (!member.wasDrawn) this.#settle(member);
    }
    for (const part of parts) {
      const { paint } = part;
      if (part.colorVersion === paint.colorVersion) continue;
      for (const owner of part.owners) store.owners.paint(owner, paint.color);
      part.colorVersion = paint.colorVersion;
    }
    this.#colorVersions[slot] = parts[0].colorVersion;
    member.wasDrawn = true;
    member.isPainted = true;
    seen.set(slot, Flag.moved, false);
    seen.set(slot, Flag.inSphere, member.isEnclosed && member.isPlaceable);
  }

  previousMatrixOf({ parts, movedIn }: Member, frame: number): number[] {
    const texel = movedIn === frame ? OWNER_TEXELS.previous : OWNER_TEXELS.world;
    return this.store.owners.matrixOf(parts[0].ids[0], texel);
  }

  /** Puts the members that a render wants in its layer, and takes those out that it must not draw. */
  fillLayer(layer: number, wants: Uint8Array): void {
    const { renderWants } = this.seen;
    for (let slot = 0; slot < wants.length; slot++) {
      const want = wants[slot];
      const before = renderWants[RENDER_LAYERS * slot + layer];
      if (want === Want.either || want === before) continue;
      renderWants[RENDER_LAYERS * slot + layer] = want;
      this.#relayer(slot, before);
      this.#relayer(slot, want);
    }
  }

  #noteChecked(slot: number, object: Drawable): void {
    const { seen } = this;
    seen.checkedAt[slot] = this.#mirror.epoch;
    seen.layers[slot] = object.layers.mask;
    seen.set(slot, Flag.castShadow, object.castShadow);
  }

  #fill(slot: number, member: Member | undefined): void {
    const part = member?.parts.length === 1 && !member.grouping ? member.parts[0] : undefined;
    this.bySlot[slot] = member;
    this.batches[slot] = part?.batch;
    this.segments[slot] = part?.segment;
    this.#geometries[slot] = member?.geometry;
    this.#paints[slot] = part?.paint;
    this.#colorVersions[slot] = -1;
    this.errors[slot] = undefined;
  }

  #place({ slot, parts, box }: Member): void {
    this.seen.placeBox(slot, box);
    const m = this.seen.matrixOf(slot);
    normalMatrix.set(m[0], m[4], m[8], m[1], m[5], m[9], m[2], m[6], m[10]).invert().transpose();
    for (const { owners } of parts)
      for (const owner of owners) this.store.owners.place(owner, m, normalMatrix.elements);
  }

  #move({ object, parts }: Member): void {
    const { elements } = object.matrixWorld;
    for (const { ids, coarser } of parts) {
      this.store.move(ids, elements);
      for (const lod of coarser) if (lod) this.store.move(lod.ids, elements);
    }
  }

  /** Gives the ids of one of its LODs the layers of the renders that want that. */
  #relayer(slot: number, want: number): void {
    if (want === Want.out) return;
    let renders = 0;
    for (let layer = 0; layer < RENDER_LAYERS; layer++)
      if (this.seen.renderWants[RENDER_LAYERS * slot + layer] === want) renders |= 1 << layer;
    for (const part of this.bySlot[slot]?.parts ?? []) {
      const lod = lodOf(part, want - Want.in);
      if (lod) this.store.setLayers(lod.ids, layersOf(renders, part.batch.canBeOccluded));
    }
  }

  #settle({ parts }: Member): void {
    for (const { owners } of parts) for (const owner of owners) this.store.owners.settle(owner);
  }
}
