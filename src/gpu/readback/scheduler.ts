import { CullError } from '../../errors.js';
import { checkInteger } from '../../validate/arguments.js';
import { BINDING_ALIGNMENT, maxRangeBytes } from '../buffers.js';
import { captureErrors, onDeviceLost } from '../failures.js';
import { Flights } from './flights.js';
import {
  type Batch,
  failureOf,
  type Job,
  planBatch,
  type Query,
  subjectsOf,
  type Write,
} from './jobs.js';

import { Requests } from './requests.js';
import type { RequestOptions, SchedulerCounters } from './types.js';

const DEFAULT_BUDGET = 64 * 1024 * 1024;
/** A submitted batch that the device has not yet accepted. */
interface Unconfirmed {
  readonly batch: Batch;
  /** False once later work has been forced past it: a second run could see newer data. */
  repeatable: boolean;
}

/**
 * Runs jobs in the order given, a tick's worth in one submit.
 *
 * One bad buffer fails a whole submit, and WebGPU says so only later. So until a batch is
 * confirmed nothing that conflicts with it may run, and a failed one is run again in parts.
 */
export class Scheduler {
  readonly #device: GPUDevice;
  readonly #requests = new Requests();
  readonly #flights: Flights;
  readonly #unconfirmed = new Set<Unconfirmed>();
  readonly #stopWatching: () => void;
  #queue: Job[] = [];
  #pumpScheduled = false;

  constructor(device: GPUDevice, stagingBudget: number = DEFAULT_BUDGET) {
    checkInteger('stagingBudget', stagingBudget, BINDING_ALIGNMENT, Infinity);
    const bounded = Math.min(stagingBudget, maxRangeBytes(device));
    const budget = bounded - (bounded % 4);
    this.#device = device;
    this.#flights = new Flights(device, budget, () => this.#schedulePump());
    this.#stopWatching = onDeviceLost(device, (error) => this.#close(error));
  }

  get counters(): SchedulerCounters {
    return {
      submits: this.#flights.submits,
      maps: this.#flights.maps,
      waiting: this.#queue.filter((job) => 'request' in job && !job.request.settled).length,
      bytesInFlight: this.#flights.staging.takenBytes,
      poolBytes: this.#flights.staging.totalBytes,
    };
  }

  /** Why nothing more will run: the device is lost, or this is destroyed. */
  get closedBy(): CullError | undefined {
    return this.#requests.closedBy;
  }

  /** Whether a write straight to the queue would come after every job given so far. */
  get idle(): boolean {
    return this.#queue.length === 0 && this.#unconfirmed.size === 0;
  }

  /** Rejects if the device is already lost, which it reports only after a round trip. */
  async checkOpen(): Promise<void> {
    await captureErrors(this.#device, () => {});
    if (this.closedBy) throw this.closedBy;
  }

  read<Input, Result>(query: Query<Input, Result>, options: RequestOptions): Promise<Result> {
    const request = this.#requests.open<Result>(options);
    if (!request.settled) this.#enqueue({ query, request });
    return request.promise;
  }

  write(write: Write): void {
    this.#enqueue({ write });
  }

  /** Submits every queued write now, so that commands submitted by others will see them. */
  flushWrites(): void {
    while (this.#queue.some((job) => 'write' in job)) this.#force();
  }

  /** Submits every queued job now, so that none sees what others submit next. */
  flush(): void {
    while (this.#queue.length > 0) this.#force();
    for (const launched of this.#unconfirmed) launched.repeatable = false;
  }

  destroy(owner: string): void {
    this.#stopWatching();
    this.#close(new CullError('destroyed', `the ${owner} was destroyed`));
  }

  #force(): void {
    for (const launched of this.#unconfirmed) launched.repeatable = false;
    this.#dropSettled();
    const limits = { room: this.#flights.staging.budget, overflow: true, writes: true };
    if (this.#queue.length > 0) this.#launch(planBatch(this.#queue, limits));
  }

  #close(error: CullError): void {
    this.#requests.close(error);
    this.#release(this.#queue.splice(0));
    this.#flights.clear();
  }

  #enqueue(job: Job): void {
    for (const subject of subjectsOf(job)) subject.retain();
    if (this.closedBy) return this.#release([job]);
    this.#queue.push(job);
    this.#schedulePump();
  }

  #release(jobs: readonly Job[]): void {
    for (const job of jobs) for (const subject of subjectsOf(job)) subject.release();
  }

  #dropSettled(): void {
    const settled = (job: Job): boolean => 'request' in job && job.request.settled;
    this.#release(this.#queue.filter(settled));
    this.#queue = this.#queue.filter((job) => !settled(job));
  }

  #schedulePump(): void {
    if (this.#pumpScheduled || this.#queue.length === 0) return;
    this.#pumpScheduled = true;
    queueMicrotask(() => {
      this.#pumpScheduled = false;
      this.#pump();
    });
  }

  #pump(): void {
    this.#dropSettled();
    while (![...this.#unconfirmed].some(({ batch }) => batch.writes)) {
      const batch = planBatch(this.#queue, {
        room: this.#flights.staging.availableBytes,
        overflow: this.#flights.staging.takenBytes === 0,
        writes: this.#unconfirmed.size === 0,
      });
      if (batch.jobs.length === 0) return;
      this.#launch(batch);
    }
  }

  #launch(batch: Batch): void {
    this.#queue.splice(0, batch.jobs.length);
    for (const job of batch.jobs) if ('request' in job) job.request.start();
    const launched = { batch, repeatable: true };
    this.#unconfirmed.add(launched);
    this.#flights.launch(batch, (error) => {
      this.#unconfirmed.delete(launched);
      if (error) this.#recover(launched, error);
      else this.#release(batch.jobs);
      this.#schedulePump();
    });
  }

  #recover({ batch, repeatable }: Unconfirmed, error: CullError): void {
    if (batch.steps.length > 1 && repeatable && !this.closedBy) {
      for (const job of batch.jobs) job.isolated = true;
      this.#queue = [...batch.jobs, ...this.#queue];
      return;
    }
    for (const job of batch.jobs) {
      const cause = failureOf(job) ?? error;
      if ('write' in job) job.write.fail(cause);
      else job.request.reject(cause);
    }
    this.#release(batch.jobs);
  }
}
