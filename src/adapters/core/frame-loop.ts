import type { ViewStats } from '../../index.js';
import type { Engine, EngineTypes, MeshVisitor, Pass } from './engine.js';
import { type CameraFrame, Freeze } from './freeze.js';
import type { Placement } from './instance-store.js';
import { warnOfEngine } from './member-table.js';
import type { MeshProxy } from './mesh-proxy.js';
import { MeshRegistry, type RegisteredMesh } from './mesh-registry.js';
import type { Settings } from './options.js';
import type { Patches } from './patches.js';
import { FEW_INSTANCES, NO_WEBGPU, type Refusal, SWITCHED_OFF } from './refusals.js';
import { isWanted } from './rules.js';
import { addUp, NO_STATS, readStats, StatsQueue } from './stats.js';
import { type AcceptedDraw, Submission } from './submission.js';
import type { Use } from './view-cache.js';

/** The latest frame that a camera rendered, which `isCulled` and `readStats` tell of. */
interface EndedFrame {
  readonly number: number;
  readonly mainPass: Pass;
  readonly occluded?: WeakSet<Placement>;
}

/**
 * Follows the frames of one scene, in any engine. For each submit the engine's hooks call `begin` and
 * `scan`, then `accept` for each draw, and at last `end`. They call `endFrame` after a frame's last submit.
 */
export class FrameLoop<Types extends EngineTypes> {
  /** The engine has turned out to differ inside. */
  hasGivenUp = false;
  readonly #engine: Engine<Types>;
  readonly #settings: Settings<Types['mesh'], Types['lod']>;
  readonly #patches: Patches;
  readonly #registry: MeshRegistry<Types>;
  readonly #statsQueue = new StatsQueue();
  /** From the outermost to the innermost. */
  readonly #open: Submission<Types>[] = [];
  /** By camera: its part of this frame, and of the last one that it drew. Frozen passes are in neither. */
  readonly #cameraFrames = new Map<object, CameraFrame>();
  readonly #lastFrames = new WeakMap<object, CameraFrame>();
  #frame = 1;
  #ended?: EndedFrame;
  #freeze?: Freeze;
  #isClosed = false;

  /** It undoes `patches` when it is destroyed. */
  constructor(
    engine: Engine<Types>,
    settings: Settings<Types['mesh'], Types['lod']>,
    patches: Patches,
  ) {
    this.#engine = engine;
    this.#settings = settings;
    this.#patches = patches;
    this.#registry = new MeshRegistry(engine, settings, this.#open);
  }

  get options(): Settings<Types['mesh'], Types['lod']>['options'] {
    return this.#settings.options;
  }

  /** Runs a step of ours inside the engine's frame. If that fails, it gives nothing, and the engine draws alone. */
  guard<Result>(run: () => Result): Result | undefined {
    try {
      return run();
    } catch (error) {
      if (!this.hasGivenUp) warnOfEngine(error);
      this.hasGivenUp = true;
      this.close();
      return undefined;
    }
  }

