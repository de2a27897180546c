import process from 'node:process';

const liveDevices = new Set<GPUDevice>();

/** Holds a device until it is lost, and lets its submitted work finish before the process ends. */
export function keepUntilLost(device: GPUDevice): void {
  liveDevices.add(device);
  void device.lost.then(() => liveDevices.delete(device));
  process.off('beforeExit', finishWork).once('beforeExit', finishWork);
}

// A driver that is unloaded while it runs a shader crashes. Dawn holds the event loop open for as
// long as these promises are pending.
function finishWork(): void {
  void Promise.allSettled(Array.from(liveDevices, ({ queue }) => queue.onSubmittedWorkDone()));
}
