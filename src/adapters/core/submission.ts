import type { CullRequest, Draw, View } from '../../index.js';
import type { DepthTarget, EngineTypes, Pass } from './engine.js';
import type { InstanceStore } from './instance-store.js';
import type { MeshProxy } from './mesh-proxy.js';
import { PassViews } from './pass-views.js';
import { RepeatedDraws } from './repeated-draws.js';
import type { CachedView, ViewKind } from './view-cache.js';

/** A draw of the engine's that a view can stand for. */
export interface AcceptedDraw<Types extends EngineTypes> {
  readonly proxy: MeshProxy<Types>;
  readonly call: Types['call'];
  readonly part: number;
}

/** What to draw in its place. */
export interface ListedDraw {
  readonly draws: readonly Draw[];
  /** It must be drawn again in the late phase. */
  readonly isOccluded: boolean;
}

/** The draws with occlusion of one pass. */
interface EarlyPhase<Types extends EngineTypes> {
  readonly pass: Pass;
  readonly depth: DepthTarget;
  readonly views: Map<MeshProxy<Types>, CachedView>;
  readonly listed: AcceptedDraw<Types>[];
  isCulled: boolean;
}

/**
 * The draws that an engine will submit together. They are recorded first, and their culls are submitted
 * just ahead of them. So only what is drawn is culled, with every edit that the engine's own draw would show.
 */
export class Submission<Types extends EngineTypes> {
  readonly #outer?: Submission<Types>;
  readonly #passes: PassViews[] = [];
  readonly #drawn = new Map<InstanceStore, Set<MeshProxy<Types>>>();
  readonly #repeats = new RepeatedDraws();
  readonly #lateRepeats = new RepeatedDraws();
  #early?: EarlyPhase<Types>;
  /** The views of the last early phase, once its late cull is recorded. */
  #lateViews?: ReadonlyMap<MeshProxy<Types>, CachedView>;

  /** `outer` is still being recorded, and is submitted later. */
  constructor(outer?: Submission<Types>) {
    this.#outer = outer;
  }

  get hasDraws(): boolean {
    return this.#drawn.size > 0;
  }

  get awaitsLatePhase(): boolean {
    return this.#early !== undefined;
  }

  /** Another cull now could move instances under the late phase. */
  get isBetweenPhases(): boolean {
    return this.#early?.isCulled === true;
  }

  /** With `depth`, the caller promises a late phase. Gives nothing if the engine must draw after all. */
  list({ proxy, call, part }: AcceptedDraw<Types>, depth?: DepthTarget): ListedDraw | undefined {
    const { pass, traits, lod } = call;
    const { store } = proxy.placement!;
    const passViews = this.#viewsOf(pass);
    const canOcclude = traits.canBeOccluded && !proxy.options.sort && !pass.state.seesAll;
    const isEarly = !pass.shadow && depth !== undefined && !passViews.isPastLatePhase;
    const isKnown = !pass.frozen || pass.frozen.occluded?.has(proxy.placement!) === true;
    const usesHistory = isEarly && isKnown && canOcclude && store.pipelines.areReady('occlusion');
    const isOccluded = usesHistory && !pass.frozen;
    const kind = pass.shadow ? 'shadow' : usesHistory ? 'occluded' : 'plain';
    if (!passViews.uses(kind)) passViews.takeTurn(kind, this.#countUsers(kind, pass.camera));
    let view: CachedView;
    try {
      view = passViews.viewOf(store, kind);
    } catch (error) {
      proxy.giveUp(error);
      return undefined;
    }
    this.#note(store, proxy);
    if (isOccluded) {
      this.#early ??= { pass, depth, views: new Map(), listed: [], isCulled: false };
      this.#early.views.set(proxy, view);
      this.#early.listed.push({ proxy, call, part });
    }
    const draws = this.#repeats.take(store.device, proxy.drawsIn(view, 'early', part, lod));
    return { draws, isOccluded };
  }

  /** Submits the culls that are due, one for each store. */
  cull(only?: ViewKind): void {
    if (this.#early) this.#early.isCulled = true;
    for (const [store, proxies] of this.#drawn) {
      try {
        const requests = new Map<View, CullRequest>();
        for (const pass of this.#passes) pass.takeRequests(store, proxies, requests, only);
        if (requests.size > 0) store.cull(proxies, [...requests.values()]);
      } catch (error) {
        for (const proxy of proxies) proxy.giveUp(error);
      }
    }
    this.#repeats.submitCopies();
  }

  /** Records the late cull, which must run after the early draws. Returns whose it is. */
  cullLate(encoder: GPUCommandEncoder): { pass: Pass; proxies: Iterable<MeshProxy<Types>> } {
    const { pass, depth, views, listed } = this.#early!;
    this.#early = undefined;
    this.#lateViews = views;
    for (const one of this.#passes) one.isPastLatePhase = one.uses('occluded');
    for (const [store, proxies] of this.#drawn) {
      const own = new Set<View>();
      for (const proxy of proxies)
        if (views.has(proxy) && !proxy.hasFailed) own.add(views.get(proxy)!.view);
      const requests = Array.from(own, (view) => ({ view, ...depth }));
      try {
        if (requests.length > 0) store.cullLate(encoder, requests);
      } catch (error) {
        for (const proxy of proxies) proxy.giveUp(error);
      }
    }
    // The late draws come after this encoder, so their copies are made ahead.
    for (const draw of listed) this.lateDraws(draw);
    this.#lateRepeats.recordCopies(encoder);
    this.#lateRepeats.rewind();
    return { pass, proxies: views.keys() };
  }

  /** What has newly appeared of a draw that was listed as occluded. */
  lateDraws({ proxy, call, part }: AcceptedDraw<Types>): readonly Draw[] {
    const draws = proxy.drawsIn(this.#lateViews!.get(proxy)!, 'late', part, call.lod);
    return this.#lateRepeats.take(proxy.placement!.store.device, draws);
  }

  close(): void {
    this.#repeats.destroy();
    this.#lateRepeats.destroy();
    for (const proxies of this.#drawn.values())
      for (const proxy of proxies) proxy.openSubmissions--;
  }

  #note(store: InstanceStore, proxy: MeshProxy<Types>): void {
    let proxies = this.#drawn.get(store);
    if (!proxies) {
      proxies = new Set();
      this.#drawn.set(store, proxies);
    }
    const { size } = proxies;
    if (proxies.add(proxy).size > size) proxy.openSubmissions++;
  }

  #viewsOf(pass: Pass): PassViews {
    const last = this.#passes.at(-1);
    const known = last?.pass === pass ? last : this.#passes.findLast((one) => one.serves(pass));
    if (known) return known;
    const sibling = this.#passes.find((one) => one.pass.camera === pass.camera);
    const cameraIndex = sibling?.cameraIndex ?? this.#passes.length;
    const views = new PassViews(pass, cameraIndex);
    this.#passes.push(views);
    return views;
  }

  /** A view with occlusion may be culled long before its submit, so a nested render cannot share it. */
  #countUsers(kind: ViewKind, camera: object): number {
    const own = this.#passes.filter((one) => one.pass.camera === camera && one.uses(kind)).length;
    const outer = kind === 'occluded' ? this.#outer : undefined;
    return own + (outer ? outer.#countUsers(kind, camera) : 0);
  }
}
