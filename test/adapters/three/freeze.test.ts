// `freeze` with ordinary meshes. The stock twin hides by hand what the frozen camera cannot see.
import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import { expect, test } from 'vitest';
import { sequence } from '../../support/culler-scenes.js';
import { openTwins, type Side } from './twins.js';
import { litMesh, READY } from './yard.js';

const twins = await openTwins();

function street(side: Side) {
  const { scene, camera } = side;
  const patch = (z: number) =>
    sequence(36).map((id) => {
      const mesh = litMesh(id);
      mesh.position.set(0.5 * (id % 6) - 1.25, 1, z + 0.5 * Math.floor(id / 6));
      mesh.scale.setScalar(0.5);
      return mesh;
    });
  const [seen, hidden, behind] = [4, 10, -6].map(patch);
  // It is left to three.js.
  behind[0].material.transparent = true;
  const wall = new THREE.Mesh(new THREE.BoxGeometry(9, 6, 0.2), new THREE.MeshLambertMaterial());
  wall.position.set(0, 1, 8);
  scene.add(...seen, ...hidden, ...behind, wall, new THREE.AmbientLight(0xffffff, 2));
  camera.position.set(0, 1.5, 0);
  camera.lookAt(0, 1.5, 9);
  return { seen, hidden, behind };
}

type Street = ReturnType<typeof street>;

const flyOut =
  (...gone: (keyof Street)[]) =>
  (made: Street, { camera, isCulled }: Side) => {
    camera.position.set(16, 13, 3);
    camera.lookAt(0, 0, 3);
    for (const [name, meshes] of Object.entries(made))
      for (const mesh of meshes) mesh.visible = isCulled || !gone.includes(name as keyof Street);
  };

test('merged meshes, and those that are left to three.js, are culled for the frozen camera', async () => {
  const { culling, culled, shows } = await twins(street, READY);
  await shows();
  culling.freeze(culled.camera);
  await shows(flyOut('behind'));
  culling.freeze(null);
  await shows(flyOut());
});

test.each(['plainly', 'in post-processing'])(
  'what was hidden stays out, through a swapped material, %s',
  async (how) => {
    const { culling, culled, shows, same, stats } = await twins(
      (side) => {
        const pipeline = new THREE.RenderPipeline(side.renderer, TSL.pass(side.scene, side.camera));
        if (how !== 'plainly') side.draw = () => pipeline.render();
        return street(side);
      },
      { ...READY, occlusion: true },
    );
    for (const _ of sequence(2)) await same();
    culling.freeze(culled.camera);
    await shows(flyOut('behind', 'hidden'));
    expect((await stats()).rejected.occlusion).toBe(36);
    await shows(({ seen }) => {
      for (const mesh of seen) mesh.material = new THREE.MeshBasicMaterial({ color: 'red' });
    });
    // That is long enough for them to be merged again, under ids that the frozen frame never saw.
    for (const _ of sequence(4)) {
      await new Promise((resolve) => setTimeout(resolve, 60));
      await same();
    }
    await culling.ready();
    await shows(flyOut('behind'));
  },
);

test('merged meshes keep their occlusion when another camera has rendered since', async () => {
  const { culling, culled, shows, same } = await twins(street, { ...READY, occlusion: true });
  for (const _ of sequence(2)) await same();
  culled.renderer.render(culled.scene, new THREE.PerspectiveCamera().translateY(99));
  culling.freeze(culled.camera);
  await shows(flyOut('behind', 'hidden'));
});

test('an ArrayCamera is refused', async () => {
  const { culling } = await twins(street);
  expect(() => culling.freeze(new THREE.ArrayCamera())).toThrow('pass a single Camera');
});
