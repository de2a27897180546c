import type { Culler, CullRequest, Draw, View, ViewOptions } from '../index.js';

/** Past this many cameras, the histories of the least recently used are dropped. */
const MAX_CAMERAS = 8;

/** What a view decides for all that it lists. Meshes that agree on it share their views. */
export interface Style {
  readonly hysteresis: number;
  readonly minPixels: number;
  readonly sort: boolean;
  /** What chooses LODs, if there are any. */
  readonly measure: 'none' | 'distance' | 'size';
  /** Keeps a wide margin from loosening the tests of other meshes. */
  readonly hasMargin: boolean;
}

/** A camera, as all styles take it. */
export interface Lens extends Pick<
  CullRequest,
  'viewMatrix' | 'projectionMatrix' | 'depth' | 'viewport'
> {
  /** Distances count as if they were this many times as short. */
  readonly zoom: number;
  /** Its projection is not the one that is drawn with, and holds everything. */
  readonly seesAll: boolean;
}

function byMesh(draws: readonly Draw[]): Draw[][][] {
  const index: Draw[][][] = [];
  for (const draw of draws) ((index[draw.mesh] ??= [])[draw.lod] ??= []).push(draw);
  return index;
}

/** A view, with its draws by mesh, LOD and part. */
export class List {
  readonly view: View;
  #indexed?: readonly Draw[];
  #early: Draw[][][] = [];
  #late: Draw[][][] = [];

  constructor(view: View) {
    this.view = view;
  }

  draws(isLate: boolean): Draw[][][] {
    const { draws, lateDraws } = this.view;
    if (this.#indexed !== draws)
      [this.#indexed, this.#early, this.#late] = [draws, byMesh(draws), byMesh(lateDraws)];
    return isLate ? this.#late : this.#early;
  }
}

/** `shadow` and `probe` take their LODs from `plain`. A probe is only counted, and never drawn. */
export type ListKind = 'plain' | 'occluded' | 'shadow' | 'probe';

/**
 * The lists of one style. A render's cull is submitted just ahead of the render, so all renders can
 * share a list, even those that nest. Only a history belongs to a camera.
 */
export class Lists {
  readonly style: Style;
  /** The bit that its instances have in their layers. */
  readonly layer: number;
  users = 0;
  readonly #culler: Culler;
  readonly #byCamera = new Map<object, Partial<Record<ListKind, List>>>();

  constructor(culler: Culler, style: Style, layer: number) {
    this.#culler = culler;
    this.style = style;
    this.layer = layer;
  }

  /** For a shadow, `camera` is the one that it is rendered for. */
  get(kind: ListKind, camera: object): List {
    const key = kind === 'occluded' || this.style.hysteresis > 0 ? camera : this;
    const lists = this.#byCamera.get(key) ?? {};
    this.#byCamera.delete(key);
    this.#byCamera.set(key, lists);
    return (lists[kind] ??= new List(this.#culler.createView(this.#optionsOf(kind, camera))));
  }

  /** What to cull for a list. `lodLens` is that of `camera`, which a shadow's own lens is not. */
  requests(
    kind: ListKind,
    camera: object,
    lens: Lens,
    lodLens: Lens,
    margin: number,
  ): CullRequest[] {
    const { measure, minPixels } = this.style;
    const { viewMatrix, projectionMatrix, depth, viewport, seesAll, zoom } = lens;
    const request = {
      view: this.get(kind, camera).view,
      viewMatrix,
      projectionMatrix,
      depth,
      viewport,
      margin,
      minPixels: kind === 'shadow' || seesAll ? 0 : minPixels,
    };
    if (this.#follows(kind))
      return [...this.requests('plain', camera, lodLens, lodLens, margin), request];
    return [{ ...request, lodScale: measure === 'size' ? Number(!seesAll) : 1 / zoom }];
  }

  /** Call it between frames. */
  trim(most = MAX_CAMERAS): void {
    for (const [camera, lists] of this.#byCamera) {
      if (this.#byCamera.size <= most) return;
      for (const { view } of Object.values(lists)) view.destroy();
      this.#byCamera.delete(camera);
    }
  }

  #follows(kind: ListKind): boolean {
    return this.style.measure !== 'none' && (kind === 'shadow' || kind === 'probe');
  }

  #optionsOf(kind: ListKind, camera: object): ViewOptions {
    const { hysteresis, sort } = this.style;
    const layers = this.layer;
    if (this.#follows(kind)) return { layers, lodFrom: this.get('plain', camera).view };
    const order = sort && kind === 'plain' ? 'back-to-front' : undefined;
    return { layers, hysteresis, sort: order, occlusion: kind === 'occluded' };
  }
}
