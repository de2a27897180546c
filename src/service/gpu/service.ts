import type { SchedulerCounters } from '../../gpu/scheduler-types.js';
import { Transients } from '../../gpu/transients.js';
import { Service } from '../service.js';
import type { BoundsRecorder, GpuBoundsService } from '../types.js';
import { createGpuBackend } from './backend.js';
import type { Context } from './context.js';
import { createRecorder } from './recorder.js';
import type { GpuStore } from './store.js';

export class GpuService extends Service<GpuStore> implements GpuBoundsService {
  readonly record: BoundsRecorder;
  readonly #context: Context;
  /** Apart from the scheduler's, whose batches would age the caller's unsubmitted work. */
  readonly #transients: Transients;

  constructor(context: Context) {
    super(createGpuBackend(context));
    this.#context = context;
    this.#transients = new Transients(context.device, { forCaller: true });
    this.record = createRecorder(context, this.sets, this.#transients, this.slips);
  }

  get counters(): SchedulerCounters {
    return this.#context.scheduler.counters;
  }

  override destroy(): void {
    super.destroy();
    this.#transients.clear();
  }
}
