// The part of a rig that the tests of the adapters' rules use, for three.js.

import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import { cullScene } from 'webgpu-cull/three';
import { nextFrame } from '../headless.js';
import {
  type CrowdSpec,
  FIELD_OF_VIEW,
  LAMP,
  type Look,
  type Point,
  type RigOptions,
  type ShapeName,
} from './rig.js';

const SHAPES = {
  box: () => new THREE.BoxGeometry(),
  ball: () => new THREE.SphereGeometry(0.5, 6, 4),
  globe: () => new THREE.SphereGeometry(0.5, 48, 24),
  tile: () => new THREE.PlaneGeometry().rotateX(-Math.PI / 2),
};

function materialOf(look: Look) {
  const material = new THREE.MeshLambertNodeMaterial();
  if (look === 'glass') Object.assign(material, { transparent: true, opacity: 0.5 });
  if (look === 'swaying') material.positionNode = TSL.positionLocal.add(TSL.vec3(2, 0, 0));
  if (look === 'striped') material.colorNode = TSL.vec3(TSL.instanceIndex.mod(2).toFloat());
  return material;
}

function addCrowd(
  scene: THREE.Scene,
  { matrices, colors, shape = 'box', looks = ['plain'] }: CrowdSpec,
) {
  const mesh = new THREE.InstancedMesh(SHAPES[shape](), materialOf(looks[0]), matrices.length / 16);
  mesh.instanceMatrix.array.set(matrices);
  if (colors)
    mesh.instanceColor = new THREE.InstancedBufferAttribute(
      colors.filter((_, at) => at % 4 < 3),
      3,
    );
  mesh.frustumCulled = false;
  scene.add(mesh);
  return {
    meshes: [mesh],
    moveParent: (position: Point) => void mesh.position.set(...position),
    write(first: number, data: Pick<CrowdSpec, 'matrices'>) {
      mesh.instanceMatrix.array.set(data.matrices, 16 * first);
      mesh.instanceMatrix.addUpdateRange(16 * first, data.matrices.length);
      mesh.instanceMatrix.needsUpdate = true;
    },
    scaleVertices: (scale: number) => void mesh.geometry.scale(scale, scale, scale),
    setCount: (count: number) => void (mesh.count = count),
    setEnabled: (isEnabled: boolean) => void (mesh.visible = isEnabled),
    remove: () => mesh.removeFromParent().dispose(),
  };
}

function openStage(renderer: THREE.WebGPURenderer, far: number) {
  const scene = Object.assign(new THREE.Scene(), { background: new THREE.Color(0x203040) });
  const sun = new THREE.DirectionalLight(0xffffff, 2);
  sun.position.set(...LAMP);
  scene.add(sun, new THREE.AmbientLight(0xffffff, 0.3));
  const { width, height } = renderer.domElement;
  const eyes: { camera: THREE.PerspectiveCamera; viewport: THREE.Vector4 }[] = [];
  let pipeline: THREE.RenderPipeline | undefined;

  function addEye() {
    const fov = THREE.MathUtils.radToDeg(FIELD_OF_VIEW);
    const camera = new THREE.PerspectiveCamera(fov, width / height, 0.5, far);
    const viewport = new THREE.Vector4(0, 0, width, height);
    eyes.push({ camera, viewport });
    return {
      camera,
      look(from: Point, to: Point) {
        camera.position.set(...from);
        camera.lookAt(...to);
      },
      frame: (x: number, share: number) => void viewport.set(x * width, 0, share * width, height),
    };
  }

  return {
    scene,
    eye: addEye(),
    addEye,
    add: (spec: CrowdSpec) => addCrowd(scene, spec),
    addBlock(centre: Point, size: Point, look: Look = 'plain') {
      const block = new THREE.Mesh(new THREE.BoxGeometry(...size), materialOf(look));
      block.position.set(...centre);
      scene.add(block);
      return () => void block.removeFromParent();
    },
    addShadows() {
      sun.shadow.mapSize.set(64, 64);
      scene.traverse((object) => {
        object.castShadow = object === sun || 'isInstancedMesh' in object;
        object.receiveShadow = !object.castShadow;
      });
    },
    addPostProcess() {
      pipeline = new THREE.RenderPipeline(renderer, TSL.pass(scene, eyes[0].camera));
    },
    lodOf: (shape: ShapeName) => SHAPES[shape](),
    cull: async (options?: object) => cullScene(renderer, scene, options),
    ready: () => Promise.resolve(),
    render() {
      nextFrame();
      if (pipeline) return pipeline.render();
      for (const [index, { camera, viewport }] of eyes.entries()) {
        renderer.autoClear = index === 0;
        renderer.setViewport(viewport);
        renderer.render(scene, camera);
      }
      renderer.autoClear = true;
      renderer.setViewport(0, 0, width, height);
    },
    dispose: () => pipeline?.dispose(),
  };
}

export async function openRig(canvas: HTMLCanvasElement, { antialias }: RigOptions = {}) {
  const device = await (await navigator.gpu.requestAdapter())!.requestDevice();
  const renderer = await new THREE.WebGPURenderer({ canvas, device, antialias }).init();
  renderer.shadowMap.enabled = true;
  return {
    renderer,
    hosts: () => [
      renderer,
      renderer.backend,
      THREE.StandardDrawingPipeline.prototype,
      device,
      device.queue,
    ],
    openStage: (far = 30) => openStage(renderer, far),
    dispose: () => renderer.dispose(),
  };
}
