// The town, seen from a street in its middle.

import * as THREE from 'three/webgpu';
import { meshesOf, town, townSun } from '../../test/support/town.js';
import { formatCount, formatShare } from '../harness.js';
import type { World } from '../three/side.js';

export const HOUSES = 100;
/** For pictures, which a software adapter draws slowly. */
export const FEW_HOUSES = 4;
const SHADOW_MAP_SIZE = 256;

export interface Layout {
  readonly hasShadow?: boolean;
  /** Nothing moves, and the scene says so. */
  readonly isStatic?: boolean;
  readonly movingShare?: number;
}

export interface TownWorld extends World {
  readonly root: THREE.Group;
  readonly meshes: readonly THREE.Mesh[];
  readonly moving: readonly THREE.Mesh[];
}

export function townWorld(houses: number, layout: Layout = {}): TownWorld {
  const { hasShadow = false, isStatic = false, movingShare = 0 } = layout;
  const root = town(houses);
  const sun = townSun(houses, SHADOW_MAP_SIZE);
  sun.castShadow = hasShadow;
  const scene = new THREE.Scene().add(root, sun, new THREE.AmbientLight(0xffffff, 0.5));
  scene.updateMatrixWorld();
  scene.matrixWorldAutoUpdate = !isStatic;
  const camera = new THREE.PerspectiveCamera(90, 1, 0.1, 1000);
  camera.position.y = 6;
  const meshes = meshesOf(root);
  const moving = movingShare > 0 ? meshes.filter((_, at) => at % (1 / movingShare) === 0) : [];
  const heights = moving.map(({ position }) => position.y);
  function advance(frame: number): void {
    // It sways, so that the share in view does not depend on the number of rounds.
    const sway = Math.sin(frame / 25);
    camera.lookAt(30, 4, 3 * sway - 20);
    camera.updateMatrixWorld();
    moving.forEach(({ position }, at) => position.setY(heights[at] + 0.5 * sway));
  }
  advance(0);
  return { scene, camera, root, meshes, moving, advance };
}

/** Found by three.js, so that it does not rest on the code being measured. */
export function meshesInView({ scene, camera }: World): THREE.Mesh[] {
  const matrix = camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse);
  const frustum = new THREE.Frustum().setFromProjectionMatrix(matrix, camera.coordinateSystem);
  return meshesOf(scene).filter((mesh) => frustum.intersectsObject(mesh));
}

export function describeWorld(world: World): string {
  const count = meshesOf(world.scene).length;
  const share = meshesInView(world).length / count;
  return `${formatCount(count)} meshes, ${formatShare(share)} in view`;
}
