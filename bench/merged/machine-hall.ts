// A generated scene of finely tessellated parts, as CAD programs export them. It works in Node and in a browser.

import * as THREE from 'three/webgpu';
import { createRandom, type Random } from '../../test/support/random.js';
import type { World } from '../three/side.js';

const SIDE = 24;
const COLORS = [0xb0b4ba, 0xc9803a, 0x4f7fb5, 0x6d9a5b];

function gear(random: Random): THREE.BufferGeometry {
  const teeth = 12 + random.index(12);
  const outline = Array.from({ length: 8 * teeth }, (_, at) => {
    const radius = 0.36 + 0.04 * Math.tanh(3 * Math.sin((at / 8) * 2 * Math.PI));
    return new THREE.Vector2(radius, 0).rotateAround(
      new THREE.Vector2(),
      (at / (4 * teeth)) * Math.PI,
    );
  });
  const shape = new THREE.Shape(outline);
  shape.holes.push(new THREE.Path().absarc(0, 0, random.range(0.08, 0.2), 0, 2 * Math.PI, true));
  return new THREE.ExtrudeGeometry(shape, { depth: 0.2, bevelEnabled: false, curveSegments: 32 });
}

function shaft(random: Random): THREE.BufferGeometry {
  const steps = Array.from({ length: 6 }, () => random.range(0.1, 0.35));
  const profile = steps.flatMap((radius, at) =>
    [0.02, 0.98].map((share) => new THREE.Vector2(radius, (at + share) / 6 - 0.5)),
  );
  return new THREE.LatheGeometry(
    [new THREE.Vector2(0, -0.5), ...profile, new THREE.Vector2(0, 0.5)],
    64,
  );
}

const PARTS: readonly ((random: Random) => THREE.BufferGeometry)[] = [
  gear,
  shaft,
  (random) => new THREE.TorusGeometry(0.3, random.range(0.04, 0.12), 20, 56),
  (random) => new THREE.SphereGeometry(random.range(0.2, 0.4), 44, 24),
];

/** 576 parts, each with a geometry of its own, seen from outside. */
export function machineHall(): World {
  const random = createRandom(25);
  const scene = new THREE.Scene();
  const materials = COLORS.map(
    (color) => new THREE.MeshStandardMaterial({ color, roughness: 0.7 }),
  );
  for (let id = 0; id < SIDE * SIDE; id++) {
    const geometry = PARTS[random.index(PARTS.length)](random).deleteAttribute('uv');
    const mesh = new THREE.Mesh(geometry, materials[random.index(materials.length)]);
    mesh.position.set((id % SIDE) - SIDE / 2, 0, Math.floor(id / SIDE) - SIDE / 2);
    mesh.rotation.set(random.range(0, 6), random.range(0, 6), 0);
    scene.add(mesh);
  }
  const sun = new THREE.DirectionalLight(0xffffff, 2);
  sun.position.set(2, 5, 3);
  scene.add(sun, new THREE.AmbientLight(0xffffff, 0.5));
  const camera = new THREE.PerspectiveCamera(60, 1, 1, 100);
  camera.position.set(17, 14, 19);
  camera.lookAt(0, 0, 0);
  return { scene, camera, advance() {} };
}
