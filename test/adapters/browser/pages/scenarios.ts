// What both engines must get right. In the stock run, a scenario builds by hand what the options ask for.

import { field, palette, placed, type Point } from '../../../support/engines/rig.js';
import type { Play, Scenario } from './player.js';

export const COUNT = 3600;

const row = (count: number, pointOf: (at: number) => Point) =>
  Array.from({ length: count }, (_, at) => pointOf(at));
const addGround = ({ stage }: Play) => stage.addBlock([0, -0.5, 0], [200, 1, 200]);

const shadowsOf =
  (kind: 'cascades' | 'spot' | 'point'): Scenario =>
  async (play) => {
    const { stage, shoot } = play;
    const crowd = stage.add({ matrices: field(COUNT, 3) });
    // These are above the camera's view, and only their shadows show.
    const clouds = stage.add({ matrices: placed(row(300, (at) => [9, 5.5, 1.5 * (at - 150)])) });
    addGround(play);
    stage.addShadows(kind);
    await shoot(crowd, clouds);
    clouds.setEnabled(false);
    await shoot(crowd);
    crowd.moveParent([1, 0, 1], 0.4, 1);
    stage.eye.look([-3, 5, -6], [2, 0, 0]);
    await shoot(crowd);
  };

export async function behindWall(play: Play, addLast = () => {}) {
  const { stage, shoot } = play;
  const crowd = stage.add({ matrices: field(COUNT), colors: palette(COUNT) });
  const removeWall = stage.addBlock([0, 1.1, -5], [40, 4.2, 0.2]);
  addLast();
  stage.eye.look([0.3, 2.5, -11.1], [0, 2, 0]);
  for (let frame = 0; frame < 2; frame++) await shoot(crowd);
  crowd.moveParent([0.27, 0.1, 0], 0, 1);
  await shoot(crowd);
  removeWall();
  await shoot(crowd);
}

