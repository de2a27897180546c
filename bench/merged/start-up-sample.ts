// Times one start of `cullScene` on the town. It works in Node and in a browser.

import { cullScene } from 'webgpu-cull/three';
import { medianOf } from '../harness.js';
import { openSide, type Side } from '../three/side.js';
import { checkMerged, stockWay } from './ways.js';
import { HOUSES, townWorld } from './worlds.js';

/** The first of these build three.js's own shaders and buffers, and are not counted. */
const STOCK_FRAMES = { warmUp: 3, counted: 5 };
const FRAMES_AFTER = 5;

/** What differs between Node and a browser. */
export interface EventLoop {
  /** Resolves when the next animation frame has begun. */
  nextFrame(): Promise<unknown>;
  /** Runs it in a task of its own, without a timer's delay. */
  post(task: () => void): void;
  /** Gets rid of the garbage of the set-up, whose collection would be blamed on merging. */
  collectGarbage(): Promise<unknown>;
}

/** Milliseconds. */
export interface StartUp {
  readonly ready: number;
  /** Outside `render`. */
  readonly longestTask: number;
  /** During merging and just after. If no frame is rendered meanwhile, there are no such figures. */
  readonly slowestFrame?: number;
  readonly stockFrame?: number;
}

/** Finds the longest wait of a task that keeps posting itself. It needs no help from the library. */
export class Heartbeat {
  longestGap = 0;
  #lastBeat = performance.now();
  #isStopped = false;

  constructor(loop: EventLoop) {
    const beat = (): void => {
      if (this.#isStopped) return;
      this.#note();
      loop.post(beat);
    };
    loop.post(beat);
  }

  /** Leaves the work out of the gaps. */
  excuse<Result>(work: () => Result): Result {
    this.#note();
    const result = work();
    this.#lastBeat = performance.now();
    return result;
  }

  stop(): void {
    this.#note();
    this.#isStopped = true;
  }

  #note(): void {
    const now = performance.now();
    this.longestGap = Math.max(this.longestGap, now - this.#lastBeat);
    this.#lastBeat = now;
  }
}

/** The camera is still, so that three.js meets no mesh for the first time. */
async function timeFrame(side: Side, loop: EventLoop, heartbeat?: Heartbeat): Promise<number> {
  function render(): number {
    const start = performance.now();
    side.render();
    return performance.now() - start;
  }
  await loop.nextFrame();
  const time = heartbeat ? heartbeat.excuse(render) : render();
  await side.finish();
  return time;
}

async function timeFrames(side: Side, loop: EventLoop, count: number): Promise<number[]> {
  const times: number[] = [];
  while (times.length < count) times.push(await timeFrame(side, loop));
  return times;
}

async function startOn(side: Side, loop: EventLoop, isRendering: boolean): Promise<StartUp> {
  const heartbeat = new Heartbeat(loop);
  const start = performance.now();
  const culling = cullScene(side.renderer, side.scene);
  let isMerging = true;
  const merging = culling.ready().then(() => {
    heartbeat.stop();
    isMerging = false;
    return { ready: performance.now() - start, longestTask: heartbeat.longestGap };
  });
  const frames: number[] = [];
  while (isRendering && isMerging) frames.push(await timeFrame(side, loop, heartbeat));
  const merged = await merging;
  frames.push(...(await timeFrames(side, loop, FRAMES_AFTER)));
  checkMerged(culling, side.scene);
  culling.dispose();
  return { ...merged, slowestFrame: isRendering ? Math.max(...frames) : undefined };
}

async function timeStockFrame(side: Side, loop: EventLoop): Promise<number> {
  await timeFrames(side, loop, STOCK_FRAMES.warmUp);
  return medianOf(await timeFrames(side, loop, STOCK_FRAMES.counted));
}

/** The kernels are compiled once for each device, so only the first sample on one is cold. */
export async function sampleStartUp(
  device: GPUDevice,
  loop: EventLoop,
  isRendering: boolean,
): Promise<StartUp> {
  const way = stockWay(() => townWorld(HOUSES));
  const side = await openSide(device, way);
  // Before the stock frames, as those just after a full collection are slow.
  await loop.collectGarbage();
  const stockFrame = isRendering ? await timeStockFrame(side, loop) : undefined;
  const sample = await startOn(side, loop, isRendering);
  await side.dispose();
  return { ...sample, stockFrame };
}
