// The worker's script, for the web and for Node.

import type { FromWorker, PackedGeometry, ToWorker } from '../messages.js';
import { buildChain } from './chain.js';
import type { Simplifier } from './part.js';

interface Port {
  onmessage: ((event: { data: ToWorker }) => void) | null;
  postMessage(message: FromWorker, transfer?: ArrayBuffer[]): void;
}

const parentPort = globalThis.process?.getBuiltinModule?.('node:worker_threads').parentPort;
const port = (parentPort ?? globalThis) as unknown as Port;
const batches: (readonly PackedGeometry[])[] = [];
let simplifier: Simplifier | undefined;

function answer(): void {
  if (!simplifier) return;
  for (let batch = batches.shift(); batch; batch = batches.shift()) {
    const chains = batch.map((geometry) => buildChain(simplifier!, geometry));
    const buffers = chains.map(({ indices }) => indices.buffer);
    port.postMessage({ kind: 'chains', chains }, buffers);
  }
}

async function load(url: string): Promise<void> {
  try {
    const module = (await import(/* @vite-ignore */ url)) as { MeshoptSimplifier: Simplifier };
    const { MeshoptSimplifier: loaded } = module;
    await loaded.ready;
    checkVersion(loaded);
    simplifier = loaded;
  } catch (error) {
    return port.postMessage({ kind: 'missing', reason: (error as Error).message });
  }
  port.postMessage({ kind: 'loaded' });
  // In a promise, an exception would not reach the main thread.
  setTimeout(answer);
}

/** The peer's range is open, and a version that lacks a flag only says "Assertion failed". */
function checkVersion(loaded: Simplifier): void {
  try {
    loaded.simplify(Uint32Array.of(0, 1, 2), new Float32Array(9), 3, 0, 0, ['ErrorClamped']);
  } catch {
    throw new Error('it is too old; use version 1.3 or later');
  }
}

port.onmessage = ({ data }) => {
  if (typeof data === 'string') return void load(data);
  batches.push(data);
  answer();
};
