// Against @three.ez/instanced-mesh with its BVH. Only its work on the CPU is timed: it would
// still have to upload its matrices once, and its visible ids every frame.

import { InstancedMesh2 } from '@three.ez/instanced-mesh';
import { Box3, BufferGeometry, Camera, Matrix4, MeshBasicMaterial, Vector3 } from 'three';
import { exactRounds, formatCount, measure, report } from '../harness.js';
import type { Case, Contender } from '../harness.js';
import { cameraAt, VISIBLE_SHARES } from '../scene.js';
import type { Scene } from '../scene.js';
import { checkDrawn } from './drawn.js';
import { cullerContender, describeView, loadCuller } from './loaded-culler.js';
import type { LoadedCuller } from './loaded-culler.js';

const NAME = '@three.ez/instanced-mesh';
/** Its BVH is several objects an instance, which beyond this strains Node's default heap. */
const MOST_INSTANCES = 2_000_000;
/** Its set-up takes seconds beyond this, and is then timed once. */
const MOST_FOR_REPEATED_SET_UP = 200_000;
const SET_UP_ROUNDS = 3;
/** Takes depth from 0 to 1 to WebGL's -1 to 1, which its BVH expects. */
const TO_WEBGL_DEPTH = new Matrix4().makeScale(1, 1, 2).setPosition(0, 0, -1);

/** The instances of one mesh. `ids` gives the scene's id for each of its own. */
interface Batch {
  readonly mesh: InstancedMesh2;
  readonly ids: readonly number[];
}

function createBatches({ meshes, meshIds, matrices }: Scene): Batch[] {
  const idsByMesh = meshes.map((): number[] => []);
  meshIds.forEach((mesh, id) => idsByMesh[mesh].push(id));
  const matrix = new Matrix4();
  return idsByMesh.map((ids, index) => {
    const { min, max } = meshes[index];
    const geometry = new BufferGeometry();
    geometry.boundingBox = new Box3(new Vector3().copy(min), new Vector3().copy(max));
    const mesh = new InstancedMesh2(geometry, new MeshBasicMaterial(), { capacity: ids.length });
    // A WebGL renderer would make this attribute. Culling only fills its array.
    Object.assign(mesh, { instanceIndex: { array: new Uint32Array(ids.length) } });
    mesh.addInstances(ids.length);
    ids.forEach((id, own) => mesh.setMatrixAt(own, matrix.fromArray(matrices, 16 * id)));
    if (ids.length > 0) mesh.computeBVH();
    return { mesh, ids };
  });
}

function threeEzContender(scene: Scene, batches: readonly Batch[], share: number): Contender {
  const camera = new Camera();
  return {
    name: NAME,
    run(frame) {
      const { viewMatrix, projectionMatrix } = cameraAt(share, frame);
      camera.matrixWorldInverse.fromArray(viewMatrix);
      camera.projectionMatrix.fromArray(projectionMatrix).premultiply(TO_WEBGL_DEPTH);
      for (const { mesh } of batches) mesh.performFrustumCulling(camera);
    },
    check(_, frame) {
      const draws = batches.map(({ mesh, ids }, index) => ({
        mesh: index,
        ids: Uint32Array.from(mesh.instanceIndex.array.subarray(0, mesh.count), (own) => ids[own]),
      }));
      checkDrawn(scene, cameraAt(share, frame), draws);
    },
  };
}

/** Times a set-up together with its first frame, so that work which is put off counts too. */
function setUpContender(
  name: string,
  setUp: () => Contender | Promise<Contender>,
): Contender<Contender> {
  return {
    name,
    async run(frame) {
      const ready = await setUp();
      await ready.run(frame);
      await ready.settle?.();
      return ready;
    },
    check: (ready, frame) => ready.check(undefined, frame),
  };
}

export const againstThreeEz: Case = {
  title: `Against ${NAME} with its BVH`,
  async run(bench) {
    const { device, scene } = bench;
    const size = `${formatCount(scene.count)} instances`;
    if (scene.count > MOST_INSTANCES) {
      return bench.print(size, `Not run above ${formatCount(MOST_INSTANCES)} instances.`);
    }

    const cullers: LoadedCuller[] = [];
    let batches: Batch[] = [];
    const theirs = setUpContender(NAME, () => {
      batches = createBatches(scene);
      return threeEzContender(scene, batches, VISIBLE_SHARES[0]);
    });
    const ours = setUpContender('The culler', async () => {
      cullers.unshift(await loadCuller(device, scene));
      return cullerContender(cullers[0], VISIBLE_SHARES[0]);
    });
    const theirRounds = scene.count > MOST_FOR_REPEATED_SET_UP ? 1 : SET_UP_ROUNDS;
    // Ours goes first, so that it does not pay for collecting the other's garbage.
    const [ourTime] = await measure({ contenders: [ours] }, exactRounds(SET_UP_ROUNDS, 0));
    const [theirTime] = await measure({ contenders: [theirs] }, exactRounds(theirRounds, 0));
    bench.print(
      `set-up and first frame, ${size}`,
      report([theirs, { ...ours, target: { speedup: 10 } }], [theirTime, ourTime]),
    );

    for (const share of VISIBLE_SHARES) {
      const frame = cullerContender(cullers[0], share);
      await bench.compare({
        detail: describeView(scene, share),
        contenders: [
          threeEzContender(scene, batches, share),
          {
            ...frame,
            run: (index) => Promise.resolve(frame.run(index)).then(() => frame.settle!()),
          },
        ],
      });
    }
    for (const { culler } of cullers) culler.destroy();
  },
};
