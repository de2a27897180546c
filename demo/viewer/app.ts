import { NeutralToneMapping, type Raycaster, WebGPURenderer } from 'three/webgpu';
import { fitRenderer } from '../three/fit-renderer.js';
import { FrameLoop, reportFailedRead } from '../frame-loop.js';
import type { Gpu } from '../gpu.js';
import type { Runnable } from '../launch.js';
import { runInSlices } from '../slices.js';
import { element } from '../ui/dom.js';
import { countText, showNote } from '../ui/page.js';
import { showState } from '../ui/shell.js';
import { Comparison } from './comparison.js';
import { DrawMeter } from './draw-meter.js';
import { meshesText, showExplanation } from './explanation.js';
import { FileError } from './files.js';
import { Intake } from './intake.js';
import { disposeOfModel, type Model } from './model.js';
import { Navigator } from './navigator.js';
import { Panel } from './panel.js';
import { describePart } from './part.js';
import { watchClicks } from './picking.js';
import type { Settings } from './settings.js';
import { type Mode, Stage } from './stage.js';
import { buildTown } from './town.js';
import { mostTiles, World } from './world.js';

/** What lasts until the device is lost, or a frame fails. */
interface Studio {
  readonly gpu: Gpu;
  readonly renderer: WebGPURenderer;
  readonly meter: DrawMeter;
}

/** What lasts as long as a model and its number of copies. */
interface Showing {
  readonly stage: Stage;
  readonly comparison: Comparison;
  /** The settings that the stage was last given, and whether it has taken them on. */
  options: string;
  isReady: boolean;
  isExplained: boolean;
  isFrozen: boolean;
}

const optionsOf = ({ occlusion, lods, shadows }: Settings): string =>
  [occlusion, lods, shadows].join();
const reporter = (message: string) => (progress: number) =>
  showState('building', message, progress);

function createRenderer(canvas: HTMLCanvasElement, { device, isSoftware }: Gpu): WebGPURenderer {
  const renderer = new WebGPURenderer({ canvas, device, antialias: !isSoftware });
  renderer.shadowMap.enabled = true;
  renderer.toneMapping = NeutralToneMapping;
  return renderer;
}

/** The viewer's state, which outlives a device. */
export class App implements Runnable {
  private readonly loop = new FrameLoop();
  private readonly canvas = element<HTMLCanvasElement>('view');
  private readonly intake = new Intake(() => this.loop.retry());
  private readonly navigator = new Navigator(() => this.showing?.comparison.age());
  private readonly panel: Panel;
  private model?: Model;
  /** What the camera last started in. */
  private entered?: { readonly model: Model; readonly tiles: number };
  private showing?: Showing;

  constructor(private readonly settings: Settings) {
    this.panel = new Panel(settings, () => this.loop.retry());
    watchClicks(
      this.navigator.camera,
      (raycasters) => void this.pick(raycasters).catch(reportFailedRead),
    );
  }

  async run(gpu: Gpu): Promise<void> {
    const meter = new DrawMeter(gpu.device);
    // The canvas would otherwise keep its last picture, with no word of why.
    gpu.device.addEventListener('uncapturederror', ({ error }) => {
      if (!gpu.isLost && element('verdict').dataset.result !== 'fail')
        showNote(`This GPU could not draw it: ${error.message.split('\n')[0]}`, 'fail');
    });
    await this.loop.keepPlaying(gpu, async () => {
      const renderer = createRenderer(this.canvas, gpu);
      try {
        await renderer.init();
        while (!gpu.isLost) await this.play({ gpu, renderer, meter });
      } finally {
        // One that has thrown in a render never draws to the canvas again.
        void renderer.dispose();
      }
    });
  }

  /** Builds a stage and draws it, until there is another model, or another number of copies. */
  private async play(studio: Studio): Promise<void> {
    if (this.intake.hasFiles) await this.open(studio);
    this.model ??= await runInSlices(
      buildTown(this.settings.blocks),
      reporter('Building the town…'),
    );
    const { model } = this;
    const { tiles } = this.settings;
    const showing = await this.stage(studio, model);
    try {
      await this.configure(showing);
      await this.loop.drawWhile(
        () => !studio.gpu.isLost && this.model === model && this.settings.tiles === tiles,
        () => (this.intake.hasFiles ? this.open(studio) : this.drawFrame(studio, showing)),
      );
    } finally {
      this.showing = undefined;
      showing.stage.destroy();
      if (this.model !== model) disposeOfModel(model);
    }
  }

