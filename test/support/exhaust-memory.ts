/**
 * Makes each `createBuffer` that `fails` picks end as it does when memory runs out: the device raises
 * a real out-of-memory error, here for a texture of 256 GiB, and the buffer cannot be used.
 */
export function exhaustMemory(
  device: GPUDevice,
  fails: (descriptor: GPUBufferDescriptor) => boolean,
): void {
  const createBuffer = device.createBuffer.bind(device);
  Object.defineProperty(device, 'createBuffer', {
    configurable: true,
    value(descriptor: GPUBufferDescriptor) {
      const buffer = createBuffer(descriptor);
      if (fails(descriptor)) {
        const size = [8192, 8192, 256];
        device.createTexture({ size, format: 'rgba32float', usage: GPUTextureUsage.COPY_DST });
        buffer.destroy();
      }
      return buffer;
    },
  });
}