  begin(): Submission<Types> {
    const submission = new Submission(this.#open.at(-1));
    this.#open.push(submission);
    return submission;
  }

  /** Call it before a submission's first draw, since new meshes move draws. */
  scan(): void {
    if (!this.#isClosed) this.guard(() => this.#registry.scan(this.#frame));
  }

  /** The same, for an engine that walks its scene anyway. `walk` is the engine's work, so its errors are too. */
  scanDuring(walk: (visit: MeshVisitor<Types['mesh']>) => void): void {
    const registry = this.#registry;
    const step = (run: () => void): void => {
      if (!this.#isClosed) this.guard(run);
    };
    step(() => registry.beginScan(this.#frame));
    walk((mesh, count) => step(() => registry.visit(mesh, count)));
    step(() => registry.endScan());
  }

  /** For a mesh that is being drawn, which the scan may have missed: a hook can switch it on. */
  meet(mesh: Types['mesh'], instanceCount: number): void {
    if (this.#isClosed || this.#registry.get(mesh)) return;
    this.guard(() => this.#registry.admit(mesh, instanceCount));
  }

  /** Each is as it was when its mesh was last drawn. */
  proxies(): MeshProxy<Types>[] {
    return this.#isClosed ? [] : this.#registry.all();
  }

  wantsLods(mesh: Types['mesh']): boolean {
    return Boolean(this.#registry.get(mesh)?.wantedOptions.lods);
  }

  /** The proxy of a mesh that can be culled now. */
  prepare(mesh: Types['mesh']): MeshProxy<Types> | undefined {
    const proxy = this.#isClosed ? undefined : this.#registry.get(mesh);
    if (proxy && !this.#registry.isSynced(proxy)) this.guard(() => this.#registry.sync(proxy));
    return proxy?.isReady && !proxy.placement!.store.failure ? proxy : undefined;
  }

  /** Gives nothing if the engine must make the draw as it stands. So does `callOf`, which is called only for a mesh of ours. */
  accept(
    submission: Submission<Types>,
    mesh: Types['mesh'],
    callOf: () => Types['call'] | undefined,
  ): AcceptedDraw<Types> | undefined {
    const proxy = this.#isClosed ? undefined : this.#registry.get(mesh);
    if (!proxy || submission.isBetweenPhases) return undefined;
    const call = callOf();
    if (!this.#registry.isSynced(proxy)) this.#registry.sync(proxy, call);
    const part = call ? this.#partOf(proxy, call) : -1;
    const isCulled = part >= 0 && proxy.allows(call!);
    if (!call?.pass.shadow) proxy.noteDraw(this.#frame, isCulled);
    if (!isCulled) return undefined;
    return {
      proxy,
      call: this.#freeze ? { ...call!, pass: this.passFor(call!.pass) } : call!,
      part,
    };
  }

  /** What to cull for, when the engine draws this pass. */
  passFor(pass: Pass): Pass {
    return this.#freeze?.passFor(pass) ?? pass;
  }

  freeze(camera: Types['camera'] | null): void {
    const freeze = camera ? new Freeze(() => this.#engine.passOf(camera)) : undefined;
    const last = freeze && this.#lastFrames.get(freeze.camera);
    if (last) freeze.noteFrame(last, true);
    this.#freeze = freeze;
    this.#holdFrozenViews();
  }

  /** Records the late cull of a submission that awaits it. */
  cullLate(submission: Submission<Types>, encoder: GPUCommandEncoder): void {
    const { pass, proxies } = submission.cullLate(encoder);
    const { occluded } = this.#cameraFrameOf(pass);
    for (const proxy of proxies) occluded.add(proxy.placement!);
  }

  /** Call it once the engine has submitted the innermost submission, or has abandoned it. */
  end(): void {
    this.#open.pop()!.close();
    if (this.#isClosed) this.close();
  }

  /** `mainPass` is the camera that the stats tell of. Without one the frame only counts as time gone by. */
  endFrame(mainPass: Pass | undefined): void {
    if (this.#isClosed) return;
    if (mainPass) this.#noteEnded(this.passFor(mainPass));
    for (const [camera, frame] of this.#cameraFrames) {
      this.#lastFrames.set(camera, frame);
      this.#freeze?.noteFrame(frame, false);
    }
    if (this.#freeze) this.#holdFrozenViews();
    this.#cameraFrames.clear();
    if (this.#open.length === 0) this.guard(() => this.#registry.endFrame());
  }

  /** For a scene that has no frames, in which meshes that have left it would be found out. */
  sweep(): void {
    this.guard(() => {
      this.#engine.ordinary.sweep?.();
      this.#registry.sweep();
      this.#registry.collect();
    });
  }

  /** Frees what a mesh holds, or what all do, as soon as no render is under way. */
  dismiss(mesh?: Types['mesh']): void {
    if (mesh) this.#registry.dismiss(mesh);
    else this.#registry.dismissAll();
    if (this.#open.length === 0) this.guard(() => this.#registry.collect());
  }

  isCulled(mesh: Types['mesh']): boolean {
    if (!this.#scanEnded()) return false;
    return this.prepare(mesh)?.isCulled ?? this.#engine.ordinary.isCulled?.(mesh) ?? false;
  }

  async ready(): Promise<void> {
    const engine = this.#engine;
    if (this.#isClosed || (await engine.whenConnected?.()) === false || this.#isClosed) return;
    await Promise.all([engine.ordinary.ready?.(), this.#readyInstances()]);
  }

  /** Places the meshes with instances, and resolves once their pipelines are compiled. */
  async compile(): Promise<void> {
    const uses: Use[] = this.options.occlusion
      ? ['frames', 'occlusion', 'stats']
      : ['frames', 'stats'];
    const registry = this.#registry;
    const loading = registry.waitForCuller();
    if (loading) await loading;
    if (!this.#isClosed) this.guard(() => registry.scanAll(this.#frame));
    // One that was under way may be for meshes as they were before.
    for (let round = 0; round < 2 && !this.#isClosed; round++)
      await this.guard(() => registry.waitForPipelines(uses));
  }

  noteOptions(mesh: Types['mesh']): void {
    this.#engine.ordinary.noteOptions?.(mesh);
  }

  /** Gives what says why a mesh is left to the engine, as things are now. */
  refusals(): (mesh: Types['mesh']) => Refusal | undefined {
    const counts = new Map<Types['mesh'], number>();
    const hasFrame = this.#scanEnded();
    if (!this.#isClosed)
      this.guard(() => this.#engine.eachMesh((mesh, count) => counts.set(mesh, count)));
    return (mesh) => {
      if (this.#isClosed) return NO_WEBGPU;
      const count = counts.get(mesh);
      if (count === undefined) return this.#engine.ordinary.refusalOf(mesh);
      const proxy = hasFrame ? this.#registry.get(mesh) : undefined;
      if (proxy) return this.prepare(mesh)?.isCulled ? undefined : proxy.refusal;
      const options = this.#registry.optionsOf(mesh);
      if (isWanted(this.options, options, count >= this.options.minInstances)) return undefined;
      return options.enabled === false ? SWITCHED_OFF : FEW_INSTANCES;
    };
  }

  readStats(): Promise<ViewStats> {
    return this.#statsQueue.run(() => this.#readStats());
  }

  /** Ends it as soon as no draw needs its views. */
  close(): void {
    this.#isClosed = true;
    if (this.#open.length === 0) this.destroy();
  }

  destroy(): void {
    this.#isClosed = true;
    this.#ended = undefined;
    this.#freeze = undefined;
    this.#cameraFrames.clear();
    this.#patches.undo();
    this.#registry.dismissAll();
    this.#registry.collect();
  }

  #cameraFrameOf(pass: Pass): CameraFrame {
    const frame = this.#cameraFrames.get(pass.camera) ?? { pass, occluded: new WeakSet() };
    this.#cameraFrames.set(pass.camera, frame);
    return frame;
  }

  #noteEnded(mainPass: Pass): void {
    const { occluded } = mainPass.frozen ?? this.#cameraFrameOf(mainPass);
    this.#ended = { number: this.#frame++, mainPass, occluded };
  }

  #holdFrozenViews(): void {
    for (const { placement } of this.proxies()) placement?.store.views.hold(this.#freeze?.camera);
  }

  /** LODs change a mesh's pipelines. */
  async #readyInstances(): Promise<void> {
    await this.compile();
    await this.#registry.waitForLods();
    if (this.options.lods) await this.compile();
  }

  #partOf(proxy: RegisteredMesh<Types>, call: Types['call']): number {
    if (!proxy.isReady) return -1;
    const part = proxy.source.partOf(call);
    if (part >= 0) return part;
    // A hook may have changed the mesh since it was synced.
    this.#registry.sync(proxy, call);
    return proxy.isReady ? proxy.source.partOf(call) : -1;
  }

  /** Says whether there is a frame to tell of. One that drew none of the meshes may have had no scan. */
  #scanEnded(): boolean {
    const frame = this.#ended?.number;
    if (frame === undefined || this.#isClosed) return false;
    if (this.#registry.scannedFrame < frame) this.guard(() => this.#registry.scan(frame));
    return !this.#isClosed;
  }

  async #readStats(): Promise<ViewStats> {
    if (!this.#scanEnded()) return NO_STATS;
    const compiled = this.guard(() => this.#registry.waitForPipelines(['stats']));
    if (compiled) return compiled.then(() => this.#readStats());
    const { number, mainPass, occluded } = this.#ended!;
    const isSeen = ({ mesh }: MeshProxy<Types>): boolean =>
      this.prepare(mesh)?.isCulled === true && this.#engine.isSeenBy(mesh, mainPass.camera);
    const seen = this.guard(() => this.#registry.all().filter(isSeen)) ?? [];
    const reads = [
      readStats(seen, mainPass, occluded),
      this.#engine.ordinary.readStats?.() ?? Promise.resolve(NO_STATS),
    ];
    return { ...addUp(await Promise.all(reads)), frame: number };
  }
}
