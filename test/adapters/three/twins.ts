// The same scene built twice: one for a renderer that knows nothing of this library, and one to cull.
import * as THREE from 'three/webgpu';
import { expect, onTestFinished } from 'vitest';
import { cullScene, type CullSceneOptions } from '../../../src/adapters/three/index.js';
import { testDevice } from '../../support/device.js';
import { watchIndirectDraws } from '../../support/indirect-draws.js';
import { createRenderer, type RendererOptions, renderPixels } from '../../support/three.js';
import { differing } from './stage.js';

/** `npm run test:oldest-three` runs these tests on it. Where its own picture is wrong, it is no oracle. */
export const IS_R187 = THREE.REVISION.startsWith('187');

export interface Side {
  readonly renderer: THREE.WebGPURenderer;
  readonly scene: THREE.Scene;
  readonly target: THREE.RenderTarget;
  readonly isCulled: boolean;
  camera: THREE.PerspectiveCamera;
  draw: () => void;
  add(mesh: THREE.InstancedMesh, margin?: number): THREE.InstancedMesh;
}

interface TwinOptions extends CullSceneOptions {
  readonly size?: number;
  /** Otherwise a channel may differ by one step. */
  readonly isExact?: boolean;
  /** Waits for the ordinary meshes to be merged. */
  readonly isReady?: boolean;
  /** Stock makes some too, and how many may depend on timing. */
  readonly hasIndirectDraws?: boolean;
}

export async function openTwins(rendererOptions: RendererOptions = {}, deviceOptions = {}) {
  const device = await testDevice(deviceOptions);
  const draws = watchIndirectDraws(device);
  const renderers = [
    await createRenderer(device, rendererOptions),
    await createRenderer(device, rendererOptions),
  ];
  for (const renderer of renderers) renderer.shadowMap.enabled = true;

  return async function twins<Made>(
    build: (side: Side) => Made | Promise<Made>,
    {
      size = 64,
      isExact = true,
      isReady = false,
      hasIndirectDraws = false,
      ...options
    }: TwinOptions = {},
  ) {
    const [stock, culled] = renderers.map((renderer, index) => {
      const scene = Object.assign(new THREE.Scene(), { background: new THREE.Color(0x203040) });
      const camera = new THREE.PerspectiveCamera(50, 1, 0.1, 25);
      camera.position.set(1.3, 4, 6);
      camera.lookAt(0, 0, 0);
      const side: Side = {
        renderer,
        scene,
        camera,
        target: new THREE.RenderTarget(size, size),
        isCulled: index === 1,
        draw: () => renderer.render(scene, side.camera),
        add(mesh, margin) {
          if (side.isCulled && margin !== undefined) culling.configure(mesh, { margin });
          scene.add(mesh);
          return mesh;
        },
      };
      return side;
    });
    const culling = cullScene(culled.renderer, culled.scene, options);
    onTestFinished(() => {
      culling.dispose();
      const objects: THREE.Object3D[] = [];
      for (const { scene } of [stock, culled]) scene.traverse((object) => objects.push(object));
      for (const object of objects) object.dispose();
    });
    const made = [await build(stock), await build(culled)];
    if (isReady) await culling.ready();
    const shoot = (side: Side) => renderPixels(side.renderer, side.target, () => side.draw());
    let last: Uint8Array | undefined;

    /** Renders both, and expects the same picture, with culled draws on one side alone. */
    async function same({ isCulled = true } = {}) {
      draws.clear();
      const actual = await shoot(culled);
      const culledDraws = draws.count();
      draws.clear();
      const expected = await shoot(stock);
      const isOn = hasIndirectDraws
        ? (await culling.readStats()).visible > 0
        : culledDraws > draws.count();
      expect(isOn, 'culling is on').toBe(isCulled);
      const wrong = isExact
        ? actual.filter((byte, at) => byte !== expected[at]).length
        : differing(actual, expected);
      expect(wrong, 'unlike stock').toBe(0);
      const changed = last
        ? differing(last, expected)
        : new Set(new Uint32Array(expected.buffer)).size - 1;
      last = expected;
      return changed;
    }
    const stats = () => culling.readStats();
    return {
      device,
      stock,
      culled,
      culling,
      made: made[1],
      stockMade: made[0],
      same,
      stats,
      /** Makes a change on both sides, which must show, and alike. With no change, it is the first picture. */
      async shows(
        this: void,
        change?: (own: Made, side: Side) => unknown,
        expected?: { isCulled: boolean },
      ) {
        await change?.(made[0], stock);
        await change?.(made[1], culled);
        expect(await same(expected), 'pixels that change').toBeGreaterThan(0);
      },
      /** Some instances were drawn, and most were not. */
      async expectCulled(share = 0.5) {
        const { visible, tested } = await stats();
        expect(visible).toBeGreaterThan(0);
        expect(visible).toBeLessThan(share * tested);
      },
    };
  };
}

/** What `renderer.info` counts for one frame. */
export async function drawCallsOf({ renderer, target, draw }: Side) {
  let calls = 0;
  await renderPixels(renderer, target, () => {
    renderer.info.reset();
    draw();
    calls = renderer.info.render.drawCalls;
  });
  return calls;
}

/** Turns occlusion on, where there is culling. */
export function occlude({ renderer, scene, isCulled }: Side) {
  if (isCulled) cullScene(renderer, scene, { occlusion: true });
}

/** A ground that takes shadows, and a sun that casts them. */
export function sunlit({ scene }: Side) {
  const ground = new THREE.Mesh(
    new THREE.PlaneGeometry(80, 80).rotateX(-Math.PI / 2),
    new THREE.MeshLambertMaterial(),
  );
  const sun = Object.assign(new THREE.DirectionalLight(0xffffff, 2), { castShadow: true });
  ground.position.y = -1;
  ground.receiveShadow = true;
  sun.position.set(3, 16, 1);
  sun.shadow.mapSize.set(64, 64);
  scene.add(ground, sun, new THREE.AmbientLight(0xffffff, 0.3));
  return sun;
}

/** A column of two bones, with the matrices of `source`, as three.js's example of skinned instances makes it. */
export function skinnedCrowd(source: THREE.InstancedMesh) {
  const geometry = new THREE.BoxGeometry(0.4, 1.6, 0.4, 1, 4).translate(0, 0.8, 0);
  const heights = Array.from(
    { length: geometry.attributes.position.count },
    (_, i) => geometry.attributes.position.getY(i) / 1.6,
  );
  geometry.setAttribute(
    'skinIndex',
    new THREE.Uint16BufferAttribute(
      heights.flatMap(() => [0, 1, 0, 0]),
      4,
    ),
  );
  geometry.setAttribute(
    'skinWeight',
    new THREE.Float32BufferAttribute(
      heights.flatMap((y) => [1 - y, y, 0, 0]),
      4,
    ),
  );
  const root = new THREE.Bone();
  const top = new THREE.Bone();
  const mesh = new THREE.SkinnedMesh(geometry, source.material);
  root.add(top).updateMatrixWorld();
  mesh.bind(new THREE.Skeleton([root, top]));
  const { instanceMatrix, instanceColor, count } = source;
  Object.assign(mesh, {
    isInstancedMesh: true,
    instanceMatrix,
    instanceColor,
    count,
    morphTexture: null,
    frustumCulled: false,
  });
  return { mesh: mesh as unknown as THREE.InstancedMesh, root, top };
}
