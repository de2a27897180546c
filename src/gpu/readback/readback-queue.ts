import type { CullError } from '../../errors.js';
import { BufferPool } from '../buffer-pool.js';
import { BINDING_ALIGNMENT, STORAGE_USAGE, Usage } from '../buffers.js';
import { captureErrors, mappingError } from '../failures.js';
import { type Submission, recordSubmission } from './jobs.js';
import { Readback } from './readback.js';
import { Recording } from '../recording.js';
import { UploadArena } from '../upload-arena.js';

const MAP_READ = 0x1;

type Outcome = Promise<CullError | undefined>;

/** A submission on the GPU, until its results are read. */
interface PendingReadback {
  readonly submission: Submission;
  readonly readback: Readback;
  output?: GPUBuffer;
  staging?: GPUBuffer;
  /** Resolves to the bytes mapped, or to why there are none. */
  mapped?: Promise<number | CullError>;
}

/** Takes submissions to the GPU and their results back, within a budget of staging memory. */
export class ReadbackQueue {
  readonly staging: BufferPool;
  submits = 0;
  maps = 0;
  readonly #device: GPUDevice;
  readonly #outputs: BufferPool;
  readonly #arena: UploadArena;
  readonly #onRoom: () => void;
  readonly #stagingWaiters: (() => void)[] = [];

  /** `onRoom` is called when staging memory has been given back. */
  constructor(device: GPUDevice, budget: number, onRoom: () => void) {
    this.#device = device;
    this.#onRoom = onRoom;
    this.#arena = new UploadArena(device);
    this.staging = new BufferPool(device, 'staging', Usage.MAP_READ | Usage.COPY_DST, budget);
    this.#outputs = new BufferPool(device, 'results', STORAGE_USAGE, budget);
  }

  /** Says when the device has accepted or refused the submission. A refused one is not read. */
  launch(submission: Submission, onVerdict: (error: CullError | undefined) => void): void {
    const pending: PendingReadback = { submission, readback: new Readback(submission) };
    const outcome = this.#submit(pending, (recording) => {
      if (submission.outputBytes > 0) pending.output = this.#outputs.take(submission.outputBytes);
      recordSubmission(recording, submission, pending.output);
    });
    void this.#follow(pending, outcome, onVerdict);
  }

  /** Frees every buffer, in use or not. */
  clear(): void {
    this.staging.clear();
    this.#outputs.clear();
    this.#arena.clear();
    this.#wake();
  }

  #wake(): void {
    for (const wake of this.#stagingWaiters.splice(0)) wake();
    this.#onRoom();
  }

  async #follow(
    pending: PendingReadback,
    outcome: Outcome,
    onVerdict: (error: CullError | undefined) => void,
  ): Promise<void> {
    let error = await outcome;
    onVerdict(error);
    if (error) {
      // Any of these buffers may be the one whose allocation failed.
      this.#arena.clear();
    } else {
      while (!error && (pending.mapped || !pending.readback.finished))
        error = await this.#advance(pending);
      if (error) pending.readback.reject(error);
    }
    this.#giveBack(pending, !error);
    this.#wake();
  }

  #giveBack(pending: PendingReadback, reusable: boolean): void {
    if (pending.staging) this.staging.give(pending.staging, reusable);
    if (pending.output) this.#outputs.give(pending.output, reusable);
    pending.staging = undefined;
    pending.output = undefined;
  }

  /** Submits the commands, with one round of their readback if the budget has room. */
  #submit(pending: PendingReadback, record?: (recording: Recording) => void): Outcome {
    return captureErrors(this.#device, () => {
      const recording = new Recording(this.#arena);
      record?.(recording);
      if (pending.output && this.#hasStagingFor(pending))
        pending.staging ??= this.staging.take(this.#stagingBytes(pending));
      const { output, staging } = pending;
      const size = output && staging ? pending.readback.copy(recording, output, staging) : 0;
      recording.submit();
      this.submits++;
      if (!staging) return;
      this.maps++;
      pending.mapped = staging.mapAsync(MAP_READ, 0, size).then(
        () => size,
        (cause: unknown) => mappingError(this.#device, cause),
      );
    });
  }

  #stagingBytes({ submission }: PendingReadback): number {
    return Math.min(Math.max(submission.outputBytes, BINDING_ALIGNMENT), this.staging.budget);
  }

  #hasStagingFor(pending: PendingReadback): boolean {
    return (
      pending.staging !== undefined || this.#stagingBytes(pending) <= this.staging.availableBytes
    );
  }

  /** Takes a readback one step on: receives a round, starts one, or waits for the budget. */
  async #advance(pending: PendingReadback): Outcome {
    if (!pending.mapped) {
      if (this.#hasStagingFor(pending)) return this.#submit(pending);
      return new Promise((resolve) => this.#stagingWaiters.push(() => resolve(undefined)));
    }
    const size = await pending.mapped;
    pending.mapped = undefined;
    if (typeof size !== 'number') return size;
    const staging = pending.staging!;
    try {
      pending.readback.receive(staging.getMappedRange(0, size));
    } catch (cause) {
      return mappingError(this.#device, cause);
    }
    staging.unmap();
    if (pending.readback.finished) {
      // Given back before any caller resumes, so that its next request finds the room.
      this.#giveBack(pending, true);
    }
    return undefined;
  }
}
