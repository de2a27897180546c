import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { PerspectiveCamera, WebGPURenderer } from 'three/webgpu';
import { FrameLoop } from '../frame-loop.js';
import type { Gpu } from '../gpu.js';
import type { Runnable } from '../launch.js';
import { element } from '../ui/dom.js';
import { showHelp, showNote } from '../ui/page.js';
import { countOptions, createGui, keptInUrl } from '../ui/settings-gui.js';
import { showState } from '../ui/shell.js';
import { fitRenderer } from './fit-renderer.js';
import { Scoreboard } from './scoreboard.js';
import type { Settings } from './settings.js';
import { Stage } from './stage.js';

const COUNTS = [100, 2000, 20_000, 50_000, 200_000, 500_000, 1_000_000];

/** The three.js page's state, which outlives a device. */
export class App implements Runnable {
  private readonly loop = new FrameLoop();
  private readonly canvas = element<HTMLCanvasElement>('view');
  private readonly camera = new PerspectiveCamera(50, 1, 0.5);
  private readonly controls = new OrbitControls(this.camera, this.canvas);
  private readonly scoreboard: Scoreboard;

  constructor(private readonly settings: Settings) {
    const { camera, controls } = this;
    this.scoreboard = new Scoreboard(settings);
    const gui = createGui().onChange(() => {
      showNote('');
      this.loop.retry();
    });
    keptInUrl(gui.add(settings, 'count', countOptions(COUNTS, settings.count)).name('Trees'));
    showHelp('orbit', ['right-drag to pan']);

    camera.position.set(30, 26, 62);
    controls.target.set(0, 10, 0);
    Object.assign(controls, { maxPolarAngle: 1.4, maxDistance: 250, screenSpacePanning: false });
    controls.update();
    controls.saveState();
    controls.addEventListener('change', () => {
      this.scoreboard.age();
      element('reset').hidden = false;
    });
    addEventListener('resize', () => this.scoreboard.age());
    element('reset').addEventListener('click', () => {
      controls.reset();
      element('reset').hidden = true;
      this.canvas.focus();
    });
  }

  async run(gpu: Gpu): Promise<void> {
    const { device, isSoftware } = gpu;
    const renderer = new WebGPURenderer({ canvas: this.canvas, device, antialias: !isSoftware });
    renderer.shadowMap.enabled = true;
    await this.loop.keepPlaying(gpu, () => this.play(gpu, renderer));
  }

  /** Plants a forest and draws it, until the settings call for another. */
  private async play(gpu: Gpu, renderer: WebGPURenderer): Promise<void> {
    const { count } = this.settings;
    showState('building', 'Planting the forest…');
    this.scoreboard.clear();
    await renderer.init();
    // Lets the notice be painted.
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    const stage = new Stage(renderer, count, gpu.isSoftware ? 512 : 2048);
    try {
      await this.loop.drawWhile(
        () => !gpu.isLost && this.settings.count === count,
        () => this.drawFrame(gpu, renderer, stage),
      );
    } finally {
      stage.destroy();
    }
  }

  private async drawFrame(gpu: Gpu, renderer: WebGPURenderer, stage: Stage): Promise<void> {
    const { camera, controls } = this;
    const { mode } = this.settings;
    camera.aspect = fitRenderer(renderer, gpu);
    await stage.setMode(mode);
    const start = performance.now();
    stage.render(camera, controls.target);
    const milliseconds = await this.loop.finish(gpu, start);
    this.scoreboard.record(mode, await stage.readDrawn(), milliseconds);
  }
}
