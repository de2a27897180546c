// What an engine needs of a browser, in Node.

type FrameCallback = (time: number) => void;

const waitingForFrame = new Map<number, FrameCallback>();
let lastRequest = 0;

/** Frames pass only when `nextFrame` says so. */
export function installGlobals(): void {
  const globals = globalThis as Record<string, unknown>;
  globals.self ??= globalThis;
  globals.requestAnimationFrame ??= (callback: FrameCallback) => {
    waitingForFrame.set(++lastRequest, callback);
    return lastRequest;
  };
  globals.cancelAnimationFrame ??= (request: number) => waitingForFrame.delete(request);
  const navigator = (globals.navigator ??= { userAgent: '' }) as { gpu?: object };
  navigator.gpu ??= { getPreferredCanvasFormat: () => 'rgba8unorm' };
}

/** For an engine that asks for a device itself. */
export function offerDevice(device: GPUDevice): void {
  installGlobals();
  // Dawn's own set has no forEach.
  Object.defineProperty(device, 'features', {
    value: new Set(device.features),
    configurable: true,
  });
  const { features, limits, adapterInfo: info } = device;
  const adapter = { features, limits, info, requestDevice: () => Promise.resolve(device) };
  Object.assign(navigator.gpu, {
    requestAdapter: () => Promise.resolve(adapter),
    wgslLanguageFeatures: new Set(),
  });
}

/** A canvas whose drawing buffer is an ordinary texture. */
export function headlessCanvas(
  device: GPUDevice,
  width: number,
  height: number,
): HTMLCanvasElement {
  let configuration: GPUCanvasConfiguration;
  let texture: GPUTexture | undefined;
  const context = {
    configure: (given: GPUCanvasConfiguration) => void (configuration = given),
    unconfigure: () => texture?.destroy(),
    getCurrentTexture(): GPUTexture {
      if (texture?.width === canvas.width && texture.height === canvas.height) return texture;
      texture?.destroy();
      return (texture = device.createTexture({
        size: [canvas.width, canvas.height],
        format: configuration.format,
        viewFormats: configuration.viewFormats,
        usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC,
      }));
    },
  };
  const canvas = Object.assign(new EventTarget(), {
    width,
    height,
    style: {},
    getContext: () => context,
    setAttribute: () => {},
    getBoundingClientRect: () => ({ width, height }),
  });
  return canvas as unknown as HTMLCanvasElement;
}

/** Starts an animation frame. three.js renders a shadow map only once in each. */
export function nextFrame(): void {
  const callbacks = [...waitingForFrame.values()];
  waitingForFrame.clear();
  for (const callback of callbacks) callback(performance.now());
}
