import type { BundleGroup, Object3D } from 'three/webgpu';
import { isOrderFree, materialsOf, needsOrder } from '../materials.js';
import { drawnObjectsOf } from '../scan.js';
import type { Drawable } from './fitness.js';
import type { Listing } from './listing.js';
import type { Member } from './member.js';
import type { SceneMirror } from './scene-mirror.js';
import { endsFreezing } from './survey.js';

/**
 * A static `BundleGroup` promises that nothing in it changes until its version does. Its members are read once, and
 * three.js records the rest for a stand-in, whose version is ours to raise.
 */
export class FrozenBundle {
  readonly group: BundleGroup;
  readonly standIn: Object3D & { version: number };
  members: Member[] = [];
  #slots: number[] = [];
  #withNodes: Member[] = [];
  #groupVersion?: number;
  #mergeVersion?: number;
  #order?: { readonly version: number; readonly isSeen: boolean };

  constructor(group: BundleGroup) {
    this.group = group;
    this.standIn = Object.assign(Object.create(group) as Object3D, { version: 0 });
  }

  get isOutdated(): boolean {
    return this.group.version !== this.#groupVersion;
  }

  thaw(): void {
    for (const member of this.members) if (member.frozenIn === this) member.frozenIn = undefined;
    this.members = [];
    this.#slots = [];
    this.#withNodes = [];
    this.#groupVersion = undefined;
  }

  /** Whether what is drawn after it can show through it, or over it. */
  get dependsOnOrder(): boolean {
    const { group } = this;
    if (this.#order?.version === group.version) return this.#order.isSeen;
    const isSeen = drawnObjectsOf(group).some(
      ({ material }) => !materialsOf(material).every(isOrderFree),
    );
    this.#order = { version: group.version, isSeen };
    return isSeen;
  }

  offerTo(listing: Listing, clipping: unknown): void {
    // three.js updates the uniforms of these, whatever the bundle promises.
    for (const member of listing.hasVelocity ? this.members : this.#withNodes)
      listing.follow(member);
    for (const slot of this.#slots) listing.offerFrozen(slot, clipping);
  }

  /** `mergeVersion` is missing while meshes are being merged, as each recording of the rest is dear. */
  refresh(mirror: SceneMirror, listing: Listing, mergeVersion: number | undefined): void {
    const { isOutdated } = this;
    if (!isOutdated && (mergeVersion ?? this.#mergeVersion) === this.#mergeVersion) return;
    const found: Member[] = [];
    const isFree = this.group.children.every((child) => collect(child, mirror, found, true));
    // What is frozen already stays as it was read.
    const fresh = found.filter(({ frozenIn }) => isOutdated || frozenIn !== this);
    this.#mergeVersion = mergeVersion;
    if (isOutdated) this.thaw();
    this.#groupVersion = this.group.version;
    const before = this.members.length;
    for (const member of isFree ? fresh : []) {
      if (!member.surroundings.isBundled || !listing.read(member)) continue;
      member.frozenIn = this;
      this.members.push(member);
      this.#slots.push(member.slot);
      if (member.hasNodes) this.#withNodes.push(member);
    }
    if (isOutdated || this.members.length > before) this.standIn.version++;
  }
}

/** Says false if something in it depends on the order of drawing. */
function collect(
  object: Object3D,
  mirror: SceneMirror,
  found: Member[],
  canFreeze: boolean,
): boolean {
  if (!object.visible) return true;
  const node = mirror.nodeOf(object);
  const { material } = object as Partial<Drawable>;
  if (!node.isSurveyed) mirror.changes++;
  if (node.member && canFreeze) found.push(node.member);
  if (material && materialsOf(material).some(needsOrder)) return false;
  const goesOn = canFreeze && !endsFreezing(object);
  return object.children.every((child) => collect(child, mirror, found, goesOn));
}
