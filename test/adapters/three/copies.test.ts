// The CPU's arrays, and three.js's own shaders, are not always what the GPU draws with.
import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import { expect, onTestFinished, test } from 'vitest';
import { cullScene } from '../../../src/adapters/three/index.js';
import { gatherWarnings } from '../../support/warnings.js';
import { afterCall } from '../../support/watch-device.js';
import { at, field, LEFT, MIDDLE } from './stage.js';
import { drawCallsOf, IS_R187, openTwins, type Side } from './twins.js';

const twins = await openTwins({}, { requiredFeatures: ['timestamp-query'] });
const turn = (_, { camera }: Side) => camera.rotateY(0.3);
const tall = () => field(undefined, { geometry: new THREE.BoxGeometry(0.3, 14, 0.3) });

// r187 itself reads the arrays in every frame.
test.skipIf(IS_R187)('arrays are freed after the first frame', async () => {
  const rig = await twins((side) => side.add(tall()));
  await rig.shows();
  await rig.shows((mesh, side) => {
    Object.assign(mesh.geometry.attributes.position, { array: null });
    Object.assign(mesh.instanceMatrix, { array: null });
    turn(mesh, side);
  });
  await rig.expectCulled();
});

test.skipIf(IS_R187)('an array is freed before culling begins', async () => {
  gatherWarnings();
  const rig = await twins((side) => side.add(tall()), { minInstances: 5000 });
  await rig.shows(undefined, LEFT);
  cullScene(rig.culled.renderer, rig.culled.scene);
  await rig.shows(
    (mesh, side) => turn(Object.assign(mesh.geometry.attributes.position, { array: null }), side),
    LEFT,
  );
});

test('arrays change with no upload before culling begins', async () => {
  const rig = await twins((side) => side.add(tall()), { minInstances: 5000 });
  await rig.shows(undefined, LEFT);
  cullScene(rig.culled.renderer, rig.culled.scene);
  await rig.shows((mesh, side) => {
    mesh.geometry.attributes.position.array.fill(0);
    if (!IS_R187) mesh.instanceMatrix.array.fill(0);
    turn(mesh, side);
  });
  await rig.expectCulled();
});

test('only a part of a changed array is uploaded', async () => {
  const rig = await twins((side) => side.add(tall()));
  await rig.shows();
  await rig.shows(({ geometry: { attributes } }) => {
    attributes.position.array.fill(0.1);
    (attributes.position as THREE.BufferAttribute).addUpdateRange(0, 3);
    attributes.position.needsUpdate = true;
  });
});

const MISMATCHES: Record<string, (mesh: THREE.InstancedMesh) => void> = {
  'a range holds a part of a changed matrix'(mesh) {
    mesh.setMatrixAt(MIDDLE, at(0, 2, 500));
    mesh.instanceMatrix.addUpdateRange(16 * MIDDLE + 13, 1);
    mesh.instanceMatrix.needsUpdate = true;
  },
  'a matrix changes again after its upload'(mesh) {
    mesh.setMatrixAt(3, at(0, 2, 1));
    mesh.instanceMatrix.addUpdateRange(48, 16);
    mesh.instanceMatrix.needsUpdate = true;
    mesh.onAfterRender = () => mesh.setMatrixAt(3, at(0, 200, 0));
  },
  'the vertices are others only for the draw'(mesh) {
    const use = (position) => () => mesh.geometry.setAttribute('position', position);
    mesh.onAfterRender = use(mesh.geometry.attributes.position);
    mesh.onBeforeRender = use(tall().geometry.attributes.position);
  },
  'the matrices are replaced after the draw'(mesh) {
    const shifted = mesh.instanceMatrix.array.map((value, place) =>
      place % 16 === 12 ? value + 21 : value,
    );
    mesh.onAfterRender = () =>
      (mesh.instanceMatrix = new THREE.InstancedBufferAttribute(shifted, 16));
    mesh.position.y = 0.5;
  },
};
test.each(Object.keys(MISMATCHES))('%s', async (name) => {
  const rig = await twins((side) => side.add(field()));
  await rig.shows();
  await rig.shows(MISMATCHES[name]);
  await rig.same();
});

