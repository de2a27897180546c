import type { Culler, CullRequest, Draw, View, ViewOptions } from '../../index.js';
import type { RebasedCamera } from './camera.js';
import { type LookUp, receiversOf } from './receivers.js';
import type { ViewKey } from './view-key.js';

/** A view that has not been asked for in this many frames is freed. */
const KEPT_FRAMES = 300;
/** Cameras that were seen only once may never return, so together they keep views for at most this many ids. */
const NEW_CAMERA_IDS = 2 ** 24;
const LEAST_NEW_CAMERAS = 16;
const LEAST_MARGIN = 2 ** -60;

/** A `stats` view is only counted, and a `lods` view only chooses the LODs of others. */
export type ViewKind = 'plain' | 'occluded' | 'shadow' | 'stats' | 'lods';

/** `frames` is all that a draw needs, but for occlusion. */
export type Use = 'frames' | 'occlusion' | 'stats';

const KINDS: Record<Use, ViewKind[]> = {
  frames: ['plain', 'shadow'],
  occlusion: ['occluded'],
  stats: ['stats'],
};

/**
 * Who asks for a view. Culls that are submitted apart can share one, even if their renders nest, and
 * only a history belongs to a camera. Culls of one submit each need their own.
 */
export interface ViewUser {
  readonly camera: object;
  /** Among the cameras of the submit. */
  readonly cameraIndex: number;
  /** Among that camera's passes that ask for this kind. */
  readonly turn: number;
}

/** How the views that are drawn differ from one engine to another. */
export interface DrawnViews {
  readonly clampsShadowDepth: boolean;
  /** What they hold besides ids. */
  readonly outputs?: () => Pick<ViewOptions, 'gather' | 'packed'>;
}

/** An engine draws by index, and that decides ties in depth and all blending. */
function orderOf(kind: ViewKind, isSorted: boolean): ViewOptions['sort'] {
  if (kind === 'stats') return undefined;
  return isSorted && kind === 'plain' ? 'back-to-front' : 'id';
}

/** By mesh, LOD and part. */
type DrawIndex = Draw[][][];

function indexOf(draws: readonly Draw[]): DrawIndex {
  const index: DrawIndex = [];
  for (const draw of draws) {
    index[draw.mesh] ??= [];
    index[draw.mesh][draw.lod] ??= [];
    index[draw.mesh][draw.lod].push(draw);
  }
  return index;
}

export class CachedView {
  readonly view: View;
  /** The frames since it was last asked for. */
  idleFor = 0;
  #indexed?: readonly Draw[];
  #early: DrawIndex = [];
  #late: DrawIndex = [];

  constructor(view: View) {
    this.view = view;
  }

  draws(phase: 'early' | 'late'): DrawIndex {
    const { draws, lateDraws } = this.view;
    if (this.#indexed !== draws) {
      this.#indexed = draws;
      this.#early = indexOf(draws);
      this.#late = indexOf(lateDraws);
    }
    return phase === 'late' ? this.#late : this.#early;
  }
}

interface CameraViews {
  readonly byName: Map<string, CachedView>;
  /** It has been used in one frame only. */
  isNew: boolean;
}

interface ViewOwner {
  readonly culler: Culler;
  /** How many words a view holds, if that is more than one for each id. */
  readonly viewEntries?: number;
  allocate<Made>(create: () => Made): Made;
}

/** The views of one culler. */
export class ViewCache {
  readonly key: ViewKey;
  readonly #owner: ViewOwner;
  readonly #culler: Culler;
  readonly #drawn: DrawnViews;
  /** Views with no history stand under the cache itself. */
  readonly #byCamera = new Map<object, CameraViews>();
  #held?: object;

  constructor(owner: ViewOwner, key: ViewKey, drawn: DrawnViews) {
    this.#owner = owner;
    this.#culler = owner.culler;
    this.key = key;
    this.#drawn = drawn;
  }

