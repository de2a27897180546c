import { describe, expect, onTestFinished, test } from 'vitest';
import { createCuller, mat4, type Mesh, vec3, type ViewOptions } from '../../../src/index.js';
import { testDevice } from '../../support/device.js';
import { createRandom, randomRotation } from '../../support/random.js';
import { differingPixels, idsInImage, Renderer, shapes } from '../../support/render.js';
import { slowIf } from '../../support/slow.js';

const MESHES: Mesh[] = [shapes.box, shapes.unindexedQuad, shapes.quad, shapes.unindexedBox];
const OUTPUTS = ['ids', 'matrices'] as const;
const CELL = 6;
const COLUMNS = 40;
const LEVELS = 3;
const COUNT = COLUMNS * COLUMNS * LEVELS;
const range = (length, first = 0) => Array.from({ length }, (_, index) => first + index);

// Each instance keeps within a cell of its own: where surfaces met, the order of draws would show.
function matrixInCell(random, cell) {
  const x = cell % COLUMNS;
  const z = Math.floor(cell / COLUMNS) % COLUMNS;
  const y = Math.floor(cell / COLUMNS ** 2);
  const center = [x - (COLUMNS - 1) / 2, y - 1, z - (COLUMNS - 1) / 2];
  const rotation = randomRotation(random);
  const axes = range(3).flatMap((axis) => {
    const scale = random.range(0.3, 1.1) * (random.index(8) === 0 ? -1 : 1);
    return [...rotation.slice(axis * 3, axis * 3 + 3).map((value) => value * scale), 0];
  });
  return [...axes, ...center.map((value) => value * CELL + (random.index(9) - 4) / 8), 1];
}

function randomScene(random) {
  const cells = range(COUNT);
  for (const id of cells.keys()) {
    const other = random.index(id + 1);
    [cells[id], cells[other]] = [cells[other], cells[id]];
  }
  const matrices = new Float32Array(cells.flatMap((cell) => matrixInCell(random, cell)));
  return { cells, instances: { matrices, meshIds: cells.map(() => random.index(MESHES.length)) } };
}

function cameraAt(angle, depth?) {
  const target = vec3.create(Math.sin(angle), 2.9, -Math.cos(angle));
  return {
    viewMatrix: mat4.lookAt(vec3.create(0, 3, 0), target, vec3.create(0, 1, 0)),
    projectionMatrix: mat4.perspective({ fovY: 1, aspect: 1, near: 2, far: 90, depth }),
    depth,
  };
}

function expectSameImage(actual, expected, leastIds = 100) {
  expect(idsInImage(expected).length).toBeGreaterThanOrEqual(leastIds);
  expect(idsInImage(actual)).toEqual(idsInImage(expected));
  expect(differingPixels(actual, expected)).toBe(0);
}

async function expectMostCulled(view) {
  const { visible, tested, overflow } = await view.readStats();
  expect(visible).toBeLessThan(tested / 4);
  expect(overflow).toBe(0);
}

