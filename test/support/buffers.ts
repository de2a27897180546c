/** Fills what a kernel must neither use nor change. As a float it is a NaN. */
export const FILLER = 0xffc0ffee;

/** A storage buffer with these contents, which can be written and read back. */
export function storageBuffer(device: GPUDevice, data: ArrayBufferView): GPUBuffer {
  const buffer = device.createBuffer({
    size: data.byteLength,
    usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST,
  });
  device.queue.writeBuffer(buffer, 0, data.buffer, data.byteOffset, data.byteLength);
  return buffer;
}

/** Items of `width` floats with filler between them. The buffer ends with the last item. */
export function stridedBuffer(
  device: GPUDevice,
  data: Float32Array,
  { width, offset, stride }: { width: number; offset: number; stride: number },
) {
  const count = data.length / width;
  const words = new Uint32Array((offset + (count - 1) * stride) / 4 + width).fill(FILLER);
  const floats = new Float32Array(words.buffer);
  for (let item = 0; item < count; item++) {
    floats.set(data.subarray(item * width, (item + 1) * width), (offset + item * stride) / 4);
  }
  return { buffer: storageBuffer(device, words), offset, stride, count };
}

/** The contents of a buffer, after all work submitted so far. */
export async function readBuffer(device: GPUDevice, buffer: GPUBuffer): Promise<ArrayBuffer> {
  const staging = device.createBuffer({
    size: buffer.size,
    usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST,
  });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  const bytes = staging.getMappedRange().slice(0);
  staging.destroy();
  return bytes;
}
