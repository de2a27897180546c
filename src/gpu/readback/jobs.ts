import type { CullError } from '../../errors.js';
import { alignUp, BINDING_ALIGNMENT, type BufferSlice } from '../buffers.js';
import type { Recording } from '../recording.js';
import type { Request } from './requests.js';

/** The rows of a dispatch are workgroups along y. */
const MAX_ROWS = 65535;

/** Where the results of queries that share a dispatch go: row i starts `i * stride` bytes in. */
export interface Rows extends BufferSlice {
  readonly stride: number;
}

/** What jobs work on. It stays allocated while any of them is queued or unconfirmed. */
export interface Dependency {
  /** Why its content cannot be trusted, if a write to it failed. */
  readonly failure?: CullError;
  retain(): void;
  release(): void;
}

/** Work whose result is read back. */
export interface Query<Input, Result> {
  readonly dependencies: readonly Dependency[];
  /** Queries with the same string differ only in `input`, and share their dispatches. */
  readonly group?: string;
  readonly input: Input;
  /** The room that the result needs, a multiple of 4. */
  readonly bytes: number;
  /** For a result of varying length: how much to read at first, and how much there is. */
  readonly prefix?: { readonly bytes: number; usedBytes(head: Uint32Array): number };
  record(recording: Recording, inputs: readonly Input[], output: Rows): void;
  decode(bytes: ArrayBuffer): Result;
}

/** Work that changes GPU data. */
export interface Write {
  readonly dependencies: readonly Dependency[];
  record(recording: Recording): void;
  fail(error: CullError): void;
}

export interface ReadJob {
  readonly query: Query<unknown, unknown>;
  readonly request: Request;
}

/** `isolated` jobs were in a submission that failed; each group now runs alone, to find the cause. */
export type Job = (ReadJob | { readonly write: Write }) & { isolated?: boolean };

/** One write, or queries that share dispatches with their rows at `offset` in the output. */
export type Step = { readonly write: Write } | { readonly reads: ReadJob[]; offset: number };

/** The jobs that share one submit. */
export interface Submission {
  readonly jobs: readonly Job[];
  readonly steps: readonly Step[];
  readonly outputBytes: number;
  readonly writes: boolean;
}

export function dependenciesOf(job: Job): readonly Dependency[] {
  return 'write' in job ? job.write.dependencies : job.query.dependencies;
}

export function failureOf(job: Job): CullError | undefined {
  return dependenciesOf(job).find((dependency) => dependency.failure)?.failure;
}

/**
 * Groups the longest head of `queue` whose results fit in `room`. With `overflow`, a first result
 * that is larger than the room is taken too.
 */
export function planSubmission(
  queue: readonly Job[],
  limits: { room: number; overflow: boolean; writes: boolean },
): Submission {
  const steps: Step[] = [];
  const groups = new Map<string | undefined, ReadJob[]>();
  let reserved = 0;
  const jobs: Job[] = [];
  for (const job of queue) {
    const shared = 'query' in job ? groups.get(job.query.group) : undefined;
    const joins = shared !== undefined && shared.length < MAX_ROWS;
    if (jobs.length > 0 && !joins && (job.isolated || jobs[0].isolated)) break;
    if ('write' in job) {
      if (!limits.writes) break;
      steps.push(job);
    } else {
      const needed = reserved + job.query.bytes + (joins || reserved === 0 ? 0 : BINDING_ALIGNMENT);
      if (needed > limits.room && !(limits.overflow && reserved === 0)) break;
      reserved = needed;
      if (joins) shared.push(job);
      else {
        const reads = [job];
        steps.push({ reads, offset: 0 });
        if (job.query.group !== undefined) groups.set(job.query.group, reads);
      }
    }
    jobs.push(job);
  }

  let outputBytes = 0;
  for (const step of steps) {
    if ('write' in step) continue;
    step.offset = alignUp(outputBytes, BINDING_ALIGNMENT);
    outputBytes = step.offset + step.reads.length * step.reads[0].query.bytes;
  }
  return {
    jobs,
    steps,
    outputBytes,
    writes: steps.some((step) => 'write' in step),
  };
}

export function recordSubmission(
  recording: Recording,
  submission: Submission,
  output: GPUBuffer | undefined,
): void {
  for (const step of submission.steps) {
    if ('write' in step) {
      step.write.record(recording);
      continue;
    }
    const { query } = step.reads[0];
    const failure = failureOf(step.reads[0]);
    if (failure) {
      for (const { request } of step.reads) request.reject(failure);
      continue;
    }
    const rows = {
      buffer: output!,
      offset: step.offset,
      size: query.bytes * step.reads.length,
      stride: query.bytes,
    };
    query.record(
      recording,
      step.reads.map((read) => read.query.input),
      rows,
    );
  }
}
