import type { SchedulerCounters } from '../../gpu/readback/types.js';
import { Service } from '../service.js';
import type { BoundsRecorder, GpuBoundsService } from '../types.js';
import { createGpuBackend } from './backend.js';
import type { ServiceContext } from './context.js';
import { createRecorder } from './recorder.js';
import type { GpuStore } from './store.js';

export class GpuService extends Service<GpuStore> implements GpuBoundsService {
  readonly record: BoundsRecorder;
  readonly #context: ServiceContext;

  constructor(context: ServiceContext) {
    super(createGpuBackend(context));
    this.#context = context;
    this.record = createRecorder(context, this.sets, this.misuse);
  }

  get counters(): SchedulerCounters {
    return this.#context.scheduler.counters;
  }
}
