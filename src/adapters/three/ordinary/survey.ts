// Looks over a whole scene between frames: for members that no longer fit, and for meshes that could be merged.

import type { BufferGeometry, Material, Object3D } from 'three/webgpu';
import { isAffine } from '../../core/matrices.js';
import { PROJECTIVE, type Refusal, SWITCHED_OFF } from '../../core/refusals.js';
import type { Steps } from '../../../slices.js';
import { hasInstances, type Kinded } from '../scan.js';
import { type Drawable, geometryRefusal, LEFT, materialRefusal, objectRefusal } from './fitness.js';
import { canTie, flatOf, type Patch, patchOf } from './flats.js';
import { GeometryRecord, type PooledShape } from './geometry-record.js';
import { type Group, groupingOf, type Member, type Surroundings, type Surveyed } from './member.js';
import type { Members } from './members.js';
import type { SceneMirror, SceneNode } from './scene-mirror.js';
import { TieSearch } from './ties.js';

/** Looking at the clock costs as much as one object does. */
const OBJECTS_A_STEP = 16;

export interface CandidatePart {
  readonly material: Material;
  readonly group: Group | null;
  readonly shape: PooledShape;
}

/** A mesh that can be merged, if that gains anything. */
export interface Candidate extends Surveyed {
  readonly node: SceneNode;
  readonly parts: readonly CandidatePart[];
}

export interface SurveyHost {
  readonly scene: Object3D;
  readonly mirror: SceneMirror;
  isEnabled(mesh: Drawable): boolean | undefined;
  members(): Members;
  release(member: Member): void;
}

interface Place {
  readonly surroundings: Surroundings;
  /** Of all that is under it. */
  readonly refusal?: Refusal;
}

const areAlike = (a: Surroundings, b: Surroundings): boolean =>
  a.groupOrder === b.groupOrder &&
  a.clippingGroup === b.clippingGroup &&
  a.isBundled === b.isBundled;

/** A bundle keeps what these decided when it was recorded. */
export const endsFreezing = (object: Kinded): boolean =>
  Boolean(object.isLOD ?? object.isClippingGroup ?? object.isBundleGroup);

function placeUnder(object: Kinded, place: Place): Place {
  const { surroundings } = place;
  if (place.refusal) return place;
  if (surroundings.isBundled)
    return endsFreezing(object) ? { surroundings, refusal: LEFT.bundle } : place;
  if (!object.isGroup) return place;
  if (object.isBundleGroup) {
    const refusal = object.static ? undefined : LEFT.bundle;
    return { surroundings: { ...surroundings, groupOrder: 0, isBundled: true }, refusal };
  }
  const clippingGroup = object.isClippingGroup ? object : surroundings.clippingGroup;
  const next = { groupOrder: object.renderOrder, clippingGroup, isBundled: false };
  return areAlike(next, surroundings) ? place : { surroundings: next };
}

/** Nothing if a range is not of whole numbers. */
function partsOf(object: Drawable, record: GeometryRecord): CandidatePart[] | undefined {
  const { geometry, material } = object;
  const { drawRange, index, attributes } = geometry;
  const total = index?.count ?? attributes.position.count;
  const corners = object.isMesh ? 3 : 2;
  const parts: CandidatePart[] = [];
  for (const group of Array.isArray(material) ? geometry.groups : [null]) {
    const own = group ? (material as Material[])[group.materialIndex!] : (material as Material);
    const first = Math.max(drawRange.start, group?.start ?? 0, 0);
    const groupEnd = group ? group.start + group.count : Infinity;
    const length = Math.min(drawRange.start + drawRange.count, groupEnd, total) - first;
    if (!Number.isInteger(first) || Number.isNaN(length)) return undefined;
    const count = Math.floor(length / corners) * corners;
    if (own && count > 0)
      parts.push({ material: own, group, shape: record.shapeOf(first, count, parts.length) });
  }
  return parts;
}

function haveOverlap(parts: readonly CandidatePart[]): boolean {
  const shapes = parts.map(({ shape }) => shape).sort((a, b) => a.first - b.first);
  return shapes.some(
    ({ first }, at) => at > 0 && first < shapes[at - 1].first + shapes[at - 1].count,
  );
}

export class Survey {
  /** How many meshes the last one left to three.js, outside of bundles. Nothing tells when those become fit. */
  leftCount = 0;
  readonly #host: SurveyHost;
  #records = new WeakMap<BufferGeometry, GeometryRecord>();
  #runs = 0;
  #isThorough = false;
  #candidates: Candidate[] = [];
  #patches: Patch[] = [];

  constructor(host: SurveyHost) {
    this.#host = host;
  }

