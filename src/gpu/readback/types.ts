/** Options of every request that reads a result back. */
export interface RequestOptions {
  /** Cancels the request, which then rejects with the code `'aborted'`. */
  readonly signal?: AbortSignal;
  /** A newer request with this key replaces one not yet submitted: the code `'superseded'`. */
  readonly key?: string | number | symbol | object;
}

/** What the readback scheduler has done, and what it holds now. */
export interface SchedulerCounters {
  /** Calls of `queue.submit` so far. */
  readonly submits: number;
  /** Calls of `mapAsync` so far. */
  readonly maps: number;
  /** Requests that are not yet submitted. */
  readonly waiting: number;
  /** Bytes of staging buffers in use. */
  readonly bytesInFlight: number;
  /** Bytes of staging buffers alive, in use or idle. Never over the budget. */
  readonly poolBytes: number;
}