export const scenarios: Record<string, Scenario> = {
  async materials({ stage, shoot }) {
    const plain = stage.add({ matrices: field(COUNT, 4), colors: palette(COUNT) });
    const shiny = stage.add({ matrices: field(COUNT, 4, 1), shape: 'ball', looks: ['shiny'] });
    const split = stage.add({ matrices: field(COUNT, 4, 2), looks: ['plain', 'shiny'] });
    shiny.moveParent([2, 0, 0], 0, 1);
    split.moveParent([0, 0, 2], 0, 1);
    await shoot(plain, shiny, split);
    stage.eye.look([30, 3, 30], [40, 0, 20]);
    await shoot(plain, shiny, split);
  },

  async parents({ stage, shoot }) {
    const crowd = stage.add({ matrices: field(COUNT), colors: palette(COUNT) });
    for (const [position, turn, scale] of [
      [[0, 0, 0], 0, 1],
      [[50, 1, 0], 0, 1],
      [[-70, 0, 30], 2, 2],
      [[3, 3, 0], 1, -1],
    ] as const) {
      crowd.moveParent(position, turn, scale);
      await shoot(crowd);
    }
  },

  async updates({ stage, shoot }) {
    const crowd = stage.add({ matrices: field(COUNT), colors: palette(COUNT) });
    const steps = [
      () => {},
      () =>
        crowd.write(3, {
          matrices: placed([
            [0, 3, -3],
            [2, 3, -3],
          ]),
        }),
      () => crowd.write(4, { colors: new Float32Array([1, 0, 0, 1]) }),
      () => crowd.write(0, { matrices: field(COUNT, 2.5, 5), colors: palette(COUNT, 0.5) }),
      () => crowd.setCount(COUNT / 2),
      () => crowd.replace(field(COUNT, 3, 7)),
      () => crowd.replace(field(COUNT / 2, 3, 9)),
      () => crowd.scaleVertices(2),
      () => crowd.setWireframe(),
    ];
    for (const step of steps) {
      step();
      await shoot(crowd);
    }
  },

  async computed({ stage, shoot }) {
    const crowd = stage.add({ matrices: field(COUNT) });
    await shoot(crowd);
    for (const distance of [41, -20.5]) {
      await crowd.shiftOnGpu(distance);
      await shoot(crowd);
    }
  },

  async comingAndGoing({ stage, shoot }) {
    const add = (count: number, height: number) => {
      const crowd = stage.add({ matrices: field(count, 4, height), colors: palette(count) });
      crowd.moveParent([height, height, height], 0, 1);
      return crowd;
    };
    const first = add(COUNT, 0);
    await shoot(first);
    const second = add(2 * COUNT, 2);
    await shoot(first, second);
    first.remove();
    await shoot(second);
    const third = add(COUNT / 2, -2);
    await shoot(second, third);
    second.setEnabled(false);
    await shoot(third);
    second.setEnabled(true);
    await shoot(second, third);
  },

  async cameras({ stage, shoot }) {
    const crowd = stage.add({ matrices: field(COUNT), colors: palette(COUNT) });
    const other = stage.addEye();
    stage.eye.frame(0, 0.5);
    other.frame(0.5, 0.5);
    other.look([40, 8, 40], [50, 0, 50]);
    await shoot(crowd);
    other.makeOrthographic(6);
    await shoot(crowd);
  },

  cascades: shadowsOf('cascades'),
  spot: shadowsOf('spot'),
  point: shadowsOf('point'),

  async lods(play) {
    const { stage, culling, configure, shoot } = play;
    const [near, far] = [-3, 10].map((z) => row(5, (at) => [2 * at - 4, 1, z]));
    const gone = row(300, (at) => [at / 50 - 3, 1, 19]);
    const crowds = culling
      ? [stage.add({ matrices: placed([...far, ...gone, ...near]) })]
      : [
          stage.add({ matrices: placed(near), shape: 'ball' }),
          stage.add({ matrices: placed(far) }),
        ];
    addGround(play);
    stage.addShadows('spot');
    const lods = [
      { mesh: stage.lodOf('ball'), maxDistance: 14 },
      { mesh: stage.lodOf('box'), maxDistance: 24 },
    ];
    configure(crowds[0], { lods, hysteresis: 0.05 });
    stage.eye.look([0, 4, -9], [0, 0, 3]);
    await shoot(crowds[0]);
    for (const crowd of crowds) crowd.setWireframe();
    await shoot(crowds[0]);
  },

  async small({ stage, culling, configure, shoot }) {
    const large = placed(row(5, (at) => [2 * at - 4, 1, 0]));
    const tiny = placed(
      row(300, (at) => [at / 30 - 5, 2, 0]),
      0.1,
    );
    const crowd = stage.add({ matrices: culling ? new Float32Array([...tiny, ...large]) : large });
    configure(crowd, { minPixels: 6 });
    await shoot(crowd);
  },

  async sorted({ stage, culling, configure, shoot }) {
    const order = row(300, (at) => [culling ? (at * 7) % 300 : at, 0, 0]).map(([at]) => at);
    const matrices = placed(order.map((at) => [Math.sin(at), 1, 2 * (295 - at)]));
    const colors = new Float32Array(
      order.flatMap((at) => [...palette(300).subarray(4 * at, 4 * at + 4)]),
    );
    const crowd = stage.add({ matrices, colors, looks: ['glass'] });
    configure(crowd, { sort: true });
    stage.eye.look([0, 2, -12], [0, 1, 0]);
    await shoot(crowd);
  },

  wall: behindWall,

  async wallAndPostProcess(play) {
    play.stage.addPostProcess();
    await behindWall(play);
  },

  async wallAndOthers(play) {
    const { stage } = play;
    // A depth buffer is made readable when all of it is cleared, which no camera of a split screen does.
    stage.render();
    stage.addBlock([1, 2, -8], [1, 1, 0.1], 'glass');
    stage.add({ matrices: field(400, 7, 3) }).moveParent([0, 4, 0], 0, 1);
    addGround(play);
    stage.addShadows('spot');
    stage.eye.frame(0.25, 0.75);
    const other = stage.addEye();
    other.frame(0, 0.25);
    other.look([0.3, 2.5, 6.1], [0, 1, -5]);
    await behindWall(play, () => {
      stage.add({ matrices: field(400, 7, 4), looks: ['shiny'] }).moveParent([1, 2, -2], 0, 1);
    });
  },

  /** Whatever the engine draws before the mask must show through it, though it has just appeared. */
  async wallAndMask(play) {
    await behindWall(play, () => void play.stage.addBlock([-1, 2, -8], [1, 1, 0.1], 'mask'));
  },

  /** Only the culled run loses its device, as shaders are slow to compile again. */
  async restored({ stage, rig, culling, shoot }) {
    const crowd = stage.add({ matrices: field(COUNT) });
    await shoot(crowd);
    if (culling) await rig.loseDevice();
    stage.eye.look([30, 3, 30], [40, 0, 20]);
    await shoot(crowd);
  },

  async disposed({ stage, culling, configure, shoot }) {
    const crowd = stage.add({ matrices: field(COUNT), colors: palette(COUNT) });
    await shoot(crowd);
    configure(crowd, { lods: [{ mesh: stage.lodOf('ball') }] });
    stage.render();
    culling?.dispose();
    await shoot(crowd);
  },
};
