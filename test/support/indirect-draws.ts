import { readBuffer } from './buffers.js';

/** Notes the indirect draws of a real device, whatever an adapter's stats say. Each is still made. */
export function watchIndirectDraws(device: GPUDevice) {
  const draws: [GPUBuffer, number][] = [];
  const repeats: { isSameOffset: boolean }[] = [];
  const createEncoder = device.createCommandEncoder.bind(device);
  device.createCommandEncoder = (descriptor) => {
    const encoder = createEncoder(descriptor);
    const begin = encoder.beginRenderPass.bind(encoder);
    encoder.beginRenderPass = (passDescriptor) => {
      const pass = begin(passDescriptor);
      const offsets = new Map<GPUBuffer, number>();
      for (const name of ['drawIndirect', 'drawIndexedIndirect'] as const) {
        const draw = pass[name].bind(pass);
        pass[name] = (buffer, offset) => {
          draws.push([buffer, offset]);
          if (offsets.has(buffer)) repeats.push({ isSameOffset: offsets.get(buffer) === offset });
          offsets.set(buffer, offset);
          return draw(buffer, offset);
        };
      }
      return pass;
    };
    return encoder;
  };
  return {
    /** Since `clear`. */
    count: () => draws.length,
    /** The draws from a buffer that their pass had drawn from already. */
    repeats: () => [...repeats],
    clear() {
      draws.length = 0;
      repeats.length = 0;
    },
    /** The instances of each. */
    async instanceCounts() {
      const counts: number[] = [];
      for (const [buffer, offset] of draws)
        counts.push(new Uint32Array(await readBuffer(device, buffer))[offset / 4 + 1]);
      return counts;
    },
  };
}
