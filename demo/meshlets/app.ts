import { Display } from '../display.js';
import { FrameLoop, reportFailedRead } from '../frame-loop.js';
import type { Gpu } from '../gpu.js';
import type { Runnable } from '../launch.js';
import { Rig } from '../rig.js';
import { runInSlices } from '../slices.js';
import { Controls } from '../ui/controls.js';
import { showNote } from '../ui/page.js';
import { showState } from '../ui/shell.js';
import { buildGarden, START_POSE } from './garden.js';
import { showCounts, showGuides } from './hud.js';
import { createPanel } from './panel.js';
import { createPipelines, type Pipelines } from './pipelines.js';
import { buildSculptures, FAR, type Sculptures } from './sculptures.js';
import type { Settings } from './settings.js';
import { Stage } from './stage.js';

const LENS = { fov: 55, far: FAR };
/** Freezing stays near enough to tell meshlets apart. */
const FROZEN_REACH = 90;

/** The meshlet page's state, which outlives a device. */
export class App implements Runnable {
  private readonly loop = new FrameLoop();
  readonly rig = new Rig(START_POSE, FROZEN_REACH);
  private readonly controls = new Controls(this.rig, { controls: 'orbit' });
  private sculptures?: Sculptures;

  constructor(private readonly settings: Settings) {
    createPanel(settings, () => {
      showGuides(settings);
      showNote('');
      this.loop.retry();
    });
  }

  run(gpu: Gpu): Promise<void> {
    const display = new Display(gpu);
    const pipelines = createPipelines(gpu.device, display.sampleCount);
    return this.loop.keepPlaying(gpu, () => this.play(display, pipelines));
  }

  /** Builds a stage and draws it, until the settings call for another. */
  private async play(display: Display, pipelines: Pipelines): Promise<void> {
    const { rings } = this.settings;
    const report = (progress: number): void =>
      showState('building', 'Building the garden…', progress);
    report(0);
    const garden = await runInSlices(buildGarden(rings), report);
    this.rig.sceneRadius = garden.radius;
    this.sculptures ??= await buildSculptures();
    const stage = await Stage.create(display, pipelines, this.sculptures, garden);
    try {
      await this.loop.drawWhile(
        () => !display.gpu.isLost && this.settings.rings === rings,
        () => this.drawFrame(display, stage),
      );
    } finally {
      stage.destroy();
    }
  }

  private async drawFrame(display: Display, stage: Stage): Promise<void> {
    const { loop, settings } = this;
    const start = performance.now();
    this.controls.advance();
    const cameras = this.rig.cameras({ ...LENS, freeze: settings.freeze }, display.aspect);
    display.resize(cameras.aspect);
    stage
      .render(cameras, settings)
      .then((counts) => showCounts(counts, loop.milliseconds), reportFailedRead);
    await loop.finish(display.gpu, start);
  }
}
