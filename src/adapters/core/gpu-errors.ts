const FILTERS = ['validation', 'out-of-memory', 'internal'] as const;

/** What the device refuses of `run` goes to `onError` soon after, and not to the engine. */
export function catchGpuErrors<Result>(
  device: GPUDevice,
  run: () => Result,
  onError: (error: GPUError) => void,
): Result {
  const note = (error: GPUError | null): void => {
    if (error) onError(error);
  };
  for (const filter of FILTERS) device.pushErrorScope(filter);
  try {
    return run();
  } finally {
    // A scope fails only with its device, which the culler reports.
    for (const _ of FILTERS) device.popErrorScope().then(note, () => {});
  }
}
