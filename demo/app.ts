import { scalar, vec3 } from 'webgpu-cull';
import { rayThrough, type Camera } from './camera.js';
import type { Display } from './display.js';
import { FrameLoop, reportFailedRead } from './frame-loop.js';
import type { Runnable } from './launch.js';
import { createPipelines, type Pipelines } from './render/pipelines.js';
import { Rig } from './rig.js';
import { buildCity } from './scene/city.js';
import { buildField } from './scene/field.js';
import type { Scene } from './scene/scene.js';
import { RANGES, type Settings } from './settings.js';
import { runInSlices } from './slices.js';
import { Stage } from './stage.js';
import { Controls } from './ui/controls.js';
import { showCounts, showGuides, showVerdict } from './ui/hud.js';
import { element, showNote, showState } from './ui/page.js';
import { createPanel } from './ui/panel.js';
import { saveSetting } from './url-settings.js';

/** The main page's state, which outlives a device. */
export class App implements Runnable {
  private readonly loop = new FrameLoop();
  private readonly rig = new Rig({ eye: vec3.create(0, 2, 0), yaw: 0, pitch: 0, distance: 100 });
  private readonly controls: Controls;
  private scene?: Scene;
  private mainCamera?: Camera;
  private wantsVerdict = false;
  private trafficSeconds = 0;

  constructor(
    private readonly settings: Settings,
    maxCount: number,
  ) {
    this.controls = new Controls(element('view'), this.rig, settings, (x, y) =>
      this.movePoint(x, y),
    );
    createPanel(settings, maxCount, {
      change: () => {
        showGuides(settings);
        showNote('');
        this.loop.retry();
      },
      verify: () => {
        this.wantsVerdict = true;
        showNote('Checking…');
      },
    });
  }

  run(display: Display): Promise<void> {
    const pipelines = createPipelines(display.gpu.device, display.sampleCount);
    return this.loop.keepPlaying(display, () => this.play(display, pipelines));
  }

  /** Builds a stage and draws it, until the settings call for another. */
  private async play(display: Display, pipelines: Pipelines): Promise<void> {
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
    const stage = await Stage.create(display.gpu.device, pipelines, scene, lod);
    try {
      await this.loop.drawWhile(isCurrent, (seconds) => {
        if (settings.traffic) {
          this.trafficSeconds += Math.min(seconds, 0.25);
          stage.animate(this.trafficSeconds);
        }
        return this.drawFrame(display, stage);
      });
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
    const { loop, settings } = this;
    const start = performance.now();
    this.controls.advance();
    const cameras = this.rig.cameras(settings, display.aspect);
    this.mainCamera = settings.freeze ? cameras.observer : cameras.subject;
    display.resize(cameras.aspect);
    const frame = stage.render(cameras, display, settings);
    const wantsVerdict = this.wantsVerdict;
    this.wantsVerdict = false;

    frame.readCounts().then((counts) => showCounts(counts, loop.milliseconds), reportFailedRead);
    await loop.finish(display, start);
    if (wantsVerdict)
      showVerdict(
        await frame.verify((progress) => showNote(`Checking… ${Math.round(progress * 100)}%`)),
      );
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
