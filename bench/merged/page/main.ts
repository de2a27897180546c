// What the benchmarks in Node ask of a page in Chromium.

import { autoLods } from 'webgpu-cull/lods';
import { comparePictures } from '../../three/pictures.js';
import { openSides, type Side, type Way } from '../../three/side.js';
import { type DetailSample, sampleDetail } from '../detail-sample.js';
import { machineHall } from '../machine-hall.js';
import type { Row } from '../rows.js';
import { type EventLoop, sampleStartUp, type StartUp } from '../start-up-sample.js';
import { culledWay, declaredWorld, stockWay, townWays } from '../ways.js';
import { describeWorld, HOUSES } from '../worlds.js';
import { meshletWay } from './meshlet-way.js';

const channel = new MessageChannel();
const browserLoop: EventLoop = {
  nextFrame: () => new Promise((resolve) => requestAnimationFrame(resolve)),
  post(task) {
    channel.port1.onmessage = task;
    channel.port2.postMessage(null);
  },
  // A page cannot ask for it, but the browser collects when it is idle.
  collectGarbage: () => new Promise((resolve) => setTimeout(resolve, 1000)),
};

async function openDevice(): Promise<GPUDevice> {
  const adapter = await navigator.gpu.requestAdapter();
  if (!adapter) throw new Error('Chromium has no WebGPU adapter');
  // As three.js does when it asks for a device itself.
  return adapter.requestDevice({ requiredFeatures: [...adapter.features] as GPUFeatureName[] });
}

let sides: Side[] = [];

const driver = {
  async open({ layout, speedup }: Row): Promise<{
    detail: string;
    ways: Pick<Way, 'name' | 'target'>[];
  }> {
    const device = await openDevice();
    const meshlets = meshletWay(() => declaredWorld(HOUSES, layout));
    const ways = townWays(HOUSES, layout, { speedup }).toSpliced(-1, 0, meshlets);
    sides = await openSides(device, ways);
    return {
      detail: `${describeWorld(sides[0])}, main thread with ${device.adapterInfo.architecture}`,
      ways: ways.map(({ name, target }) => ({ name, target })),
    };
  },

  /** Gives the milliseconds of `render` alone, once the GPU is done. */
  async timeFrame(index: number, frame: number): Promise<number> {
    const side = sides[index];
    await browserLoop.nextFrame();
    side.advance(frame);
    const start = performance.now();
    side.render();
    const time = performance.now() - start;
    await side.finish();
    return time;
  },

  /** Call it after a round. */
  async check(): Promise<void> {
    for (const side of sides) await side.way.check?.(side);
    await comparePictures(sides);
  },

  async detail(): Promise<DetailSample[]> {
    const cull = { lods: autoLods() };
    const simplified = { ...culledWay(machineHall), name: 'cullScene with autoLods', cull };
    return sampleDetail(await openDevice(), [
      stockWay(machineHall),
      meshletWay(machineHall),
      simplified,
    ]);
  },

  async startUp(isRendering: boolean): Promise<StartUp> {
    return sampleStartUp(await openDevice(), browserLoop, isRendering);
  },
};

export type DrivenWindow = typeof globalThis & { driver: typeof driver };

(globalThis as DrivenWindow).driver = driver;
