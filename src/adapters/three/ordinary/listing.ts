import { type ArrayCamera, Box3, type Camera, Frustum, Matrix4, Vector3 } from 'three/webgpu';
import type { Segment } from '../../merge/segment.js';
import { takesShadows } from '../materials.js';
import type { Batch } from './batch.js';
import type { Detail } from './detail.js';
import type { Drawable } from './fitness.js';
import { lodOf, type Member, type Part } from './member.js';
import { type FrameState, type Members, Want } from './members.js';
import type { SceneMirror } from './scene-mirror.js';
import { Flag } from './sightings.js';

/** What one render has in view of a batch. */
export interface ListedBatch {
  readonly batch: Batch;
  /** Those of the first of its meshes. Any that have others are left to three.js. */
  readonly groupOrder: number;
  readonly clipping: unknown;
  readonly slots: number[];
  readonly segments: Segment[];
}

export interface ListingOptions extends FrameState {
  readonly camera: Camera;
  /** In place of the camera's own. */
  readonly frozen?: Frustum;
  readonly detail?: Detail;
  /** Of the render that a shadow is for. What that draws must cast with the same LOD, or it would shade itself. */
  readonly viewerWants?: Uint8Array;
  /** Set in a shadow pass. With variance shadows, what receives one casts too. */
  readonly casters?: 'casting' | 'receiving too';
}

const viewProjection = /* @__PURE__ */ new Matrix4();
let listingCount = 0;

const isInAll = (layers: number, masks: readonly number[]): boolean =>
  masks.every((mask) => (mask & layers) !== 0);

/** As three.js makes it. */
function frustumOf(camera: Camera): Frustum {
  const { projectionMatrix, matrixWorldInverse, coordinateSystem, reversedDepth } = camera;
  viewProjection.multiplyMatrices(projectionMatrix, matrixWorldInverse);
  return new Frustum().setFromProjectionMatrix(viewProjection, coordinateSystem, reversedDepth);
}

/** Four numbers for each of the six planes of each frustum. */
function planesOf(frustums: readonly Frustum[]): Float64Array {
  const planes = frustums.flatMap((frustum) => frustum.planes);
  return new Float64Array(
    planes.flatMap(({ normal, constant }) => [...normal.toArray(), constant]),
  );
}

/**
 * The members that one render draws. As three.js does, it looks closely only at those whose spheres are in view, so
 * a scene never costs more than it did. The GPU then culls their boxes and pieces, and what is hidden.
 */
export class Listing {
  readonly batches: ListedBatch[] = [];
  /** How many draws three.js would have made. */
  partCount = 0;
  hasCoarserLods = false;
  /** The slots of those that are in view, and too small. */
  readonly tooSmall: number[] = [];
  /** A `Want` for each slot. */
  readonly wants: Uint8Array;
  readonly members: Members;
  readonly #id = ++listingCount;
  readonly #mirror: SceneMirror;
  readonly #options: ListingOptions;
  readonly #planes: Float64Array;
  readonly #layers: number;
  /** Those of an `ArrayCamera`'s cameras, which all draw from one list. */
  readonly #innerLayers?: number[];
  /** The culler does not know an `ArrayCamera`'s frustums. */
  readonly #outOfView: number;

