// Ordinary meshes, each with a geometry of its own. None touch, so the order of drawing does not show.
import * as THREE from 'three/webgpu';
import { expect } from 'vitest';
import { sequence } from '../../support/culler-scenes.js';
import type { Side } from './twins.js';

export const YARD = 144;
/** The one at the origin, which the camera looks at. */
export const CENTRE = 78;
export const READY = { isReady: true };

export const colorOf = (id: number) => new THREE.Color().setHSL((id * 0.37) % 1, 0.9, 0.5);

export function shapeOf(id: number): THREE.BufferGeometry {
  const size = 0.5 + 0.2 * ((id * 0.618) % 1);
  if (id % 3 === 0) return new THREE.BoxGeometry(size, size, size);
  if (id % 3 === 1) return new THREE.SphereGeometry(size / 2, 7, 5);
  return new THREE.CylinderGeometry(size / 3, size / 2, size, 6);
}

export const litMesh = (id: number) =>
  new THREE.Mesh(shapeOf(id), new THREE.MeshLambertMaterial({ color: colorOf(id) }));

/** Twelve rows, each a group. About half are in view. */
export function yard<Made extends THREE.Object3D = ReturnType<typeof litMesh>>(
  { scene }: Side,
  make: (id: number) => Made = litMesh as never,
  root: THREE.Object3D = new THREE.Group(),
): Made[] {
  const rows = sequence(12).map((row) => new THREE.Group().translateZ(row - 6));
  const light = new THREE.DirectionalLight(0xffffff, 2);
  light.position.set(2, 5, 3);
  scene.add(root.add(...rows), light);
  return sequence(YARD).map((id) => {
    const made = make(id);
    made.position.x += (id % 12) - 6;
    made.rotation.set(0.3 * id, id, 0);
    rows[Math.floor(id / 12)].add(made);
    return made;
  });
}

export const reasonsOf = (culling) =>
  culling.explain().map(({ reason, objects }) => `${objects.length}: ${reason}`);

export function expectAllTaken({ culling }) {
  expect(reasonsOf(culling)).toEqual([]);
}

export function checker() {
  const data = Uint8Array.from(
    sequence(16).flatMap((at) => [255, 60 * (at % 4), 200, (at + (at >> 2)) % 2 ? 255 : 0]),
  );
  return Object.assign(new THREE.DataTexture(data, 4, 4), { needsUpdate: true });
}
