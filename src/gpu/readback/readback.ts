import { CullError } from '../../errors.js';
import { type Submission, failureOf, type ReadJob } from './jobs.js';
import type { Recording } from '../recording.js';

/** One result on its way from a submission's output buffer to its promise. */
interface Transfer {
  readonly job: ReadJob;
  readonly offset: number;
  /** Its length as far as known: a prefix grows once its head has arrived. */
  total: number;
  received: number;
  bytes?: Uint8Array<ArrayBuffer>;
}

interface Piece {
  readonly transfer: Transfer;
  readonly at: number;
  readonly size: number;
}

/**
 * Moves the results of a submission through one staging buffer. One round is the rule; a result longer
 * than its first guess, or than the buffer, takes more.
 */
export class Readback {
  #transfers: Transfer[] = [];
  #pieces: Piece[] = [];

  constructor(submission: Submission) {
    for (const step of submission.steps) {
      if ('write' in step) continue;
      step.reads.forEach((job, row) => {
        const { bytes, prefix } = job.query;
        const total = Math.min(bytes, prefix?.bytes ?? bytes);
        this.#transfers.push({ job, offset: step.offset + row * bytes, total, received: 0 });
      });
    }
  }

  get finished(): boolean {
    this.#transfers = this.#transfers.filter(({ job }) => !job.request.settled);
    return this.#transfers.length === 0;
  }

  /** Records the next round's copies, and returns how many bytes to map. */
  copy(recording: Recording, output: GPUBuffer, staging: GPUBuffer): number {
    const runs: { from: number; to: number; size: number }[] = [];
    let at = 0;
    this.#pieces = [];
    for (const transfer of this.#transfers) {
      const size = Math.min(transfer.total - transfer.received, staging.size - at);
      if (size === 0) break;
      const from = transfer.offset + transfer.received;
      const last = runs.at(-1);
      if (last && last.from + last.size === from) last.size += size;
      else runs.push({ from, to: at, size });
      this.#pieces.push({ transfer, at, size });
      at += size;
    }
    for (const { from, to, size } of runs)
      recording.copy({ buffer: output, offset: from, size }, staging, to);
    return at;
  }

  /** Copies a round out of mapped memory, and resolves the results that are now whole. */
  receive(mapped: ArrayBuffer): void {
    for (const { transfer, at, size } of this.#pieces) {
      const { query, request } = transfer.job;
      if (request.settled) continue;
      const failure = failureOf(transfer.job);
      if (failure) {
        request.reject(failure);
        continue;
      }
      try {
        if (!transfer.bytes) {
          transfer.total =
            query.prefix?.usedBytes(new Uint32Array(mapped, at, size / 4)) ?? transfer.total;
          transfer.bytes = new Uint8Array(transfer.total);
        }
        const used = Math.min(size, transfer.total - transfer.received);
        transfer.bytes.set(new Uint8Array(mapped, at, used), transfer.received);
        transfer.received += used;
        if (transfer.received === transfer.total)
          request.resolve(query.decode(transfer.bytes.buffer));
      } catch (cause) {
        request.reject(
          new CullError('out-of-memory', `no memory for a result of ${transfer.total} bytes`, {
            cause,
          }),
        );
      }
    }
  }

  reject(error: CullError): void {
    for (const { job } of this.#transfers) job.request.reject(error);
  }
}
