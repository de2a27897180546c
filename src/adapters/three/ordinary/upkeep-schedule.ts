import { CullError } from '../../../index.js';
import { SWEEP_FRAMES } from '../../core/mesh-registry.js';
import { failureOf, type Refusal } from '../../core/refusals.js';
import { runInSlices } from '../../../slices.js';
import type * as Merging from './merging.js';
import { MANY_CHANGES, type SceneMirror } from './scene-mirror.js';
import type { Upkeep, UpkeepHost } from './upkeep.js';

/** The least pause after a run: in milliseconds, and as a multiple of what a run takes that merges nothing. */
const SOON = { milliseconds: 100, runs: 4 };
const IN_TIME = { milliseconds: 1000, runs: 50 };
const FIRST_RETRY_MILLISECONDS = 2000;

/** Runs the upkeep between frames, often enough to follow a scene and seldom enough to cost it nothing. */
export class UpkeepSchedule {
  /** The first run loads the one and makes the other. */
  merging?: typeof Merging;
  upkeep?: Upkeep;
  /** Why nothing is merged for now. */
  failure?: Refusal;
  readonly #host: UpkeepHost;
  readonly #mirror: SceneMirror;
  #running?: Promise<void>;
  /** A run that is told to stop does so before its next slice. */
  #stops = 0;
  #endedAt = -Infinity;
  #runMilliseconds = 0;
  #frames = 0;
  #failures = 0;
  #lostDevice?: CullError;
  #hasWarned = false;

  constructor(host: UpkeepHost) {
    this.#host = host;
    this.#mirror = host.mirror;
  }

  get isRunning(): boolean {
    return this.#running !== undefined;
  }

  /** Call it when no draw is recorded. */
  endFrame(): void {
    this.#frames++;
    const failure = this.upkeep?.merger?.store.failure;
    if (failure) this.#fail(failure);
    if (!this.#running && !this.#lostDevice && this.#isDue()) void this.#start(false);
  }

  /** For a scene that is no longer rendered, and so only to free what has left it. */
  sweep(): void {
    if (!this.#running && this.upkeep?.merger) void this.#start(false);
  }

  /** Resolves after a thorough run that has begun since the call, and has had its LODs, or once `isOver`. */
  async ready(isOver: () => boolean): Promise<void> {
    let hasWaitedForLods = false;
    for (let stops = -1; stops !== this.#stops && !isOver();) {
      while (this.#running) await this.#running;
      if (this.#lostDevice || isOver()) break;
      stops = this.#stops;
      await this.#start(true);
      if (this.failure) break;
      if (!hasWaitedForLods && stops === this.#stops && this.upkeep?.refiner.isBehind) {
        await this.upkeep.refiner.jobs.settled();
        hasWaitedForLods = true;
        stops = -1;
      }
    }
    if (this.#lostDevice) throw this.#lostDevice;
  }

  /** Call it when no draw is recorded. */
  dropAll(): void {
    this.#stops++;
    this.upkeep?.dropAll();
    this.#mirror.changes = MANY_CHANGES;
  }

  #fail(error: Error): void {
    this.#stops++;
    this.#failures++;
    this.#endedAt = performance.now();
    this.upkeep?.dropAll();
    if (error instanceof CullError && error.code === 'device-lost') {
      this.#lostDevice = error;
      return;
    }
    this.failure = failureOf(error);
    if (this.#hasWarned) return;
    this.#hasWarned = true;
    console.warn(`webgpu-cull: the ordinary meshes are drawn without merging: ${error.message}`);
  }

  #isDue(): boolean {
    const { changes } = this.#mirror;
    const paused = performance.now() - this.#endedAt;
    if (this.failure) return paused >= FIRST_RETRY_MILLISECONDS * 2 ** (this.#failures - 1);
    // What is removed under a hidden parent shows in no walk.
    if (this.#frames >= SWEEP_FRAMES) return true;
    if (changes === 0 && !this.upkeep?.survey.leftCount) return false;
    const { milliseconds, runs } = changes >= MANY_CHANGES ? SOON : IN_TIME;
    return paused >= Math.max(milliseconds, runs * this.#runMilliseconds);
  }

  #start(isThorough: boolean): Promise<void> {
    this.#running = this.#run(isThorough).finally(() => (this.#running = undefined));
    return this.#running;
  }

  async #run(isThorough: boolean): Promise<void> {
    const stops = this.#stops;
    const before = { merger: this.upkeep?.merger, version: this.upkeep?.merger?.version };
    const isStopped = (): boolean => {
      // The user's code has run since the last slice.
      this.#mirror.epoch++;
      return stops !== this.#stops;
    };
    try {
      this.merging ??= await import('./merging.js');
      this.upkeep ??= new this.merging.Upkeep(this.#host);
      const { upkeep } = this;
      const milliseconds = await runInSlices(upkeep.run(isThorough), isStopped);
      if (stops === this.#stops) this.failure = undefined;
      const hasMerged =
        upkeep.merger !== before.merger || upkeep.merger?.version !== before.version;
      if (!hasMerged && !isThorough) this.#runMilliseconds = milliseconds;
      if (!hasMerged && upkeep.merger) this.#failures = 0;
    } catch (error) {
      if (stops === this.#stops) this.#fail(error as Error);
    }
    this.#frames = 0;
    this.#endedAt = performance.now();
  }
}
