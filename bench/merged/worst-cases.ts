// No scene may be much slower with `cullScene` than without it.

import type { Case, Target } from '../harness.js';
import { checkPictures } from '../three/pictures.js';
import type { Way, World } from '../three/side.js';
import {
  lookingAtSky,
  smallWorld,
  tileMap,
  withHighlight,
  withOwnMaterials,
} from './awkward-worlds.js';
import { timeWays } from './main-thread.js';
import { culledWay, stockWay } from './ways.js';
import { FEW_HOUSES, HOUSES, townWorld } from './worlds.js';

const NO_LOSS: Target = { within: 1.1, plus: 0.2 };
/** The frames of a small scene take this long to warm the JIT. */
const LONG_WARM_UP = 2000;
/** A mesh that has been highlighted may wait a while to be merged again. */
const MERGED_WITH_HIGHLIGHT = 0.95;

interface Awkward {
  readonly title: string;
  readonly build: (houses: number) => World;
  /** Otherwise the adapter may leave it to three.js. */
  readonly mustMerge?: boolean;
  readonly isBlank?: boolean;
  readonly warmUp?: number;
}

const SCENES: readonly Awkward[] = [
  { title: 'nothing in view', build: lookingAtSky, mustMerge: true, isBlank: true },
  {
    title: 'all moving',
    build: (houses) => townWorld(houses, { movingShare: 1 }),
    mustMerge: true,
  },
  { title: 'every material different', build: (houses) => withOwnMaterials(houses, 'roughness') },
  {
    title: 'materials that differ in colour alone',
    build: (houses) => withOwnMaterials(houses, 'color'),
    mustMerge: true,
  },
  { title: 'flat tiles, 1% moving', build: (houses) => tileMap(houses, 0.01), mustMerge: true },
  { title: 'flat tiles, all moving', build: (houses) => tileMap(houses, 1), mustMerge: true },
  { title: '100 meshes with 3 in view', build: () => smallWorld(100, 3), warmUp: LONG_WARM_UP },
  { title: '30 meshes', build: () => smallWorld(30, 30), warmUp: LONG_WARM_UP },
];

function caseOf({ title, build, mustMerge, isBlank, warmUp }: Awkward): Case {
  const waysOf = (houses: number): Way[] => [
    stockWay(() => build(houses)),
    culledWay(() => build(houses), NO_LOSS, mustMerge ? 1 : 0),
  ];
  return {
    title: `Node, worst case, ${title}`,
    async run(bench) {
      await checkPictures(bench.device, waysOf(FEW_HOUSES), isBlank);
      await timeWays(bench, waysOf(HOUSES), warmUp);
    },
  };
}

const highlighting = (houses: number): Way => ({
  ...culledWay(() => withHighlight(houses), NO_LOSS, MERGED_WITH_HIGHLIGHT),
  name: 'cullScene, another mesh highlighted in each frame',
});

const highlightCase: Case = {
  title: 'Node, highlighting by a swap of materials',
  async run(bench) {
    const stock = stockWay(() => withHighlight(FEW_HOUSES));
    await checkPictures(bench.device, [stock, highlighting(FEW_HOUSES)]);
    await timeWays(bench, [culledWay(() => townWorld(HOUSES)), highlighting(HOUSES)]);
  },
};

export const worstCases: readonly Case[] = [...SCENES.map(caseOf), highlightCase];
