import { scalar, vec3 } from 'webgpu-cull';
import { rayThrough, type Camera } from './camera.js';
import { Display } from './display.js';
import { FrameLoop, reportFailedRead } from './frame-loop.js';
import type { Gpu } from './gpu.js';
import type { Runnable } from './launch.js';
import { createPipelines, type Pipelines } from './render/pipelines.js';
import { Rig } from './rig.js';
import { buildCity } from './scene/city.js';
import { buildField } from './scene/field.js';
import { pick } from './scene/picking.js';
import type { Scene } from './scene/scene.js';
import { RANGES, type Settings } from './settings.js';
import { runInSlices } from './slices.js';
import { Stage } from './stage.js';
import { Controls } from './ui/controls.js';
import { showCounts, showGuides } from './ui/hud.js';
import { createPanel } from './ui/panel.js';
import { showPointMarks } from './ui/point-marks.js';
import { showState } from './ui/shell.js';
import { Verifier } from './ui/verifier.js';
import { saveSetting } from './url-settings.js';

/** The city page's state, which outlives a device. */
export class App implements Runnable {
  private readonly loop = new FrameLoop();
  readonly rig = new Rig({ eye: vec3.create(0, 2, 0), yaw: 0, pitch: 0, distance: 100 });
  private readonly verifier = new Verifier();
  private readonly controls: Controls;
  private scene?: Scene;
  /** What each canvas last showed. */
  private shownBy?: Record<'view' | 'inset', Camera>;
  private trafficSeconds = 0;

  constructor(
    private readonly settings: Settings,
    maxCount: number,
  ) {
    this.controls = new Controls(this.rig, settings, (x, y, isInset) =>
      this.movePoint(x, y, isInset),
    );
    createPanel(settings, maxCount, {
      change: () => {
        showGuides(settings);
        this.verifier.cancel();
        this.loop.retry();
      },
      verify: () => this.verifier.ask(),
    });
  }

  async run(gpu: Gpu): Promise<void> {
    const display = new Display(gpu);
    const pipelines = createPipelines(gpu.device, display.sampleCount);
    await this.loop.keepPlaying(gpu, () => this.play(display, pipelines));
    this.verifier.cancel();
  }

  /** Builds a stage and draws it, until the settings call for another. */
  private async play(display: Display, pipelines: Pipelines): Promise<void> {
    const { settings } = this;
    const { scene: name, count, lod } = settings;
    const isCurrent = (): boolean =>
      !display.gpu.isLost &&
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
    this.rig.start = scene.startPose;
    this.rig.sceneRadius = scene.radius;
    if (this.scene && this.scene.name !== name) this.rig.steering = {};
    this.scene = scene;
    return this.scene;
  }

  private async drawFrame(display: Display, stage: Stage): Promise<void> {
    const { loop, settings } = this;
    const start = performance.now();
    this.controls.advance();
    const cameras = this.rig.cameras(settings, display.aspect);
    const { subject, observer } = cameras;
    this.shownBy = settings.freeze
      ? { view: observer, inset: subject }
      : { view: subject, inset: observer };
    showPointMarks(this.shownBy, settings);
    display.resize(cameras.aspect);
    const frame = stage.render(cameras, display, settings);
    frame.readCounts().then((counts) => showCounts(counts, loop.milliseconds), reportFailedRead);
    const finished = loop.finish(display.gpu, start);
    await this.verifier.follow(frame, finished);
    await finished;
  }

  private movePoint(x: number, y: number, isInset: boolean): void {
    const { shownBy, scene, settings } = this;
    if (!shownBy || !scene || settings.color !== 'distance') return;
    const camera = isInset ? shownBy.inset : shownBy.view;
    const hit = pick(scene, camera.eye, vec3.normalize(rayThrough(camera, x, y)), camera.far);
    if (!hit) return;
    for (const [key, value] of [
      ['pointX', hit.x],
      ['pointY', hit.y],
      ['pointZ', hit.z],
    ] as const) {
      const [least, most] = RANGES[key];
      settings[key] = scalar.clamp(Math.round(value), least, most);
      saveSetting(settings, key);
    }
  }
}
