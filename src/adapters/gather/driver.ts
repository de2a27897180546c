import type { CullRequest, LateRequest, View, ViewStats } from '../../index.js';
import type { Crowd } from '../core/crowd.js';
import { lensOf } from '../core/lens.js';
import type { ListKind } from '../core/lists.js';
import { changesPicture, type MeshOptions } from '../core/settings.js';
import { addStats, readStats, StatsQueue } from '../core/stats.js';
import type { Wrappers } from '../core/wrappers.js';
import type { Depot } from './depot.js';
import type { Call, DrawLevel, Engine, Pass } from './engine.js';
import { marginOf, Shot } from './shot.js';
import type { Subject } from './subject.js';
import { byDepot, type Settings, Subjects } from './subjects.js';
import { type Copy, VertexCopier } from './vertex-copier.js';
import { Writes } from './writes.js';

/** Where a camera has drawn its depth. */
export type Depth = Omit<LateRequest, 'view'>;

const greatestMargin = (subjects: readonly { margin: number }[]): number =>
  subjects.reduce((most, { margin }) => Math.max(most, margin), 0);

/**
 * Follows an engine's frames. Draws are recorded first, and their culls are submitted just ahead of
 * them. So only what is drawn is followed, with every write that the engine's own draw would have seen.
 */
export class Driver<Mesh extends object, Options extends MeshOptions> {
  readonly wantsOcclusion: boolean;
  /** While it is `'early'`, the adapter promises to call `runLatePhase`. */
  phase?: 'early' | 'late';
  readonly #engine: Engine<Mesh, Options>;
  readonly #wrappers: Wrappers;
  readonly #writes: Writes;
  readonly #subjects: Subjects<Mesh, Options>;
  readonly #copier: VertexCopier;
  readonly #statsQueue = new StatsQueue();
  #frame = 1;
  #isClosed = false;

  // What the engine has recorded since its last submit.
  #hasScanned = false;
  #shots: Shot[] = [];
  readonly #drawn = new Set<Subject<Mesh, Options>>();
  readonly #awaitingLate = new Map<Depot, Set<View>>();
  #isBetweenPhases = false;

  /** The crowds that each camera has drawn with occlusion in this frame. */
  readonly #occluded = new Map<object, Set<Crowd>>();
  #latest?: { pass?: Pass; occluded?: Set<Crowd> };

  constructor(
    engine: Engine<Mesh, Options>,
    wrappers: Wrappers,
    settings: Settings<Mesh, Options>,
  ) {
    this.#engine = engine;
    this.#wrappers = wrappers;
    this.wantsOcclusion = settings.occlusion;
    this.#writes = new Writes(engine.device, wrappers);
    this.#subjects = new Subjects(engine, this.#writes, settings);
    this.#copier = new VertexCopier(engine.device);
  }

  get awaitsLatePhase(): boolean {
    return this.#awaitingLate.size > 0;
  }

