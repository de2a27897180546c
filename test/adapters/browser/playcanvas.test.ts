import { describe, expect, test } from 'vitest';
import { engineSite, testEnd, testScenes } from './suite.js';
import { SLOW } from '../../support/slow.js';

// It has assertions and debug groups, which the release build lacks.
describe('the debug build', () => {
  const engine = engineSite('playcanvas', 'development')();
  testScenes(engine);

  test('a chunk that moves vertices leaves its mesh to the engine', async () => {
    expect(await engine.play('chunks', {}, [0])).toMatchObject([{ areCulled: [false, false] }]);
  });

  test('a camera on a scaled entity, and one with a transform of its own', async () => {
    await engine
      .play('odd')
      .then((frames) => frames.forEach(({ drawn }) => expect(drawn).toBeLessThan(360)));
  });

  test('occlusion in a target that is flipped', () => engine.playOccluded('wallAndFlippedTarget'));

  test('culling goes on with the device that follows a lost one', SLOW, async () => {
    await engine.playCulled('restored');
  });

  testEnd(engine);
});

describe('the release build', SLOW, () => {
  const useEngine = engineSite('playcanvas');

  describe('with four samples', () => {
    const engine = useEngine({ antialias: true });
    test('cascades', () => engine.playCulled('cascades'));
    test.each(['wall', 'wallAndPostProcess'])('%s', (name) => engine.playOccluded(name));
  });

  describe('on WebGL', () => testEnd(useEngine({ isWebGl: true }), true));
});
