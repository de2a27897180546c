// With occlusion, a shadow map lacks the casters that its camera cannot tell of, and the picture stays three.js's own.
import { CSMShadowNode } from 'three/addons/csm/CSMShadowNode.js';
import { SunLight } from 'three/addons/lights/SunLight.js';
import { SunLightNode } from 'three/addons/lights/SunLightNode.js';
import { godrays } from 'three/addons/tsl/display/GodraysNode.js';
import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import { expect, onTestFinished, test } from 'vitest';
import { sequence } from '../../support/culler-scenes.js';
import { createRandom } from '../../support/random.js';
import { slowIf } from '../../support/slow.js';
import { renderPixels } from '../../support/three.js';
import { watchTriangles } from '../../support/triangles.js';
import { field } from './stage.js';
import { openTwins, type Side, sunlit } from './twins.js';
import { litMesh, yard } from './yard.js';

const open = await openTwins();
let count: ReturnType<typeof watchTriangles>;
type Sun = ReturnType<typeof sunlit>;

/** The camera sees the ground, and none of what casts on it. */
function shadedGround(side: Side) {
  const sun = sunlit(side);
  sun.position.set(7, 16, 3);
  Object.assign(sun.shadow.camera, { left: -12, right: 12, top: 12, bottom: -12 });
  yard(
    side,
    (id) => Object.assign(litMesh(id), { castShadow: true }),
    new THREE.Group().translateY(4),
  );
  side.add(Object.assign(field(), { castShadow: true }).translateY(6));
  side.camera.position.set(0, 2, 0.1);
  side.camera.lookAt(-1, -1, 0);
  return sun;
}

async function twins(setUp: (sun: Sun, side: Side) => unknown = () => {}) {
  const build = (side: Side) => {
    const sun = shadedGround(side);
    setUp(sun, side);
    return sun;
  };
  const rig = await open(build, { isReady: true, occlusion: true });
  count ??= watchTriangles(rig.device);
  const trianglesOf = ({ renderer, target, draw }: Side) =>
    count(() => renderPixels(renderer, target, draw));
  await rig.shows();
  return {
    ...rig,
    drawnShare: async () => (await trianglesOf(rig.culled)) / (await trianglesOf(rig.stock)),
  };
}

function setType({ renderer: { shadowMap } }: Side, type: THREE.ShadowMapType) {
  shadowMap.type = type;
  onTestFinished(() => void (shadowMap.type = THREE.PCFShadowMap));
}

const TRIMMED: Record<string, (sun: Sun, side: Side) => unknown> = {
  'a sun': () => {},
  'a soft shadow': ({ shadow }) => (shadow.radius = 4),
  'large biases': ({ shadow }) => Object.assign(shadow, { normalBias: -0.9, bias: -0.002 }),
  cascades: (sun) => (sun.shadow.shadowNode = new CSMShadowNode(sun, { cascades: 2, maxFar: 25 })),
  'a SunLight': (sun, { scene, renderer }) => {
    const light = Object.assign(new SunLight(0xffffff, 2), { castShadow: true });
    if (SunLight.registerNode) SunLight.registerNode(SunLightNode);
    else renderer.library.addLight(SunLightNode, SunLight);
    light.shadow.mapSize.set(128, 128);
    light.position.copy(sun.position);
    scene.remove(sun).add(light);
  },
  'a spot light': (sun, { scene }) => {
    const spot = Object.assign(new THREE.SpotLight(0xffffff, 900, 40, 0.9), { castShadow: true });
    spot.shadow.mapSize.set(128, 128);
    spot.shadow.radius = 2;
    spot.position.copy(sun.position);
    sun.removeFromParent();
    scene.add(spot);
  },
};
for (const [name, setUp] of Object.entries(TRIMMED))
  test(
    `with ${name}, most casters are left out from any place, seed 250`,
    slowIf(!/soft|spot/.test(name)),
    async () => {
      const rig = await twins(setUp);
      expect(await rig.drawnShare()).toBeLessThan(0.2);
      const random = createRandom(250);
      for (const _ of sequence(8)) {
        const [x, z, turn] = [random.range(-4, 4), random.range(-4, 4), random.range(0, 6)];
        await rig.shows((_, { camera }) => camera.rotateZ(turn).position.set(x, 2, z));
      }
    },
  );

