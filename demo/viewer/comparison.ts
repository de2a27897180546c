import { element } from '../ui/dom.js';
import { briefCountText, countText, timeText } from '../ui/page.js';
import type { Drawn } from './draw-meter.js';
import type { Mode } from './stage.js';

export interface Times {
  /** The main thread's, in `render`. */
  readonly cpu: number;
  /** Until the GPU has finished. */
  readonly frame: number;
}

/** A frame is either counted or timed, since counting slows it. */
export interface Turn {
  readonly mode: Mode;
  readonly isCounted: boolean;
}

/** The first uploads and compiles, and the second is the first with occlusion. */
const WARM_UP_FRAMES = 2;
const TIMED_FRAMES = 9;
/** The view has come to rest after so many frames. */
const REST_FRAMES = 20;
/** A sample of three.js alone ends early once it has taken this long. */
const SAMPLE_MILLISECONDS = 500;
/** One frame in so many is counted. */
const COUNT_PERIOD = 15;
/** Past this, even a sample would hold the page for seconds. */
const MOST_SAMPLED_MESHES = 25_000;

const median = (values: readonly number[]): number =>
  values.toSorted((a, b) => a - b)[values.length >> 1];

/** One row of the table. */
class Figures {
  frames = 0;
  drawn?: Drawn;
  times: Times[] = [];
  /** It has been counted and timed since the view last changed. */
  isCounted = false;
  isTimed = false;
  private readonly row: HTMLTableRowElement;

  constructor(mode: Mode) {
    this.row = element(mode);
  }

  get isCurrent(): boolean {
    return this.isCounted && this.isTimed;
  }

  timeOf(kind: keyof Times): number | undefined {
    return median(this.times.map((times) => times[kind]));
  }

  show(isShown: boolean): void {
    const { row, drawn } = this;
    const times = [this.timeOf('cpu'), this.timeOf('frame')].map(timeText);
    const texts = [countText(drawn?.draws), briefCountText(drawn?.triangles), ...times];
    texts.forEach((text, at) => ((row.cells[at + 1] ?? row.insertCell()).textContent = text));
    row.dataset.triangles = String(drawn?.triangles);
    row.ariaCurrent = String(isShown);
    row.toggleAttribute('data-old', !isShown && !this.isCurrent);
  }
}

/** Keeps the figures of both ways to draw. Whenever the view has come to rest, the way that is not shown gets a few frames. */
export class Comparison {
  private readonly figures = { stock: new Figures('stock'), culled: new Figures('culled') };
  private stillFrames = 0;
  private sampled = 0;

  constructor(
    private readonly meshCount: number,
    private readonly isSoftware: boolean,
  ) {}

  /** The camera has moved. */
  age(): void {
    this.stillFrames = 0;
    this.sampled = 0;
    for (const figures of Object.values(this.figures)) {
      figures.isCounted = false;
      figures.isTimed = false;
    }
  }

  /** The scene is drawn differently from now on. */
  clear(): void {
    this.age();
    for (const figures of Object.values(this.figures)) {
      figures.frames = 0;
      figures.times = [];
    }
  }

  /** While `isFrozen` the two ways draw different pictures, so only the shown one has frames. */
  next(shown: Mode, isFrozen: boolean): Turn {
    const restFrames = this.isSoftware ? WARM_UP_FRAMES : REST_FRAMES;
    const hasRested = this.stillFrames >= restFrames && this.figures[shown].isCurrent;
    const other = shown === 'stock' ? 'culled' : 'stock';
    const canSample = !isFrozen && (other === 'culled' || this.meshCount <= MOST_SAMPLED_MESHES);
    const mode = hasRested && canSample && !this.figures[other].isCurrent ? other : shown;
    const { frames, isCounted } = this.figures[mode];
    if (mode === other && this.sampled === 0) this.restart(other);
    const isSettled =
      mode === shown ? this.stillFrames >= WARM_UP_FRAMES : this.sampled >= WARM_UP_FRAMES;
    const isDue = mode === shown && frames % COUNT_PERIOD === 0 && !isCounted;
    return { mode, isCounted: isDue || (isSettled && !isCounted) };
  }

  record({ mode }: Turn, shown: Mode, measured: Drawn | Times): void {
    const figures = this.figures[mode];
    const settled = mode === shown ? this.stillFrames++ : this.sampled++;
    if ('draws' in measured) {
      figures.drawn = measured;
      figures.isCounted = settled >= WARM_UP_FRAMES;
    } else if (figures.frames >= WARM_UP_FRAMES) {
      figures.times = [...figures.times.slice(1 - TIMED_FRAMES), measured];
      const total = figures.times.reduce((sum, { frame }) => sum + frame, 0);
      const isEnough = figures.times.length === TIMED_FRAMES || total > SAMPLE_MILLISECONDS;
      figures.isTimed = figures.isCounted && isEnough;
    }
    figures.frames++;
  }

  show(shown: Mode, isFrozen: boolean): void {
    const { stock, culled } = this.figures;
    stock.show(shown === 'stock');
    culled.show(shown === 'culled');
    element('difference').textContent = this.conclusion(isFrozen);
  }

  private restart(mode: Mode): void {
    this.figures[mode].frames = 0;
    this.figures[mode].times = [];
  }

  private conclusion(isFrozen: boolean): string {
    const { stock, culled } = this.figures;
    if (isFrozen) return 'Only what the outlined camera could see is drawn.';
    if (stock.isCurrent && culled.isCurrent) {
      const ratio = stock.timeOf('frame')! / culled.timeOf('frame')!;
      const times = Math.max(ratio, 1 / ratio).toFixed(1);
      const where = this.isSoftware ? 'In this view, with no GPU' : 'In this view';
      if (times === '1.0') return `${where}, a frame takes about as long either way.`;
      return `${where}, cullScene makes a frame ${times} times ${ratio > 1 ? 'faster' : 'slower'}.`;
    }
    const isSampled = stock.isCurrent || this.meshCount <= MOST_SAMPLED_MESHES;
    return isSampled
      ? 'Hold the camera still, and both ways are measured.'
      : 'Switch culling off to measure three.js alone. With so many meshes it takes seconds.';
  }
}
