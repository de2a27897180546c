// Finds the flat meshes that overlap another in their plane, and look different from it.

import type { Material } from 'three/webgpu';
import type { Steps } from '../../../slices.js';
import type { Drawable } from './fitness.js';
import type { Patch } from './flats.js';
import { isPlainColor } from './material-values.js';

const FEW_PATCHES = 16;
/** Where each axis begins in a patch's bounds. */
const AXES = [0, 2, 4];

type Bounds = Patch['bounds'];

const overlap = (a: Bounds, b: Bounds): boolean =>
  a[0] < b[1] && b[0] < a[1] && a[2] < b[3] && b[2] < a[3] && a[4] < b[5] && b[4] < a[5];

function unionOf(patches: readonly Patch[]): Bounds {
  const union = [...patches[0].bounds];
  for (const { bounds } of patches)
    for (const axis of AXES) {
      union[axis] = Math.min(union[axis], bounds[axis]);
      union[axis + 1] = Math.max(union[axis + 1], bounds[axis + 1]);
    }
  return union;
}

/** Those on either side of their mean, on an axis where few lie across it. */
function halvesOf(patches: readonly Patch[]): Patch[][] | undefined {
  for (const axis of AXES) {
    const middleOf = ({ bounds }: Patch): number => (bounds[axis] + bounds[axis + 1]) / 2;
    const cut = patches.reduce((sum, patch) => sum + middleOf(patch), 0) / patches.length;
    const isAcross = ({ bounds }: Patch): boolean => bounds[axis] < cut && cut < bounds[axis + 1];
    if (patches.filter(isAcross).length > patches.length / 4) continue;
    const low = patches.filter((patch) => middleOf(patch) < cut);
    const high = patches.filter((patch) => middleOf(patch) >= cut);
    if (low.length > 0 && high.length > 0) return [low, high];
  }
  return undefined;
}

export class TieSearch {
  readonly found = new Set<Drawable>();
  readonly #plainColors = new Map<Material, boolean>();

  /** Finds both meshes of each tie that has one of `changed` in it. Those must be among `all`. */
  *run(changed: readonly Patch[], all: readonly Patch[]): Steps {
    const byFacing = new Map<number, { changed: Patch[]; all: Patch[] }>();
    for (const patch of changed) {
      if (!byFacing.has(patch.facing)) byFacing.set(patch.facing, { changed: [], all: [] });
      byFacing.get(patch.facing)!.changed.push(patch);
    }
    yield;
    for (const patch of all) byFacing.get(patch.facing)?.all.push(patch);
    for (const alike of byFacing.values())
      if (alike.all.length > 1) yield* this.#search(alike.changed, alike.all);
  }

  /** It halves the changed ones for as long as that parts them, and then compares in pairs. */
  *#search(changed: readonly Patch[], all: readonly Patch[]): Steps {
    yield;
    const union = unionOf(changed);
    const near = all.filter(({ bounds }) => overlap(bounds, union));
    if (near.length < 2 || near.every((patch) => this.#lookAlike(patch, near[0]))) return;
    const halves = changed.length > FEW_PATCHES ? halvesOf(changed) : undefined;
    if (halves) {
      for (const half of halves) yield* this.#search(half, near);
      return;
    }
    yield* this.#compare(near, changed);
    yield* this.#compare(changed, near);
  }

  *#compare(patches: readonly Patch[], others: readonly Patch[]): Steps {
    for (const patch of patches) {
      if (others.some((other) => this.#tie(patch, other))) this.found.add(patch.object);
      if (others.length > 4 * FEW_PATCHES) yield;
    }
  }

  #tie(a: Patch, b: Patch): boolean {
    return overlap(a.bounds, b.bounds) && a.object !== b.object && !this.#lookAlike(a, b);
  }

  /** Whether the picture is the same, whichever is on top. */
  #lookAlike({ material }: Patch, other: Patch): boolean {
    if (material !== other.material || Array.isArray(material)) return false;
    if (!this.#plainColors.has(material)) this.#plainColors.set(material, isPlainColor(material));
    return this.#plainColors.get(material)!;
  }
}
