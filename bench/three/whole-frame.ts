import * as THREE from 'three/webgpu';
import { cullScene } from 'webgpu-cull/three';
import { createRenderer, nextFrame } from '../../test/support/three.js';
import { formatCount, formatShare } from '../harness.js';
import type { Bench, Case, Contender } from '../harness.js';

const IMAGE_SIZE = 512;

/** Turned boxes on a square grid. They never touch, so the order of drawing cannot change a pixel. */
function createField(count: number, side: number): THREE.InstancedMesh {
  const geometry = new THREE.BoxGeometry(0.55, 0.55, 0.55);
  const field = new THREE.InstancedMesh(geometry, new THREE.MeshLambertMaterial(), count);
  const pose = new THREE.Object3D();
  const color = new THREE.Color();
  for (let id = 0; id < count; id++) {
    pose.position.set((id % side) - (side - 1) / 2, Math.floor(id / side) - (side - 1) / 2, 0);
    pose.rotation.set(id, 2 * id, 0);
    pose.updateMatrix();
    field.setMatrixAt(id, pose.matrix);
    field.setColorAt(id, color.setHSL((id * 0.618) % 1, 0.7, 0.5));
  }
  return field;
}

/** Found by three.js, so that the title does not rest on the code being measured. */
function visibleIds(field: THREE.InstancedMesh, camera: THREE.Camera): number[] {
  const matrix = camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse);
  const frustum = new THREE.Frustum().setFromProjectionMatrix(matrix, camera.coordinateSystem);
  const box = new THREE.Box3();
  field.geometry.computeBoundingBox();
  return Array.from({ length: field.count }, (_, id) => id).filter((id) => {
    field.getMatrixAt(id, matrix);
    return frustum.intersectsBox(box.copy(field.geometry.boundingBox!).applyMatrix4(matrix));
  });
}

function partOf(field: THREE.InstancedMesh, ids: readonly number[]): THREE.InstancedMesh {
  const part = new THREE.InstancedMesh(field.geometry, new THREE.MeshLambertMaterial(), ids.length);
  const matrix = new THREE.Matrix4();
  const color = new THREE.Color();
  ids.forEach((id, index) => {
    field.getMatrixAt(id, matrix);
    field.getColorAt(id, color);
    part.setMatrixAt(index, matrix);
    part.setColorAt(index, color);
  });
  return part;
}

/** Times `renderer.render` until the GPU is done, for a camera that sees `area` of the field. */
async function compareFrames(
  bench: Bench,
  area: number,
  target?: Contender['target'],
): Promise<void> {
  const { device } = bench;
  const { count } = bench.scene;
  const side = Math.ceil(Math.sqrt(count));
  const renderer = await createRenderer(device);
  const field = createField(count, side);
  const culled = field.clone();
  const distance = (side * Math.sqrt(area)) / 2;
  const camera = new THREE.PerspectiveCamera(90, 1, distance / 2, 2 * distance);
  const images = [0, 1, 2].map(() => new THREE.RenderTarget(IMAGE_SIZE, IMAGE_SIZE));
  const read = async (image: THREE.RenderTarget): Promise<Uint32Array> => {
    const bytes = await renderer.readRenderTargetPixelsAsync(image, 0, 0, IMAGE_SIZE, IMAGE_SIZE);
    return new Uint32Array(bytes.buffer);
  };
  const moveCamera = (sway: number): void => {
    camera.position.set(0.02 * distance * sway, 0, distance);
    camera.updateMatrixWorld();
  };

  const lastFrames = images.map(() => -1);
  const contender = (name: string, mesh: THREE.InstancedMesh, index: number): Contender => {
    const sun = new THREE.DirectionalLight(0xffffff, 2);
    sun.position.set(1, 2, 3);
    const scene = new THREE.Scene().add(mesh, sun, new THREE.AmbientLight());
    const culling = mesh === culled ? cullScene(renderer, scene) : undefined;
    return {
      name,
      async run(frame) {
        renderer.setRenderTarget(images[index]);
        renderer.render(scene, camera);
        await device.queue.onSubmittedWorkDone();
        lastFrames[index] = frame;
      },
      async check() {
        if (culling?.isCulled(mesh) === false) throw new Error('nothing was culled');
        // Whichever goes last in the round compares them.
        if (new Set(lastFrames).size > 1) return;
        const [expected, ...others] = await Promise.all(images.map(read));
        if (expected.every((pixel) => pixel === expected[0])) throw new Error('The image is blank');
        const wrong = expected.filter((pixel, at) => others.some((image) => image[at] !== pixel));
        if (wrong.length > 0) throw new Error(`The images differ in ${wrong.length} pixels`);
      },
    };
  };

  const seen = [-1, 1].map((sway) => {
    moveCamera(sway);
    return visibleIds(field, camera);
  });
  // Close to the best that a culler could do: only what the swaying camera ever sees.
  const ideal = partOf(field, [...new Set(seen.flat())]);
  const share = formatShare(seen[0].length / count);
  await bench.compare({
    detail: `${formatCount(count)} lit boxes, ${share} visible, ${IMAGE_SIZE}x${IMAGE_SIZE}, three.js r${THREE.REVISION}`,
    contenders: [
      contender('InstancedMesh', field, 0),
      { ...contender('cullScene', culled, 1), target },
      contender('InstancedMesh of the visible alone, with no culling', ideal, 2),
    ],
    prepare(frame) {
      nextFrame();
      moveCamera(Math.sin(frame));
    },
  });
  for (const resource of [culled, ideal, field, field.geometry, ...images]) resource.dispose();
  await renderer.dispose();
}

export const wholeFrameCases: readonly Case[] = [
  { title: 'Whole frame, few visible', run: (bench) => compareFrames(bench, 0.05, { speedup: 6 }) },
  { title: 'Whole frame, all visible', run: (bench) => compareFrames(bench, 1.1) },
];
