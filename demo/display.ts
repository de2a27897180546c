import type { Gpu } from './gpu.js';
import { Surface } from './render/surface.js';
import { element } from './ui/dom.js';

/** A software adapter shades about this many pixels a frame, however large the window. */
const SOFTWARE_PIXELS = 220_000;
const MAX_PIXEL_RATIO = 2;
const INSET_SHARE = 0.26;

export function pixelRatioOf(
  { isSoftware }: Gpu,
  { clientWidth, clientHeight }: HTMLElement,
): number {
  return isSoftware
    ? Math.min(1, Math.sqrt(SOFTWARE_PIXELS / (clientWidth * clientHeight)))
    : Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
}

/** The page's two canvases on one device. */
export class Display {
  readonly sampleCount: number;
  readonly main: Surface;
  readonly inset: Surface;

  constructor(readonly gpu: Gpu) {
    this.sampleCount = gpu.isSoftware ? 1 : 4;
    this.main = new Surface(gpu.device, element('view'), this.sampleCount);
    this.inset = new Surface(gpu.device, element('inset'), this.sampleCount);
  }

  /** The main canvas's, on screen. */
  get aspect(): number {
    const { clientWidth, clientHeight } = this.main.canvas;
    return Math.max(1, clientWidth) / Math.max(1, clientHeight);
  }

  /** Fits both canvases to the window. */
  resize(insetAspect: number): void {
    const { gpu, main, inset } = this;
    const { clientWidth: width, clientHeight: height } = main.canvas;
    const scale = pixelRatioOf(gpu, main.canvas);
    main.resize(width * scale, height * scale);
    const insetHeight = Math.min(height * INSET_SHARE, (width * 0.45) / insetAspect);
    inset.resize(insetHeight * insetAspect * scale, insetHeight * scale);
    inset.canvas.style.width = `${insetHeight * insetAspect}px`;
    inset.canvas.style.height = `${insetHeight}px`;
  }
}