const LAYOUTS = {
  'normalized shorts': (numbers) =>
    new THREE.BufferAttribute(
      Int16Array.from(numbers, (one: number) => one * 4000),
      3,
      true,
    ),
  interleaved(numbers) {
    const data = Float32Array.from({ length: 5 * 24 }, (_, at) =>
      at % 5 < 2 ? 99 : numbers[3 * Math.floor(at / 5) + (at % 5) - 2],
    );
    return new THREE.InterleavedBufferAttribute(new THREE.InterleavedBuffer(data, 5), 3, 2);
  },
};
test.each(Object.keys(LAYOUTS))('the GPU measures positions that are %s', async (name) => {
  const rig = await twins((side) => {
    const mesh = side.add(tall());
    mesh.geometry.setAttribute('position', LAYOUTS[name](mesh.geometry.attributes.position.array));
    return mesh;
  });
  await rig.shows();
  const { visible } = await rig.stats();
  rig.made.geometry.attributes.position.needsUpdate = true;
  await rig.same();
  expect((await rig.stats()).visible).toBe(visible);
  await rig.expectCulled();
});

test('a compute node stretches vertices in storage', async () => {
  const rig = await twins((side) => {
    const mesh = side.add(field());
    const position = new THREE.StorageBufferAttribute(mesh.geometry.attributes.position.array, 3);
    mesh.geometry.setAttribute('position', position);
    const own = TSL.storage(position, 'vec3', 24).element(TSL.instanceIndex);
    const stretch = TSL.Fn(() => void own.y.mulAssign(3))().compute(24);
    void side.renderer.compute(stretch);
    return stretch;
  });
  await rig.shows();
  await rig.shows((stretch, { renderer }) => renderer.compute(stretch));
  await rig.expectCulled();
});

test("a class of the user's draws a built-in material", async () => {
  class Shifted extends THREE.MeshToonNodeMaterial {
    override setupPosition(builder) {
      super.setupPosition(builder);
      return TSL.positionLocal.assign(TSL.positionLocal.mul(0.5));
    }
  }
  const rig = await twins((side) => {
    const { materialNodes } = side.renderer.library;
    materialNodes.set('MeshToonMaterial', Shifted);
    onTestFinished(() => void materialNodes.set('MeshToonMaterial', THREE.MeshToonNodeMaterial));
    side.add(field(new THREE.MeshToonMaterial()));
  });
  await rig.shows(undefined, LEFT);
});

const halved = () => TSL.positionLocal.mul(0.5);

test('a class moves vertices from its `setup`', async () => {
  class Halved extends THREE.MeshBasicNodeMaterial {
    override setup(builder) {
      this.positionNode = halved();
      super.setup(builder);
      this.positionNode = null;
    }
  }
  const rig = await twins((side) => side.add(field(new Halved())));
  await rig.shows(undefined, LEFT);
});

test('`NodeMaterial` itself is patched', async () => {
  const { prototype } = THREE.NodeMaterial;
  const stock = Reflect.get(prototype, 'setupPosition');
  prototype.setupPosition = function (builder) {
    stock.call(this, builder);
    return TSL.positionLocal.assign(halved());
  };
  onTestFinished(() => void (prototype.setupPosition = stock));
  const rig = await twins((side) => side.add(field(new THREE.MeshNormalNodeMaterial())));
  await rig.shows(undefined, LEFT);
});

test('a `positionNode` is removed, and moves vertices until `needsUpdate`', async () => {
  const rig = await twins((side) =>
    side.add(field(new THREE.MeshBasicNodeMaterial({ positionNode: halved() }))),
  );
  await rig.shows(undefined, LEFT);
  await rig.shows(
    (mesh, side) => turn(Object.assign(mesh.material, { positionNode: null }), side),
    LEFT,
  );
  await rig.shows((mesh) => Object.assign(mesh.material, { needsUpdate: true }));
});

test("the renderer's context replaces the model's matrix", async () => {
  const rig = await twins((side) => {
    const { renderer } = side;
    const { contextNode } = renderer;
    const half = TSL.uniform(new THREE.Matrix4().makeScale(0.5, 0.5, 0.5));
    renderer.contextNode = TSL.overrideNodes([[TSL.modelWorldMatrix, half]]);
    onTestFinished(() => void (renderer.contextNode = contextNode));
    side.add(field());
  });
  await rig.shows(undefined, LEFT);
});

test('a culled draw counts in `renderer.info`, and resolves no timestamps', async () => {
  const rig = await twins((side) => [side.add(field()), side.add(field().translateY(2))]);
  let resolves = 0;
  afterCall(rig.device, 'createCommandEncoder', (encoder) =>
    afterCall(encoder, 'resolveQuerySet', () => resolves++),
  );
  await rig.shows();
  await rig.same();
  expect([await drawCallsOf(rig.culled), await drawCallsOf(rig.stock)]).toEqual([2, 2]);
  expect(resolves).toBe(0);
});