const FULL: Record<string, (sun: Sun, side: Side) => unknown> = {
  'variance shadows': (_, side) => setType(side, THREE.VSMShadowMap),
  'a filter of its own': ({ shadow }) =>
    Object.assign(shadow, {
      filterNode: TSL.Fn(({ depthTexture, shadowCoord }) =>
        TSL.texture(depthTexture, shadowCoord.xy.add(0.2)).compare(shadowCoord.z),
      ),
    }),
  'god rays, which look shadows up under the floor': (sun, side) => {
    const [ground] = side.scene.children;
    ground.scale.setScalar(0.01);
    sun.position.set(16, 10, 3);
    const pass = TSL.pass(side.scene, side.camera);
    const rays = godrays(pass.getTextureNode('depth'), side.camera, sun);
    rays.density.value = 20;
    const pipeline = new THREE.RenderPipeline(
      side.renderer,
      pass.mul(0.2).add(rays.getTextureNode()),
    );
    side.draw = () => pipeline.render();
  },
  'a node that takes shadows by itself': (sun, { scene }) => {
    const ground = scene.children[0] as THREE.Mesh;
    const material = new THREE.MeshBasicNodeMaterial({ colorNode: TSL.vec3(TSL.shadow(sun)) });
    const receiver = ground.clone().translateY(2);
    receiver.scale.setScalar(0.002);
    scene.add(receiver);
    Object.assign(ground, { material, receiveShadow: false }).position.y = -6;
  },
  'a look-up elsewhere': (_, { scene }) => {
    const material = new THREE.MeshLambertNodeMaterial();
    material.receivedShadowPositionNode = TSL.positionWorld.add(TSL.vec3(0, 0, 5));
    Object.assign(scene.children[0], { material });
  },
};
for (const [name, setUp] of Object.entries(FULL))
  test(`with ${name}, the casters that show stay`, slowIf(true), async () => {
    const rig = await twins(setUp);
    await rig.same();
  });

function drawTwice(side: Side, second: THREE.Camera) {
  const { renderer, scene, camera, target } = side;
  side.draw = () => {
    target.viewport.set(0, 0, 32, 64);
    renderer.render(scene, camera);
    target.viewport.set(32, 0, 32, 64);
    renderer.autoClear = false;
    second.position.z += 4;
    renderer.render(scene, second);
    second.position.z -= 4;
    renderer.autoClear = true;
  };
  scene.background = null;
}

const LATER_USES: Record<string, (sun: Sun, side: Side) => unknown> = {
  'it is kept for later frames': ({ shadow }, { camera }) => {
    shadow.autoUpdate = false;
    camera.position.z += 4;
  },
  'the camera renders again from elsewhere': (_, side) => drawTwice(side, side.camera),
  'another camera renders': (_, side) => drawTwice(side, side.camera.clone()),
  'a receiver appears lower down': (_, { scene }) => {
    const [ground] = scene.children;
    ground.position.y = -9;
  },
  'a mirror appears': (_, { scene, camera }) => {
    const colorNode = TSL.reflector();
    const mirror = new THREE.Mesh(
      new THREE.PlaneGeometry(3, 3),
      new THREE.MeshBasicNodeMaterial({ colorNode }),
    );
    mirror
      .add(colorNode.target)
      .position.copy(camera.position)
      .add(new THREE.Vector3(-0.6, -1.5, 0));
    // It comes after the ground, and shows a part of that which the camera does not see.
    mirror.renderOrder = 1;
    scene.add(mirror.rotateY(Math.PI / 2).rotateX(-0.15));
  },
};
test.each(Object.keys(LATER_USES))(
  'a map has what it needs in the frame in which %s',
  async (name) => {
    const rig = await twins();
    expect(await rig.drawnShare()).toBeLessThan(0.1);
    await rig.shows(LATER_USES[name]);
    await rig.same();
  },
);

test('a map that is kept as the culling ends is drawn again', async () => {
  const rig = await twins();
  await rig.same();
  rig.culling.dispose();
  await rig.shows(LATER_USES['it is kept for later frames'], { isCulled: false });
});
