import { WebGLRenderer } from 'three';
import * as THREE from 'three/webgpu';
import { expect, test } from 'vitest';
import { CulledMesh, renderWithOcclusion } from '../../../src/adapters/three/index.js';
import { createRenderer } from '../../support/three.js';
import { at, basic, field, openStudio } from './stage.js';

const { device, renderer, stage } = await openStudio();
const geometry = new THREE.BoxGeometry();
const failure = (code, text) =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });

test('WebGL is refused, with the remedy', () => {
  const fallback = new THREE.WebGPURenderer({ forceWebGL: true, canvas: renderer.domElement });
  for (const other of [fallback, Object.create(WebGLRenderer.prototype), undefined])
    expect(() => CulledMesh.from(other, field())).toThrow(failure('unsupported', 'on WebGL'));
});

test('internals that differ are refused, with the version to use', () => {
  const other = Object.create(renderer, { _callDepth: { value: undefined } });
  expect(() => CulledMesh.from(other, field())).toThrow(failure('unsupported', 'use three 0.188'));
});

test.each([
  [{ count: -1 }, 'options.count'],
  [{ material: undefined }, 'options.material'],
  [{ geometry: undefined }, 'geometry'],
  [{ lods: [{ geometry }] }, 'both geometry and lods'],
  [{ geometry: undefined, lods: [] }, 'options.lods'],
  [{ geometry: undefined, lods: [{ geometry, material: 'red' }] }, 'options.lods[0].material'],
  [{ margin: -1 }, 'options.margin'],
  [{ margins: 1 }, 'margins'],
])('bad options are named: %#', (change, text) => {
  const options = { count: 1, geometry, material: basic, ...change };
  expect(() => new CulledMesh(renderer, options)).toThrow(failure('invalid-argument', text));
});

test('an index past the end is refused', () => {
  const mesh = new CulledMesh(renderer, { count: 1, geometry, material: basic });
  expect(() => mesh.setMatrixAt(1, at(0, 0, 0))).toThrow(failure('invalid-argument', 'index'));
});

test('a per-instance attribute that is not of 32-bit numbers is refused before any render', () => {
  const source = field();
  source.geometry.setAttribute('tag', new THREE.InstancedBufferAttribute(new Uint8Array(3600), 4));
  expect(() => CulledMesh.from(renderer, source)).toThrow(failure('invalid-argument', "'tag'"));
});

test('morph targets are refused before any render', () => {
  const source = field();
  source.geometry.morphAttributes.position = [geometry.attributes.position];
  expect(() => CulledMesh.from(renderer, source)).toThrow(failure('invalid-argument', 'morph'));
});

test('occlusion needs a depth buffer', () => {
  const { scene, camera, target } = stage({ depthBuffer: false });
  expect(() => renderWithOcclusion(renderer, scene, camera, target)).toThrow(
    failure('invalid-argument', 'depth buffer'),
  );
});

test('another renderer is refused', async () => {
  const { scene, camera } = stage();
  scene.add(CulledMesh.from(renderer, field()));
  const other = await createRenderer(device);
  expect(() => other.render(scene, camera)).toThrow(failure('invalid-argument', 'one for each'));
});

test('a BundleGroup, which would replay an old list, is refused', async () => {
  const { scene, camera } = stage();
  const own = await createRenderer(device);
  scene.add(new THREE.BundleGroup().add(CulledMesh.from(own, field())));
  expect(() => own.render(scene, camera)).toThrow(failure('unsupported', 'BundleGroup'));
});
