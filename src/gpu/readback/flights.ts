import type { CullError } from '../../errors.js';
import { BufferPool } from '../buffer-pool.js';
import { BINDING_ALIGNMENT, STORAGE_USAGE, Usage } from '../buffers.js';
import { captureErrors, deviceLostError } from '../failures.js';
import { type Batch, recordBatch } from './jobs.js';
import { Readback } from './readback.js';
import { Recording } from '../recording.js';
import { Transients } from '../transients.js';

const MAP_READ = 0x1;

type Outcome = Promise<CullError | undefined>;

/** A submitted batch, until its results are read. */
interface Flight {
  readonly batch: Batch;
  readonly readback: Readback;
  output?: GPUBuffer;
  staging?: GPUBuffer;
  /** Resolves to the bytes mapped, or to why there are none. */
  mapped?: Promise<number | CullError>;
}

/** Takes batches to the GPU and their results back, within a budget of staging memory. */
export class Flights {
  readonly staging: BufferPool;
  submits = 0;
  maps = 0;
  readonly #device: GPUDevice;
  readonly #outputs: BufferPool;
  readonly #transients: Transients;
  readonly #onRoom: () => void;
  readonly #stagingWaiters: (() => void)[] = [];

  /** `onRoom` is called when staging memory has been given back. */
  constructor(device: GPUDevice, budget: number, onRoom: () => void) {
    this.#device = device;
    this.#onRoom = onRoom;
    this.#transients = new Transients(device);
    this.staging = new BufferPool(device, 'staging', Usage.MAP_READ | Usage.COPY_DST, budget);
    this.#outputs = new BufferPool(device, 'results', STORAGE_USAGE, budget);
  }

  /** Submits a batch, and says when the device has accepted or refused it. A refused one is not read. */
  launch(batch: Batch, onVerdict: (error: CullError | undefined) => void): void {
    const flight: Flight = { batch, readback: new Readback(batch) };
    const outcome = this.#submit(flight, (recording) => {
      if (batch.outputBytes > 0) flight.output = this.#outputs.take(batch.outputBytes);
      recordBatch(recording, batch, flight.output);
    });
    void this.#follow(flight, outcome, onVerdict);
  }

  /** Frees every buffer, in use or not. */
  clear(): void {
    this.staging.clear();
    this.#outputs.clear();
    this.#transients.clear();
    this.#wake();
  }

  #wake(): void {
    for (const wake of this.#stagingWaiters.splice(0)) wake();
    this.#onRoom();
  }

  async #follow(
    flight: Flight,
    outcome: Outcome,
    onVerdict: (error: CullError | undefined) => void,
  ): Promise<void> {
    let error = await outcome;
    onVerdict(error);
    if (error) {
      // Any of these buffers may be the one whose allocation failed.
      this.#transients.clear();
    } else {
      while (!error && (flight.mapped || !flight.readback.finished))
        error = await this.#advance(flight);
      if (error) flight.readback.reject(error);
    }
    this.#giveBack(flight, !error);
    this.#wake();
  }

  #giveBack(flight: Flight, reusable: boolean): void {
    if (flight.staging) this.staging.give(flight.staging, reusable);
    if (flight.output) this.#outputs.give(flight.output, reusable);
    flight.staging = flight.output = undefined;
  }

  /** Submits the commands, with one round of the flight's readback if the budget has room. */
  #submit(flight: Flight, record?: (recording: Recording) => void): Outcome {
    return captureErrors(this.#device, () => {
      const recording = new Recording(this.#transients);
      record?.(recording);
      if (flight.output && this.#hasStagingFor(flight))
        flight.staging ??= this.staging.take(this.#stagingBytes(flight));
      const { output, staging } = flight;
      const size = output && staging ? flight.readback.copy(recording, output, staging) : 0;
      recording.submit();
      this.submits++;
      if (!staging) return;
      this.maps++;
      flight.mapped = staging.mapAsync(MAP_READ, 0, size).then(() => size, deviceLostError);
    });
  }

  #stagingBytes({ batch }: Flight): number {
    return Math.min(Math.max(batch.outputBytes, BINDING_ALIGNMENT), this.staging.budget);
  }

  #hasStagingFor(flight: Flight): boolean {
    return (
      flight.staging !== undefined || this.#stagingBytes(flight) <= this.staging.availableBytes
    );
  }

  /** Takes a readback one step on: receives a round, starts one, or waits for the budget. */
  async #advance(flight: Flight): Outcome {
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
      this.#giveBack(flight, true);
    }
    return undefined;
  }
}
