import type { BufferGeometry, Material, Object3D } from 'three/webgpu';
import type { Copy } from '../../merge/geometry-pool.js';
import type { Segment } from '../../merge/segment.js';
import type { Batch } from './batch.js';
import { type Drawable, stateRefusal } from './fitness.js';
import type { GeometryRecord, PooledShape } from './geometry-record.js';
import type { MaterialRecord } from './looks.js';

export type Group = BufferGeometry['groups'][number];

/** What a mesh's ancestors decide. */
export interface Surroundings {
  readonly groupOrder: number;
  readonly clippingGroup?: Object3D;
  readonly isBundled: boolean;
}

/** One LOD of a part, in the store. */
export interface PartLod {
  readonly segment: Segment;
  readonly shape: PooledShape;
  readonly copy: Copy;
  /** One for each piece. */
  readonly ids: readonly number[];
}

/** What would have been one draw of three.js. */
export interface Part extends PartLod {
  readonly member: Member;
  readonly group: Group | null;
  readonly paint: MaterialRecord;
  readonly batch: Batch;
  /** Its rows in the table: its first id, and that of each instanced LOD. */
  readonly owners: number[];
  /** Its generated LODs. It has vanished from any that is missing. */
  readonly coarser: (PartLod | undefined)[];
  colorVersion: number;
}

export const lodOf = (part: Part, lod: number): PartLod | undefined =>
  lod === 0 ? part : part.coarser[lod - 1];

/** All that an array of materials makes of a geometry. */
export function groupingOf({ geometry, material }: Drawable): unknown[] | undefined {
  if (!Array.isArray(material)) return undefined;
  return geometry.groups.flatMap(({ start, count, materialIndex }) => [
    start,
    count,
    material[materialIndex!],
  ]);
}

function hasGrouping(
  { geometry: { groups }, material }: Drawable,
  grouping: readonly unknown[],
): boolean {
  if (!Array.isArray(material) || 3 * groups.length !== grouping.length) return false;
  for (let index = 0; index < groups.length; index++) {
    const { start, count, materialIndex } = groups[index];
    if (start !== grouping[3 * index] || count !== grouping[3 * index + 1]) return false;
    if (material[materialIndex!] !== grouping[3 * index + 2]) return false;
  }
  return true;
}

/** A mesh as it was when it was surveyed. */
export interface Surveyed {
  readonly object: Drawable;
  readonly geometry: GeometryRecord;
  readonly material: Material | Material[];
  readonly grouping?: readonly unknown[];
  readonly receiveShadow: boolean;
  readonly renderOrder: number;
  readonly surroundings: Surroundings;
}

/** A mesh that has been merged. Once it differs from what was merged it is dormant: three.js draws it, until it is the same again or is merged anew. */
export class Member {
  readonly object: Drawable;
  readonly slot: number;
  readonly geometry: GeometryRecord;
  readonly material: Material | Material[];
  readonly grouping?: readonly unknown[];
  readonly receiveShadow: boolean;
  readonly renderOrder: number;
  readonly surroundings: Surroundings;
  readonly parts: Part[] = [];
  /** Its vertices stay within the sphere of its geometry. */
  isEnclosed = true;
  /** Round what its parts draw, in its own space: min then max. */
  box: readonly number[] = [];
  hasNodes = false;
  /** Of each of its LODs, once it has some. */
  errors?: readonly number[] = undefined;
  /** Set if it is drawn as an instance, which has a fixed winding. */
  isMirrored?: boolean = undefined;
  /** Its matrix is one that its draws can take. */
  isPlaceable = true;
  /** The epoch in which it was merged. */
  mergedIn = 0;
  /** When it was merged, and when it last became dormant, in milliseconds. */
  mergedAt = 0;
  dormantSince = Infinity;
  /** It has been in a render, so three.js would know where it was before. */
  wasDrawn = false;
  /** It has been in view since it was merged, so the GPU has its place and its colours. */
  isPainted = false;
  /** The frame of its last move, until it has been drawn in a later one. */
  movedIn = -1;
  /** Only three.js may draw it from now on. */
  isWithdrawn = false;
  /** The bundle that has left it out of its recording. */
  frozenIn?: { readonly group: Object3D; readonly isOutdated: boolean; thaw(): void } = undefined;

  constructor(surveyed: Surveyed, slot: number) {
    this.object = surveyed.object;
    this.slot = slot;
    this.geometry = surveyed.geometry;
    this.material = surveyed.material;
    this.grouping = surveyed.grouping;
    this.receiveShadow = surveyed.receiveShadow;
    this.renderOrder = surveyed.renderOrder;
    this.surroundings = surveyed.surroundings;
  }

  /** Whether it still has the same geometry, materials and settings. */
  hasSameParts(): boolean {
    const { object, grouping } = this;
    if (this.isWithdrawn || object.geometry !== this.geometry.geometry) return false;
    if (grouping ? !hasGrouping(object, grouping) : object.material !== this.material) return false;
    if (object.receiveShadow !== this.receiveShadow || object.renderOrder !== this.renderOrder)
      return false;
    return stateRefusal(object) === undefined;
  }

  /** Whether nothing in those has been edited, but for colours. */
  hasSameContents(epoch: number): boolean {
    for (const { paint } of this.parts) if (!paint.isCurrent(epoch)) return false;
    return this.geometry.isCurrent(epoch);
  }
}
