import { CullError } from '../../index.js';

const FILTERS = ['validation', 'out-of-memory', 'internal'] as const;

function judge(errors: readonly (GPUError | null)[]): void {
  const error = errors.find(Boolean);
  if (error)
    throw new CullError('out-of-memory', `the device refused its memory: ${error.message}`);
}

/** `verdict` rejects if the device refuses anything of `run`, which the engine is then not told. */
export function checkedByGpu<Made>(
  device: GPUDevice,
  run: () => Made,
): { made: Made; verdict: Promise<void> } {
  for (const filter of FILTERS) device.pushErrorScope(filter);
  let made: Made;
  let scopes: Promise<GPUError | null>[];
  try {
    made = run();
  } finally {
    // A scope fails only with its device, which the culler reports.
    scopes = FILTERS.map(() => device.popErrorScope().catch(() => null));
  }
  return { made, verdict: Promise.all(scopes).then(judge) };
}

/** The same where nothing can wait: `onError` is told soon after. */
export function catchGpuErrors<Made>(
  device: GPUDevice,
  run: () => Made,
  onError: (error: CullError) => void,
): Made {
  const { made, verdict } = checkedByGpu(device, run);
  verdict.catch(onError);
  return made;
}