  /** If that fails, the model that is shown stays. */
  private async open({ gpu, renderer }: Studio): Promise<void> {
    const report = (message: string, progress: number): void => reporter(message)(progress);
    report('Opening…', 0);
    try {
      const files = await this.intake.take();
      const { loadModel } = await import('./load-model.js');
      const { model, note } = await loadModel(files, {
        renderer,
        limits: gpu.device.limits,
        report,
      });
      this.model = model;
      showNote(note);
    } catch (error) {
      const message =
        error instanceof FileError ? error.message : `That could not be read: ${String(error)}`;
      showNote(message, 'fail');
    }
  }

  private async stage({ gpu, renderer }: Studio, model: Model): Promise<Showing> {
    const wanted = this.settings.tiles;
    const tiles = Math.min(wanted, mostTiles(model));
    const shadowSize = gpu.isSoftware ? 1024 : 4096;
    const world = await runInSlices(
      new World(model, tiles).build(shadowSize),
      reporter('Making copies…'),
    );
    const limited = tiles < wanted ? `, in ${tiles} x ${tiles} copies, the most that fit` : '';
    element('model').textContent = `${meshesText(world.meshCount)}${limited}: ${model.name}`;
    element('part').textContent = '';
    element('explain').textContent = '';
    this.panel.unfreeze();
    this.navigator.flyBack();
    if (this.entered?.model !== model || this.entered.tiles !== tiles)
      this.navigator.enter(model, world, this.canvas.clientWidth / this.canvas.clientHeight);
    this.entered = { model, tiles };
    showState('building', `Merging ${meshesText(world.meshCount)}…`);
    const stage = new Stage(renderer, world, ({ done, total }) =>
      this.showLodProgress(done, total),
    );
    const comparison = new Comparison(world.meshCount, gpu.isSoftware);
    this.showing = {
      stage,
      comparison,
      options: '',
      isReady: false,
      isExplained: false,
      isFrozen: false,
    };
    return this.showing;
  }

  private showLodProgress(done: number, total: number): void {
    const message = `Simplified ${countText(done)} of ${countText(total)} triangles…`;
    if (this.showing?.isReady !== false) return;
    if (document.body.dataset.state === 'building') showState('building', message, done / total);
    else element('difference').textContent = message;
  }

  private async configure(showing: Showing): Promise<void> {
    const options = optionsOf(this.settings);
    showing.options = options;
    showing.isReady = false;
    element('difference').textContent = 'Getting ready…';
    await showing.stage.configure(this.settings);
    if (showing.options !== options) return;
    showing.isReady = true;
    showing.isExplained = false;
    showing.comparison.clear();
  }

  private async drawFrame(studio: Studio, showing: Showing): Promise<void> {
    const { navigator, settings } = this;
    const { stage, comparison } = showing;
    if (showing.options !== optionsOf(settings)) this.configure(showing).catch(reportFailedRead);
    const aspect = fitRenderer(studio.renderer, studio.gpu);
    if (showing.isFrozen !== this.panel.isFrozen) {
      showing.isFrozen = this.panel.isFrozen;
      if (!showing.isFrozen) navigator.flyBack();
      stage.freeze(showing.isFrozen ? navigator.flyOut() : undefined);
    }
    navigator.use(settings.controls);
    navigator.advance(aspect);
    stage.catchUp();
    const shown = settings.culling ? 'culled' : 'stock';
    if (!showing.isReady) {
      await this.time(studio, stage, shown);
      return;
    }

    const turn = comparison.next(shown, showing.isFrozen);
    const measured = turn.isCounted
      ? await studio.meter.count(() => stage.render(navigator.camera, turn.mode))
      : await this.time(studio, stage, turn.mode);
    comparison.record(turn, shown, measured);
    comparison.show(shown, showing.isFrozen);
    if (turn.mode === 'stock' || showing.isExplained) return;
    showing.isExplained = true;
    showExplanation(stage.explain(), stage.world.meshCount);
  }

  private async time(
    { gpu }: Studio,
    stage: Stage,
    mode: Mode,
  ): Promise<{ cpu: number; frame: number }> {
    const start = performance.now();
    stage.render(this.navigator.camera, mode);
    const cpu = performance.now() - start;
    return { cpu, frame: await this.loop.finish(gpu, start) };
  }

  private async pick(raycasters: Raycaster[]): Promise<void> {
    const { showing } = this;
    const hit = (await showing?.stage.firstHit(raycasters)) ?? null;
    if (!showing || showing !== this.showing) return;
    showing.stage.mark(hit);
    element('part').textContent = hit ? describePart(hit) : '';
  }
}
