// Long work that must not hold up a frame is a generator, which yields wherever it can be paused.

/** Frames may be rendered at each `yield`. One of a promise also waits for that. */
export type Steps<Result = void> = Generator<Promise<unknown> | void, Result, void>;

/** With the longest single step, it stays under half of a frame at 60 Hz. */
const SLICE_MILLISECONDS = 3;

/** A timer would wait 4 ms, and a whole second in a tab that is in the background. */
function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
  });
}

/** Runs the steps between frames, until they end or `isStopped`. Gives the milliseconds that they took themselves. */
export async function runInSlices(steps: Steps, isStopped: () => boolean): Promise<number> {
  let worked = 0;
  try {
    for (let step: ReturnType<Steps['next']> | undefined; !step?.done;) {
      await (step?.value ?? nextTask());
      if (isStopped()) break;
      const start = performance.now();
      do step = steps.next();
      while (!step.done && !step.value && performance.now() - start < SLICE_MILLISECONDS);
      worked += performance.now() - start;
    }
  } finally {
    steps.return();
  }
  return worked;
}

/** For steps that wait for no promise, where the result is needed now. */
export function runAtOnce(steps: Steps): void {
  while (!steps.next().done);
}

/** The result of a promise. If it rejects, the steps end with its error. */
export function* waitFor<Value>(promise: Promise<Value>): Steps<Value> {
  let result!: Value;
  // The promise may settle in the task of the last slice.
  yield promise.then(async (value) => {
    result = value;
    await nextTask();
  });
  return result;
}
