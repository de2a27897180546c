// `freeze`, in every engine. The oracle is the engine's own picture of only those instances that should be left.

import { describe, expect, test } from 'vitest';
import { sequence } from '../support/culler-scenes.js';
import { placed, type Point } from '../support/engines/rig.js';
import { SLOW } from '../support/slow.js';
import { ENGINES, useEngine } from './engines.js';

const CULLED = { isCulled: true };
const patch = (x: number, z: number): Point[] =>
  sequence(100).map((id) => [x + 0.3 * (id % 10) - 1.5, 0.2 + 0.3 * Math.floor(id / 10), z]);
/** As the frozen camera has them. It looks along z from the origin, at a wall. */
const SEEN = patch(0, 6);
const HIDDEN = patch(0, 14);
const BEHIND = patch(0, -8);
const matricesOf = (...patches: Point[][]) => placed(patches.flat(), 0.2);

describe.each(ENGINES)('$name', (engine) => {
  const openScene = useEngine(engine);

  async function open(options: object, eyeOf = (stage) => stage.eye) {
    const scene = openScene(100);
    const { stage } = scene;
    const eye = eyeOf(stage);
    const goHome = () => eye.look([0, 1.5, 0], [0, 1.5, 9]);
    const flyOut = () => eye.look([22, 20, 4], [0, 0, 4]);
    stage.addBlock([0, 2, 11], [12, 8, 0.2]);
    flyOut();
    async function pictureOf(...patches: Point[][]) {
      const crowd = stage.add({ matrices: matricesOf(...patches) });
      const pixels = await scene.stockPicture();
      crowd.remove();
      return pixels;
    }
    const pictures = {
      seen: await pictureOf(SEEN),
      inFrustum: await pictureOf(SEEN, HIDDEN),
      all: await pictureOf(SEEN, HIDDEN, BEHIND),
    };
    expect(new Set(Object.values(pictures).map(String)).size).toBe(3);
    const crowd = stage.add({ matrices: matricesOf(SEEN, HIDDEN, BEHIND) });
    const culling = await scene.cull(options);
    goHome();
    const draw = async (frames: number) => {
      for (const _ of sequence(frames)) await scene.shoot();
    };
    const freeze = () => culling.freeze(eye.camera);
    return { ...scene, pictures, crowd, culling, goHome, flyOut, draw, freeze };
  }

  test('every render is culled for the camera as it was, with edits, until null', async () => {
    const { culling, crowd, pictures, flyOut, freeze, expectPicture } = await open({});
    freeze();
    flyOut();
    await expectPicture(pictures.inFrustum, CULLED);
    expect(await culling.readStats()).toMatchObject({ visible: 200, rejected: { frustum: 100 } });
    crowd.write(100, { matrices: matricesOf(BEHIND) });
    await expectPicture(pictures.seen, CULLED);
    crowd.write(100, { matrices: matricesOf(HIDDEN) });
    culling.freeze(null);
    await expectPicture(pictures.all, CULLED);
  });

  test("what the frozen frame's occlusion hid stays out", async () => {
    const scene = await open({ occlusion: true });
    const { culling, pictures, expectPicture } = scene;
    await scene.draw(2);
    scene.freeze();
    scene.flyOut();
    for (const _ of sequence(3)) await expectPicture(pictures.seen, CULLED);
    expect(await culling.readStats()).toMatchObject({
      visible: 100,
      rejected: { frustum: 100, occlusion: 100 },
    });
    await scene.cull({});
    await expectPicture(pictures.inFrustum, CULLED);
    await scene.cull({ occlusion: true });
    await expectPicture(pictures.seen, CULLED);
    culling.freeze(null);
    await expectPicture(pictures.all, CULLED);
  });

  test('a camera that has had no frame from its place hides nothing, until it has', async () => {
    const scene = await open({ occlusion: true });
    scene.freeze();
    scene.flyOut();
    await scene.expectPicture(scene.pictures.inFrustum, CULLED);
    scene.goHome();
    await scene.draw(2);
    scene.flyOut();
    await scene.expectPicture(scene.pictures.seen, CULLED);
  });

  test('the occlusion outlasts a second freeze, and a large new mesh', async () => {
    const scene = await open({ occlusion: true });
    for (const _ of sequence(2)) {
      await scene.draw(2);
      scene.freeze();
    }
    scene.flyOut();
    await scene.expectPicture(scene.pictures.seen, CULLED);
    scene.stage.add({
      matrices: placed(
        sequence(2000).map((id) => [id / 9999, -30, -30]),
        0.1,
      ),
    });
    await scene.stage.ready();
    await scene.culling.ready();
    await scene.draw(2);
    await scene.expectPicture(scene.pictures.seen, CULLED);
  });

  // PlayCanvas has no occlusion in a split screen: see docs/playcanvas.md.
  const splitEyes = engine.folder === 'playcanvas' ? [] : [0, 1];
  test.each(splitEyes)('camera %d of a split screen has its occlusion', SLOW, async (which) => {
    const scene = await open({ occlusion: true }, (stage) => {
      const eyes = [stage.eye, stage.addEye(100)];
      eyes[which].frame(0, 0.9);
      eyes[1 - which].frame(0.9, 0.1);
      eyes[1 - which].look([0, 200, 0], [0, 300, 1]);
      return eyes[which];
    });
    await scene.draw(3);
    scene.freeze();
    scene.flyOut();
    await scene.expectPicture(scene.pictures.seen, CULLED);
  });

  test('the occlusion outlasts a long look elsewhere', SLOW, async () => {
    const scene = await open({ occlusion: true });
    await scene.draw(2);
    scene.freeze();
    scene.stage.eye.look([0, 200, 0], [0, 300, 1]);
    await scene.draw(320);
    scene.flyOut();
    await scene.expectPicture(scene.pictures.seen, CULLED);
  });

  test('what is no camera is refused, and so is a culling that has ended', async () => {
    const { stage, cull } = openScene();
    const culling = await cull();
    for (const wrong of [undefined, {}, stage.scene])
      expect(() => culling.freeze(wrong)).toThrow(/^camera is .*, or null$/);
    culling.dispose();
    expect(() => culling.freeze(null)).toThrow('disposed of');
  });
});
