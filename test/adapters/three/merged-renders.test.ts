// Merged meshes in each kind of render.
import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import { expect, onTestFinished, test } from 'vitest';
import { sequence } from '../../support/culler-scenes.js';
import { watchIndirectDraws } from '../../support/indirect-draws.js';
import { slowIf } from '../../support/slow.js';
import { poseAs, SAFARI } from '../../support/user-agents.js';
import { field, LEFT } from './stage.js';
import { drawCallsOf, openTwins, type Side, sunlit } from './twins.js';
import { CENTRE, checker, expectAllTaken, litMesh, READY, reasonsOf, YARD, yard } from './yard.js';

const twins = await openTwins();
const casting = (id: number) =>
  Object.assign(litMesh(id), { castShadow: id % 4 > 0, receiveShadow: id % 2 === 0 });

function through(side: Side, node: THREE.Node) {
  const pipeline = new THREE.RenderPipeline(side.renderer, node);
  side.draw = () => pipeline.render();
}

function setOn(owner: object, name: string, value: unknown) {
  const before = owner[name];
  owner[name] = value;
  onTestFinished(() => void (owner[name] = before));
}

const RENDERS: Record<string, (side: Side, all: ReturnType<typeof litMesh>[]) => unknown> = {
  'the shadow of a sun': sunlit,
  'the shadows of alpha-tested meshes': (side, all) => {
    const map = checker();
    for (const { material } of all) material.setValues({ map, alphaTest: 0.5 });
    sunlit(side);
  },
  'variance shadows': (side) =>
    setOn(side.renderer.shadowMap, 'type', THREE.VSMShadowMap) ?? sunlit(side),
  'the six shadows of a point light': (side) => {
    const light = Object.assign(new THREE.PointLight(0xffffff, 30), { castShadow: true });
    light.shadow.mapSize.set(32, 32);
    sunlit(side).castShadow = false;
    side.scene.add(light.translateY(2));
  },
  'motion vectors': (side) => {
    const pass = TSL.pass(side.scene, side.camera).setMRT(
      TSL.mrt({ output: TSL.output, velocity: TSL.velocity }),
    );
    through(
      side,
      TSL.vec4(
        pass.getTextureNode('velocity').xy.mul(9).add(0.5),
        pass.getTextureNode('output').g,
        1,
      ),
    );
  },
  'an MRT of normals': (side) => {
    const pass = TSL.pass(side.scene, side.camera).setMRT(
      TSL.mrt({ output: TSL.output, normal: TSL.normalWorld }),
    );
    through(side, TSL.vec4(pass.getTextureNode('normal').xyz.abs(), 1));
  },
  'a fog node': ({ scene }) =>
    (scene.fogNode = TSL.fog(TSL.color(0xffffff), TSL.rangeFogFactor(5, 14))),
  'an overriding material': ({ scene }) =>
    (scene.overrideMaterial = new THREE.MeshLambertMaterial({ color: 'teal' })),
  'a mirror that a hook hides a mesh from': (side, all) => {
    const reflection = TSL.reflector();
    const mirror = new THREE.Mesh(
      new THREE.PlaneGeometry(20, 20),
      new THREE.MeshBasicNodeMaterial({ colorNode: reflection }),
    );
    mirror
      .rotateX(-Math.PI / 2)
      .translateZ(-0.8)
      .add(reflection.target);
    mirror.onBeforeRender = () => (all[CENTRE].visible = false);
    mirror.onAfterRender = () => (all[CENTRE].visible = true);
    side.scene.add(mirror);
  },
  'an ArrayCamera': (side, all) => {
    const eyes = [0, 1].map((eye) => {
      const camera = Object.assign(side.camera.clone(), {
        viewport: new THREE.Vector4(32 * eye, 0, 32, 64),
      });
      camera.rotateY(0.4 * eye - 0.2).layers.enable(eye + 1);
      camera.updateMatrixWorld();
      return camera;
    });
    all[CENTRE].layers.set(1);
    side.camera = new THREE.ArrayCamera(eyes);
    side.camera.layers.enableAll();
  },
  'two cameras with other layers': (side, all) => {
    const other = side.camera.clone().translateX(2);
    other.layers.set(1);
    for (const mesh of all.slice(40, 110)) mesh.layers.enable(1);
    side.scene.background = null;
    side.draw = () => {
      side.renderer.render(side.scene, side.camera);
      side.renderer.autoClear = false;
      side.renderer.render(side.scene, other);
      side.renderer.autoClear = true;
    };
  },
  'no sorting': ({ renderer }) => setOn(renderer, 'sortObjects', false),
  'instances beside them': (side) => side.add(field().translateY(-2)),
};

for (const [name, setUp] of Object.entries(RENDERS))
  test(`they are merged in a render with ${name}`, slowIf(!/sun|motion/.test(name)), async () => {
    const rig = await twins((side) => {
      const all = yard(side, casting);
      setUp(side, all);
      return all;
    }, READY);
    await rig.shows();
    for (const _ of sequence(2))
      await rig.shows((all) => all[CENTRE - 12].translateY(0.2).rotateX(0.3));
    await rig.same();
    expect(rig.culling.isCulled(rig.made[CENTRE - 12])).toBe(true);
    expect(await drawCallsOf(rig.culled)).toBeLessThan((await drawCallsOf(rig.stock)) / 3);
  });

const ignoringDepth = ({ scene }: Side) =>
  scene.children[0].children[6].add(
    new THREE.Mesh(
      new THREE.BoxGeometry(4, 4, 0.1),
      new THREE.MeshBasicMaterial({ depthTest: false }),
    ),
  );

