import { type RenderTarget, WebGPURenderer } from 'three/webgpu';

type Parameters = NonNullable<ConstructorParameters<typeof WebGPURenderer>[0]>;

/** The renderer's own parameters, and the size of its canvas: 64 by 64 unless given. */
export interface RendererOptions extends Omit<Parameters, 'device' | 'canvas'> {
  readonly width?: number;
  readonly height?: number;
}

type FrameCallback = (time: number) => void;

const waitingForFrame = new Map<number, FrameCallback>();
let lastRequest = 0;

/** What three.js expects of a browser. Frames pass only when `nextFrame` says so. */
function installGlobals(): void {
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

/** A canvas whose drawing buffer is an ordinary texture. */
function headlessCanvas(device: GPUDevice, width: number, height: number): HTMLCanvasElement {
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
        usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC,
      }));
    },
  };
  const canvas = Object.assign(new EventTarget(), {
    width,
    height,
    style: {},
    getContext: () => context,
  });
  return canvas as unknown as HTMLCanvasElement;
}

/** A ready `WebGPURenderer` on this device, with no browser. */
export async function createRenderer(
  device: GPUDevice,
  { width = 64, height = 64, ...parameters }: RendererOptions = {},
): Promise<WebGPURenderer> {
  installGlobals();
  const canvas = headlessCanvas(device, width, height);
  return new WebGPURenderer({ ...parameters, device, canvas }).init();
}

/** Starts an animation frame. three.js renders a shadow map only once in each. */
export function nextFrame(): void {
  const callbacks = [...waitingForFrame.values()];
  waitingForFrame.clear();
  for (const callback of callbacks) callback(performance.now());
}

/** Calls `draw` in a new frame and reads the target. Its width must be a multiple of 64. */
export async function renderPixels(
  renderer: WebGPURenderer,
  target: RenderTarget,
  draw: () => void,
): Promise<Uint8Array> {
  nextFrame();
  renderer.setRenderTarget(target);
  draw();
  renderer.setRenderTarget(null);
  const { width, height } = target;
  return (await renderer.readRenderTargetPixelsAsync(target, 0, 0, width, height)) as Uint8Array;
}
