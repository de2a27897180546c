import { CullError } from '../../../index.js';
import { SWEEP_FRAMES } from '../../core/mesh-registry.js';
import { runInSlices, type Steps } from '../../../slices.js';
import { MANY_CHANGES, type SceneMirror } from './scene-mirror.js';
import type { Upkeep } from './upkeep.js';

/** The least pause after a run: in milliseconds, and as a multiple of what a run takes that merges nothing. */
const SOON = { milliseconds: 100, runs: 4 };
const IN_TIME = { milliseconds: 1000, runs: 50 };
const FIRST_RETRY_MILLISECONDS = 2000;

/** Runs the upkeep between frames, often enough to follow a scene and seldom enough to cost it nothing. */
export class UpkeepSchedule {
  readonly #upkeep: Upkeep;
  readonly #mirror: SceneMirror;
  #running?: Promise<void>;
  /** A run that is told to stop does so before its next slice. */
  #stops = 0;
  #endedAt = -Infinity;
  #runMilliseconds = 0;
  #frames = 0;
  #failures = 0;
  #lostDevice?: CullError;

  constructor(upkeep: Upkeep, mirror: SceneMirror) {
    this.#upkeep = upkeep;
    this.#mirror = mirror;
  }

  get isRunning(): boolean {
    return this.#running !== undefined;
  }

  /** Call it when no draw is recorded. */
  endFrame(): void {
    this.#frames++;
    const failure = this.#upkeep.merger?.store.failure;
    if (failure) this.#fail(failure);
    if (!this.#running && !this.#lostDevice && this.#isDue()) void this.#start(false);
  }

  /** For a scene that is no longer rendered, and so only to free what has left it. */
  sweep(): void {
    if (!this.#running && this.#upkeep.merger) void this.#start(false);
  }

  /** Resolves after a thorough run that has begun since the call, and has had its LODs, or once `isOver`. */
  async ready(isOver: () => boolean): Promise<void> {
    let hasWaitedForLods = false;
    for (let stops = -1; stops !== this.#stops && !isOver();) {
      while (this.#running) await this.#running;
      if (this.#lostDevice || isOver()) break;
      stops = this.#stops;
      await this.#start(true);
      if (this.#upkeep.failure) break;
      if (!hasWaitedForLods && stops === this.#stops && this.#upkeep.refiner.isBehind) {
        await this.#upkeep.refiner.jobs.settled();
        hasWaitedForLods = true;
        stops = -1;
      }
    }
    if (this.#lostDevice) throw this.#lostDevice;
  }

  /** Call it when no draw is recorded. */
  dropAll(): void {
    this.#stops++;
    this.#upkeep.dropAll();
    this.#mirror.changes = MANY_CHANGES;
  }

  #fail(error: Error): void {
    this.#stops++;
    this.#failures++;
    this.#endedAt = performance.now();
    if (error instanceof CullError && error.code === 'device-lost') {
      this.#lostDevice = error;
      this.#upkeep.dropAll();
    } else this.#upkeep.fail(error);
  }

  #isDue(): boolean {
    const { failure, survey } = this.#upkeep;
    const { changes } = this.#mirror;
    const paused = performance.now() - this.#endedAt;
    if (failure) return paused >= FIRST_RETRY_MILLISECONDS * 2 ** (this.#failures - 1);
    // What is removed under a hidden parent shows in no walk.
    if (this.#frames >= SWEEP_FRAMES) return true;
    if (changes === 0 && survey.leftCount === 0) return false;
    const { milliseconds, runs } = changes >= MANY_CHANGES ? SOON : IN_TIME;
    return paused >= Math.max(milliseconds, runs * this.#runMilliseconds);
  }

  #start(isThorough: boolean): Promise<void> {
    this.#running = this.#run(isThorough).finally(() => (this.#running = undefined));
    return this.#running;
  }

  async #run(isThorough: boolean): Promise<void> {
    const upkeep = this.#upkeep;
    const stops = this.#stops;
    const before = { merger: upkeep.merger, version: upkeep.merger?.version };
    const isStopped = (): boolean => {
      // The user's code has run since the last slice.
      this.#mirror.epoch++;
      return stops !== this.#stops;
    };
    const steps: Steps = upkeep.run(isThorough);
    try {
      const milliseconds = await runInSlices(steps, isStopped);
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
