/** What a canvas shows. Call it in the task that drew. The width is a multiple of 64. */
export async function readCanvas(
  device: GPUDevice,
  canvas: HTMLCanvasElement,
): Promise<Uint32Array> {
  const texture = (canvas.getContext('webgpu') as GPUCanvasContext).getCurrentTexture();
  const { width, height } = texture;
  const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
  const buffer = device.createBuffer({ size: 4 * width * height, usage });
  const encoder = device.createCommandEncoder();
  encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: 4 * width }, [width, height]);
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);
  const pixels = new Uint32Array(buffer.getMappedRange().slice(0));
  buffer.destroy();
  return pixels;
}
