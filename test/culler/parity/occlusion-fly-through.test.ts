import { expect, test } from 'vitest';
import * as mat4 from '../../../src/math/mat4.js';
import { camera, lensOf } from '../../support/cameras.js';
import { facing, readDraws, sequence } from '../../support/culler-scenes.js';
import { testDevice } from '../../support/device.js';
import { boxMatrix, testCuller } from '../../support/occlusion-frames.js';
import { underOtherTuning } from '../../support/other-tuning.js';
import { createRandom } from '../../support/random.js';
import { idsInImage, Renderer, shapes } from '../../support/render.js';
import { slowIf } from '../../support/slow.js';

const SIDE = 24;
const CELL = 5;
const FRAMES = 20;
const COUNT = SIDE * SIDE * 2;
// Both LODs have the same shape, so a change of LOD leaves the image as it is.
const MESHES = [
  {
    ...shapes.box,
    lods: [{ ...shapes.box.lods[0], maxDistance: 25 }, ...shapes.unindexedBox.lods],
  },
  shapes.quad,
];
const meshIds = sequence(COUNT).map((id) => Number(id % 5 === 0));

const SETUPS = [
  { depth: 'zero-to-one', sampleCount: 1, output: 'ids' },
  { depth: 'reversed', sampleCount: 1, output: 'matrices' },
  { depth: 'zero-to-one', sampleCount: 4, output: 'matrices' },
  { depth: 'reversed', sampleCount: 4, output: 'ids' },
  { depth: 'reversed', sampleCount: 1, output: 'ids', featureLevel: 'compatibility' },
  { depth: 'reversed', sampleCount: 1, output: 'matrices', tuning: 'other' },
] as const;

