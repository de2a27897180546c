import { CullError } from '../../errors.js';
import { checkInteger } from '../../validate/arguments.js';
import { BINDING_ALIGNMENT, maxBindingBytes } from '../buffers.js';
import { captureErrors, onDeviceLost } from '../failures.js';
import { ReadbackQueue } from './readback-queue.js';
import {
  type Submission,
  failureOf,
  type Job,
  planSubmission,
  type Query,
  dependenciesOf,
  type Write,
} from './jobs.js';

import { Requests } from './requests.js';
import type { RequestOptions, SchedulerCounters } from './types.js';

const DEFAULT_BUDGET = 64 * 1024 * 1024;
/** A submission that the device has not yet accepted. */
interface Unconfirmed {
  readonly submission: Submission;
  /** False once later work has been forced past it: a second run could see newer data. */
  repeatable: boolean;
}

/**
 * Runs jobs in the order given, a tick's worth in one submit.
 *
 * One bad buffer fails a whole submit, and WebGPU says so only later. So until a submission is
 * confirmed nothing that conflicts with it may run, and a failed one is run again in parts.
 */
export class Scheduler {
  readonly #device: GPUDevice;
  readonly #requests = new Requests();
  readonly #readbacks: ReadbackQueue;
  readonly #unconfirmed = new Set<Unconfirmed>();
  readonly #stopWatching: () => void;
  #queue: Job[] = [];
  #pumpScheduled = false;

  constructor(device: GPUDevice, stagingBudget: number = DEFAULT_BUDGET) {
    checkInteger('stagingBudget', stagingBudget, BINDING_ALIGNMENT, Infinity);
    const bounded = Math.min(stagingBudget, maxBindingBytes(device));
    const budget = bounded - (bounded % 4);
    this.#device = device;
    this.#readbacks = new ReadbackQueue(device, budget, () => this.#schedulePump());
    this.#stopWatching = onDeviceLost(device, (error) => this.#close(error));
  }

  get counters(): SchedulerCounters {
    return {
      submits: this.#readbacks.submits,
      maps: this.#readbacks.maps,
      waiting: this.#queue.filter((job) => 'request' in job && !job.request.settled).length,
      bytesInFlight: this.#readbacks.staging.takenBytes,
      poolBytes: this.#readbacks.staging.totalBytes,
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
    const limits = { room: this.#readbacks.staging.budget, overflow: true, writes: true };
    if (this.#queue.length > 0) this.#launch(planSubmission(this.#queue, limits));
  }

  #close(error: CullError): void {
    this.#requests.close(error);
    this.#release(this.#queue.splice(0));
    this.#readbacks.clear();
  }

  #enqueue(job: Job): void {
    for (const dependency of dependenciesOf(job)) dependency.retain();
    if (this.closedBy) return this.#release([job]);
    this.#queue.push(job);
    this.#schedulePump();
  }

  #release(jobs: readonly Job[]): void {
    for (const job of jobs) for (const dependency of dependenciesOf(job)) dependency.release();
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
    while (![...this.#unconfirmed].some(({ submission }) => submission.writes)) {
      const submission = planSubmission(this.#queue, {
        room: this.#readbacks.staging.availableBytes,
        overflow: this.#readbacks.staging.takenBytes === 0,
        writes: this.#unconfirmed.size === 0,
      });
      if (submission.jobs.length === 0) return;
      this.#launch(submission);
    }
  }

  #launch(submission: Submission): void {
    this.#queue.splice(0, submission.jobs.length);
    for (const job of submission.jobs) if ('request' in job) job.request.start();
    const launched = { submission, repeatable: true };
    this.#unconfirmed.add(launched);
    this.#readbacks.launch(submission, (error) => {
      this.#unconfirmed.delete(launched);
      if (error) this.#recover(launched, error);
      else this.#release(submission.jobs);
      this.#schedulePump();
    });
  }

  #recover({ submission, repeatable }: Unconfirmed, error: CullError): void {
    if (submission.steps.length > 1 && repeatable && !this.closedBy) {
      for (const job of submission.jobs) job.isolated = true;
      this.#queue = [...submission.jobs, ...this.#queue];
      return;
    }
    for (const job of submission.jobs) {
      const cause = failureOf(job) ?? error;
      if ('write' in job) job.write.fail(cause);
      else job.request.reject(cause);
    }
    this.#release(submission.jobs);
  }
}
