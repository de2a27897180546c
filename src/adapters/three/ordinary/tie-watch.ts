import { DynamicDrawUsage } from 'three/webgpu';
import { runAtOnce } from '../../../slices.js';
import { isSameMatrix } from '../../core/matrices.js';
import { type Attribute, uploadedOf } from '../bounds.js';
import type { Drawable } from './fitness.js';
import { canTie, type Flat, flatOf, type Patch, patchOf } from './flats.js';
import type { Member } from './member.js';
import { TieSearch } from './ties.js';

/** What three.js has listed itself, in one render. */
export interface Unmerged {
  readonly object: Drawable;
  readonly isBundled: boolean;
}

/** One of those, as it was last seen. */
interface Seen {
  readonly position: Attribute;
  readonly version: number;
  readonly flat: Flat | null;
  matrix?: number[];
  isBundled?: boolean;
  patch?: Patch;
  /** The count of `#placings` at which it was last compared with the members. */
  comparedAt?: number;
}

/**
 * A survey leaves flat meshes that tie in depth to three.js, but an edit can make a tie in any frame. This finds those
 * in the render that first shows them. It compares only what has changed, so a still scene costs next to nothing.
 */
export class TieWatch {
  /** Of the flat members, where they were last in view. */
  readonly #patches = new Map<Member, Patch>();
  readonly #placed = new Set<Member>();
  readonly #seen = new WeakMap<Drawable, Seen>();
  /** Rises with each search in which members have been placed. */
  #placings = 0;

  /** For a flat member that has moved, or is in view for the first time. */
  place(member: Member): void {
    if (!member.isWithdrawn) this.#placed.add(member);
  }

  remove(member: Member): void {
    this.#placed.delete(member);
    this.#patches.delete(member);
  }

  /** The meshes in new ties. Call it once a render has been listed. */
  find(listed: readonly Unmerged[]): Iterable<Drawable> {
    const changed = this.#takePlaced();
    if (this.#patches.size === 0) return [];
    const unmerged: Patch[] = [];
    for (const one of listed) {
      const seen = canTie(one.object) ? this.#see(one) : undefined;
      if (!seen?.patch) continue;
      unmerged.push(seen.patch);
      if (seen.comparedAt !== this.#placings) changed.push(seen.patch);
      seen.comparedAt = this.#placings;
    }
    if (changed.length === 0) return [];
    const search = new TieSearch();
    runAtOnce(search.run(changed, [...this.#patches.values(), ...unmerged]));
    return search.found;
  }

  #takePlaced(): Patch[] {
    const placed: Patch[] = [];
    for (const member of this.#placed) {
      const { object, geometry, surroundings } = member;
      const patch = patchOf(object, geometry.flat!, surroundings.isBundled);
      if (patch) {
        this.#patches.set(member, patch);
        placed.push(patch);
      } else this.#patches.delete(member);
    }
    this.#placed.clear();
    if (placed.length > 0) this.#placings++;
    return placed;
  }

  #see({ object, isBundled }: Unmerged): Seen {
    const seen = this.#readGeometry(object);
    const { elements } = object.matrixWorld;
    if (!seen.flat) return seen;
    const isInPlace = seen.matrix !== undefined && isSameMatrix(seen.matrix, elements);
    if (isInPlace && seen.patch?.material === object.material && seen.isBundled === isBundled)
      return seen;
    seen.isBundled = isBundled;
    seen.matrix = [...elements];
    seen.patch = patchOf(object, seen.flat, isBundled);
    seen.comparedAt = undefined;
    return seen;
  }

  #readGeometry(object: Drawable): Seen {
    const { position } = object.geometry.attributes;
    const { version, usage } = uploadedOf(position);
    const known = this.#seen.get(object);
    if (known?.position === position && known.version === version && usage !== DynamicDrawUsage)
      return known;
    const seen = { position, version, flat: flatOf(object.geometry) };
    this.#seen.set(object, seen);
    return seen;
  }
}
