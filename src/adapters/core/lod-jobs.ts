import type { AutoLods, LodChain, LodGeometry } from '../../lods/types.js';

/** With fewer triangles, a LOD costs more than it saves. */
export const LEAST_TRIANGLES = 16;

const warned = new WeakSet<AutoLods>();

export class LodJob extends AbortController {
  /** Set if it has failed. */
  failedWith?: AutoLods;

  /** Whether to begin again, with this. */
  isInVain(lods: AutoLods): boolean {
    return this.signal.aborted || (this.failedWith !== undefined && this.failedWith !== lods);
  }
}

/** The geometries that are being simplified. One that fails keeps its own triangles. */
export class LodJobs {
  readonly #pending = new Map<LodJob, Promise<void>>();

  /** `use` is not called once the result has been aborted. */
  start(
    lods: AutoLods,
    geometry: LodGeometry,
    use: (chain: LodChain, signal: AbortSignal) => unknown,
  ): LodJob {
    const job = new LodJob();
    const { signal } = job;
    const run = async (): Promise<void> => {
      const chain = await lods.simplify(geometry, { signal });
      if (!signal.aborted && chain.lods.length > 1) await use(chain, signal);
    };
    const fail = ({ message }: Error): void => {
      job.failedWith = lods;
      if (signal.aborted || warned.has(lods)) return;
      warned.add(lods);
      console.warn(`webgpu-cull: a geometry is drawn without LODs: ${message}`);
    };
    const ended = run().catch(fail);
    this.#pending.set(
      job,
      ended.finally(() => this.#pending.delete(job)),
    );
    return job;
  }

  abortAll(): void {
    for (const job of this.#pending.keys()) job.abort();
  }

  get isBusy(): boolean {
    return this.#pending.size > 0;
  }

  /** Resolves once those that have been started so far have ended. */
  async settled(): Promise<void> {
    await Promise.all(this.#pending.values());
  }
}
