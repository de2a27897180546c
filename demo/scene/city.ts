import { cellsOutward, seededRandom } from './layout.js';
import { block, car, glassTower, pine, roundTower, steppedTower, tree } from './models.js';
import { Scene } from './scene.js';

/** From one road's centre line to the next. */
export const BLOCK_PITCH = 76;
const LOT_OFFSET = 12.5;
const KERB_OFFSET = 28;
const INSTANCES_PER_BLOCK = 15;
const MAX_CARS = 4000;
const MAX_TRAFFIC_BLOCKS = 16;
const CORNERS = [
  [1, 1],
  [1, -1],
  [-1, 1],
  [-1, -1],
];

/** Builds a city around a park, yielding its progress. */
export function* buildCity(count: number): Generator<number, Scene> {
  const models = [block, steppedTower, glassTower, roundTower, tree, pine, car];
  const scene = new Scene('city', count, models, {
    eye: { x: 4, y: 46, z: 150 },
    yaw: 0.2,
    pitch: 0.07,
    distance: 170,
  });
  addTraffic(scene);
  const random = seededRandom(7);
  for (const { x, z, ring } of cellsOutward(BLOCK_PITCH)) {
    scene.radius = (ring + 1) * BLOCK_PITCH;
    if (ring === 0) addPark(scene, x, z, random);
    else addBlock(scene, x, z, random);
    if (scene.progress === 1) break;
    yield scene.progress;
  }
  return scene;
}

function addTree(scene: Scene, x: number, z: number, height: number, random: () => number): void {
  const isPine = random() < 0.2;
  const width = height * (isPine ? 0.5 : 0.75);
  scene.add(isPine ? pine : tree, { x, z, yaw: random() * 6, width, height, depth: width });
}

function addPark(scene: Scene, x: number, z: number, random: () => number): void {
  for (let i = 0; i < 26; i++) {
    addTree(scene, x + (random() - 0.5) * 52, z + (random() - 0.5) * 52, 6 + random() * 7, random);
  }
}

/** How tall a district builds, from 0 to 1. It is low where the camera starts. */
function skyline(x: number, z: number): number {
  const districts = 0.55 + 0.45 * Math.cos((x + 60) / 210) * Math.cos((z + 280) / 240);
  return districts * Math.min(1, Math.max(0, Math.hypot(x, z - 110) - 130) / 220);
}

function addBlock(scene: Scene, x: number, z: number, random: () => number): void {
  for (const [u, v] of CORNERS) {
    const height = 13 + random() * 13 + skyline(x, z) * (25 + 150 * random() ** 3);
    const towers = [steppedTower, steppedTower, glassTower, glassTower, roundTower];
    const model = height < 52 ? block : towers[Math.floor(random() * towers.length)];
    const width = 19 + random() * 5;
    const yaw = (Math.floor(random() * 4) * Math.PI) / 2;
    const depth = model === roundTower ? width : 19 + random() * 5;
    scene.add(model, { x: x + u * LOT_OFFSET, z: z + v * LOT_OFFSET, yaw, width, height, depth });
    addTree(scene, x + u * KERB_OFFSET, z + v * (6 + random() * 16), 6 + random() * 3, random);
    addTree(scene, x + u * (6 + random() * 16), z + v * KERB_OFFSET, 6 + random() * 3, random);
  }
}

function addTraffic(scene: Scene): void {
  const random = seededRandom(11);
  const blocks = Math.min(
    MAX_TRAFFIC_BLOCKS,
    Math.floor(Math.sqrt(scene.count / INSTANCES_PER_BLOCK) / 2),
  );
  const reach = blocks * BLOCK_PITCH;
  scene.movingCount = Math.min(MAX_CARS, Math.floor(scene.count / 5));
  const roads = 2 * blocks - 1;
  const lanes = roads * 8;
  const carsPerLane = Math.ceil(scene.movingCount / lanes);
  // The cars of a lane share a speed and keep their slots, so they do not run into each other.
  const cars = Array.from({ length: scene.movingCount }, (_, id) => {
    const lane = id % lanes;
    const isFast = (lane & 4) !== 0;
    const heading = lane & 2 ? 1 : -1;
    return {
      isAlongX: (lane & 1) !== 0,
      heading,
      across: ((lane >> 3) - blocks + 1) * BLOCK_PITCH + heading * (isFast ? 1.9 : 5.4),
      start: ((Math.floor(id / lanes) + random() * 0.9) / carsPerLane) * 2 * reach,
      speed: isFast ? 15 : 10,
    };
  });
  const size = { width: 1, height: 1, depth: 1 };
  for (let id = 0; id < cars.length; id++) scene.add(car, { x: 0, z: 0, yaw: 0, ...size });
  scene.animate = (seconds) => {
    cars.forEach(({ isAlongX, heading, across, start, speed }, id) => {
      const along = heading * (((start + speed * seconds) % (2 * reach)) - reach);
      if (isAlongX) scene.place(id, { x: along, z: across, yaw: (heading * Math.PI) / 2, ...size });
      else scene.place(id, { x: -across, z: along, yaw: heading > 0 ? 0 : Math.PI, ...size });
    });
  };
  scene.animate(0);
}
