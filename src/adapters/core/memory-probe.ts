// WebGPU tells of a lack of memory only later, by when frames that used it are lost. So a mesh that has
// found none is tried again only once the memory has been seen to be there.

/** This many frames pass between two probes. */
const PROBE_FRAMES = 60;
/** Few devices have a lower `maxBufferSize`. */
const CHUNK_BYTES = 2 ** 26;

/** One that waits for memory. */
export interface Waiter {
  readonly lackedBytes: number;
  retry(): void;
}

async function hasRoomFor(device: GPUDevice, bytes: number): Promise<boolean> {
  const buffers: GPUBuffer[] = [];
  device.pushErrorScope('out-of-memory');
  for (let left = Math.ceil(bytes / 4) * 4; left > 0; left -= CHUNK_BYTES) {
    const size = Math.min(left, CHUNK_BYTES);
    buffers.push(
      device.createBuffer({ label: 'webgpu-cull probe', size, usage: GPUBufferUsage.STORAGE }),
    );
  }
  const error = device.popErrorScope();
  for (const buffer of buffers) buffer.destroy();
  return (await error.catch(() => true)) === null;
}

export class MemoryProbe {
  #frames = 0;
  #isRunning = false;

  /** Call it after each frame in which some wait. */
  endFrame(device: GPUDevice, waiters: readonly Waiter[]): void {
    if (this.#isRunning || ++this.#frames < PROBE_FRAMES) return;
    this.#frames = 0;
    this.#isRunning = true;
    void this.#run(device, waiters).finally(() => (this.#isRunning = false));
  }

  /** Where there is no room for all, there may be for the smaller ones. */
  async #run(device: GPUDevice, waiters: readonly Waiter[]): Promise<void> {
    const bySize = waiters.toSorted((a, b) => a.lackedBytes - b.lackedBytes);
    for (let count = bySize.length; count > 0; count = Math.floor(count / 2)) {
      const some = bySize.slice(0, count);
      const bytes = some.reduce((sum, { lackedBytes }) => sum + lackedBytes, 0);
      if (await hasRoomFor(device, bytes)) return some.forEach((waiter) => waiter.retry());
    }
  }
}
