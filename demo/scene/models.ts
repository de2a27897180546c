// Buildings, plants and rocks are one unit wide and high, and are scaled by their instances.
import { box, lathe, type Model } from './geometry.js';

const BUILDING_DISTANCES = [220, 520];
const PLANT_DISTANCES = [130, 320];

const blockBody = box('masonry', [1, 1], [0, 0.92]);
const blockPlant = box('roof', [0.36, 0.28], [0.92, 1], [-0.16, 0.14]);
export const block: Model = {
  distances: BUILDING_DISTANCES,
  lods: [
    [
      ...blockBody,
      ...blockPlant,
      ...box('roof', [1.03, 1.03], [0.91, 0.93]),
      ...box('roof', [0.14, 0.2], [0.92, 0.97], [0.26, -0.22]),
      ...box('roof', [1.03, 1.03], [0.13, 0.145]),
    ],
    [...blockBody, ...blockPlant],
    blockBody,
  ],
};

const tiers = [...box('masonry', [1, 1], [0, 0.5]), ...box('masonry', [0.76, 0.76], [0.5, 0.76])];
const topTier = box('masonry', [0.5, 0.5], [0.76, 0.87]);
export const steppedTower: Model = {
  distances: BUILDING_DISTANCES,
  lods: [
    [
      ...tiers,
      ...topTier,
      ...box('roof', [1.03, 1.03], [0.496, 0.504]),
      ...box('roof', [0.79, 0.79], [0.756, 0.764]),
      ...lathe('roof', 8, [
        [0.2, 0.87],
        [0.04, 0.91],
        [0.005, 1],
      ]),
    ],
    [
      ...tiers,
      ...topTier,
      ...lathe('roof', 4, [
        [0.08, 0.87],
        [0.005, 1],
      ]),
    ],
    [...tiers, ...topTier],
  ],
};

const shaft = box('glazing', [0.84, 0.84], [0, 0.94]);
const crown = box('roof', [0.55, 0.55], [0.94, 0.96]);
export const glassTower: Model = {
  distances: BUILDING_DISTANCES,
  lods: [
    [
      ...shaft,
      ...crown,
      ...box('masonry', [1, 1], [0, 0.1]),
      ...box('taillight', [0.02, 0.02], [0.96, 1]),
    ],
    [...shaft, ...crown],
    shaft,
  ],
};

const drum = [
  [0.5, 0],
  [0.5, 0.94],
];
export const roundTower: Model = {
  distances: BUILDING_DISTANCES,
  lods: [
    [
      ...lathe('glazing', 16, drum),
      ...lathe('roof', 16, [
        [0.4, 0.94],
        [0.3, 1],
      ]),
    ],
    [
      ...lathe('glazing', 10, drum),
      ...lathe('roof', 6, [
        [0.4, 0.94],
        [0.3, 1],
      ]),
    ],
    lathe('glazing', 6, drum),
  ],
};

export const tree: Model = {
  distances: PLANT_DISTANCES,
  lods: [
    [
      ...lathe('bark', 5, [
        [0.06, 0],
        [0.04, 0.35],
      ]),
      ...lathe('leaves', 7, [
        [0.04, 0.26],
        [0.4, 0.38],
        [0.5, 0.6],
        [0.37, 0.85],
        [0.12, 1],
      ]),
    ],
    [
      ...lathe('bark', 3, [
        [0.06, 0],
        [0.05, 0.35],
      ]),
      ...lathe('leaves', 5, [
        [0.05, 0.24],
        [0.5, 0.55],
        [0.2, 0.97],
      ]),
    ],
    lathe('leaves', 4, [
      [0.5, 0.15],
      [0.22, 0.95],
    ]),
  ],
};

export const pine: Model = {
  distances: PLANT_DISTANCES,
  lods: [
    [
      ...lathe('bark', 5, [
        [0.07, 0],
        [0.06, 0.2],
      ]),
      ...lathe('needles', 7, [
        [0.05, 0.16],
        [0.5, 0.15],
        [0.2, 0.45],
        [0.38, 0.43],
        [0.12, 0.72],
        [0.24, 0.7],
        [0.005, 1],
      ]),
    ],
    lathe('needles', 5, [
      [0.5, 0.08],
      [0.2, 0.5],
      [0.33, 0.48],
      [0.005, 1],
    ]),
    lathe('needles', 4, [
      [0.5, 0.05],
      [0.005, 1],
    ]),
  ],
};

export const rock: Model = {
  distances: PLANT_DISTANCES,
  lods: [
    lathe('rock', 7, [
      [0.42, 0],
      [0.5, 0.35],
      [0.38, 0.8],
      [0.16, 1],
    ]),
    lathe('rock', 5, [
      [0.5, 0],
      [0.4, 0.7],
      [0.16, 1],
    ]),
    lathe('rock', 4, [
      [0.5, 0],
      [0.22, 0.95],
    ]),
  ],
};

// In metres, facing +Z.
const carBody = [
  ...box('paint', [1.9, 4.4], [0.3, 1]),
  ...box('dark', [1.7, 2.3], [1, 1.5], [0, -0.3]),
  ...box('headlight', [1.7, 0.2], [0.6, 0.95], [0, 2.2]),
  ...box('taillight', [1.7, 0.2], [0.6, 0.95], [0, -2.2]),
];
export const car: Model = {
  distances: [120, 350],
  lods: [
    [
      ...carBody,
      ...box('paint', [1.74, 2], [1.5, 1.58], [0, -0.35]),
      ...[-1.4, 1.4].flatMap((z) => box('dark', [2, 0.7], [0, 0.65], [0, z])),
    ],
    carBody,
    box('paint', [1.9, 4.4], [0.2, 1.3]),
  ],
};
