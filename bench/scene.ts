import { frustum, mat4 } from 'webgpu-cull';
import type { Aabb, Frustum, Vec3 } from 'webgpu-cull';
import { createRandom, randomRotation } from '../test/support/random.js';
import type { Random } from '../test/support/random.js';

const MESH_COUNT = 16;
export const WORLD_SIZE = [4000, 100, 4000];
const FOV_Y = Math.PI / 3;
const ASPECT = 16 / 9;

/** The shares of the scene that the benchmarks' cameras see. */
export const VISIBLE_SHARES = [0.05, 0.24];

export interface Scene {
  readonly count: number;
  /** The local bounds of each mesh. */
  readonly meshes: readonly Aabb[];
  readonly meshIds: Uint32Array;
  /** The local bounds of each instance: min then max. */
  readonly boxes: Float32Array;
  readonly matrices: Float32Array;
}

/** Instances in random order, each with a random mesh, place, rotation and scale. */
export function createScene(count: number): Scene {
  const random = createRandom(1);
  return scatter(random, count, MESH_COUNT, () => random.index(MESH_COUNT));
}

/** As `createScene`, where each mesh has from one to `most` instances. */
export function createSceneOfSmallMeshes(meshCount: number, most: number): Scene {
  const random = createRandom(2);
  const meshIds = Array.from({ length: meshCount }, (_, mesh) => mesh).flatMap((mesh) =>
    Array.from({ length: 1 + random.index(most) }, () => mesh),
  );
  shuffle(random, meshIds);
  return scatter(random, meshIds.length, meshCount, (id) => meshIds[id]);
}

/** The instances whose place on the ground passes a test, with new ids. */
export function cropScene(scene: Scene, keeps: (x: number, z: number) => boolean): Scene {
  const ids = Uint32Array.from(scene.meshIds.keys()).filter((id) =>
    keeps(scene.matrices[16 * id + 12], scene.matrices[16 * id + 14]),
  );
  const gather = (records: Float32Array, width: number): Float32Array => {
    const kept = new Float32Array(width * ids.length);
    ids.forEach((id, at) => kept.set(records.subarray(width * id, width * (id + 1)), width * at));
    return kept;
  };
  return {
    count: ids.length,
    meshes: scene.meshes,
    meshIds: ids.map((id) => scene.meshIds[id]),
    boxes: gather(scene.boxes, 6),
    matrices: gather(scene.matrices, 16),
  };
}

export function shuffle(random: Random, items: number[] | Uint32Array): void {
  for (let last = items.length - 1; last > 0; last--) {
    const other = random.index(last + 1);
    [items[last], items[other]] = [items[other], items[last]];
  }
}

function scatter(
  random: Random,
  count: number,
  meshCount: number,
  meshOf: (id: number) => number,
): Scene {
  const corner = (sign: number): Vec3 => {
    const [x, y, z] = [0, 1, 2].map(() => Math.fround(sign * random.range(0.3, 2)));
    return { x, y, z };
  };
  const meshes = Array.from({ length: meshCount }, () => ({ min: corner(-1), max: corner(1) }));
  const meshIds = new Uint32Array(count);
  const boxes = new Float32Array(6 * count);
  const matrices = new Float32Array(16 * count);
  for (let id = 0; id < count; id++) {
    meshIds[id] = meshOf(id);
    const { min, max } = meshes[meshIds[id]];
    boxes.set([min.x, min.y, min.z, max.x, max.y, max.z], 6 * id);
    const rotation = randomRotation(random);
    const scale = random.range(0.5, 2);
    for (let axis = 0; axis < 3; axis++) {
      for (let row = 0; row < 3; row++) {
        matrices[16 * id + 4 * axis + row] = scale * rotation[3 * axis + row];
      }
      matrices[16 * id + 12 + axis] = WORLD_SIZE[axis] * random.range(-0.5, 0.5);
    }
    matrices[16 * id + 15] = 1;
  }
  return { count, meshes, meshIds, boxes, matrices };
}

export interface Camera {
  readonly position: Vec3;
  readonly viewMatrix: number[];
  /** With depth from 0 to 1. */
  readonly projectionMatrix: number[];
  readonly frustum: Frustum;
  /** Six planes and the position, as the baselines take them. */
  readonly packed: Float32Array<ArrayBuffer>;
}

/** Kept so that a round can make its camera before it is timed. */
let latest: { share: number; frame: number; camera: Camera } | undefined;

/** A camera that sees this share of the scene, up to a quarter. It sways from frame to frame. */
export function cameraAt(share: number, frame: number): Camera {
  if (latest?.share === share && latest.frame === frame) return latest.camera;
  // From above the view is a triangle, whose area is far² times the tangent of half its angle.
  const far = Math.sqrt((share * WORLD_SIZE[0] * WORLD_SIZE[2]) / (ASPECT * Math.tan(FOV_Y / 2)));
  const yaw = 0.03 * Math.sin(0.3 * frame);
  const position = { x: 5 * Math.sin(0.2 * frame), y: 0, z: 5 * Math.cos(0.2 * frame) };
  const target = { x: position.x + Math.sin(yaw), y: 0, z: position.z - Math.cos(yaw) };
  const viewMatrix = mat4.lookAt(position, target, { x: 0, y: 1, z: 0 });
  const projectionMatrix = mat4.perspective({ fovY: FOV_Y, aspect: ASPECT, near: 0.5, far });
  const view = frustum.fromMatrices(viewMatrix, projectionMatrix);
  const planes = view.planes.flatMap(({ normal: { x, y, z }, offset }) => [x, y, z, offset]);
  const packed = Float32Array.of(...planes, position.x, position.y, position.z, 0);
  const camera = { position, viewMatrix, projectionMatrix, frustum: view, packed };
  latest = { share, frame, camera };
  return camera;
}