  /**
   * Draws a mesh from a list, and says which kind it was. If it says none, the engine must draw it as it
   * stands. `callOf` gives nothing for a draw that cannot be culled.
   */
  draw(
    mesh: Mesh,
    count: number,
    callOf: () => Call | undefined,
    drawLevel: DrawLevel<Options>,
  ): ListKind | undefined {
    // What has been drawn early must be drawn late too.
    if (this.#isBetweenPhases || (this.#isClosed && this.phase !== 'late')) return undefined;
    const subject = this.#subjects.meet(mesh, count);
    if (!subject) return undefined;
    if (!this.#hasScanned) this.#followNew();
    const call = callOf();
    if (!this.#drawn.has(subject)) subject.follow(call?.instancing, this.#drawn.size === 0);
    const kind =
      call && subject.suits(call) ? this.#drawFromList(subject, call, drawLevel) : undefined;
    if (!call?.pass.shadow) subject[kind ? 'culledIn' : 'leftIn'] = this.#frame;
    return kind;
  }

  /** `flush` has the engine submit what it has recorded, and `redraw` repeats the occluded draws. */
  runLatePhase(depth: Depth, flush: () => void, redraw: () => void): void {
    this.phase = undefined;
    if (!this.awaitsLatePhase) return;
    // So no other cull, which may move instances, comes between the two phases on the GPU.
    flush();
    const { device } = this.#engine;
    const encoder = device.createCommandEncoder({ label: 'webgpu-cull' });
    for (const [{ pool }, views] of this.#awaitingLate)
      pool.culler.cullLate(
        encoder,
        [...views].map((view) => ({ view, ...depth })),
      );
    device.queue.submit([encoder.finish()]);
    this.#awaitingLate.clear();
    this.#isBetweenPhases = false;
    this.phase = 'late';
    try {
      redraw();
    } finally {
      this.phase = undefined;
      for (const shot of this.#shots) shot.isPastLatePhase = shot.hasOcclusion;
    }
  }

  /** Wraps the engine's own submit. */
  submit(proceed: () => void): void {
    this.#cull();
    // The late draws are yet to come, from lists that must stay where they are.
    this.#isBetweenPhases = this.awaitsLatePhase;
    if (!this.#isBetweenPhases) {
      [this.#shots, this.#hasScanned] = [[], false];
      this.#drawn.clear();
    }
    proceed();
    if (this.#isClosed) this.close();
  }

  /** The engine has recorded a compute pass with these buffers, which must run before the next cull. */
  afterCompute(buffers: readonly GPUBuffer[], flush: () => void): void {
    const drawn = buffers.filter(({ usage }) => usage & GPUBufferUsage.VERTEX);
    if (drawn.length > 0) flush();
    for (const buffer of drawn) this.#writes.noteComputed(buffer);
  }

  /** Call it after the frame's last submit. */
  endFrame(): void {
    const pass = this.#engine.mainPass();
    this.#latest = { pass, occluded: pass && this.#occluded.get(pass.camera) };
    this.#occluded.clear();
    this.#subjects.tidy(this.#frame++);
  }

  isCulled(mesh: Mesh): boolean {
    return this.#subjects.find(mesh)?.isCulled === true;
  }

  readStats(): Promise<ViewStats> {
    return this.#statsQueue.run(this, () => this.#readStats());
  }

  /** Ends it as soon as no draw needs its lists. */
  close(): void {
    this.#isClosed = true;
    if (this.#drawn.size === 0) this.destroy();
  }

  destroy(): void {
    this.#isClosed = true;
    this.#latest = undefined;
    this.#wrappers.undo();
    this.#subjects.destroy();
    this.#copier.destroy();
  }

  /** Edits must come before the first draw. A mesh whose options change its picture cannot miss a frame. */
  #followNew(): void {
    this.#hasScanned = true;
    for (const subject of this.#subjects.scan())
      if (subject.isWaiting || changesPicture(subject.options))
        subject.follow(this.#engine.instancingOf(subject.mesh), true);
  }

  #drawFromList(
    subject: Subject<Mesh, Options>,
    call: Call,
    drawLevel: DrawLevel<Options>,
  ): ListKind | undefined {
    const [{ pass, traits, partIndex }, { depot, crowd }] = [call, subject.feed!];
    let shot = this.#shots.findLast((one) => one.pass === pass || one.serves(pass));
    if (!shot) this.#shots.push((shot = new Shot(pass)));
    const { sort, lods } = subject.builtOptions;
    const isOccluded =
      this.phase && traits.canBeOccluded && !sort && !pass.sight.seesAll && !shot.isPastLatePhase;
    const kind = pass.shadow ? 'shadow' : isOccluded ? 'occluded' : 'plain';
    const isLate = this.phase === 'late';
    if (isLate && kind !== 'occluded') return kind;
    const list = isLate
      ? shot.lateListOf(depot)
      : subject.attempt(() => shot.listOf(depot, kind, this.#shots));
    if (!list) return undefined;

    this.#drawn.add(subject);
    if (kind === 'occluded' && !isLate) {
      this.#awaitingLate.set(depot, (this.#awaitingLate.get(depot) ?? new Set()).add(list.view));
      this.#occluded.set(pass.camera, (this.#occluded.get(pass.camera) ?? new Set()).add(crowd));
    }
    const levels = list.draws(isLate)[crowd.meshIds[0]];
    for (let at = 0; at < levels.length; at++) {
      // Coarser LODs are farther away.
      const lod = sort ? levels.length - 1 - at : at;
      const { args, gathered } = levels[lod][partIndex];
      drawLevel(call, lods?.[lod], args, gathered);
    }
    return kind;
  }

  /** One submit for each depot. */
  #cull(): void {
    for (const [depot, subjects] of byDepot(this.#drawn)) {
      try {
        const margin = greatestMargin(subjects);
        const requests = new Map<View, CullRequest>();
        for (const shot of this.#shots) shot.takeRequests(depot, margin, requests);
        if (requests.size > 0)
          depot.pool.submit((encoder) => (this.#flush(encoder, subjects), [...requests.values()]));
      } catch (error) {
        this.#awaitingLate.delete(depot);
        for (const subject of subjects) subject.giveUp(error);
      }
    }
  }

  #flush(encoder: GPUCommandEncoder, subjects: readonly Subject<Mesh, Options>[]): void {
    const copies: Copy[] = [];
    for (const subject of subjects) subject.flush(copies);
    this.#copier.record(encoder, copies);
  }

  async #readStats(): Promise<ViewStats> {
    const [{ pass, occluded } = {}, frame] = [this.#latest, this.#frame - 1];
    if (!pass) return addStats([], frame);
    const { camera, sight } = pass;
    const asked = this.#subjects.scan().filter((subject) => {
      if (!this.#engine.isSeenBy(subject.mesh, camera)) return false;
      if (!this.#drawn.has(subject))
        subject.follow(this.#engine.instancingOf(subject.mesh), this.#drawn.size === 0);
      return subject.isCulled;
    });
    const reads = [...byDepot(asked)].map(([{ pool }, subjects]) => {
      const lens = lensOf(sight, pool.origin);
      const shot = {
        camera,
        frame,
        lens,
        marginOf: () => marginOf(pass, lens, greatestMargin(subjects)),
        wasOccluded: (crowd: Crowd) => occluded?.has(crowd) === true,
      };
      const crowds = subjects.map(({ feed }) => feed!.crowd);
      return readStats(pool, crowds, shot, (encoder) => this.#flush(encoder, subjects));
    });
    return addStats(await Promise.all(reads), frame);
  }
}
