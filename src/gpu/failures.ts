import { CullError } from '../errors.js';

const FILTERS: readonly GPUErrorFilter[] = ['validation', 'internal', 'out-of-memory'];
const lossListeners = new WeakMap<
  GPUDevice,
  { error?: CullError; listeners: Set<(error: CullError) => void> }
>();

/** Runs GPU calls, and resolves to the error that they caused, if any. Never rejects. */
export function captureErrors(
  device: GPUDevice,
  action: () => void,
): Promise<CullError | undefined> {
  for (const filter of FILTERS) device.pushErrorScope(filter);
  let thrown: CullError | undefined;
  try {
    action();
  } catch (cause) {
    thrown = thrownError(cause);
  }
  const scopes = FILTERS.map(() => device.popErrorScope());
  return Promise.all(scopes).then(
    ([memory, internal, validation]) => {
      // A failed allocation also invalidates what uses it, so it is the root cause.
      if (memory) {
        const remedy = 'destroy what you no longer need, or use fewer boxes';
        return new CullError(
          'out-of-memory',
          `the GPU is out of memory; ${remedy}: ${memory.message}`,
          { cause: memory },
        );
      }
      const cause = internal ?? validation;
      return (
        thrown ??
        (cause
          ? new CullError('gpu-error', `the GPU refused the work: ${cause.message}`, { cause })
          : undefined)
      );
    },
    (cause: unknown) => deviceLostError(cause),
  );
}

/** For what a GPU call threw. WebGPU throws a `RangeError` when the CPU has no memory for it. */
export function thrownError(cause: unknown): CullError {
  if (cause instanceof CullError) return cause;
  const code = cause instanceof RangeError ? 'out-of-memory' : 'gpu-error';
  return new CullError(code, `a GPU call threw: ${String(cause)}`, { cause });
}

/** The device's loss, if it is lost. It fails calls before it reports that, so this takes a round trip. */
export async function lossOf(device: GPUDevice): Promise<CullError | undefined> {
  const watch = lossListeners.get(device) ?? watchDevice(device);
  // Deno answers a scope at once, and learns of the loss only when it polls the device.
  await Promise.allSettled([captureErrors(device, () => {}), device.queue.onSubmittedWorkDone()]);
  await new Promise((resolve) => setTimeout(resolve));
  return watch.error;
}

/** Why a buffer could not be mapped, or its mapping read. */
export async function mappingError(device: GPUDevice, cause: unknown): Promise<CullError> {
  if (cause instanceof RangeError) {
    const remedy = 'destroy what you no longer need, or ask for less at once';
    return new CullError('out-of-memory', `no memory to map a result; ${remedy}`, { cause });
  }
  // Nothing else unmaps a buffer that a request waits for.
  if ((cause as Partial<Error> | undefined)?.name === 'AbortError') return deviceLostError(cause);
  const message = `the GPU could not map a result: ${String(cause)}`;
  return (await lossOf(device)) ?? new CullError('gpu-error', message, { cause });
}

function deviceLostError(cause: unknown): CullError {
  return new CullError(
    'device-lost',
    'the GPU device was lost; request a new device and start again on it',
    { cause },
  );
}

/** Calls back when the device is lost. The returned function lets the listener be collected. */
export function onDeviceLost(device: GPUDevice, listener: (error: CullError) => void): () => void {
  const watch = lossListeners.get(device) ?? watchDevice(device);
  if (watch.error) listener(watch.error);
  else watch.listeners.add(listener);
  return () => watch.listeners.delete(listener);
}

function watchDevice(device: GPUDevice): NonNullable<ReturnType<typeof lossListeners.get>> {
  const watch: ReturnType<typeof watchDevice> = { listeners: new Set() };
  lossListeners.set(device, watch);
  void device.lost.then((info) => {
    watch.error = deviceLostError(info);
    for (const listener of watch.listeners) listener(watch.error);
  });
  return watch;
}
