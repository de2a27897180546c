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
    const code = cause instanceof RangeError ? 'out-of-memory' : 'gpu-error';
    thrown = new CullError(code, `a GPU call threw: ${String(cause)}`, { cause });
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

export function deviceLostError(cause: unknown): CullError {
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
