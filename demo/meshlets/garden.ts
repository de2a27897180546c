import { mat4, quat, vec3, type Vec3 } from 'webgpu-cull';
import { UP, type Pose } from '../camera.js';
import { cellsOutward, seededRandom } from '../scene/layout.js';
import { SHAPES } from './shapes.js';

/** From one sculpture to the next. */
export const PITCH = 26;
export const LAYERS = { sculptures: 1, glass: 2 } as const;
export const START_POSE: Pose = {
  eye: { x: 2, y: 14, z: 2 },
  yaw: 0.1,
  pitch: 0.06,
  distance: 25,
};

/** The orb's mesh follows those of the sculptures. */
export const ORB_MESH = SHAPES.length;
const ORBS_PER_SCULPTURE = 5;
/** Linear RGB and an opacity. */
const GLASS_TINTS = [
  [1, 0.02, 0.06, 0.6],
  [1, 0.5, 0.01, 0.6],
  [0.02, 0.8, 0.25, 0.55],
  [0.01, 0.45, 1, 0.6],
  [0.45, 0.05, 1, 0.6],
];

/** Square rings of sculptures about an empty court, with a spiral of glass orbs beside each. */
export interface Garden {
  /** Half the side of the square that it fills. */
  readonly radius: number;
  readonly matrices: Float32Array;
  readonly meshIds: Uint32Array;
  readonly layers: Uint32Array;
  /** Four numbers for each id, of which only the orbs' are read. */
  readonly tints: Float32Array<ArrayBuffer>;
}

export function sculptureCount(rings: number): number {
  return 4 * rings * (rings + 2);
}

/** Builds a garden, yielding its progress. */
export function* buildGarden(rings: number): Generator<number, Garden> {
  const count = sculptureCount(rings) * (1 + ORBS_PER_SCULPTURE);
  const matrices = new Float32Array(count * 16);
  const meshIds = new Uint32Array(count);
  const layers = new Uint32Array(count);
  const tints = new Float32Array(count * 4);
  const random = seededRandom(11);
  let added = 0;

  function add(mesh: number, center: Vec3, radius: number): number {
    const rotation = quat.fromAxisAngle(UP, (random() - 0.5) * 2);
    matrices.set(mat4.compose(center, rotation, vec3.create(radius, radius, radius)), added * 16);
    meshIds[added] = mesh;
    layers[added] = mesh === ORB_MESH ? LAYERS.glass : LAYERS.sculptures;
    return added++;
  }

  // No two orbs cut into each other, as no order could draw those rightly.
  function addSpiral(x: number, z: number): void {
    let angle = random() * 2 * Math.PI;
    let y = 3 + random() * 3;
    for (let orb = 0; orb < ORBS_PER_SCULPTURE; orb++, angle += 2.4) {
      const radius = 1.6 + random() * 1.6;
      const center = vec3.create(
        x + 3.6 * Math.cos(angle),
        y + 0.8 * radius,
        z + 3.6 * Math.sin(angle),
      );
      tints.set(
        GLASS_TINTS[Math.floor(random() * GLASS_TINTS.length)],
        add(ORB_MESH, center, radius) * 4,
      );
      y += 1.6 * radius;
    }
  }

  for (const { x, z, ring } of cellsOutward(PITCH)) {
    if (ring > rings) break;
    if (ring === 0) continue;
    const radius = 8 + random() * 3;
    add(Math.floor(random() * SHAPES.length), vec3.create(x, radius + 0.5, z), radius);
    addSpiral(x - PITCH / 2, z + PITCH / 2);
    yield added / count;
  }
  return { radius: (rings + 1) * PITCH, matrices, meshIds, layers, tints };
}
