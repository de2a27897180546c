import { CullError } from '../errors.js';
import { checkInteger } from '../packing/checks.js';
import { BufferPool } from './buffer-pool.js';
import { BINDING_ALIGNMENT, maxRangeBytes, STORAGE_USAGE, Usage } from './buffers.js';
import { captureErrors, deviceLostError, onDeviceLost } from './failures.js';
import {
  type Batch,
  failureOf,
  type Hold,
  type HoldJob,
  type Job,
  planBatch,
  type Query,
  recordBatch,
  subjectsOf,
  type Write,
} from './jobs.js';
import { Readback } from './readback.js';
import { Recording } from './recording.js';
import { Requests } from './requests.js';
import type { RequestOptions, SchedulerCounters } from './scheduler-types.js';
import { Transients } from './transients.js';

const DEFAULT_BUDGET = 64 * 1024 * 1024;
const MAP_READ = 0x1;

/** A submitted batch, until its results are read. */
interface Flight {
  readonly batch: Batch;
  readonly readback: Readback;
  output?: GPUBuffer;
  staging?: GPUBuffer;
  /** Resolves to the bytes mapped, or to why there are none. */
  mapped?: Promise<number | CullError>;
  /** False once later work has been forced past it: a second run could see newer data. */
  repeatable: boolean;
}

/**
 * Runs jobs in the order given, a tick's worth in one submit, and reads their results back.
 *
 * One bad buffer fails a whole submit, and WebGPU says so only later. So until a batch is
 * confirmed nothing that conflicts with it may run, and a failed one is run again in parts.
 */
export class Scheduler {
  readonly #device: GPUDevice;
  readonly #requests = new Requests();
  readonly #transients: Transients;
  readonly #staging: BufferPool;
  readonly #outputs: BufferPool;
  readonly #unconfirmed = new Set<Flight>();
  readonly #stopWatching: () => void;
  #queue: (Job | HoldJob)[] = [];
  #stagingWaiters: (() => void)[] = [];
  #pumpScheduled = false;
  #submits = 0;
  #maps = 0;

  constructor(device: GPUDevice, stagingBudget: number = DEFAULT_BUDGET) {
    checkInteger('stagingBudget', stagingBudget, BINDING_ALIGNMENT, Infinity);
    const bounded = Math.min(stagingBudget, maxRangeBytes(device));
    const budget = bounded - (bounded % 4);
    this.#device = device;
    this.#transients = new Transients(device);
    this.#staging = new BufferPool(device, 'staging', Usage.MAP_READ | Usage.COPY_DST, budget);
    this.#outputs = new BufferPool(device, 'results', STORAGE_USAGE, budget);
    this.#stopWatching = onDeviceLost(device, (error) => this.#close(error));
  }

  get counters(): SchedulerCounters {
    return {
      submits: this.#submits,
      maps: this.#maps,
      waiting: this.#queue.filter((job) => 'request' in job && !job.request.settled).length,
      bytesInFlight: this.#staging.takenBytes,
      poolBytes: this.#staging.totalBytes,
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

  hold(hold: Hold): void {
    this.#enqueue({ hold });
  }

  /** Submits every queued write now, so that commands submitted by others will see them. */
  flushWrites(): void {
    while (this.#queue.some((job) => 'write' in job)) {
      for (const flight of this.#unconfirmed) flight.repeatable = false;
      this.#dropSettled();
      const [head] = this.#queue;
      if ('hold' in head) {
        if (!head.started) this.#startHold(head);
        this.#dropHold(head);
        continue;
      }
      this.#launch(
        planBatch(this.#queue, { room: this.#staging.budget, overflow: true, writes: true }),
      );
    }
  }

  destroy(owner: string): void {
    this.#stopWatching();
    this.#close(new CullError('destroyed', `the ${owner} was destroyed`));
  }

  #close(error: CullError): void {
    this.#requests.close(error);
    this.#release(this.#queue.splice(0));
    this.#staging.clear();
    this.#outputs.clear();
    this.#transients.clear();
    this.#wake();
  }

  #enqueue(job: Job | HoldJob, ahead = false): void {
    for (const subject of subjectsOf(job)) subject.retain();
    if (this.closedBy) return this.#release([job]);
    if (ahead) this.#queue.unshift(job);
    else this.#queue.push(job);
    this.#schedulePump();
  }

  #release(jobs: readonly (Job | HoldJob)[]): void {
    for (const job of jobs) for (const subject of subjectsOf(job)) subject.release();
  }

