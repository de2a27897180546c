import { afterAll, afterEach } from 'vitest';
import { requestDevice, type RequestDeviceOptions } from '../../src/node/index.js';

// Vitest evaluates this module once a test file, so this state and these hooks are the file's own.
const devices = new Map<string, Promise<GPUDevice>>();
const uncapturedErrors: string[] = [];

/**
 * The test file's device for these options. An uncaptured GPU error fails the running test.
 * A test that destroys or loses its device takes its own from `requestDevice`.
 */
export function testDevice(options: RequestDeviceOptions = {}): Promise<GPUDevice> {
  const key = JSON.stringify(options);
  if (!devices.has(key)) devices.set(key, watchedDevice(options));
  return devices.get(key)!;
}

async function watchedDevice(options: RequestDeviceOptions) {
  const device = await requestDevice(options);
  device.addEventListener('uncapturederror', ({ error }) => uncapturedErrors.push(error.message));
  refuseEmptyWrites(device.queue);
  return device;
}

let guardsWrites = false;

/** A `writeBuffer` of no bytes crashes Deno. This watches every device of the test file. */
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

async function idleDevices() {
  const results = await Promise.allSettled(devices.values());
  const created = results.flatMap((result) => ('value' in result ? [result.value] : []));
  await Promise.all(created.map(({ queue }) => queue.onSubmittedWorkDone()));
  return created;
}

function throwUncapturedErrors() {
  const messages = uncapturedErrors.splice(0);
  if (messages.length > 0) throw new Error(`Uncaptured GPU error: ${messages.join('\n')}`);
}

afterEach(async () => {
  await idleDevices();
  throwUncapturedErrors();
});

afterAll(async () => {
  for (const device of await idleDevices()) device.destroy();
  throwUncapturedErrors();
});