  get(kind: ViewKind, user: ViewUser): CachedView {
    const hasHistory = kind === 'occluded' || this.key.hysteresis > 0;
    const owner = hasHistory ? user.camera : this;
    if (!this.#byCamera.has(owner))
      this.#byCamera.set(owner, { byName: new Map(), isNew: hasHistory });
    const views = this.#byCamera.get(owner)!;
    const name = `${kind} ${hasHistory ? 0 : user.cameraIndex} ${user.turn}`;
    const cached =
      views.byName.get(name) ??
      new CachedView(this.#owner.allocate(() => this.#create(kind, user)));
    if (cached.idleFor > 0) views.isNew = false;
    cached.idleFor = 0;
    views.byName.set(name, cached);
    return cached;
  }

  /** What to cull for a view. `viewer` chooses the LODs, and differs from `camera` for a shadow. */
  requests(
    kind: ViewKind,
    user: ViewUser,
    camera: RebasedCamera,
    viewer: RebasedCamera,
    margin: number,
    lookUp?: LookUp,
  ): CullRequest[] {
    const { measure, minPixels } = this.key;
    const { viewMatrix, projectionMatrix, depth, viewport, seesAll, zoom } = camera;
    const borrowsLods = this.#borrowsLods(kind);
    const lodScale = measure === 'size' ? Number(!seesAll) : 1 / zoom;
    const request = {
      view: this.get(kind, user).view,
      viewMatrix,
      projectionMatrix,
      depth,
      viewport,
      // With none at all it would take another pipeline.
      margin: Math.max(margin, LEAST_MARGIN),
      minPixels: kind === 'shadow' || seesAll ? 0 : minPixels,
      lodScale: borrowsLods ? undefined : lodScale,
      receivers: lookUp && !seesAll ? receiversOf(viewer, lookUp) : undefined,
    };
    if (!borrowsLods) return [request];
    const first = { ...user, turn: 0 };
    return [...this.requests(this.#lodKind, first, viewer, viewer, margin), request];
  }

  /** Between them, these need all the pipelines that its views do for that use. */
  optionsFor(use: Use): ViewOptions[] {
    const kinds: ViewKind[] = KINDS[use].flatMap((kind) =>
      this.#borrowsLods(kind) ? [kind, this.#lodKind] : kind,
    );
    const filters = [...new Set([0, this.key.minPixels])].map((minPixels) => ({
      minPixels,
      margin: 1,
    }));
    return kinds.flatMap((kind) => filters.map((own) => ({ ...this.#optionsOf(kind), ...own })));
  }

  /** A frozen camera's history cannot be made again, so its views stay however long they go unused. */
  hold(camera: object | undefined): void {
    this.#held = camera;
  }

  get holdsHistory(): boolean {
    return this.#held !== undefined && this.#byCamera.has(this.#held);
  }

  /** Call it when no draw is recorded. */
  endFrame(): void {
    // The newest go first. If the oldest did, a long round of cameras would evict each before its turn.
    const entries = this.#owner.viewEntries ?? this.#culler.capacity;
    let spareCameras = Math.max(NEW_CAMERA_IDS / entries, LEAST_NEW_CAMERAS);
    for (const [camera, { byName, isNew }] of this.#byCamera) {
      if (camera === this.#held) continue;
      if (isNew) spareCameras--;
      const keptFrames = isNew && spareCameras < 0 ? 0 : KEPT_FRAMES;
      for (const [name, cached] of byName) {
        if (cached.idleFor++ <= keptFrames) continue;
        cached.view.destroy();
        byName.delete(name);
      }
      if (byName.size === 0) this.#byCamera.delete(camera);
    }
  }

  /** Call it when no draw is recorded. */
  clear(): void {
    for (const { byName } of this.#byCamera.values())
      for (const { view } of byName.values()) view.destroy();
    this.#byCamera.clear();
  }

  /** A view with outputs is too dear to cull only for its LODs. */
  get #lodKind(): ViewKind {
    return this.#drawn.outputs ? 'lods' : 'plain';
  }

  #borrowsLods(kind: ViewKind): boolean {
    return this.key.measure !== 'none' && (kind === 'shadow' || kind === 'stats');
  }

  #create(kind: ViewKind, user: ViewUser): View {
    const options = this.#optionsOf(kind);
    if (!this.#borrowsLods(kind)) return this.#culler.createView(options);
    const lodFrom = this.get(this.#lodKind, { ...user, turn: 0 }).view;
    return this.#culler.createView({ ...options, hysteresis: 0, lodFrom });
  }

  #optionsOf(kind: ViewKind): ViewOptions {
    const { hysteresis, sort } = this.key;
    if (kind === 'lods') return { hysteresis, maxVisible: 1 };
    return {
      ...(kind === 'stats' ? undefined : this.#drawn.outputs?.()),
      hysteresis,
      ignoreNearPlane: kind === 'shadow' && this.#drawn.clampsShadowDepth,
      sort: orderOf(kind, sort),
      occlusion: kind === 'occluded',
    };
  }
}
