import { CullError } from '../../errors.js';
import type { Subject } from '../../gpu/readback/jobs.js';
import { checkRequestOptions } from '../../gpu/readback/requests.js';
import type { RequestOptions } from '../../gpu/readback/types.js';
import { indexListBytes, recordCompaction } from '../../gpu/primitives/compact.js';
import type { Shared } from '../shared.js';
import type { Draw, View, ViewStats } from '../types.js';
import { recordMarks } from './mark-drawn.js';
import { COUNTERS_BYTES, decodeStats, STATS_BYTES, TIMES_OFFSET } from './stats.js';
import type { ViewState } from './view-state.js';

const NO_DRAWS: readonly Draw[] = Object.freeze([]);

/** The public face of a view. */
export class CullerView implements View {
  readonly #shared: Shared;
  readonly #state: ViewState;
  readonly #onDestroy: () => void;

  constructor(shared: Shared, state: ViewState, onDestroy: () => void) {
    this.#shared = shared;
    this.#state = state;
    this.#onDestroy = onDestroy;
  }

  get draws(): readonly Draw[] {
    return this.#state.buffers.list.draws;
  }

  get lateDraws(): readonly Draw[] {
    return this.#state.lateList?.draws ?? NO_DRAWS;
  }

  get drawsVersion(): number {
    return this.#shared.drawsVersion + this.#state.versionLead;
  }

  get frame(): number {
    return this.#state.frame;
  }

  readVisible(options: RequestOptions = {}): Promise<Uint32Array<ArrayBuffer>> {
    this.#checkReadable(options);
    const { scheduler } = this.#shared;
    const { culled } = this.#state;
    const { sizes, guess, lists } = culled;
    const { capacity } = sizes;
    return scheduler.read(
      {
        subjects: this.#subjects(),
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
    const { scheduler, timer } = this.#shared;
    const { culled, times, lateTimes, settings } = this.#state;
    const { state, sizes } = culled;
    return scheduler.read(
      {
        subjects: this.#subjects(),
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
    this.#onDestroy();
  }

  #subjects(): Subject[] {
    const { allocation, culled } = this.#state;
    const { instances, meshes } = this.#shared.scene.slots;
    // A failed buffer also fails the edits, so it comes first: it is the cause.
    const parts = [instances, meshes, this.#shared, { allocation }, culled];
    const table = culled.list.layout.hasMeshlets && this.#shared.meshletTable.allocation;
    return [...parts.map((part) => part.allocation), ...(table ? [table] : [])];
  }

  #checkReadable(options: RequestOptions): void {
    checkRequestOptions(options);
    if (this.#state.destroyed)
      throw new CullError('destroyed', 'the view was destroyed; create another');
  }
}
