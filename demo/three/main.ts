import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { PerspectiveCamera, Vector3, WebGPURenderer } from 'three/webgpu';
import { cullScene, type MeshCullOptions } from 'webgpu-cull/three';
import { connect } from '../gpu.js';
import { element } from '../ui/page.js';
import { createFir, createForest } from './forest.js';

const MAX_COUNT = 1_000_000;
const TO_SUN = new Vector3(-150, 90, 20);

function stop(message: string): void {
  document.body.dataset.state = 'unsupported';
  element('message').textContent = message;
  element('notice').hidden = false;
}

async function main(): Promise<void> {
  const gpu = await connect();
  if (!gpu) return stop('This demo needs WebGPU, which this browser does not offer.');
  const { device, isSoftware } = gpu;
  void device.lost.then(() => stop('The GPU device was lost. Reload the page.'));
  const asked = new URLSearchParams(location.search).get('count');
  const count = Number(asked ?? (isSoftware ? 2000 : 200_000));
  if (!Number.isInteger(count) || count < 1 || count > MAX_COUNT)
    return stop(`count is '${asked}'; use a whole number from 1 to ${MAX_COUNT}.`);

  const canvas = element<HTMLCanvasElement>('view');
  const renderer = await new WebGPURenderer({ canvas, device, antialias: !isSoftware }).init();
  renderer.shadowMap.enabled = true;
  const { scene, sun, trees } = createForest(count);
  sun.shadow.mapSize.setScalar(isSoftware ? 512 : 2048);

  const lods = [
    { geometry: trees.geometry, maxDistance: 70 },
    { geometry: createFir(3, 6), maxDistance: 180 },
    { geometry: createFir(1, 4) },
  ];
  const modes: Record<string, MeshCullOptions> = {
    stock: { enabled: false },
    culled: { enabled: true, lods: null },
    lods: { enabled: true, lods },
  };
  const culling = cullScene(renderer, scene.add(trees));
  for (const [id, options] of Object.entries(modes)) {
    const radio = element<HTMLInputElement>(id);
    radio.addEventListener('change', () => culling.configure(trees, options));
    if (radio.checked) culling.configure(trees, options);
  }

  const camera = new PerspectiveCamera(50, 1, 0.5, 600);
  camera.position.set(30, 26, 62);
  const controls = new OrbitControls(camera, canvas);
  Object.assign(controls, { maxPolarAngle: 1.4, maxDistance: 250, screenSpacePanning: false });
  controls.target.set(0, 10, 0);
  controls.update();
  const resize = (): void => {
    renderer.setPixelRatio(isSoftware ? 1 : Math.min(devicePixelRatio, 2));
    renderer.setSize(innerWidth, innerHeight, false);
    camera.aspect = innerWidth / innerHeight;
    camera.updateProjectionMatrix();
  };
  addEventListener('resize', resize);
  resize();
  element('total').textContent = count.toLocaleString('en');

  const times: number[] = [];
  for (let frame = 1; document.body.dataset.state !== 'unsupported'; frame++) {
    sun.target.position.copy(controls.target);
    sun.position.addVectors(controls.target, TO_SUN);
    // Waiting for the GPU gives the frame's own time, not the display's interval.
    const start = performance.now();
    renderer.render(scene, camera);
    await device.queue.onSubmittedWorkDone();
    if (times.push(performance.now() - start) > 9) times.shift();
    element('time').textContent = times.toSorted((a, b) => a - b)[times.length >> 1].toFixed(1);
    const drawn = culling.isCulled(trees) ? (await culling.readStats()).visible : count;
    element('drawn').textContent = drawn.toLocaleString('en');
    if (frame === 1) document.body.dataset.state = 'running';
    document.body.dataset.frame = String(frame);
    element('notice').hidden = document.body.dataset.state === 'running';
    await new Promise(requestAnimationFrame);
  }
}

main().catch((error: unknown) => {
  stop(`The demo stopped. ${String(error)}`);
  console.error(error);
});
