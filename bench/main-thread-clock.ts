import { createHook, executionAsyncResource } from 'node:async_hooks';
import type { Clock } from './harness.js';

/** Counts only the time in which JavaScript runs, for work that waits for the GPU. Dawn polls in `setImmediate`, which is left out. */
export const mainThreadClock: Clock = () => {
  let total = 0;
  let since: number | undefined = performance.now();
  const pause = (): void => {
    if (since !== undefined) total += performance.now() - since;
    since = undefined;
  };
  const resume = (): void => {
    if (executionAsyncResource().constructor.name !== 'Immediate') since ??= performance.now();
  };
  const hook = createHook({ before: resume, after: pause }).enable();
  return () => {
    pause();
    hook.disable();
    return total;
  };
};