for (const { featureLevel, uses } of [
  { featureLevel: 'core', uses: ['vertex', 'storage'] },
  { featureLevel: 'compatibility', uses: ['vertex'] },
] as const)
  describe(`on a ${featureLevel} device`, slowIf(featureLevel !== 'core'), () => {
    async function setUp({
      meshes = MESHES,
      capacity = COUNT,
      view: viewOptions = {} as ViewOptions,
      target = {},
    }) {
      const device = await testDevice({ featureLevel });
      const culler = await createCuller(device, { capacity, meshes });
      const view = culler.createView(viewOptions);
      const renderer = new Renderer(device, target);
      onTestFinished(() => {
        culler.destroy();
        renderer.destroy();
      });

      /** Draws each batch in a pass of its own, after culling if there is a request. */
      function draw(camera, batches, request?) {
        const encoder = device.createCommandEncoder();
        renderer.setCamera(mat4.mul(camera.projectionMatrix, camera.viewMatrix));
        if (request) culler.cull(encoder, [{ view, ...request }]);
        batches.forEach((batch, index) => renderer.pass(encoder, [batch], { load: index > 0 }));
        device.queue.submit([encoder.finish()]);
        return renderer.readPixels();
      }
      return {
        device,
        culler,
        view,
        renderer,
        indirect: (use?, draws = view.draws) =>
          renderer.indirect(draws, {
            use,
            matrixBuffer: viewOptions.output === 'matrices' ? undefined : culler.matrixBuffer,
          }),
        drawCulled: (camera, batches, request = camera) => draw(camera, batches, request),
        drawAll: (camera, instances, ids?) =>
          draw(camera, [renderer.unculled(meshes, instances, ids)]),
      };
    }

    describe.each(uses.flatMap((use) => OUTPUTS.map((output) => ({ use, output }))))(
      '$output as $use buffers',
      ({ use, output }) => {
        test('draw the image that no culling draws (seed 1)', async () => {
          const { culler, view, indirect, drawCulled, drawAll } = await setUp({ view: { output } });
          const { instances } = randomScene(createRandom(1));
          culler.setInstances(instances);
          expect(view.draws.map(({ indexed }) => indexed)).toEqual([true, false, true, false]);
          for (const camera of [0, 0.8, 3.5].map((angle) => cameraAt(angle))) {
            const image = await drawCulled(camera, [indirect(use)]);
            expectSameImage(image, await drawAll(camera, instances));
            expect(new Set(idsInImage(image).map((id) => instances.meshIds[id])).size).toBe(4);
            await expectMostCulled(view);
          }
        });

        test('one render bundle serves through moves, removals and additions (seed 2)', async () => {
          const { culler, view, renderer, indirect, drawCulled, drawAll } = await setUp({
            view: { output },
          });
          const random = createRandom(2);
          const { cells, instances } = randomScene(random);
          const live = new Set(range(COUNT));
          culler.setInstances(instances);
          const bundle = renderer.bundle(indirect(use));
          const { drawsVersion } = view;

          for (const frame of range(5)) {
            const camera = cameraAt(frame * 0.3);
            const image = await drawCulled(camera, [bundle]);
            expectSameImage(image, await drawAll(camera, instances, live));
            await expectMostCulled(view);

            const ids = range(200).flatMap(() => {
              const a = random.index(COUNT);
              const b = random.index(COUNT);
              [cells[a], cells[b]] = [cells[b], cells[a]];
              return [a, b];
            });
            for (const id of ids) {
              instances.matrices.set(matrixInCell(random, cells[id]), id * 16);
              instances.meshIds[id] = random.index(MESHES.length);
              live.add(id);
            }
            culler.updateInstances({
              ids,
              matrices: ids.flatMap((id) => [
                ...instances.matrices.subarray(id * 16, id * 16 + 16),
              ]),
              meshIds: ids.map((id) => instances.meshIds[id]),
            });
            const removed = idsInImage(image).filter(() => random.index(4) === 0);
            culler.removeInstances(removed);
            for (const id of removed) live.delete(id);
          }
          expect(view.drawsVersion).toBe(drawsVersion);
        });

        test('draws of 3 and 2 instances need no optional feature', async () => {
          const meshes = [shapes.box, shapes.unindexedBox];
          const { device, culler, indirect, drawCulled, drawAll } = await setUp({
            meshes,
            capacity: 5,
            view: { output },
          });
          const instances = {
            matrices: range(5, -2).flatMap((x) => mat4.fromTranslation(vec3.create(x * 3, 0, -10))),
            meshIds: [0, 1, 0, 1, 0],
          };
          const camera = {
            viewMatrix: mat4.identity(),
            projectionMatrix: mat4.perspective({ fovY: Math.PI / 2, aspect: 1, near: 1, far: 100 }),
          };
          culler.setInstances(instances);
          const image = await drawCulled(camera, [indirect(use)]);
          expect([...device.features]).toEqual(
            // Deno does not know this feature.
            featureLevel === 'core' && !('Deno' in globalThis) ? ['core-features-and-limits'] : [],
          );
          expect(idsInImage(image)).toEqual([0, 1, 2, 3, 4]);
          expectSameImage(image, await drawAll(camera, instances), 5);
        });
      },
    );

    test('a bundle is recorded again once drawsVersion rises (seed 3)', async () => {
      // With little capacity every mesh has room for all instances, and nothing ever moves.
      const meshes = range(32).map((index) => MESHES[index % MESHES.length]);
      const { culler, view, renderer, indirect, drawCulled, drawAll } = await setUp({ meshes });
      const { matrices } = randomScene(createRandom(3)).instances;
      const instances = { matrices, meshIds: range(COUNT).map((id) => id % meshes.length) };
      const camera = cameraAt(1);
      culler.setInstances(instances);
      const { drawsVersion } = view;
      expectSameImage(
        await drawCulled(camera, [renderer.bundle(indirect())]),
        await drawAll(camera, instances),
      );

      instances.meshIds.fill(5, 0, COUNT / 2);
      culler.updateInstances({ ids: range(COUNT), meshIds: instances.meshIds });
      expect(view.drawsVersion).toBeGreaterThan(drawsVersion);
      expectSameImage(
        await drawCulled(camera, [renderer.bundle(indirect())]),
        await drawAll(camera, instances),
      );
    });

    test.each(OUTPUTS)(
      'LODs of one shape draw as one LOD does, from %s (seed 4)',
      async (output) => {
        const indexed = shapes.box.lods[0];
        const unindexed = shapes.unindexedBox.lods[0];
        const lods = [{ ...indexed, maxDistance: 30 }, { ...unindexed, maxDistance: 60 }, indexed];
        const meshes = MESHES.with(2, { bounds: shapes.box.bounds, lods });
        const { culler, view, indirect, drawCulled, drawAll } = await setUp({
          meshes,
          view: { output },
        });
        const { instances } = randomScene(createRandom(4));
        const camera = cameraAt(2);
        culler.setInstances(instances);
        expectSameImage(await drawCulled(camera, [indirect()]), await drawAll(camera, instances));
        expect((await view.readStats()).visibleByLod.map((count) => count > 0)).toEqual([
          true,
          true,
          true,
        ]);
      },
    );

    test('camera-relative matrices 6.4e7 units out draw what the origin does (seed 5)', async () => {
      const { culler, view, indirect, drawCulled, drawAll } = await setUp({
        view: { output: 'matrices', cameraRelative: true },
      });
      const { instances } = randomScene(createRandom(5));
      const eye = 6.4e7 + 3;
      const matrices = Float64Array.from(instances.matrices, (value, i) =>
        i % 16 === 12 ? value + eye : value,
      );
      const camera = { ...cameraAt(0), viewMatrix: mat4.identity() };
      const request = { ...camera, viewMatrix: mat4.fromTranslation(vec3.create(-eye, 0, 0)) };
      culler.setInstances({ ...instances, matrices });
      expectSameImage(
        await drawCulled(camera, [indirect()], request),
        await drawAll(camera, instances),
      );
      await expectMostCulled(view);
    });

    test.each([
      { depthFormat: 'depth32float', reversedDepth: true, sampleCount: 1 },
      { depthFormat: 'depth24plus-stencil8', reversedDepth: false, sampleCount: 4 },
      { depthFormat: 'depth16unorm', reversedDepth: false, sampleCount: 1 },
    ])('a pass for each draw adds up, with %j (seed 6)', async (options) => {
      const { culler, view, indirect, drawCulled, drawAll } = await setUp({
        target: { ...options, width: 201, height: 157 },
      });
      const { instances } = randomScene(createRandom(6));
      const camera = cameraAt(5, options.reversedDepth ? 'reversed' : 'zero-to-one');
      culler.setInstances(instances);
      const batches = view.draws.map((draw) => indirect('vertex', [draw])).toReversed();
      expectSameImage(await drawCulled(camera, batches), await drawAll(camera, instances));
      await expectMostCulled(view);
    });
  });