for (const setup of SETUPS.map((one, index) => ({ ...one, seed: 60 + index })))
  test(
    `every image of a fly-through equals the unculled one: ${JSON.stringify(setup)}`,
    slowIf(![61, 62].includes(setup.seed)),
    async () => {
      const { depth, sampleCount, output } = setup;
      const device = await testDevice(
        'featureLevel' in setup ? { featureLevel: setup.featureLevel } : {},
      );
      const random = createRandom(setup.seed);
      // Removals follow what the rasteriser shows, which must not change where the camera flies.
      const route = createRandom(setup.seed);
      const create = () => testCuller(device, COUNT, MESHES);
      const culler = await ('tuning' in setup ? underOtherTuning(device, create) : create());
      const view = culler.createView({ occlusion: true, output });
      const plain = culler.createView();

      // Each instance keeps to a cell of its own: where surfaces meet, the order of draws would show.
      const cells = sequence(COUNT);
      const matrices = new Float32Array(16 * COUNT);
      const live = new Set<number>();
      let axes = camera().axes;
      const place = (ids: number[]) => {
        for (const id of ids) {
          const cell = [
            cells[id] % SIDE,
            Math.floor(cells[id] / SIDE ** 2),
            Math.floor(cells[id] / SIDE) % SIDE,
          ];
          const center = cell.map((at) => at * CELL + random.range(-0.2, 0.2));
          const extents = cell.map(() => (id % 3 ? random.range(1.8, 2.2) : random.range(0.1, 1)));
          const billboard = [0, 3, 6].flatMap((row) => [...axes.slice(row, row + 3), 0]);
          matrices.set(
            meshIds[id] ? [...billboard, ...center, 1] : boxMatrix(center, extents),
            16 * id,
          );
          live.add(id);
        }
        culler.updateInstances({
          ids,
          matrices: Float32Array.from(
            ids.flatMap((id) => [...matrices.subarray(16 * id, 16 * id + 16)]),
          ),
          meshIds: ids.map((id) => meshIds[id]),
        });
      };
      const targets = (width: number, height: number) =>
        new Renderer(device, { width, height, sampleCount, reversedDepth: depth === 'reversed' });
      let renderer = targets(128, 96);
      let eye = [0, 0, 0];
      let yaw = 0;
      let onScreen = [] as number[];
      const totals = { late: 0, occluded: 0, drawn: 0, coarse: 0 };
      place(sequence(COUNT / 2));

      for (let frame = 0; frame < FRAMES; frame++) {
        if (frame % 6 === 0) {
          eye = [CELL * (8.5 + route.index(8)), route.range(-1, 5), CELL * route.range(18, 26)];
          yaw = frame === 0 ? 0 : route.range(-1, 1);
        } else {
          eye = [eye[0], eye[1], eye[2] - 1.5];
          yaw = yaw + 0.05;
        }
        axes = [Math.cos(yaw), 0, -Math.sin(yaw), 0, 1, 0, Math.sin(yaw), 0, Math.cos(yaw)];
        place([...live].filter((id) => meshIds[id] || random.index(20) === 0));
        if (frame % 4 === 3) {
          const removed = onScreen.filter(() => random.index(3) === 0);
          for (const id of removed) live.delete(id);
          culler.removeInstances(removed);
        }
        if (frame === 2 || frame === 16) place(sequence(COUNT).filter((id) => !live.has(id)));
        if (frame === 9 || frame === 14) {
          // Scattering everything spoils the clusters, and `setInstances` sorts them afresh.
          cells.forEach((cell, id) => (cells[id] = (cell * 385 + 7) % COUNT));
          place(sequence(COUNT));
          if (frame === 14) culler.setInstances({ matrices, meshIds });
        }
        if (frame === 10) {
          renderer.destroy();
          renderer = targets(531, 57);
        }

        const { width, height, depthTexture } = renderer;
        const from = camera({ eye, axes, depth, near: 0.3, far: 150, viewport: { width, height } });
        const { projectionMatrix, viewMatrix } = lensOf(from);
        renderer.setCamera(mat4.mul(projectionMatrix, viewMatrix));
        const inputs = output === 'ids' ? { matrixBuffer: culler.matrixBuffer } : {};
        const encoder = device.createCommandEncoder();
        culler.cull(encoder, [facing(view, from), facing(plain, from)]);
        renderer.pass(encoder, [renderer.indirect(view.draws, inputs)]);
        culler.cullLate(encoder, [{ view, depthTexture }]);
        renderer.pass(encoder, [renderer.indirect(view.lateDraws, inputs)], { load: true });
        device.queue.submit([encoder.finish()]);
        const culled = await renderer.readPixels();

        const reference = device.createCommandEncoder();
        renderer.pass(reference, [renderer.unculled(MESHES, { matrices, meshIds }, live)]);
        device.queue.submit([reference.finish()]);
        const unculled = await renderer.readPixels();
        expect(
          culled.filter((pixel, at) => pixel !== unculled[at]).length,
          `wrong pixels in frame ${frame}`,
        ).toBe(0);
        onScreen = idsInImage(unculled).filter((id) => live.has(id));

        const [early, late] = await Promise.all(
          [view.draws, view.lateDraws].map(async (draws) =>
            (await readDraws(device, { ...view, draws })).flatMap(({ ids }) => [...ids]),
          ),
        );
        const drawn = [...early, ...late].toSorted((a, b) => a - b);
        expect(new Set(drawn).size, `ids drawn once in frame ${frame}`).toBe(drawn.length);
        expect([...(await view.readVisible())]).toEqual(drawn);
        const [stats, plainStats] = await Promise.all([view.readStats(), plain.readStats()]);
        expect(stats).toMatchObject({
          tested: live.size,
          visible: drawn.length,
          late: late.length,
          overflow: 0,
          rejected: { ...plainStats.rejected, occlusion: plainStats.visible - drawn.length },
        });
        totals.late += late.length;
        totals.occluded += stats.rejected.occlusion;
        totals.drawn += drawn.length;
        totals.coarse += stats.visibleByLod[1];
      }
      renderer.destroy();
      expect(Math.min(totals.late, totals.coarse)).toBeGreaterThan(50);
      expect(totals.occluded).toBeGreaterThan(totals.drawn / 4);
    },
  );
