import { cellsOutward, seededRandom } from './layout.js';
import { pine, rock, tree } from './models.js';
import { Scene } from './scene.js';

const CELL_PITCH = 60;

/** Builds open country, where little hides anything else, yielding its progress. */
export function* buildField(count: number): Generator<number, Scene> {
  const scene = new Scene('field', count, [tree, pine, rock], {
    eye: { x: 20, y: 30, z: 140 },
    yaw: 0.3,
    pitch: 0.12,
    distance: 150,
  });
  const random = seededRandom(3);
  for (const cell of cellsOutward(CELL_PITCH)) {
    scene.radius = (cell.ring + 1) * CELL_PITCH;
    const woodland = 0.5 + 0.5 * Math.sin(cell.x / 95 + 1) * Math.cos(cell.z / 120);
    for (let i = 0; i < 5 + 26 * woodland; i++) {
      const model = random() < 0.2 ? rock : random() < woodland ? pine : tree;
      const size = 0.6 + random() * 0.8;
      const height = size * (model === rock ? 2 : model === pine ? 14 : 9);
      const width = size * (model === rock ? 4 : 7);
      const x = cell.x + (random() - 0.5) * CELL_PITCH;
      const z = cell.z + (random() - 0.5) * CELL_PITCH;
      scene.add(model, {
        x,
        z,
        yaw: random() * 6,
        width,
        height,
        depth: width * (0.8 + random() * 0.3),
      });
    }
    if (scene.progress === 1) break;
    yield scene.progress;
  }
  return scene;
}
