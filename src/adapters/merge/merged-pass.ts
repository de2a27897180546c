import type { CullRequest, Draw, View } from '../../index.js';
import { rebase } from '../core/camera.js';
import type { DepthTarget, Pass } from '../core/engine.js';
import { marginOf } from '../core/pass-views.js';
import { RepeatedDraws } from '../core/repeated-draws.js';
import type { CachedView } from '../core/view-cache.js';
import { type MergedStore, WORLD_ORIGIN } from './merged-store.js';
import type { Segment } from './segment.js';

/**
 * Each render of a frame has a layer of its own, which the meshes that it draws are in. It is in the low half of
 * the mask for those that can be occluded, and in the high half for the others.
 */
export const RENDER_LAYERS = 16;

export const layersOf = (renders: number, canBeOccluded: boolean): number =>
  (canBeOccluded ? renders : renders << RENDER_LAYERS) >>> 0;

/** A native draw, with the segment that says what to bind for it. */
export interface SegmentDraw {
  readonly segment: Segment;
  readonly draw: Draw;
}

type Kind = 'plain' | 'occluded';

/** The views of one render. Its draws are recorded first, and its culls are submitted just ahead of them. */
export class MergedPass {
  isPastLatePhase = false;
  readonly #store: MergedStore;
  readonly #pass: Pass;
  readonly #layer: number;
  readonly #views: Partial<Record<Kind, CachedView>> = {};
  readonly #repeats = new RepeatedDraws();
  readonly #lateRepeats = new RepeatedDraws();
  readonly #occluded: (readonly Segment[])[] = [];
  #plainLayers = 0;
  #depth?: DepthTarget;

  constructor(store: MergedStore, pass: Pass, layer: number) {
    this.#store = store;
    this.#pass = pass;
    this.#layer = layer;
  }

  get awaitsLatePhase(): boolean {
    return this.#depth !== undefined && !this.isPastLatePhase;
  }

  /** The culls to submit after its last draw. A frozen view has no late phase that it would be culled for. */
  get lastCulls(): Kind[] {
    const kinds: Kind[] = this.#plainLayers !== 0 ? ['plain'] : [];
    return this.#pass.frozen && this.#views.occluded ? [...kinds, 'occluded'] : kinds;
  }

  /** With `depth`, the caller promises a late phase, in which it must draw again what `isOccluded`. */
  list(
    segments: readonly Segment[],
    canBeOccluded: boolean,
    depth?: DepthTarget,
  ): { draws: SegmentDraw[]; isOccluded: boolean } {
    const { frozen } = this.#pass;
    const isEarly = depth !== undefined && !this.isPastLatePhase;
    const isKnown = !frozen || frozen.occluded !== undefined;
    const usesHistory =
      isEarly && isKnown && canBeOccluded && this.#store.pipelines.areReady('occlusion');
    const isOccluded = usesHistory && !frozen;
    const kind = usesHistory ? 'occluded' : 'plain';
    // A shadow is submitted before its viewer is culled, so the two share a view and its indices.
    this.#views[kind] ??= this.#store.views.get(kind, this.#user(kind));
    const draws = this.#drawsOf(segments, this.#views[kind], 'early', this.#repeats);
    if (isOccluded) {
      this.#depth = depth;
      this.#occluded.push(segments);
    } else if (!usesHistory) this.#plainLayers |= layersOf(1 << this.#layer, canBeOccluded);
    return { draws, isOccluded };
  }

  cull(kind: Kind): void {
    this.#store.cull([this.#request(kind)]);
    this.#repeats.submitCopies();
  }

  /** Records the late cull, which must run after the early draws. */
  cullLate(encoder: GPUCommandEncoder): void {
    this.isPastLatePhase = true;
    this.#store.cullLate(encoder, { view: this.#views.occluded!.view, ...this.#depth! });
    // The late draws come after this encoder, so their copies are made ahead.
    for (const segments of this.#occluded) this.lateDraws(segments);
    this.#lateRepeats.recordCopies(encoder);
    this.#lateRepeats.rewind();
  }

  lateDraws(segments: readonly Segment[]): SegmentDraw[] {
    return this.#drawsOf(segments, this.#views.occluded!, 'late', this.#lateRepeats);
  }

  /** Together they list what it drew, until another render has used them. */
  get views(): View[] {
    const { plain, occluded } = this.#views;
    const coversAll = (this.#plainLayers & (1 << this.#layer)) !== 0;
    return [plain, coversAll ? undefined : occluded].flatMap((cached) => cached?.view ?? []);
  }

  /** Call it once the draws are submitted. */
  close(): void {
    this.#repeats.destroy();
    this.#lateRepeats.destroy();
  }

  /** A view with occlusion is culled long before its submit, so a nested render cannot share it. */
  #user(kind: Kind): { camera: object; cameraIndex: number; turn: number } {
    const turn = kind === 'occluded' ? Math.min(this.#layer, 1) : 0;
    return { camera: this.#pass.camera, cameraIndex: 0, turn };
  }

  #request(kind: Kind): CullRequest {
    const { state, shadow, frozen } = this.#pass;
    const camera = rebase(state, WORLD_ORIGIN);
    const viewer = shadow?.lookUp ? rebase(shadow.viewerState, WORLD_ORIGIN) : camera;
    const margin = marginOf([], this.#pass, camera);
    const [request] = this.#store.views.requests(
      kind,
      this.#user(kind),
      camera,
      viewer,
      margin,
      shadow?.lookUp,
    );
    const layers = kind === 'plain' ? this.#plainLayers : 1 << this.#layer;
    return { ...request, layers, frozen: frozen !== undefined };
  }

  #drawsOf(
    segments: readonly Segment[],
    view: CachedView,
    phase: 'early' | 'late',
    repeats: RepeatedDraws,
  ): SegmentDraw[] {
    const byMesh = view.draws(phase);
    const draws: SegmentDraw[] = [];
    for (const segment of segments)
      for (const draw of repeats.take(this.#store.device, byMesh[segment.mesh][0]))
        draws.push({ segment, draw });
    return draws;
  }
}
