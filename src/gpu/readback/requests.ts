import { CullError } from '../../errors.js';
import { badArgument, checkObject, describe } from '../../validate/arguments.js';
import type { RequestOptions } from './types.js';

export const REQUEST_OPTIONS: readonly string[] = ['signal', 'key'];

export function checkRequestOptions(options: RequestOptions, known = REQUEST_OPTIONS): void {
  checkObject('options', options, known);
  const { signal } = options;
  if (signal !== undefined && typeof signal?.addEventListener !== 'function') {
    throw badArgument(
      `options.signal is ${describe(signal)}; pass the signal of an AbortController`,
    );
  }
}

/** A promise that settles once, and can be asked whether it has. */
export interface Request<Result = unknown> {
  readonly promise: Promise<Result>;
  readonly settled: boolean;
  resolve(result: Result): void;
  reject(error: unknown): void;
  /** From now on a newer request with the same key no longer replaces this one. */
  start(): void;
}

/** One listener a signal: Node warns of more than ten, and slows down with each. */
const watched = new WeakMap<AbortSignal, { requests: Set<Request>; listener: () => void }>();

function abort(request: Request, { reason }: AbortSignal): void {
  request.reject(new CullError('aborted', 'the request was aborted', { cause: reason }));
}

function watch(signal: AbortSignal, request: Request): void {
  if (!watched.has(signal)) {
    const requests = new Set<Request>();
    const listener = (): void => requests.forEach((each) => abort(each, signal));
    watched.set(signal, { requests, listener });
    signal.addEventListener('abort', listener);
  }
  watched.get(signal)!.requests.add(request);
}

function unwatch(signal: AbortSignal, request: Request): void {
  const entry = watched.get(signal);
  if (!entry?.requests.delete(request) || entry.requests.size > 0) return;
  signal.removeEventListener('abort', entry.listener);
  watched.delete(signal);
}

/** The unsettled requests of one owner, with the rules of `signal` and `key`. */
export class Requests {
  readonly #pending = new Set<Request>();
  readonly #waitingByKey = new Map<RequestOptions['key'], Request>();
  #closedBy?: CullError;

  get closedBy(): CullError | undefined {
    return this.#closedBy;
  }

  open<Result>({ signal, key }: RequestOptions): Request<Result> {
    let resolve!: (result: Result) => void;
    let reject!: (error: unknown) => void;
    const promise = new Promise<Result>((onResult, onError) => {
      resolve = onResult;
      reject = onError;
    });
    const finish = (): void => {
      request.settled = true;
      request.start();
      this.#pending.delete(request);
      if (signal) unwatch(signal, request);
    };
    const request = {
      promise,
      settled: false,
      resolve: (result: Result): void => {
        finish();
        resolve(result);
      },
      reject: (error: unknown): void => {
        finish();
        // A caller who has moved on to a newer request must not get an unhandled rejection.
        promise.catch(() => {});
        reject(error);
      },
      start: (): void => {
        if (this.#waitingByKey.get(key) === request) this.#waitingByKey.delete(key);
      },
    };

    if (this.#closedBy) request.reject(this.#closedBy);
    else if (signal?.aborted) abort(request, signal);
    if (request.settled) return request;

    this.#pending.add(request);
    if (signal) watch(signal, request);
    if (key !== undefined) {
      this.#waitingByKey
        .get(key)
        ?.reject(new CullError('superseded', `a newer request has the key ${describe(key)}`));
      this.#waitingByKey.set(key, request);
    }
    return request;
  }

  /** Rejects every pending and future request. */
  close(error: CullError): void {
    this.#closedBy ??= error;
    for (const request of this.#pending) request.reject(error);
  }
}