  #dropSettled(): void {
    const settled = (job: Job | HoldJob): boolean => 'request' in job && job.request.settled;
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
        room: this.#staging.availableBytes,
        overflow: this.#staging.takenBytes === 0,
        writes: this.#unconfirmed.size === 0,
      });
      const [head] = this.#queue;
      if (batch.jobs.length > 0) this.#launch(batch);
      else if (head && 'hold' in head && !head.started && this.#unconfirmed.size === 0)
        this.#startHold(head);
      else return;
    }
  }

  #startHold(job: HoldJob): void {
    job.started = true;
    const readAhead = <Input, Result>(query: Query<Input, Result>): Promise<Result> => {
      const request = this.#requests.open<Result>({});
      // Once passed by, the hold no longer keeps its subjects alive.
      if (!this.#queue.includes(job))
        request.reject(new CullError('superseded', 'later work could not wait'));
      if (!request.settled) this.#enqueue({ query, request }, true);
      return request.promise;
    };
    const end = (): void => this.#dropHold(job);
    job.hold.run(readAhead, () => this.#queue.includes(job)).then(end, end);
  }

  #dropHold(job: HoldJob): void {
    const index = this.#queue.indexOf(job);
    if (index >= 0) this.#release(this.#queue.splice(index, 1));
    this.#schedulePump();
  }

  #wake(): void {
    for (const wake of this.#stagingWaiters.splice(0)) wake();
    this.#schedulePump();
  }

  #launch(batch: Batch): void {
    this.#queue.splice(0, batch.jobs.length);
    for (const job of batch.jobs) if ('request' in job) job.request.start();
    const flight: Flight = { batch, readback: new Readback(batch), repeatable: true };
    this.#unconfirmed.add(flight);
    const outcome = this.#submit(flight, (recording) => {
      if (batch.outputBytes > 0) flight.output = this.#outputs.take(batch.outputBytes);
      recordBatch(recording, batch, flight.output);
    });
    void this.#follow(flight, outcome);
  }

  /** Submits the commands, with one round of the flight's readback if the budget has room. */
  #submit(flight: Flight, record?: (recording: Recording) => void): Promise<CullError | undefined> {
    const device = this.#device;
    return captureErrors(device, () => {
      const encoder = device.createCommandEncoder({ label: 'webgpu-cull batch' });
      const recording = new Recording(device, encoder, this.#transients);
      record?.(recording);
      if (flight.output && this.#hasStagingFor(flight))
        flight.staging ??= this.#staging.take(this.#stagingBytes(flight));
      const { output, staging } = flight;
      const size = output && staging ? flight.readback.copy(recording, output, staging) : 0;
      recording.end();
      device.queue.submit([encoder.finish({ label: 'webgpu-cull batch' })]);
      this.#submits++;
      if (!staging) return;
      this.#maps++;
      flight.mapped = staging.mapAsync(MAP_READ, 0, size).then(() => size, deviceLostError);
    });
  }

  #stagingBytes({ batch }: Flight): number {
    return Math.min(Math.max(batch.outputBytes, BINDING_ALIGNMENT), this.#staging.budget);
  }

  #hasStagingFor(flight: Flight): boolean {
    return (
      flight.staging !== undefined || this.#stagingBytes(flight) <= this.#staging.availableBytes
    );
  }

  async #follow(flight: Flight, outcome: Promise<CullError | undefined>): Promise<void> {
    let error = await outcome;
    this.#unconfirmed.delete(flight);
    if (error) {
      this.#recover(flight, error);
    } else {
      this.#release(flight.batch.jobs);
      this.#schedulePump();
      while (!error && (flight.mapped || !flight.readback.finished))
        error = await this.#advance(flight);
      if (error) flight.readback.reject(error);
    }
    if (flight.staging) this.#staging.give(flight.staging, !error);
    if (flight.output) this.#outputs.give(flight.output, !error);
    this.#wake();
  }

  /** Takes a readback one step on: receives a round, starts one, or waits for the budget. */
  async #advance(flight: Flight): Promise<CullError | undefined> {
    if (!flight.mapped) {
      if (this.#hasStagingFor(flight)) return this.#submit(flight);
      return new Promise((resolve) => this.#stagingWaiters.push(() => resolve(undefined)));
    }
    const size = await flight.mapped;
    flight.mapped = undefined;
    if (typeof size !== 'number') return size;
    const staging = flight.staging!;
    try {
      flight.readback.receive(staging.getMappedRange(0, size));
    } catch (cause) {
      // Destroying the device unmaps its buffers before it reports the loss.
      return deviceLostError(cause);
    }
    staging.unmap();
    if (flight.readback.finished) {
      // Given back before any caller resumes, so that its next request finds the room.
      this.#staging.give(staging, true);
      this.#outputs.give(flight.output!, true);
      flight.staging = flight.output = undefined;
    }
    return undefined;
  }

  #recover({ batch, repeatable }: Flight, error: CullError): void {
    // Any of these buffers may be the one whose allocation failed.
    this.#transients.clear();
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
