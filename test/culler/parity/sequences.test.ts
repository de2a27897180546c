// Any sequence of edits and idle frames leaves a culler that agrees with the oracle. A failure
// shrinks to the shortest such sequence.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { anyCamera } from '../../support/cameras.js';
import { checkedCuller, SOURCES, type CheckedCuller } from '../../support/checked-culler.js';
import { facing, MIXED_MESHES, sequence, submitCull } from '../../support/culler-scenes.js';
import { testDevice } from '../../support/device.js';
import { underOtherTuning } from '../../support/other-tuning.js';
import { createRandom } from '../../support/random.js';
import { randomMatrices64 } from '../../support/scenes.js';
import { SLOW } from '../../support/slow.js';

const CAPACITY = 900;
const KINDS = ['set', 'put', 'move', 'remesh', 'relayer', 'remove', 'idle', 'check'] as const;

const steps = fc.array(
  fc.record({
    kind: fc.constantFrom(...KINDS),
    first: fc.nat(CAPACITY - 1),
    count: fc.constantFrom(1, 3, 70, 400, CAPACITY),
    // A step of 0 repeats one id.
    stride: fc.constantFrom(1, 0, 7),
    mesh: fc.option(fc.nat(MIXED_MESHES.length - 1), { freq: 2 }),
    // These end before, in and after the sort that a quiet scene begins at its 120th cull.
    idle: fc.constantFrom(1, 121, 123, 130),
    seed: fc.nat(999),
  }),
  { maxLength: 16, size: 'max' },
);
type Step = typeof steps extends fc.Arbitrary<(infer Item)[]> ? Item : never;

async function play(rig: CheckedCuller, sequenceOfSteps: Step[]) {
  const view = rig.createView({ layers: 3, output: 'matrices' });
  const idler = rig.culler.createView();
  const check = (seed: number) => rig.cull({ view, camera: anyCamera(createRandom(seed)) });
  rig.set({ matrices: [] });
  for (const { kind, first, count, stride, mesh, idle, seed } of sequenceOfSteps) {
    const random = createRandom(seed);
    const any = sequence(count).map((index) => (first + index * stride) % CAPACITY);
    const ids = ['set', 'put', 'remove'].includes(kind)
      ? any
      : any.filter((id) => rig.scene.instances.has(id));
    const matrices = randomMatrices64(random, ids.length);
    const meshIds = ids.map(() => mesh ?? random.index(MIXED_MESHES.length));
    const layers = ids.map(() => 1 << random.index(3));
    if (kind === 'set') rig.set({ matrices, meshIds, layers: seed % 2 ? layers : undefined });
    if (kind === 'put') rig.update({ ids, matrices, meshIds: seed % 3 ? meshIds : undefined });
    if (kind === 'move') rig.move(ids, matrices);
    if (kind === 'remesh') rig.update({ ids, meshIds });
    if (kind === 'relayer') rig.update({ ids, layers });
    if (kind === 'remove') rig.remove(ids);
    if (kind === 'idle')
      for (const _ of sequence(idle)) submitCull(rig.device, rig.culler, facing(idler));
    if (kind === 'check') await check(seed);
  }
  await check(0);
  await rig.checkMatrixBuffer();
  rig.culler.destroy();
  return rig.tally.drawn;
}

test.each(SOURCES)('edits of %s instances, seed 12', SLOW, async (source) => {
  let drawn = 0;
  const property = fc.asyncProperty(steps, async (chosen) => {
    drawn += await play(
      await checkedCuller(source, { capacity: CAPACITY, meshes: MIXED_MESHES }),
      chosen,
    );
  });
  await fc.assert(property, { seed: 12, numRuns: 25 });
  expect(drawn).toBeGreaterThan(500);
});

test("edits under the other kind of adapter's tuning, seed 13", SLOW, async () => {
  const create = () => checkedCuller('f32', { capacity: CAPACITY, meshes: MIXED_MESHES });
  const property = fc.asyncProperty(steps, async (chosen) => {
    await play(await underOtherTuning(await testDevice(), create), chosen);
  });
  await fc.assert(property, { seed: 13, numRuns: 6 });
});