  /** A thorough one also reads the members that are out of view, and does not wait for edits to stop. */
  *run(isThorough: boolean): Steps<Candidate[]> {
    const { scene, mirror } = this.#host;
    this.#isThorough = isThorough;
    this.leftCount = 0;
    this.#runs++;
    const top: Place = { surroundings: { groupOrder: 0, isBundled: false } };
    const stack = [{ objects: [scene], next: 0, place: top, areLevels: false, isShown: true }];
    for (let visited = 1; stack.length > 0; visited++) {
      if (visited % OBJECTS_A_STEP === 0) yield;
      const level = stack.at(-1)!;
      const object = level.objects[level.next++] as Kinded | undefined;
      if (!object) {
        stack.pop();
        continue;
      }
      // A level that is hidden now will show when the camera moves.
      const isShown = level.isShown && (object.visible || level.areLevels);
      if (isShown) this.#visit(mirror.nodeOf(object), level.place);
      mirror.prune(object);
      if (object.children.length === 0) continue;
      const place = placeUnder(object, level.place);
      const areLevels = object.isLOD === true;
      stack.push({ objects: object.children, next: 0, place, areLevels, isShown });
    }
    yield* this.#leaveTied();
    return this.#candidates.splice(0).filter(({ node }) => node.refusal === undefined);
  }

  leave(node: SceneNode, refusal: Refusal): void {
    node.refusal = refusal;
    node.isSurveyed = true;
    this.leftCount++;
  }

  /** The store is gone, and the shapes' copies with it. */
  forget(): void {
    this.#records = new WeakMap();
    this.#candidates = [];
    this.#patches = [];
  }

  *#leaveTied(): Steps {
    const patches = this.#patches.splice(0);
    const search = new TieSearch();
    yield* search.run(patches, patches);
    for (const object of search.found) {
      const node = this.#host.mirror.nodeOf(object);
      if (node.member) this.#host.release(node.member);
      if (!node.refusal) this.leave(node, LEFT.coplanar);
      yield;
    }
  }

  #visit(node: SceneNode, place: Place): void {
    const isMesh = (node.object as Drawable).material && !hasInstances(node.object);
    if (isMesh && node.surveyedIn !== this.#runs) this.#visitMesh(node, place);
    node.surveyedIn = this.#runs;
    node.isSurveyed = true;
  }

  #visitMesh(node: SceneNode, place: Place): void {
    const { member } = node;
    if (member?.frozenIn) return this.#notePatch(member.object, member.geometry, place);
    if (member && !this.#fits(member, place)) {
      node.noteUndone(member);
      this.#host.release(member);
    }
    const found = node.member ?? place.refusal ?? this.#judge(node, place.surroundings);
    node.refusal = found && 'reason' in found ? found : undefined;
    if (node.refusal && !place.surroundings.isBundled) this.leftCount++;
    const fit = found && !('reason' in found) ? found : undefined;
    if (fit && 'node' in fit) this.#candidates.push(fit);
    this.#notePatch(node.object as Drawable, fit?.geometry, place);
  }

  /** A mesh that three.js draws has no record, and can tie with a merged one all the same. */
  #notePatch(object: Drawable, record: GeometryRecord | undefined, { surroundings }: Place): void {
    if (!(record ? object.isMesh : canTie(object))) return;
    const flat = record ? record.flat : flatOf(object.geometry);
    const patch = flat && patchOf(object, flat, surroundings.isBundled);
    if (patch) this.#patches.push(patch);
  }

  #fits(member: Member, { surroundings, refusal }: Place): boolean {
    const members = this.#host.members();
    if (refusal || member.isWithdrawn || !areAlike(member.surroundings, surroundings)) return false;
    if (!members.isDormant(member) && !this.#isThorough) return true;
    const { epoch } = this.#host.mirror;
    return member.hasSameParts() && member.hasSameContents(epoch) && members.canFollow(member);
  }

  /** Nothing for a mesh that draws nothing. */
  #judge(node: SceneNode, surroundings: Surroundings): Candidate | Refusal | undefined {
    const object = node.object as Drawable;
    const { geometry, material, receiveShadow, renderOrder } = object;
    if (this.#host.isEnabled(object) === false) return SWITCHED_OFF;
    if (node.isChangedByHook) return LEFT.movedByHook;
    const refusal =
      objectRefusal(object) ?? this.#materialRefusal(object) ?? geometryRefusal(geometry);
    if (refusal) return refusal;
    if (!isAffine(object.matrixWorld.elements)) return PROJECTIVE;
    const record = this.#recordOf(geometry);
    if (!record.layout) return LEFT.format;
    if (!this.#isThorough && node.isResting) return LEFT.restless;
    const parts = partsOf(object, record);
    if (!parts) return LEFT.broken;
    if (parts.length === 0) return undefined;
    if (parts.length > 1 && haveOverlap(parts)) return LEFT.layered;
    const grouping = groupingOf(object);
    return {
      node,
      object,
      geometry: record,
      material,
      grouping,
      receiveShadow,
      renderOrder,
      surroundings,
      parts,
    };
  }

  /** An array may have materials that no group uses. */
  #materialRefusal({ material, geometry }: Drawable): Refusal | undefined {
    if (!Array.isArray(material)) return materialRefusal(material);
    for (const { materialIndex } of geometry.groups) {
      const found = material[materialIndex!] && materialRefusal(material[materialIndex!]);
      if (found) return found;
    }
    return undefined;
  }

  #recordOf(geometry: BufferGeometry): GeometryRecord {
    const known = this.#records.get(geometry);
    if (known?.isCurrent(this.#host.mirror.epoch)) return known;
    const record = new GeometryRecord(geometry);
    this.#records.set(geometry, record);
    return record;
  }
}
