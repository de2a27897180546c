// Scenes in which merging has little to gain, or much to follow.

import * as THREE from 'three/webgpu';
import { createRandom } from '../../test/support/random.js';
import { MESHES_A_HOUSE } from '../../test/support/town.js';
import type { World } from '../three/side.js';
import { meshesInView, townWorld } from './worlds.js';

export function lookingAtSky(houses: number): World {
  const { scene, camera } = townWorld(houses);
  camera.position.y = 100;
  function advance(frame: number): void {
    camera.lookAt(30, 500, 10 * Math.sin(frame / 25));
    camera.updateMatrixWorld();
  }
  return { scene, camera, advance };
}

/** Each mesh has a material of its own, with one value at random. */
export function withOwnMaterials(houses: number, varied: 'roughness' | 'color'): World {
  const random = createRandom(3);
  const world = townWorld(houses);
  for (const mesh of world.meshes) {
    const material = (mesh.material as THREE.MeshStandardMaterial).clone();
    if (varied === 'roughness') material.roughness = random.range(0.2, 1);
    else material.color.setHSL(random.range(0, 1), 0.7, 0.5);
    mesh.material = material;
  }
  return world;
}

/** The first meshes of one house in a row, with so many in front of the camera and the rest behind. */
export function smallWorld(count: number, inView: number): World {
  const world = townWorld(1);
  const meshes = world.meshes.slice(0, count);
  const [ahead, behind] = [1, -1].map((sign) => new THREE.Vector3(30 * sign, 0, -20 * sign));
  world.root.clear().add(...meshes);
  meshes.forEach(({ position }, at) => {
    position.copy(at < inView ? ahead : behind);
    position.y = 0.53 * (at % 30);
    position.z += 1.7 * (at % 7);
  });
  return world;
}

/** In each frame another mesh in view has a glowing material, as under a pointer. */
export function withHighlight(houses: number): World {
  const world = townWorld(houses);
  const glow = new THREE.MeshStandardMaterial({ emissive: 0xff8800 });
  const parts = meshesInView(world).map((mesh) => ({ mesh, own: mesh.material }));
  let lit = parts[0];
  function advance(frame: number): void {
    world.advance(frame);
    lit.mesh.material = lit.own;
    lit = parts[frame % parts.length];
    lit.mesh.material = glow;
  }
  return { ...world, advance };
}

/** As many flat tiles as the town has meshes, all in view and in one plane. Each that moves must be compared with the rest. */
export function tileMap(houses: number, movingShare: number): World {
  const side = Math.round(Math.sqrt(houses * MESHES_A_HOUSE));
  const geometry = new THREE.PlaneGeometry(0.8, 0.8);
  const paints = [0xcc4422, 0x22aa44, 0x2266cc].map(
    (color) => new THREE.MeshBasicMaterial({ color }),
  );
  const scene = new THREE.Scene();
  for (let at = 0; at < side * side; at++) {
    const tile = new THREE.Mesh(geometry, paints[at % paints.length]);
    tile.position.set(at % side, Math.floor(at / side), 0);
    scene.add(tile);
  }
  const camera = new THREE.PerspectiveCamera(90, 1, 1, 1000);
  camera.position.setScalar(side / 2);
  const random = createRandom(5);
  const moving = scene.children.filter(() => random.range(0, 1) < movingShare);
  function advance(frame: number): void {
    const sway = 0.1 * Math.sin(frame / 5);
    for (const { position } of moving) position.x = Math.round(position.x) + sway;
  }
  return { scene, camera, advance };
}
