import type { Gpu } from './gpu.js';
import { Surface } from './render/surface.js';
import { element } from './ui/page.js';

/** A software adapter shades about this many pixels a frame, however large the window. */
const SOFTWARE_PIXELS = 220_000;
const MAX_PIXEL_RATIO = 2;
const INSET_SHARE = 0.26;

/** The page's two canvases on one device. */
export class Display {
  readonly sampleCount: number;
  readonly main: Surface;
  readonly inset: Surface;
  readonly lost: Promise<void>;
  isLost = false;

  constructor(readonly gpu: Gpu) {
    this.sampleCount = gpu.isSoftware ? 1 : 4;
    this.main = new Surface(gpu.device, element('view'), this.sampleCount);
    this.inset = new Surface(gpu.device, element('inset'), this.sampleCount);
    this.lost = gpu.device.lost.then(() => void (this.isLost = true));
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
    const softwareScale = Math.min(1, Math.sqrt(SOFTWARE_PIXELS / (width * height)));
    const scale = gpu.isSoftware ? softwareScale : Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
    main.resize(width * scale, height * scale);
    const insetHeight = Math.min(height * INSET_SHARE, (width * 0.45) / insetAspect);
    inset.resize(insetHeight * insetAspect * scale, insetHeight * scale);
    inset.canvas.style.width = `${insetHeight * insetAspect}px`;
    inset.canvas.style.height = `${insetHeight}px`;
  }
}
