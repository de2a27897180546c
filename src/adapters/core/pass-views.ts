import type { CullRequest, View } from '../../index.js';
import { isSameCameraState, rebase, type RebasedCamera } from './camera.js';
import type { Pass } from './engine.js';
import type { InstanceStore } from './instance-store.js';
import { RENDERING_ERROR } from './matrices.js';
import type { CachedView, ViewKind, ViewUser } from './view-cache.js';

/** The margin of a cull of these meshes. */
export function marginOf(
  meshes: Iterable<{ readonly margin: number }>,
  { shadow }: Pass,
  camera: RebasedCamera,
): number {
  let greatest = 0;
  for (const { margin } of meshes) greatest = Math.max(greatest, margin);
  const rounding = RENDERING_ERROR * camera.distanceFromOrigin;
  return Math.min(greatest + (shadow?.margin ?? 0) + rounding, 2 ** 40);
}

/** The views of the passes in one submit that see the same, such as a depth prepass and its camera. */
export class PassViews {
  readonly pass: Pass;
  /** Its occlusion has had its late phase, so what it draws from now on is culled by the frustum alone. */
  isPastLatePhase = false;
  readonly cameraIndex: number;
  readonly #users = new Map<ViewKind, ViewUser>();
  /** The views that it has drawn from since they were culled. */
  readonly #due = new Map<InstanceStore, Map<ViewKind, CachedView>>();

  constructor(pass: Pass, cameraIndex: number) {
    this.pass = pass;
    this.cameraIndex = cameraIndex;
  }

  serves(pass: Pass): boolean {
    const own = this.pass;
    const isSameUse =
      pass.camera === own.camera &&
      pass.shadow?.margin === own.shadow?.margin &&
      pass.shadow?.lookUp === own.shadow?.lookUp;
    return isSameUse && isSameCameraState(pass.state, own.state);
  }

  uses(kind: ViewKind): boolean {
    return this.#users.has(kind);
  }

  /** Call it before the first `viewOf` of a kind. */
  takeTurn(kind: ViewKind, turn: number): void {
    this.#users.set(kind, { camera: this.pass.camera, cameraIndex: this.cameraIndex, turn });
  }

  /** Notes that the next cull must have it. */
  viewOf(store: InstanceStore, kind: ViewKind): CachedView {
    let due = this.#due.get(store);
    if (!due) {
      due = new Map();
      this.#due.set(store, due);
    }
    let view = due.get(kind);
    if (!view) {
      view = store.views.get(kind, this.#users.get(kind)!);
      due.set(kind, view);
    }
    return view;
  }

  /**
   * Adds what to cull for its draws from a store, which are then no longer due. Requests are kept by view,
   * since several shadows may ask for the one that chooses their LODs.
   */
  takeRequests(
    store: InstanceStore,
    meshes: Iterable<{ readonly margin: number }>,
    requests: Map<View, CullRequest>,
    only?: ViewKind,
  ): void {
    const due = this.#due.get(store);
    if (!due?.size) return;
    const { state, shadow, frozen } = this.pass;
    const { views, origin } = store;
    const camera = rebase(state, origin);
    const needsViewer = views.key.measure !== 'none' || shadow?.lookUp !== undefined;
    const viewer = shadow && needsViewer ? rebase(shadow.viewerState, origin) : camera;
    const margin = marginOf(meshes, this.pass, camera);
    for (const kind of due.keys()) {
      if (only && kind !== only) continue;
      due.delete(kind);
      for (const request of views.requests(
        kind,
        this.#users.get(kind)!,
        camera,
        viewer,
        margin,
        shadow?.lookUp,
      ))
        requests.set(request.view, frozen ? { ...request, frozen: true } : request);
    }
  }
}
