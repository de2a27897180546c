import { LineSegments, type Material, Mesh, type Object3D } from 'three/webgpu';
import type { Refusal } from '../../core/refusals.js';
import type { Segment, SegmentKind } from '../../merge/segment.js';
import type { Look } from './looks.js';
import type { StandInGeometry } from './stand-in-geometry.js';

/** What three.js sets for each object, besides its material and its vertices. */
export interface DrawState {
  readonly isLines: boolean;
  /** Only for instances. A merged draw swaps the corners of a mirrored mesh. */
  readonly isMirrored: boolean;
  readonly receiveShadow: boolean;
  readonly renderOrder: number;
  readonly isBundled: boolean;
}

/** Meshes that three.js sets up as one object. Each of its segments is then one native draw. */
export class Batch {
  readonly key: string;
  readonly look: Look;
  readonly geometry: StandInGeometry;
  /** It is in no scene. */
  readonly standIn: Mesh | LineSegments;
  readonly canBeOccluded: boolean;
  readonly isBundled: boolean;
  partCount = 0;
  /** three.js has built its shader for a view, and for a shadow. */
  readonly isBuilt = { view: false, shadow: false };
  /** Why the latest main render that had it in view left its meshes to three.js. */
  refusal?: Refusal;
  /** One of its meshes, while it is drawn or compiled. */
  readonly samples: { readonly object: Object3D; readonly material: Material }[] = [];
  /** The latest listing that had it in view, and its place there. */
  listedIn = 0;
  listedAt = 0;
  /** By the shape that they are instances of, or else by their page. */
  readonly #segments = new Map<object, Segment[]>();

  constructor(key: string, look: Look, geometry: StandInGeometry, state: DrawState) {
    const { isLines, isMirrored, receiveShadow, renderOrder } = state;
    this.key = key;
    this.look = look;
    this.isBundled = state.isBundled;
    this.geometry = geometry;
    // A line is drawn up to half a pixel outside its box.
    this.canBeOccluded = look.traits.canBeOccluded && !look.traits.movesVertices && !isLines;
    const standIn = new (isLines ? LineSegments : Mesh)(geometry, look.material);
    this.standIn = Object.assign(standIn, {
      name: 'webgpu-cull',
      castShadow: true,
      frustumCulled: false,
      receiveShadow,
      renderOrder,
    });
    standIn.layers.enableAll();
    if (isMirrored) standIn.matrixWorld.makeScale(-1, 1, 1);
  }

  /** Brings the stand-in up to date. */
  prepare(owners: GPUTexture): void {
    this.standIn.material = this.look.material;
    this.geometry.useOwners(owners);
  }

  segmentsOf({ instanced, page, format }: SegmentKind): Segment[] {
    return (
      this.#segments.get(instanced ?? page)?.filter(({ kind }) => kind.format === format) ?? []
    );
  }

  addSegment(segment: Segment): void {
    const key = segment.kind.instanced ?? segment.kind.page;
    this.#segments.set(key, [...(this.#segments.get(key) ?? []), segment]);
  }

  removeSegment(segment: Segment): void {
    const key = segment.kind.instanced ?? segment.kind.page;
    const others = this.#segments.get(key)!.filter((one) => one !== segment);
    if (others.length > 0) this.#segments.set(key, others);
    else this.#segments.delete(key);
  }
}
