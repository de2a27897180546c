import { CullError, scalar, vec3 } from 'webgpu-cull';
import { rayThrough, type Camera } from './camera.js';
import type { Gpu } from './gpu.js';
import { createPipelines, type Pipelines } from './render/pipelines.js';
import { Surface } from './render/surface.js';
import { Rig } from './rig.js';
import { buildCity } from './scene/city.js';
import { buildField } from './scene/field.js';
import type { Scene } from './scene/scene.js';
import { RANGES, saveSetting, type Settings } from './settings.js';
import { runInSlices } from './slices.js';
import { Stage } from './stage.js';
import { Controls } from './ui/controls.js';
import { element, showCounts, showGuides, showState, showVerdict } from './ui/hud.js';
import { createPanel } from './ui/panel.js';

/** A software adapter shades about this many pixels a frame, however large the window. */
const SOFTWARE_PIXELS = 220_000;
const MAX_PIXEL_RATIO = 2;
const INSET_SHARE = 0.26;

/** What belongs to one device. */
interface Display {
  readonly gpu: Gpu;
  readonly pipelines: Pipelines;
  readonly main: Surface;
  readonly inset: Surface;
  isLost: boolean;
}

/** The page's state, which outlives a device, and the frame loop. */
export class App {
  private readonly canvas = element<HTMLCanvasElement>('view');
  private readonly rig = new Rig({ eye: vec3.create(0, 2, 0), yaw: 0, pitch: 0, distance: 100 });
  private readonly controls: Controls;
  private scene?: Scene;
  private mainCamera?: Camera;
  private onChange?: () => void;
  private wantsVerdict = false;
  private frames = 0;
  private frameMilliseconds = 0;
  private trafficSeconds = 0;

  constructor(
    private readonly settings: Settings,
    maxCount: number,
  ) {
    this.controls = new Controls(this.canvas, this.rig, settings, (x, y) => this.movePoint(x, y));
    createPanel(settings, maxCount, {
      change: () => {
        showGuides(settings);
        showVerdict('');
        this.onChange?.();
      },
      verify: () => {
        this.wantsVerdict = true;
        showVerdict('Checking…');
      },
    });
  }

  /** Runs until the device is lost. */
  async run(gpu: Gpu): Promise<void> {
    const { device } = gpu;
    const sampleCount = gpu.isSoftware ? 1 : 4;
    const display: Display = {
      gpu,
      pipelines: createPipelines(device, sampleCount),
      main: new Surface(device, this.canvas, sampleCount),
      inset: new Surface(device, element('inset'), sampleCount),
      isLost: false,
    };
    const lost = device.lost.then(() => void (display.isLost = true));
    while (!display.isLost) {
      try {
        await this.play(display);
      } catch (error) {
        // Work can fail a moment before the loss that caused it is announced.
        await Promise.race([lost, new Promise((resolve) => setTimeout(resolve, 200))]);
        if (display.isLost) return;
        console.error(error);
        showState('failed', `${String(error)} Change a setting to try again.`);
        await Promise.race([lost, new Promise<void>((resolve) => (this.onChange = resolve))]);
      }
    }
  }

  /** Builds a stage and draws it, until the settings call for another. */
  private async play(display: Display): Promise<void> {
    const { settings } = this;
    const { scene: name, count, lod } = settings;
    const isCurrent = (): boolean =>
      !display.isLost &&
      settings.scene === name &&
      settings.count === count &&
      settings.lod === lod;
    const scene = await this.buildScene(name, count);
    showState('building', 'Sorting and uploading…', 1);
    await new Promise(requestAnimationFrame);
    const stage = await Stage.create(display.gpu.device, display.pipelines, scene, lod);
    try {
      let last = await new Promise(requestAnimationFrame);
      while (isCurrent()) {
        await this.drawFrame(display, stage);
        if (!isCurrent()) break;
        if (document.body.dataset.state !== 'running') showState('running');
        document.body.dataset.frame = String(++this.frames);
        const now = await new Promise(requestAnimationFrame);
        if (settings.traffic) {
          this.trafficSeconds += Math.min((now - last) / 1000, 0.25);
          stage.animate(this.trafficSeconds);
        }
        last = now;
      }
    } finally {
      stage.destroy();
    }
  }

  private async buildScene(name: Settings['scene'], count: number): Promise<Scene> {
    if (this.scene?.name === name && this.scene.count === count) return this.scene;
    const report = (progress: number): void =>
      showState('building', `Placing ${count.toLocaleString('en')} instances…`, progress);
    report(0);
    const scene = await runInSlices((name === 'city' ? buildCity : buildField)(count), report);
    if (this.scene?.name !== name) this.rig.reset(scene.startPose);
    return (this.scene = scene);
  }

  private async drawFrame(display: Display, stage: Stage): Promise<void> {
    const { canvas, settings } = this;
    const start = performance.now();
    this.controls.advance();
    const cameras = this.rig.cameras(
      settings,
      Math.max(1, canvas.clientWidth) / Math.max(1, canvas.clientHeight),
    );
    this.mainCamera = settings.freeze ? cameras.observer : cameras.subject;
    this.resize(display, cameras.aspect);
    const frame = stage.render(cameras, display, settings);
    const wantsVerdict = this.wantsVerdict;
    this.wantsVerdict = false;

    frame.readCounts().then(
      (counts) => showCounts(counts, this.frameMilliseconds),
      (error: unknown) => {
        const isGone =
          error instanceof CullError && ['destroyed', 'device-lost'].includes(error.code);
        if (!isGone) console.error(error);
      },
    );
    // One frame in flight, so that a slow adapter never builds up a queue behind the controls.
    await display.gpu.device.queue.onSubmittedWorkDone();
    const elapsed = performance.now() - start;
    this.frameMilliseconds = scalar.lerp(
      this.frameMilliseconds,
      elapsed,
      Math.min(1, 0.1 + elapsed / 200),
    );
    if (wantsVerdict)
      showVerdict(
        await frame.verify((progress) => showVerdict(`Checking… ${Math.round(progress * 100)}%`)),
      );
  }

  private resize({ gpu, main, inset }: Display, insetAspect: number): void {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const softwareScale = Math.min(1, Math.sqrt(SOFTWARE_PIXELS / (width * height)));
    const scale = gpu.isSoftware ? softwareScale : Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
    main.resize(width * scale, height * scale);
    const insetHeight = Math.min(height * INSET_SHARE, (width * 0.45) / insetAspect);
    inset.resize(insetHeight * insetAspect * scale, insetHeight * scale);
    inset.canvas.style.width = `${insetHeight * insetAspect}px`;
    inset.canvas.style.height = `${insetHeight}px`;
  }

  private movePoint(x: number, y: number): void {
    const { mainCamera, settings } = this;
    if (!mainCamera || settings.color !== 'distance') return;
    const ray = rayThrough(mainCamera, x, y);
    if (ray.y >= 0) return;
    const hit = vec3.addScaled(mainCamera.eye, ray, mainCamera.eye.y / -ray.y);
    settings.pointX = scalar.clamp(Math.round(hit.x), ...RANGES.pointX);
    settings.pointZ = scalar.clamp(Math.round(hit.z), ...RANGES.pointZ);
    saveSetting(settings, 'pointX');
    saveSetting(settings, 'pointZ');
  }
}
