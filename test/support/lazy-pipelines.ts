// An adapter lets the engine draw until its pipelines are compiled. Whether a frame is culled would then depend on the
// tests that ran before it, so in most tests a pipeline is compiled where it is first used.

import { onTestFinished } from 'vitest';
import { loadCuller } from '../../src/adapters/core/instance-stores.js';
import { StorePipelines } from '../../src/adapters/core/store-pipelines.js';

const { prototype } = StorePipelines;
const real = Object.getOwnPropertyDescriptor(prototype, 'areReady')!;
const compileOnUse = () => void (prototype.areReady = () => true);
compileOnUse();
await loadCuller();

/** For the rest of this test, the adapters wait as they do for users. */
export function waitForPipelines() {
  Object.defineProperty(prototype, 'areReady', real);
  onTestFinished(compileOnUse);
}
