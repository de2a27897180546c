// Plays a scenario twice in one engine, first as stock and then culled, and reports each pair of frames.

import { readCanvas } from '../../../support/engines/pixels.js';
import type { Crowd, Culling, Rig, RigOptions, Stage } from '../../../support/engines/rig.js';
import { endings } from './endings.js';
import { aliveLabels, indirectDrawCount, takeDrawn } from './spy.js';

export interface Play {
  readonly stage: Stage;
  readonly rig: Rig;
  /** Nothing in the stock run. */
  readonly culling?: Culling;
  readonly configure: (crowd: Crowd, options: object) => void;
  /** One frame. It notes whether these crowds were culled. */
  readonly shoot: (...crowds: Crowd[]) => Promise<void>;
}

export type Scenario = (play: Play) => Promise<void>;

const methodsOf = (host: object) =>
  Object.entries(Object.getOwnPropertyDescriptors(host)).flatMap(([name, { value }]) =>
    // PlayCanvas makes this one anew for each device.
    typeof value === 'function' && name !== '_uncapturedErrorHandler' ? [[name, value]] : [],
  );

export function expose(
  openRig: (canvas: HTMLCanvasElement, options: RigOptions) => Promise<Rig>,
  scenarios: Record<string, Scenario>,
) {
  let rig: Rig;
  let canvas: HTMLCanvasElement;

  async function run(scenario: Scenario, options?: object) {
    const stage = rig.openStage();
    const methods = new Set(
      rig
        .hosts()
        .flatMap(methodsOf)
        .map(([, method]) => method),
    );
    const culling = options && (await stage.cull(options));
    const shots = [];
    async function shoot(...crowds: Crowd[]) {
      await stage.ready();
      await culling?.ready().catch(() => {});
      await takeDrawn(rig.device());
      stage.render();
      const hasCulledDraws = indirectDrawCount() > 0;
      const [pixels, drawn] = await Promise.all([
        readCanvas(rig.device(), canvas),
        takeDrawn(rig.device()),
      ]);
      const areCulled = crowds.map(({ meshes }) => meshes.every((mesh) => culling?.isCulled(mesh)));
      shots.push({
        pixels,
        drawn,
        areCulled,
        hasCulledDraws,
        stats: await culling?.readStats().catch(() => undefined),
      });
    }
    stage.eye.look([2, 6, -9], [0, 0, 0]);
    const configure = (crowd: Crowd, given: object) =>
      crowd.meshes.forEach((mesh) => culling?.configure(mesh, given));
    try {
      await scenario({ stage, rig, culling, configure, shoot });
    } finally {
      culling?.dispose();
      stage.dispose();
    }
    const wrapped = rig
      .hosts()
      .flatMap(methodsOf)
      .filter(([, method]) => !methods.has(method));
    return { shots, wrapped: wrapped.map(([name]) => name) };
  }

  Object.assign(window, {
    async open(options: RigOptions) {
      canvas = Object.assign(document.createElement('canvas'), { width: 128, height: 96 });
      document.body.append(canvas);
      rig = await openRig(canvas, options);
    },
    ...endings(() => rig),
    async play(name: string, options: object) {
      const stock = await run(scenarios[name]);
      const { shots, wrapped } = await run(scenarios[name], options);
      // Buffers that are being read are freed when that ends.
      await rig.device().queue.onSubmittedWorkDone();
      const frames = shots.map(({ pixels, ...rest }, at) => {
        const expected = stock.shots[at].pixels;
        const before = stock.shots[at - 1]?.pixels;
        return {
          ...rest,
          stockDrawn: stock.shots[at].drawn,
          colors: new Set(expected).size,
          differing: pixels.filter((pixel, index) => pixel !== expected[index]).length,
          hasChanged: expected.some((pixel, index) => pixel !== before?.[index]),
        };
      });
      return { frames, wrapped, alive: aliveLabels() };
    },
  });
}
