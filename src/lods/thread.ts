// Starts the worker from text, so that no bundler or server has to know of a second file, and
// a package on another origin works too. Only meshoptimizer is loaded by its URL.

import { CullError } from '../errors.js';
import type { FromWorker, PackedChain, PackedGeometry, ToWorker } from './messages.js';
// oxlint-disable-next-line import/default
import script from './worker/main.js?script';

/** A worker of the web or of Node. */
interface Host {
  post(message: ToWorker, transfer: ArrayBuffer[]): void;
  keepProcessAlive(isKept: boolean): void;
  terminate(): void;
}

type StartHost = (onMessage: (message: FromWorker) => void, onEnd: (why: string) => void) => Host;

export interface ThreadEvents {
  /** Answers the oldest batch. */
  onChains(chains: readonly PackedChain[]): void;
  /** If it had not loaded, the next worker would fail alike. */
  onFailure(error: CullError, hadLoaded: boolean): void;
}

function missing(reason: string): CullError {
  return new CullError(
    'unsupported',
    `autoLods needs the optional package 'meshoptimizer'; run \`npm install meshoptimizer\`, or add 'meshoptimizer/simplifier' to your import map. Loading it failed with: ${reason}`,
  );
}

function webSimplifierUrl(): string {
  try {
    // Import maps do not apply inside a worker.
    return import.meta.resolve('meshoptimizer/simplifier');
  } catch {
    // A bundler puts the address of its copy of the file here.
    return new URL('meshoptimizer/simplifier', import.meta.url).href;
  }
}

function nodeSimplifierUrl(): string {
  const { createRequire } = process.getBuiltinModule('node:module');
  const url = process.getBuiltinModule('node:url');
  try {
    const path = createRequire(import.meta.url).resolve('meshoptimizer/simplifier');
    return url.pathToFileURL(path).href;
  } catch (error) {
    throw missing((error as Error).message);
  }
}

const startWebWorker: StartHost = (onMessage, onEnd) => {
  const url = URL.createObjectURL(new Blob([script], { type: 'text/javascript' }));
  const worker = new Worker(url, { type: 'module', name: 'webgpu-cull/lods' });
  worker.onmessage = ({ data }: MessageEvent<FromWorker>) => onMessage(data);
  worker.onmessageerror = () => onEnd('its answer could not be read');
  worker.onerror = (event) => {
    event.preventDefault();
    onEnd(event.message ?? 'its script was refused');
  };
  return {
    post: (message, transfer) => worker.postMessage(message, transfer),
    keepProcessAlive: () => {},
    terminate: () => {
      worker.terminate();
      URL.revokeObjectURL(url);
    },
  };
};

const startNodeWorker: StartHost = (onMessage, onEnd) => {
  // Unlike an import, this is nothing that a bundler for the web would try to resolve.
  const threads = process.getBuiltinModule('node:worker_threads');
  // The process's own flags may name loaders, which would only slow the start.
  const worker = new threads.Worker(script, { eval: true, execArgv: [] });
  worker.on('message', onMessage);
  worker.on('messageerror', ({ message }) => onEnd(message));
  worker.on('error', ({ message }) => onEnd(message));
  worker.on('exit', (code) => onEnd(`it exited with code ${code}`));
  return {
    post: (message, transfer) => worker.postMessage(message, transfer),
    keepProcessAlive: (isKept) => (isKept ? worker.ref() : worker.unref()),
    terminate: () => void worker.terminate(),
  };
};

function cannotStart(reason: string): CullError {
  return new CullError(
    'unsupported',
    `autoLods could not start its worker: ${reason}; a Content Security Policy must allow 'worker-src blob:'`,
  );
}

/** One worker, from its start until it fails or is stopped. The constructor may throw a `CullError`. */
export class Thread {
  readonly #host: Host;
  readonly #events: ThreadEvents;
  #hasLoaded = false;
  #isStopped = false;

  constructor(events: ThreadEvents) {
    this.#events = events;
    const isWeb = typeof Worker === 'function';
    try {
      const simplifierUrl = isWeb ? webSimplifierUrl() : nodeSimplifierUrl();
      this.#host = (isWeb ? startWebWorker : startNodeWorker)(
        (message) => this.#receive(message),
        (why) => this.#end(why),
      );
      this.#host.post(simplifierUrl, []);
    } catch (error) {
      throw error instanceof CullError ? error : cannotStart((error as Error).message);
    }
  }

  send(batch: readonly PackedGeometry[]): void {
    const buffers = batch.flatMap(({ indices, vertices }) => [indices.buffer, vertices.buffer]);
    this.#host.keepProcessAlive(true);
    this.#host.post(batch, buffers);
  }

  /** Lets the process end, until the next batch. */
  rest(): void {
    this.#host.keepProcessAlive(false);
  }

  stop(): void {
    this.#isStopped = true;
    this.#host.terminate();
  }

  #receive(message: FromWorker): void {
    if (this.#isStopped) return;
    if (message.kind === 'loaded') this.#hasLoaded = true;
    else if (message.kind === 'missing') this.#fail(missing(message.reason));
    else this.#events.onChains(message.chains);
  }

  #end(why: string): void {
    if (this.#isStopped) return;
    if (!this.#hasLoaded) return this.#fail(cannotStart(why));
    const message = `the worker of autoLods ended: ${why}; it may have lacked memory, so split the largest geometry`;
    this.#fail(new CullError('out-of-memory', message));
  }

  #fail(error: CullError): void {
    this.stop();
    this.#events.onFailure(error, this.#hasLoaded);
  }
}
