import type { Culler, CullRequest, Draw, View, ViewOptions } from '../../index.js';
import type { Lens } from './lens.js';

/** Past this many cameras, the histories of the least recently used are dropped. */
const MAX_CAMERAS = 8;
/** A list that has not been asked for in this many frames is freed. */
const KEPT_FRAMES = 300;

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

function byMesh(draws: readonly Draw[]): Draw[][][] {
  const index: Draw[][][] = [];
  for (const draw of draws) ((index[draw.mesh] ??= [])[draw.lod] ??= []).push(draw);
  return index;
}

/** A view, with its draws by mesh, LOD and part. */
export class List {
  readonly view: View;
  /** The frames since it was last asked for. */
  idleFor = 0;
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

/** A probe is only counted, and a leader only chooses the LODs of shadows and probes. */
export type ListKind = 'plain' | 'occluded' | 'shadow' | 'probe' | 'leader';

/** What the lists that are drawn hold besides ids. */
export type Output = () => Pick<ViewOptions, 'gather' | 'packed'>;

/**
 * The lists of one style. Renders whose culls are submitted apart can share a list, even those that
 * nest, and only a history belongs to a camera. Those of one submit each take a `turn`.
 */
export class Lists {
  readonly style: Style;
  /** The bit that its instances have in their layers. */
  readonly layer: number;
  users = 0;
  readonly #culler: Culler;
  readonly #output?: Output;
  readonly #leader: ListKind;
  readonly #byCamera = new Map<object, Map<string, List>>();

  constructor(culler: Culler, style: Style, layer: number, output?: Output) {
    this.#culler = culler;
    this.style = style;
    this.layer = layer;
    this.#output = output;
    this.#leader = output ? 'leader' : 'plain';
  }

  /** For a shadow, `camera` is the one that it is rendered for. */
  get(kind: ListKind, camera: object, turn = 0): List {
    const key = this.#output || kind === 'occluded' || this.style.hysteresis > 0 ? camera : this;
    const lists = this.#byCamera.get(key) ?? new Map<string, List>();
    this.#byCamera.delete(key);
    this.#byCamera.set(key, lists);
    const name = kind + turn;
    let list = lists.get(name);
    if (!list)
      lists.set(name, (list = new List(this.#culler.createView(this.#optionsOf(kind, camera)))));
    list.idleFor = 0;
    return list;
  }

  /** What to cull for a list. `lodLens` is that of `camera`, which a shadow's own lens is not. */
  requests(
    kind: ListKind,
    camera: object,
    lens: Lens,
    lodLens: Lens,
    margin: number,
    turn = 0,
  ): CullRequest[] {
    const { measure, minPixels } = this.style;
    const { viewMatrix, projectionMatrix, depth, viewport, seesAll, zoom } = lens;
    const follows = this.#follows(kind);
    const lodScale = measure === 'size' ? Number(!seesAll) : 1 / zoom;
    const request = {
      view: this.get(kind, camera, turn).view,
      viewMatrix,
      projectionMatrix,
      depth,
      viewport,
      margin,
      minPixels: kind === 'shadow' || seesAll ? 0 : minPixels,
      lodScale: follows ? undefined : lodScale,
    };
    if (!follows) return [request];
    return [...this.requests(this.#leader, camera, lodLens, lodLens, margin), request];
  }

  /** Call it between frames. */
  trim(): void {
    for (const [camera, lists] of this.#byCamera) {
      const isSpare = this.#byCamera.size > MAX_CAMERAS;
      for (const [name, list] of lists)
        if (list.idleFor++ > (isSpare ? 0 : KEPT_FRAMES) && lists.delete(name)) list.view.destroy();
      if (lists.size === 0) this.#byCamera.delete(camera);
    }
  }

  /** Call it when no draw is recorded. */
  clear(): void {
    for (const lists of this.#byCamera.values())
      for (const { view } of lists.values()) view.destroy();
    this.#byCamera.clear();
  }

  #follows(kind: ListKind): boolean {
    return this.style.measure !== 'none' && (kind === 'shadow' || kind === 'probe');
  }

  #optionsOf(kind: ListKind, camera: object): ViewOptions {
    const { hysteresis, sort } = this.style;
    if (kind === 'leader') return { layers: this.layer, hysteresis, maxVisible: 1 };
    const output = kind === 'probe' ? undefined : this.#output?.();
    // Engines with an output clamp the depth of shadow casters.
    const common = { ...output, layers: this.layer, ignoreNearPlane: output && kind === 'shadow' };
    if (this.#follows(kind)) return { ...common, lodFrom: this.get(this.#leader, camera).view };
    const order = sort && kind === 'plain' ? 'back-to-front' : undefined;
    return { ...common, hysteresis, sort: order, occlusion: kind === 'occluded' };
  }
}
