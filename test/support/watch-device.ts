/** Calls `observer` after each call of a method. The real method still does the work. */
export function afterCall<Target extends object, Name extends keyof Target>(
  target: Target,
  name: Name,
  observer: Target[Name] extends (...args: infer Args) => infer Result
    ? (result: Result, ...args: Args) => void
    : never,
): void {
  const real = target[name] as (...args: unknown[]) => unknown;
  Object.defineProperty(target, name, {
    configurable: true,
    writable: true,
    value: (...args: unknown[]) => {
      const result = real.apply(target, args);
      observer(result, ...args);
      return result;
    },
  });
}

/** Counts what is asked of a real device from now on. */
export function watchDevice(device: GPUDevice) {
  const calls = { submits: 0, maps: 0, dispatches: 0, buffers: 0 };
  const live = new Set<GPUBuffer>();
  const uncaptured: string[] = [];
  let peakStagingBytes = 0;
  const stagingBytes = () =>
    [...live].reduce((sum, { usage, size }) => sum + (usage & GPUBufferUsage.MAP_READ && size), 0);

  // Dawn makes a new wrapper each time that `queue` is read.
  Object.defineProperty(device, 'queue', { value: device.queue, configurable: true });
  afterCall(device.queue, 'submit', () => calls.submits++);
  afterCall(device, 'createBuffer', (buffer) => {
    calls.buffers++;
    live.add(buffer);
    peakStagingBytes = Math.max(peakStagingBytes, stagingBytes());
    afterCall(buffer, 'mapAsync', () => calls.maps++);
    afterCall(buffer, 'destroy', () => live.delete(buffer));
  });
  afterCall(device, 'createCommandEncoder', (encoder) => {
    afterCall(encoder, 'beginComputePass', (pass) => {
      afterCall(pass, 'dispatchWorkgroups', () => calls.dispatches++);
      afterCall(pass, 'dispatchWorkgroupsIndirect', () => calls.dispatches++);
    });
  });
  device.addEventListener('uncapturederror', (event) => uncaptured.push(event.error.message));

  return {
    calls,
    live,
    uncaptured,
    stagingBytes,
    peakStagingBytes: () => peakStagingBytes,
    /** The calls made until `work` is done. */
    async during(work: () => Promise<unknown>) {
      const before = { ...calls };
      await work();
      return {
        submits: calls.submits - before.submits,
        maps: calls.maps - before.maps,
        dispatches: calls.dispatches - before.dispatches,
        buffers: calls.buffers - before.buffers,
      };
    },
  };
}
