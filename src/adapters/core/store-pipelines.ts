import type { Culler, ViewOptions } from '../../index.js';
import { compilePlacing, isPlacingCompiled, type PlacingShader } from './driven-ranges.js';
import type { Use } from './view-cache.js';

interface PipelineOwner {
  readonly device: GPUDevice;
  readonly culler: Culler;
  readonly views: { optionsFor(use: Use): ViewOptions[] };
  readonly placing?: PlacingShader;
  failure?: Error;
}

/** The compute pipelines of one store. No frame waits for them: the engine draws until they are there. */
export class StorePipelines {
  readonly #owner: PipelineOwner;
  readonly #compiled = new Set<Use>();
  readonly #pending = new Map<Use, Promise<void>>();

  constructor(owner: PipelineOwner) {
    this.#owner = owner;
  }

  /** Its meshes or its capacity have changed, and so may the pipelines. */
  noteChange(): void {
    this.#compiled.clear();
  }

  /** Begins to compile those that are missing. */
  areReady(use: Use): boolean {
    if (this.#compiled.has(use)) return true;
    if (this.#pending.has(use) || this.#owner.failure) return false;
    const { device, culler, views, placing } = this.#owner;
    const all = views.optionsFor(use);
    const canPlace = !placing || isPlacingCompiled(device, placing);
    if (canPlace && all.every((options) => culler.isCompiled(options))) {
      this.#compiled.add(use);
      return true;
    }
    const compiles: Promise<unknown>[] = all.map((options) => culler.compile(options));
    if (placing) compiles.push(compilePlacing(device, placing));
    const ended = Promise.all(compiles).then(
      () => {},
      (error: Error) => void (this.#owner.failure ??= error),
    );
    this.#pending.set(
      use,
      ended.finally(() => this.#pending.delete(use)),
    );
    return false;
  }

  /** Resolves once they have been compiled, or the store has a `failure`. Nothing if they are there already. */
  waitFor(uses: readonly Use[]): Promise<unknown> | undefined {
    const missing = uses.filter((use) => !this.areReady(use));
    const pending = missing.flatMap((use) => this.#pending.get(use) ?? []);
    return pending.length > 0 ? Promise.all(pending) : undefined;
  }
}
