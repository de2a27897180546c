import { describe, expect, test } from 'vitest';
import { engineSite, testEnd, testScenes } from './suite.js';
import { SLOW } from '../../support/slow.js';

const useEngine = engineSite('babylon');

describe('on WebGPU', () => {
  const engine = useEngine();
  testScenes(engine);

  test('a mirror, outlines, a glow layer and a depth renderer', SLOW, async () => {
    for (const { hasChanged, drawn, stockDrawn } of await engine.play('renderers')) {
      expect(hasChanged).toBe(true);
      expect(drawn).toBeLessThan(stockDrawn / 2);
    }
  });

  test('meshes whose vertices share a buffer each have their own bounds', SLOW, async () => {
    await engine.playCulled('sharedVertices');
  });

  test('temporal anti-aliasing sees a camera move that follows a render', SLOW, async () => {
    await engine.playCulled('taa');
  });

  test('a prepass with jitter is culled for after a render target', SLOW, async () => {
    expect((await engine.play('prepassAndTarget')).at(-1).drawn).toBeLessThan(360);
  });

  test('a scene that is disposed of in the render loop has its last frame', SLOW, async () => {
    await engine.play('endedInFrame');
  });

  test('decals keep their order after an update too', async () => {
    expect(await engine.play('updatedDecals')).toMatchObject([{ areCulled: [true] }]);
  });

  test('LODs that change between two draws wait for the next frame', async () => {
    await engine.playCulled('configuredInFrame');
  });

  test('logarithmic depth draws past the far plane', SLOW, async () => {
    await engine.play('logarithmicDepth', {}, [0]);
  });

  test('a snapshot has all instances, as its camera may move', SLOW, async () => {
    const frames = await engine.play('snapshot', {}, [1, 2]);
    expect(frames.flatMap(({ areCulled }) => areCulled)).toEqual([true, false, false]);
  });

  test('culling goes on with the device that follows a lost one', SLOW, async () => {
    await engine.playCulled('restored');
  });

  testEnd(engine);
});

describe('with four samples, reversed depth, a right-handed scene and render bundles', SLOW, () => {
  const engine = useEngine({ antialias: true, isUnusual: true });
  test.each(['updates', 'cascades'])('%s', (name) => engine.playCulled(name));
  test.each(['wall', 'wallAndPostProcess'])('%s', (name) => engine.playOccluded(name));
});

describe('on WebGL', () => testEnd(useEngine({ isWebGl: true }), true));
