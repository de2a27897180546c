import { requestDevice, type RequestDeviceOptions } from 'webgpu-cull/node';

const LARGE_BYTES = 64 * 10_000_000;

/** With limits that hold 10M instances, where the adapter has them. */
export async function openDevice(options: RequestDeviceOptions = {}): Promise<GPUDevice> {
  const requiredLimits = { maxBufferSize: LARGE_BYTES, maxStorageBufferBindingSize: LARGE_BYTES };
  const opened = await requestDevice({ ...options, requiredLimits }).catch(() =>
    requestDevice(options),
  );
  // Invalid work is skipped, and would look fast.
  opened.addEventListener('uncapturederror', ({ error }) => {
    console.error(`GPU error; disregard these figures: ${error.message}`);
    process.exitCode = 1;
  });
  return opened;
}

export const openNullDevice = (): Promise<GPUDevice> => openDevice({ dawnFlags: ['backend=null'] });