  constructor(members: Members, mirror: SceneMirror, options: ListingOptions) {
    const { camera } = options;
    const { cameras } = camera as Partial<ArrayCamera>;
    this.members = members;
    this.wants = new Uint8Array(members.bySlot.length);
    this.#mirror = mirror;
    this.#options = options;
    this.#planes = planesOf(
      options.frozen ? [options.frozen] : (cameras ?? [camera]).map(frustumOf),
    );
    this.#layers = camera.layers.mask;
    this.#innerLayers = cameras?.map(({ layers }) => layers.mask);
    this.#outOfView = cameras ? Want.out : Want.either;
  }

  /** Says false if three.js must list it. */
  offer(slot: number, object: Drawable, groupOrder: number, clipping: unknown): boolean {
    const { epoch } = this.#mirror;
    const { seen } = this.members;
    if (seen.seenAt[slot] !== epoch) seen.look(slot, object, epoch);
    const flags = seen.flags[slot];
    if ((flags & Flag.visible) === 0) return true;
    if ((flags & Flag.frustumCulled) !== 0 && !this.#isInView(slot)) {
      if ((flags & Flag.inSphere) !== 0) this.wants[slot] = this.#outOfView;
      return true;
    }
    seen.flags[slot] |= Flag.wasInView;
    if (seen.checkedAt[slot] !== epoch) this.members.check(slot, object, this.#options);
    return !seen.has(slot, Flag.dormant) && this.#add(slot, groupOrder, clipping, false);
  }

  /** For a member of a static bundle, which three.js does not cull. */
  offerFrozen(slot: number, clipping: unknown): void {
    if (this.members.seen.has(slot, Flag.inSphere) && !this.#isInView(slot))
      this.wants[slot] = this.#outOfView;
    else this.#add(slot, 0, clipping, true);
  }

  get hasVelocity(): boolean {
    return this.#options.hasVelocity;
  }

  /** Reads all of a member afresh. Says whether it can be drawn merged. */
  read(member: Member): boolean {
    const { members } = this;
    members.seen.look(member.slot, member.object, this.#mirror.epoch);
    members.check(member.slot, member.object, this.#options);
    return !members.isDormant(member);
  }

  /** Takes on no more than its place and its colours. */
  follow(member: Member): void {
    const { members } = this;
    members.seen.look(member.slot, member.object, this.#mirror.epoch);
    members.seen.takeMatrix(member.slot, member.object);
    members.follow(member, this.#options.frame);
  }

  /** Round those that take shadows. */
  receiverBounds(): Box3 {
    const { boxes } = this.members.seen;
    const bounds = new Box3();
    const corner = new Vector3();
    for (const { batch, slots } of this.batches)
      for (const slot of takesShadows(batch.standIn, batch.look.material) ? slots : []) {
        bounds.min.min(corner.fromArray(boxes, 6 * slot));
        bounds.max.max(corner.fromArray(boxes, 6 * slot + 3));
      }
    return bounds;
  }

  membersOf({ slots }: ListedBatch): Member[] {
    return slots.map((slot) => this.members.bySlot[slot]!);
  }

  partsOf(listed: ListedBatch): Part[] {
    return this.membersOf(listed).flatMap(({ parts }) =>
      parts.filter(({ batch }) => batch === listed.batch),
    );
  }

  #isInView(slot: number): boolean {
    const planes = this.#planes;
    const { spheres } = this.members.seen;
    const x = spheres[4 * slot];
    const y = spheres[4 * slot + 1];
    const z = spheres[4 * slot + 2];
    const least = -spheres[4 * slot + 3];
    for (let first = 0; first < planes.length; first += 24) {
      let at = first;
      while (
        at < first + 24 &&
        !(planes[at] * x + planes[at + 1] * y + planes[at + 2] * z + planes[at + 3] < least)
      )
        at += 4;
      if (at === first + 24) return true;
    }
    return false;
  }

  #add(slot: number, groupOrder: number, clipping: unknown, isBundled: boolean): boolean {
    const { seen, batches, segments, bySlot, errors } = this.members;
    const { casters, detail } = this.#options;
    const layers = seen.layers[slot];
    if ((layers & this.#layers) === 0) return true;
    if (
      casters &&
      !seen.has(slot, Flag.castShadow) &&
      !(casters === 'receiving too' && bySlot[slot]!.receiveShadow)
    )
      return true;
    if (this.#innerLayers && !isInAll(layers, this.#innerLayers)) return false;
    if (detail?.isTooSmall(seen.spheres, 4 * slot) && seen.has(slot, Flag.frustumCulled)) {
      this.tooSmall.push(slot);
      return true;
    }
    const lod = detail && errors[slot] ? this.#lodOf(slot, detail) : 0;
    const only = lod === 0 && batches[slot];
    if (only) {
      if (!this.#fits(only, groupOrder, clipping, isBundled)) return false;
      this.#list(slot, only, segments[slot]!, groupOrder, clipping);
    } else {
      const { parts } = bySlot[slot]!;
      for (const { batch } of parts)
        if (!this.#fits(batch, groupOrder, clipping, isBundled)) return false;
      for (const part of parts)
        this.#list(slot, part.batch, lodOf(part, lod)?.segment, groupOrder, clipping);
    }
    this.wants[slot] = Want.in + lod;
    this.hasCoarserLods ||= lod > 0;
    return true;
  }

  #lodOf(slot: number, detail: Detail): number {
    const { seen, errors } = this.members;
    const ofViewer = this.#options.viewerWants?.[slot] ?? Want.out;
    if (ofViewer !== Want.out && ofViewer !== Want.either) return ofViewer - Want.in;
    return detail.lodOf(errors[slot]!, seen.scales[slot], seen.spheres, 4 * slot);
  }

  /** A mesh that does not has been given other ancestors, or those have changed. */
  #fits(batch: Batch, groupOrder: number, clipping: unknown, isBundled: boolean): boolean {
    const listed = batch.listedIn === this.#id ? this.batches[batch.listedAt] : undefined;
    const isAlike = !listed || (listed.groupOrder === groupOrder && listed.clipping === clipping);
    if (isAlike && batch.isBundled === isBundled) return true;
    this.#mirror.changes++;
    return false;
  }

  #list(
    slot: number,
    batch: Batch,
    segment: Segment | undefined,
    groupOrder: number,
    clipping: unknown,
  ): void {
    const id = this.#id;
    if (batch.listedIn !== id) {
      batch.listedIn = id;
      batch.listedAt =
        this.batches.push({ batch, groupOrder, clipping, slots: [slot], segments: [] }) - 1;
    }
    const { slots, segments } = this.batches[batch.listedAt];
    if (slots[slots.length - 1] !== slot) slots.push(slot);
    this.partCount++;
    if (!segment || segment.listedIn === id) return;
    segment.listedIn = id;
    segments.push(segment);
  }
}
