// An endless strip of ground, of which a square of tiles is loaded. It moves on a tile at a time.

import { createCuller, mat4 } from 'webgpu-cull';
import type { Culler, Mesh, View } from 'webgpu-cull';
import { createRandom } from '../../test/support/random.js';
import { submit } from '../harness.js';
import { cameraAt, WORLD_SIZE } from '../scene.js';
import type { Camera, Scene } from '../scene.js';
import { requestOf } from './loaded-culler.js';
import { copyOf } from './motion.js';

const TILES_ACROSS = 10;
const TILES = TILES_ACROSS ** 2;
const TILE_WIDTH = WORLD_SIZE[0] / TILES_ACROSS;
export const TILE_MESHES = 20;

/** What a loader would hand over. Its instances have meshes at random, some far more than others. */
export interface Tile {
  readonly place: number;
  readonly meshes: readonly Mesh[];
  readonly ids: Uint32Array<ArrayBuffer>;
  readonly matrices: Float32Array<ArrayBuffer>;
  /** Indices into `meshes`. */
  readonly kinds: Uint32Array<ArrayBuffer>;
}

export class TiledWorld {
  readonly culler: Culler;
  readonly view: View;
  /** As it is loaded now. */
  readonly scene: Scene;
  readonly #device: GPUDevice;
  readonly #random = createRandom(4);
  readonly #loaded: number[][] = [];
  #made = 0;

  static async create(device: GPUDevice, like: Scene): Promise<TiledWorld> {
    const world = new TiledWorld(
      device,
      await createCuller(device, { capacity: like.count, meshes: [] }),
      like,
    );
    for (let tile = 0; tile < TILES; tile++) world.load(world.nextTile());
    return world;
  }

  private constructor(device: GPUDevice, culler: Culler, like: Scene) {
    this.#device = device;
    this.culler = culler;
    this.view = culler.createView();
    this.scene = { ...copyOf(like), meshIds: like.meshIds.slice(), boxes: like.boxes.slice() };
  }

  /** The one that replaces the tile farthest behind. */
  nextTile(): Tile {
    const { scene } = this;
    const random = this.#random;
    const place = this.#made % TILES;
    const column = Math.floor(this.#made++ / TILES_ACROSS);
    const count = Math.floor(scene.count / TILES);
    const ids = new Uint32Array(count).map((_, at) => place * count + at);
    const meshes = Array.from({ length: TILE_MESHES }, () => ({
      bounds: scene.meshes[random.index(scene.meshes.length)],
      lods: [{ indexCount: 36, firstIndex: 36 * random.index(1000) }],
    }));
    const turn = random.index(TILE_MESHES);
    const kinds = ids.map(
      () => (turn + Math.floor(TILE_MESHES * random.range(0, 1) ** 2)) % TILE_MESHES,
    );
    ids.forEach((id, at) => {
      const { min, max } = meshes[kinds[at]].bounds;
      scene.boxes.set([min.x, min.y, min.z, max.x, max.y, max.z], 6 * id);
      scene.matrices[16 * id + 12] = TILE_WIDTH * (column - TILES_ACROSS / 2 + random.range(0, 1));
      scene.matrices[16 * id + 14] =
        TILE_WIDTH * ((place % TILES_ACROSS) - TILES_ACROSS / 2 + random.range(0, 1));
    });
    const matrices = scene.matrices.slice(16 * ids[0], 16 * (ids[0] + count));
    return { place, meshes, ids, matrices, kinds };
  }

  load({ place, meshes, ids, matrices, kinds }: Tile): void {
    const { culler } = this;
    if (this.#loaded[place]) {
      culler.removeInstances(ids);
      culler.removeMeshes(this.#loaded[place]);
    }
    const added = culler.addMeshes(meshes);
    this.#loaded[place] = added;
    const meshIds = this.scene.meshIds.subarray(ids[0], ids[0] + ids.length);
    for (let at = 0; at < meshIds.length; at++) meshIds[at] = added[kinds[at]];
    culler.updateInstances({ ids, matrices, meshIds });
  }

  /** The usual camera, over the middle of what is loaded. */
  camera(share: number, frame: number): Camera {
    const usual = cameraAt(share, frame);
    const x = (TILE_WIDTH * (this.#made - TILES)) / TILES_ACROSS;
    const viewMatrix = mat4.mul(usual.viewMatrix, mat4.fromTranslation({ x: -x, y: 0, z: 0 }));
    const planes = usual.frustum.planes.map(({ normal, offset }) => ({
      normal,
      offset: offset + normal.x * x,
    }));
    return {
      ...usual,
      viewMatrix,
      frustum: { planes },
      position: { ...usual.position, x: usual.position.x + x },
    };
  }

  /** Returns how many draws a renderer would then go through. */
  cull(camera: Camera): number {
    submit(this.#device, (encoder) => this.culler.cull(encoder, [requestOf(this.view, camera)]));
    return this.view.draws.length;
  }
}
