const SLICE_MILLISECONDS = 40;

/** Runs a long job that yields its progress, from 0 to 1, and lets the page paint in between. */
export async function runInSlices<T>(
  job: Generator<number, T>,
  report: (progress: number) => void,
): Promise<T> {
  let deadline = performance.now() + SLICE_MILLISECONDS;
  for (;;) {
    const step = job.next();
    if (step.done) return step.value;
    if (performance.now() < deadline) continue;
    report(step.value);
    await new Promise((resolve) => setTimeout(resolve));
    deadline = performance.now() + SLICE_MILLISECONDS;
  }
}
