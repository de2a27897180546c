import type { CullRequest, View } from '../../index.js';
import {
  isSameMatrix,
  isSameViewport,
  type Lens,
  lensOf,
  RENDERING_ERROR,
  type Sight,
} from '../core/lens.js';
import type { List, ListKind } from '../core/lists.js';
import type { Depot } from './depot.js';
import type { Pass } from './engine.js';

const isSameSight = (a: Sight, b: Sight): boolean =>
  isSameMatrix(a.viewMatrix, b.viewMatrix) &&
  isSameMatrix(a.projectionMatrix, b.projectionMatrix) &&
  isSameViewport(a.viewport, b.viewport) &&
  a.seesAll === b.seesAll;

/** The margin of a cull with this pass's camera, for meshes that need `margin` themselves. */
export const marginOf = ({ shadow }: Pass, { reach }: Lens, margin: number): number =>
  Math.min(margin + (shadow?.margin ?? 0) + RENDERING_ERROR * reach, 2 ** 40);

/** The passes of one submit that see the same, such as a depth prepass and its camera. They share their lists. */
export class Shot {
  readonly pass: Pass;
  /** Its occlusion has had its late phase, so what it draws from now on is culled by the frustum alone. */
  isPastLatePhase = false;
  /** Tells its lists from those of the camera's other shots. */
  readonly #turns = new Map<ListKind, number>();
  /** The lists that it has drawn from since they were culled. */
  readonly #due = new Map<Depot, Map<ListKind, List>>();

  constructor(pass: Pass) {
    this.pass = pass;
  }

  get hasOcclusion(): boolean {
    return this.#turns.has('occluded');
  }

  serves({ camera, sight, shadow }: Pass): boolean {
    const own = this.pass;
    const isSameUse = camera === own.camera && shadow?.margin === own.shadow?.margin;
    return isSameUse && isSameSight(sight, own.sight);
  }

  /** `shots` are all those of the submit. */
  listOf(depot: Depot, kind: ListKind, shots: readonly Shot[]): List {
    let lists = this.#due.get(depot);
    if (!lists) this.#due.set(depot, (lists = new Map()));
    let list = lists.get(kind);
    if (list) return list;
    const { camera } = this.pass;
    if (!this.#turns.has(kind)) {
      const before = shots.filter((shot) => shot.pass.camera === camera && shot.#turns.has(kind));
      this.#turns.set(kind, before.length);
    }
    lists.set(kind, (list = depot.lists.get(kind, camera, this.#turns.get(kind))));
    return list;
  }

  lateListOf(depot: Depot): List | undefined {
    if (!this.hasOcclusion) return undefined;
    return depot.lists.get('occluded', this.pass.camera, this.#turns.get('occluded'));
  }

  /**
   * Adds what to cull for its draws from a depot, which are then no longer due. Requests are kept by view,
   * since several shadows may ask for the list that leads their LODs.
   */
  takeRequests(depot: Depot, margin: number, requests: Map<View, CullRequest>): void {
    const due = this.#due.get(depot);
    if (!due) return;
    this.#due.delete(depot);
    const { camera, sight, shadow } = this.pass;
    const { origin } = depot.pool;
    const lens = lensOf(sight, origin);
    const lodLens =
      shadow && depot.lists.style.measure !== 'none' ? lensOf(shadow.served, origin) : lens;
    const wide = marginOf(this.pass, lens, margin);
    for (const kind of due.keys()) {
      const turn = this.#turns.get(kind);
      for (const request of depot.lists.requests(kind, camera, lens, lodLens, wide, turn))
        requests.set(request.view, request);
    }
  }
}
