// The tests that Babylon.js and PlayCanvas share. Their scenes are in test/adapters/browser/pages.

import type { Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { wgsl } from '../../../scripts/wgsl-plugin.js';
import library from '../../../vite.config.js';
import { demoSite } from '../../support/demo-site.js';
import { SLOW } from '../../support/slow.js';
import type { RigOptions } from '../../support/engines/rig.js';

export function engineSite(engine: string, build: 'development' | 'production' = 'production') {
  const root = 'test/adapters/browser/pages';
  const site = demoSite({
    configFile: false,
    base: './',
    root,
    plugins: [wgsl()],
    resolve: { ...library.resolve, conditions: ['module', 'browser', build] },
    build: {
      minify: false,
      reportCompressedSize: false,
      rolldownOptions: { input: `${root}/${engine}.html` },
    },
  });

  /** One engine in a page, for the tests of a group. */
  return function useEngine(options: RigOptions = {}) {
    let page: Page;
    let errors: string[];
    const warnings: string[] = [];
    beforeAll(async () => {
      ({ page, errors } = await site.openPage());
      page.on(
        'console',
        (message) => message.text().startsWith('webgpu-cull') && warnings.push(message.text()),
      );
      await page.goto(`${site.url}${engine}.html`);
      await page.evaluate((given) => window.open(given), options);
    });
    afterEach(() => expect([...errors.splice(0), ...warnings.splice(0)]).toEqual([]));
    afterAll(() => page?.close());

    /**
     * Expects stock's pixels in every frame, and nothing to be left at the end. Culling must be on in each,
     * but for those that `leftFrames` lists.
     */
    async function play(name: string, given = {}, leftFrames: number[] = []) {
      const { frames, wrapped, alive } = await page.evaluate(
        (args) => window.play(...args),
        [name, given],
      );
      expect(frames.map(({ differing }) => differing)).toEqual(frames.map(() => 0));
      expect(frames.map(({ hasCulledDraws }) => hasCulledDraws)).toEqual(
        frames.map((_, index) => !leftFrames.includes(index)),
      );
      for (const { colors } of frames) expect(colors).toBeGreaterThan(3);
      expect({ wrapped, alive }).toEqual({ wrapped: [], alive: [] });
      return frames;
    }

    /** As `play`, when each frame differs from the last, and most instances are never drawn. */
    async function playCulled(name: string) {
      const frames = await play(name);
      for (const { hasChanged, areCulled, drawn, stockDrawn, stats } of frames) {
        expect([hasChanged, ...areCulled]).not.toContain(false);
        expect(stats.visible).toBeLessThan(stats.tested / 10);
        expect(drawn).toBeGreaterThanOrEqual(stats.visible);
        // Render bundles hide stock's count.
        if (!options.isUnusual) expect(drawn).toBeLessThan(stockDrawn / 10);
      }
      return frames;
    }

    /** A wall stands for three frames, and is gone in the fourth. */
    async function playOccluded(name: string) {
      const [first, second, moved, open] = await play(name, { occlusion: true });
      for (const { stats, drawn } of [second, moved]) {
        expect(stats.rejected.occlusion).toBeGreaterThan(2 * stats.visible);
        expect(first.drawn - drawn).toBeGreaterThan(stats.rejected.occlusion - 10);
      }
      expect(open.stats.late).toBeGreaterThan(100);
    }

    return {
      play,
      playCulled,
      playOccluded,
      call: (name: string) => page.evaluate(`${name}()`),
    };
  };
}

type Engine = ReturnType<ReturnType<typeof engineSite>>;

export function testScenes({ play, playCulled, playOccluded }: Engine): void {
  for (const [title, name, options = {}] of [
    ['stock materials, colours and submeshes', 'materials'],
    ['a parent that is moved, turned, scaled and mirrored', 'parents', SLOW],
    ['updates of matrices, colours, counts, buffers and vertices', 'updates'],
    ['matrices that a compute shader writes', 'computed', SLOW],
    ['meshes that come and go', 'comingAndGoing', SLOW],
    ['two cameras side by side', 'cameras', SLOW],
    ['casters off screen, in four cascades', 'cascades'],
    ['casters off screen, under a spot light', 'spot', SLOW],
    ['casters off screen, under a point light', 'point', SLOW],
  ])
    test(title, options, async () => {
      expect((await playCulled(name)).length).toBeGreaterThan(1);
    });

  test('LODs draw as separate meshes would, with their shadows', SLOW, async () => {
    for (const { stats } of await play('lods'))
      expect(stats).toMatchObject({
        tested: 310,
        visibleByLod: [5, 5],
        rejected: { distance: 300 },
      });
  });

  test('minPixels leaves out small instances', SLOW, async () => {
    expect(await play('small')).toMatchObject([{ drawn: 5, stats: { rejected: { size: 300 } } }]);
  });

  test('sorted glass looks as it does in order', SLOW, async () => {
    await playCulled('sorted');
  });

  for (const [where, name, options = {}] of [
    ['on the canvas', 'wall'],
    ['in a post-process', 'wallAndPostProcess', SLOW],
    ['beside glass, shadows and a second camera', 'wallAndOthers', SLOW],
    ['beside a mask of depth', 'wallAndMask', SLOW],
  ] as const)
    test(`a wall hides instances, which show at once when it goes: ${where}`, options, () =>
      playOccluded(name),
    );

  test('dispose gives back the stock picture', async () => {
    expect(await play('disposed', {}, [1])).toMatchObject([
      { areCulled: [true] },
      { areCulled: [false], drawn: 3600 },
    ]);
  });
}

/** It must be the last of its group. */
export function testEnd({ call }: Engine, isWebGl = false): void {
  test(
    isWebGl ? 'the same calls do nothing' : 'the end of the engine frees everything',
    async () => {
      const late = expect.stringMatching(/^destroyed: /);
      expect(await call('endEngine')).toEqual({
        isCulled: !isWebGl,
        tested: isWebGl ? 0 : 400,
        alive: [],
        late,
      });
    },
  );
}
