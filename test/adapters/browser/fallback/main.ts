// The calls of a page that is written for WebGPU, in a browser that has only WebGL.
import { pass } from 'three/tsl';
import * as THREE from 'three/webgpu';
import { cullScene, occlusionPass } from '../../../../src/adapters/three/index.js';

async function draw(isCulled: boolean) {
  const renderer = new THREE.WebGPURenderer();
  const mesh = new THREE.InstancedMesh(
    new THREE.BoxGeometry(),
    new THREE.MeshNormalMaterial(),
    400,
  );
  for (let id = 0; id < mesh.count; id++)
    mesh.setMatrixAt(id, new THREE.Matrix4().makeRotationX(id).setPosition(2 * id - 400, 0, -9));
  const scene = new THREE.Scene().add(mesh);
  const camera = new THREE.PerspectiveCamera();
  // The renderer has not yet found that it must fall back.
  const culling = isCulled ? cullScene(renderer, scene) : undefined;
  culling?.configure(mesh, { minPixels: 1000 });
  await renderer.init();
  const target = new THREE.RenderTarget(32, 32);
  renderer.setRenderTarget(target);
  new THREE.RenderPipeline(renderer, (isCulled ? occlusionPass : pass)(scene, camera)).render();
  const { buffer } = await renderer.readRenderTargetPixelsAsync(target, 0, 0, 32, 32);
  const tested = (await culling?.readStats())?.tested;
  culling?.dispose();
  return {
    isWebGl: 'isWebGLBackend' in renderer.backend,
    tested,
    pixels: [...new Uint32Array(buffer)],
  };
}

Object.assign(window, { draw });
