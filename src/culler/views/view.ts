import { CullError } from '../../errors.js';
import type { Dependency } from '../../gpu/readback/jobs.js';
import { checkRequestOptions } from '../../gpu/readback/requests.js';
import type { RequestOptions } from '../../gpu/readback/types.js';
import { indexListBytes, recordCompaction } from '../../gpu/primitives/compact.js';
import type { Draw, View, ViewStats } from '../types.js';
import { recordMarks } from './mark-drawn.js';
import { COUNTERS_BYTES, decodeStats, STATS_BYTES, TIMES_OFFSET } from './stats.js';
import type { ViewState } from './view-state.js';
import type { Scheduler } from '../../gpu/readback/scheduler.js';
import type { MeshletTable } from '../meshlets/table.js';
import type { Scene } from '../scene/scene.js';
import type { Timer } from '../timer.js';

const NO_DRAWS: readonly Draw[] = Object.freeze([]);

/** What a view's reads need of its culler. */
export interface ViewOwner {
  readonly scene: Scene;
  readonly meshletTable: MeshletTable;
  readonly scheduler: Scheduler;
  readonly timer?: Timer;
  onDestroy(): void;
}

/** The public face of a view. */
export class CullerView implements View {
  readonly #state: ViewState;
  readonly #owner: ViewOwner;

  constructor(state: ViewState, owner: ViewOwner) {
    this.#state = state;
    this.#owner = owner;
  }

  get draws(): readonly Draw[] {
    return this.#state.buffers.list.draws;
  }

  get lateDraws(): readonly Draw[] {
    return this.#state.lateList?.draws ?? NO_DRAWS;
  }

  get drawsVersion(): number {
    return this.#state.drawsVersion;
  }

  get frame(): number {
    return this.#state.frame;
  }

  readVisible(options: RequestOptions = {}): Promise<Uint32Array<ArrayBuffer>> {
    this.#checkReadable(options);
    const { scheduler } = this.#owner;
    const { culled } = this.#state;
    const { sizes, guess, lists } = culled;
    const { capacity } = sizes;
    return scheduler.read(
      {
        dependencies: this.#dependencies(),
        input: undefined,
        bytes: indexListBytes(capacity),
        prefix: guess.prefix(),
        record: (recording, _, output) =>
          recordCompaction(recording, capacity, output, (bits) => {
            recording.clear(bits);
            for (const list of lists) recordMarks(recording, culled, list, bits);
          }),
        decode: (bytes) => new Uint32Array(bytes.slice(4)),
      },
      options,
    );
  }

  readStats(options: RequestOptions = {}): Promise<ViewStats> {
    this.#checkReadable(options);
    const { scheduler, timer } = this.#owner;
    const { culled, times, lateTimes, settings } = this.#state;
    const { state, sizes } = culled;
    return scheduler.read(
      {
        dependencies: this.#dependencies(),
        input: undefined,
        bytes: STATS_BYTES,
        record: (recording, _, { buffer, offset }) => {
          recording.copy({ ...state, size: COUNTERS_BYTES }, buffer, offset);
          if (!timer?.writes) return;
          recording.copy(times, buffer, offset + TIMES_OFFSET);
          recording.copy(lateTimes, buffer, offset + TIMES_OFFSET + times.size);
        },
        decode: (bytes) =>
          decodeStats(bytes, sizes.lodCount, {
            timed: timer?.writes !== undefined,
            meshlets: settings.output === 'meshlets',
          }),
      },
      options,
    );
  }

  destroy(): void {
    if (this.#state.destroyed) return;
    this.#state.destroy();
    this.#owner.onDestroy();
  }

  #dependencies(): Dependency[] {
    const { allocation, culled, alsoCulled } = this.#state;
    const { scene, meshletTable } = this.#owner;
    const { instanceBuffers, meshBuffers } = scene.bindings;
    // A failed buffer also fails the edits, so it comes first: it is the cause.
    const parts = [instanceBuffers, meshBuffers, scene, { allocation }, culled];
    const table = culled.list.layout.hasMeshlets && meshletTable.allocation;
    return [...parts.map((part) => part.allocation), ...(table ? [table] : []), ...alsoCulled];
  }

  #checkReadable(options: RequestOptions): void {
    checkRequestOptions(options);
    if (this.#state.destroyed)
      throw new CullError('destroyed', 'the view was destroyed; create another');
  }
}
