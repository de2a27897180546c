// A scene as a loader leaves it: ordinary meshes in nested groups, most with a geometry of their own.

import * as THREE from 'three/webgpu';
import { createRandom } from './random.js';

export const MESHES_A_HOUSE = 100;
const SPACING = 30;
/** A place and a size for each. They are of slightly different sizes, so that no two faces tie in depth. */
const WALLS = [
  [10, 2, 0, 0.3, 3.98, 19.6],
  [-10, 2, 0, 0.3, 3.98, 19.6],
  [0, 2, 10, 20.2, 3.99, 0.4],
  [0, 2, -10, 20.2, 3.99, 0.4],
  [0, 3.8, 0, 19.6, 0.3, 19.5],
];

/** Houses of four storeys, with walls that hide and furniture inside. A fifth of the meshes share 40 geometries. */
export function town(houses: number, { materials = 24, seed = 7 } = {}): THREE.Group {
  const { range, index } = createRandom(seed);
  const color = (): THREE.Color => new THREE.Color(range(0, 1), range(0, 1), range(0, 1));
  const paints = Array.from(
    { length: materials },
    () => new THREE.MeshStandardMaterial({ color: color() }),
  );
  const makers = [
    () => new THREE.BoxGeometry(range(0.3, 1.5), range(0.3, 1.5), range(0.3, 1.5)),
    () => new THREE.CylinderGeometry(range(0.1, 0.4), range(0.1, 0.4), range(0.5, 2), 12),
    () => new THREE.SphereGeometry(range(0.2, 0.6), 12, 8),
  ];
  const shape = (): THREE.BufferGeometry => makers[index(makers.length)]();
  const repeated = Array.from({ length: 40 }, shape);

  function storey(floor: number): THREE.Group {
    const group = new THREE.Group().translateY(4 * floor);
    for (const [x, y, z, ...size] of WALLS) {
      const wall = new THREE.Mesh(new THREE.BoxGeometry(...size), paints[index(materials)]);
      wall.position.set(x, y, z);
      group.add(wall);
    }
    for (let count = 0; count < 20; count++) {
      const geometry = count < 5 ? repeated[index(repeated.length)] : shape();
      const thing = new THREE.Mesh(geometry, paints[index(materials)]);
      thing.position.set(range(-8, 8), range(1, 2.5), range(-8, 8));
      thing.rotation.y = range(0, 6);
      group.add(thing);
    }
    return group;
  }

  const root = new THREE.Group();
  const side = Math.ceil(Math.sqrt(houses));
  const placeOf = (step: number): number => (step - side / 2 + 0.5) * SPACING;
  for (let house = 0; house < houses; house++) {
    const group = new THREE.Group().add(...[0, 1, 2, 3].map(storey));
    group.position.set(placeOf(house % side), 0, placeOf(Math.floor(house / side)));
    root.add(group);
  }
  root.traverse((object) => Object.assign(object, { castShadow: true, receiveShadow: true }));
  return root;
}

export function meshesOf(root: THREE.Object3D): THREE.Mesh[] {
  return root.getObjectsByProperty('isMesh', true) as THREE.Mesh[];
}

/** A sun whose one shadow map covers so many houses. */
export function townSun(houses: number, mapSize: number): THREE.DirectionalLight {
  const reach = 0.75 * SPACING * Math.ceil(Math.sqrt(houses));
  const sun = new THREE.DirectionalLight(0xffffff, 2);
  sun.position.set(0.5 * reach, reach, 0.3 * reach);
  sun.shadow.mapSize.set(mapSize, mapSize);
  const window = { left: -reach, right: reach, bottom: -reach, top: reach, far: 3 * reach };
  Object.assign(sun.shadow.camera, window);
  return sun;
}
