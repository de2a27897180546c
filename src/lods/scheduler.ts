// Keeps the worker fed with the heaviest geometries, and hands out its answers, between frames.

import { CullError } from '../errors.js';
import { Requests, type Request } from '../gpu/readback/requests.js';
import { runInSlices, type Steps } from '../slices.js';
import type { CheckedGeometry } from './arguments.js';
import { HeaviestFirst } from './heaviest-first.js';
import type { PackedChain, PackedGeometry } from './messages.js';
import { pack } from './pack.js';
import { Thread } from './thread.js';
import type { AutoLodsOptions, LodChain } from './types.js';
import { unpack } from './unpack.js';

/** A batch is closed at either. More geometries would make one message slow to read. */
const BATCH_TRIANGLES = 16_384;
const BATCH_GEOMETRIES = 32;
/** Enough work to outlast a slow frame, yet little for a heavier newcomer to wait behind. */
const SENT_TRIANGLES = 131_072;
const SENT_BATCHES = 12;
/** A worker holds on to the memory of its largest geometry. */
const IDLE_MILLISECONDS = 1000;

interface Job {
  readonly geometry: CheckedGeometry;
  readonly triangles: number;
  readonly request: Request<LodChain>;
}

interface Batch {
  readonly jobs: Job[];
  triangles: number;
}

export class Scheduler {
  readonly #pixels: number;
  readonly #onProgress: AutoLodsOptions['onProgress'];
  readonly #requests = new Requests();
  readonly #waiting = new HeaviestFirst<Job>();
  #sent: Batch[] = [];
  /** What is left to do for each job that has its answer or has failed. */
  readonly #endings: (() => void)[] = [];
  #thread?: Thread;
  /** Why no worker starts. It rejects all that wait. */
  #startError?: unknown;
  #isRunning = false;
  #idleTimer?: ReturnType<typeof setTimeout>;
  #done = 0;
  #total = 0;

  constructor(pixels: number, onProgress: AutoLodsOptions['onProgress']) {
    this.#pixels = pixels;
    this.#onProgress = onProgress;
  }

  add(geometry: CheckedGeometry, signal?: AbortSignal): Promise<LodChain> {
    const request = this.#requests.open<LodChain>({ signal });
    if (request.settled) return request.promise;
    const { triangles } = geometry;
    this.#waiting.push({ geometry, triangles, request });
    this.#total += triangles;
    request.promise.catch(() => {
      this.#total -= triangles;
      this.#wake();
    });
    this.#wake();
    return request.promise;
  }

  /** The steps begin in a later task, when all that are asked for in this one are waiting. */
  #wake(): void {
    if (this.#isRunning) return;
    this.#isRunning = true;
    clearTimeout(this.#idleTimer);
    void runInSlices(this.#work(), () => false);
  }

  *#work(): Steps {
    for (;;) {
      if (this.#endings.length > 0) this.#endings.shift()!();
      else if (this.#startError) this.#rejectNext();
      else if (this.#waiting.size > 0 && this.#hasRoom()) yield* this.#sendBatch();
      else break;
      yield;
    }
    this.#isRunning = false;
    const isWanted = ({ jobs }: Batch): boolean => jobs.some(({ request }) => !request.settled);
    if (this.#sent.some(isWanted)) return;
    // What was aborted must not keep a core busy, others waiting, or the process alive.
    if (this.#sent.length > 0) this.#stopThread();
    if (this.#waiting.size > 0) this.#wake();
    else this.#rest();
  }

  #hasRoom(): boolean {
    const triangles = this.#sent.reduce((sum, batch) => sum + batch.triangles, 0);
    // A second batch is always ready for when the first ends.
    return this.#sent.length < (triangles < SENT_TRIANGLES ? SENT_BATCHES : 2);
  }

  #rejectNext(): void {
    this.#waiting.pop()?.request.reject(this.#startError);
    if (this.#waiting.size === 0) this.#startError = undefined;
  }

  *#sendBatch(): Steps {
    const batch: Batch = { jobs: [], triangles: 0 };
    const copies: PackedGeometry[] = [];
    while (batch.triangles < BATCH_TRIANGLES && copies.length < BATCH_GEOMETRIES) {
      const job = this.#waiting.pop();
      if (!job) break;
      const copy = yield* copyFor(job);
      if (!copy) continue;
      copies.push(copy);
      batch.jobs.push(job);
      batch.triangles += job.triangles;
    }
    if (copies.length === 0) return;
    // Starting a worker takes a slice of its own.
    if (!this.#thread) yield new Promise((resolve) => setTimeout(resolve));
    this.#sent.push(batch);
    try {
      this.#thread ??= new Thread({
        onChains: (chains) => this.#receive(chains),
        onFailure: (error, hadLoaded) => this.#fail(error, hadLoaded),
      });
      this.#thread.send(copies);
    } catch (error) {
      this.#fail(error, false);
    }
  }

  #receive(chains: readonly PackedChain[]): void {
    const { jobs } = this.#sent.shift()!;
    jobs.forEach((job, at) => this.#endings.push(() => this.#finish(job, chains[at])));
    this.#wake();
  }

  #fail(error: unknown, hadLoaded: boolean): void {
    for (const { request } of this.#sent.flatMap(({ jobs }) => jobs))
      this.#endings.push(() => request.reject(error));
    if (!hadLoaded) this.#startError = error;
    this.#stopThread();
    this.#wake();
  }

  #finish({ request, triangles }: Job, chain: PackedChain): void {
    if (request.settled) return;
    request.resolve(unpack(chain, this.#pixels));
    this.#done += triangles;
    try {
      this.#onProgress?.({ done: this.#done, total: this.#total });
    } catch (error) {
      // Thrown on, it would end a Node process with all other jobs.
      console.error('webgpu-cull: onProgress threw', error);
    }
  }

  #rest(): void {
    this.#total -= this.#done;
    this.#done = 0;
    if (!this.#thread) return;
    this.#thread.rest();
    this.#idleTimer = setTimeout(() => this.#stopThread(), IDLE_MILLISECONDS);
    // In a browser it is a number.
    this.#idleTimer.unref?.();
  }

  #stopThread(): void {
    this.#thread?.stop();
    this.#thread = undefined;
    this.#sent = [];
  }
}

/** Gives nothing if the job is aborted meanwhile, or cannot be copied. */
function* copyFor({ geometry, request }: Job): Steps<PackedGeometry | undefined> {
  const steps = pack(geometry);
  try {
    for (yield; !request.settled; yield) {
      const step = steps.next();
      if (step.done) return step.value;
    }
  } catch (cause) {
    const message = `there is no memory for a copy of ${geometry.triangles} triangles; split the geometry`;
    request.reject(
      cause instanceof RangeError ? new CullError('out-of-memory', message, { cause }) : cause,
    );
  }
  return undefined;
}
