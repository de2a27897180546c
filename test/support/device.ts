// Compiling shaders is most of a test's time on a software adapter. So the test files of one worker share
// their modules and devices, and with those the library's pipelines.

import { onTestFinished } from 'vitest';
import { requestDevice, type RequestDeviceOptions } from '../../src/node/index.js';

const devices = new Map<string, Promise<GPUDevice>>();
const restorers: (() => void)[] = [];
const uncapturedErrors: string[] = [];
let allowed: RegExp | undefined;

/** Some drivers fail to clear workgroup memory, so no kernel may count on it. */
const NO_CLEARING = 'enable-dawn-features=disable_workgroup_init';

/** A new device, on which workgroup memory starts with whatever it last held. */
export function strictDevice(options: RequestDeviceOptions = {}): Promise<GPUDevice> {
  return requestDevice({ ...options, dawnFlags: [NO_CLEARING, ...(options.dawnFlags ?? [])] });
}

/** The shared device for these options. An uncaptured GPU error fails the running test. */
export function testDevice(options: RequestDeviceOptions = {}): Promise<GPUDevice> {
  const key = JSON.stringify(options);
  if (!devices.has(key)) devices.set(key, watchedDevice(options));
  return devices.get(key)!;
}

/** As `testDevice`, for a test that wraps its methods. They are put back when the test ends. */
export async function borrowedDevice(options?: RequestDeviceOptions): Promise<GPUDevice> {
  const device = await testDevice(options);
  onTestFinished(restorerOf(device));
  return device;
}

/** A new device, for a test that loses it or must see shaders compile. It ends with the test. */
export async function ownDevice(options?: RequestDeviceOptions): Promise<GPUDevice> {
  const device = await strictDevice(options);
  onTestFinished(() => device.destroy());
  return device;
}

function restorerOf(device: GPUDevice) {
  const original = Object.getOwnPropertyDescriptors(device);
  return () => {
    for (const name of Object.getOwnPropertyNames(device))
      if (!(name in original)) Reflect.deleteProperty(device, name);
    Object.defineProperties(device, original);
  };
}

async function watchedDevice(options: RequestDeviceOptions) {
  const device = await strictDevice(options);
  device.addEventListener('uncapturederror', ({ error }) => uncapturedErrors.push(error.message));
  refuseEmptyWrites(device.queue);
  restorers.push(restorerOf(device));
  return device;
}

let guardsWrites = false;

/** A `writeBuffer` of no bytes crashes Deno. This watches every device. */
function refuseEmptyWrites(queue: GPUQueue) {
  if (guardsWrites) return;
  guardsWrites = true;
  const prototype = Object.getPrototypeOf(queue);
  const write = prototype.writeBuffer;
  prototype.writeBuffer = function (...args) {
    const [, , data, first = 0, size = (data.length ?? data.byteLength) - first] = args;
    if (size === 0) uncapturedErrors.push(new Error('writeBuffer of zero bytes').stack!);
    else write.apply(this, args);
  };
}

/** Lets the running test raise these errors on a shared device. */
export function allowErrors(pattern: RegExp): void {
  allowed = pattern;
  onTestFinished(() => (allowed = undefined));
}

/** Waits for the shared devices, and throws what they have raised. */
export async function checkDevices() {
  const results = await Promise.allSettled(devices.values());
  const created = results.flatMap((result) => ('value' in result ? [result.value] : []));
  await Promise.all(created.map(({ queue }) => queue.onSubmittedWorkDone()));
  const messages = uncapturedErrors.splice(0).filter((message) => !allowed?.test(message));
  if (messages.length > 0) throw new Error(`Uncaptured GPU error: ${messages.join('\n')}`);
}

/** Takes off what a test file has wrapped round the shared devices. */
export function restoreDevices() {
  for (const restore of restorers) restore();
}