function showOutput(side: Side, node: THREE.Node, blending: THREE.Blending = THREE.NoBlending) {
  const outputs = TSL.mrt({ output: TSL.output, own: node });
  outputs.setBlendMode('own', new THREE.BlendMode(blending));
  const pass = TSL.pass(side.scene, side.camera).setMRT(outputs);
  through(side, TSL.vec4(pass.getTextureNode('own').rgb, 1));
}

const UNMERGED: Record<string, [reason: string, (side: Side) => unknown]> = {
  highPrecision: ['asks for the object', ({ renderer }) => setOn(renderer, 'highPrecision', true)],
  'an overriding material that blends': [
    'the render has',
    ({ scene }) =>
      (scene.overrideMaterial = new THREE.MeshBasicMaterial({
        color: 0x303030,
        blending: THREE.AdditiveBlending,
      })),
  ],
  'a drawing pipeline of its own': [
    'the render has',
    ({ renderer }) =>
      setOn(renderer, 'drawingPipeline', new (class extends THREE.StandardDrawingPipeline {})()),
  ],
  'no depth buffer': ['the render has', ({ target }) => (target.depthBuffer = false)],
  'an output that adds up': [
    'the render has',
    (side) => showOutput(side, TSL.vec4(0.2, 0.2, 0.2, 1), THREE.AdditiveBlending),
  ],
  "an output that reads each material's own colour": [
    'asks for the object',
    (side) => showOutput(side, TSL.vec4(TSL.materialReference('color', 'color'), 1)),
  ],
  'an object that ignores depth': ['among its kind', ignoringDepth],
  'such an object, and no sorting': [
    'among its kind',
    (side) => setOn(side.renderer, 'sortObjects', false) ?? ignoringDepth(side),
  ],
};
for (const [name, [reason, setUp]] of Object.entries(UNMERGED))
  test(
    `three.js draws them in a render with ${name}`,
    slowIf(!name.includes('sorting')),
    async () => {
      const rig = await twins((side) => [yard(side), setUp(side)], READY);
      await rig.shows(undefined, LEFT);
      await rig.same(LEFT);
      expect(reasonsOf(rig.culling)[0]).toMatch(new RegExp(`^${YARD}: .*${reason}`));
    },
  );

test.each([false, true])(
  'with occlusion, what is behind a wall is left out and never late, in Safari: %s',
  async (isSafari) => {
    if (isSafari) poseAs(SAFARI);
    const offset = { polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 1 };
    const rig = await twins(
      (side) => {
        sunlit(side);
        const all = yard(side, casting);
        for (const { material } of all) material.setValues(offset);
        const edges = (id: number) =>
          new THREE.LineSegments(new THREE.EdgesGeometry(all[id].geometry));
        side.scene.add(
          ...sequence(8).map((id) =>
            edges(id)
              .translateX(id - 4)
              .translateY(2.9)
              .translateZ(3),
          ),
          field().translateY(-4),
        );
        const wall = new THREE.Mesh(new THREE.BoxGeometry(12, 4, 0.2), all[0].material)
          .translateZ(2.5)
          .translateY(1.2);
        side.scene.add(wall);
        return wall;
      },
      { ...READY, occlusion: true },
    );
    const draws = watchIndirectDraws(rig.device);
    await rig.shows();
    await rig.same();
    expectAllTaken(rig);
    const walled = await rig.stats();
    expect(walled.rejected.occlusion).toBeGreaterThan(YARD / 3);
    await rig.shows((wall) => (wall.visible = false));
    expect((await rig.stats()).late).toBeGreaterThan(YARD / 3);
    expect(draws.repeats().length > 0).toBe(!isSafari);
  },
);

test('a mesh keeps its motion as it goes to three.js and back', async () => {
  const rig = await twins((side) => {
    const all = yard(side);
    RENDERS['motion vectors'](side, all);
    return all[CENTRE];
  }, READY);
  await rig.shows();
  for (const glow of [0, 1, 1, 0, 0])
    await rig.shows((mesh) => (mesh.translateY(0.15).material.emissive.r = glow));
});

test('a bundle stays after one that it shows through', slowIf(true), async () => {
  const rig = await twins((side) => {
    const material = new THREE.MeshBasicMaterial({ transparent: true, opacity: 0.5 });
    const glass = new THREE.Mesh(new THREE.BoxGeometry(3, 3, 0.1), material);
    side.scene.add(new THREE.BundleGroup().add(glass.translateZ(2).translateY(1.5)));
    yard(side, litMesh, new THREE.BundleGroup());
  }, READY);
  await rig.shows(undefined, LEFT);
});

test('a uniform that a hook sets shows on the meshes after it', slowIf(true), async () => {
  const rig = await twins((side) => {
    const red = TSL.uniform(0);
    const material = new THREE.MeshBasicNodeMaterial({ colorNode: TSL.vec3(red, 0.3, 0) });
    const all = yard(side, (id) => new THREE.Mesh(litMesh(id).geometry, material));
    all[CENTRE].onBeforeRender = () => (red.value = 1);
  }, READY);
  await rig.shows(undefined, LEFT);
});

test('with few in view, three.js draws them, as that is faster', async () => {
  const rig = await twins((side) => yard(side), READY);
  await rig.shows(
    (_, { camera }) => Object.assign(camera, { fov: 5 }).updateProjectionMatrix(),
    LEFT,
  );
  expect((await rig.stats()).visible).toBe(await drawCallsOf(rig.stock));
});
