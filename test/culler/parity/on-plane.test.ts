// Instances outside the frustum but for one corner, which is exactly on a plane.
import { expect, onTestFinished, test } from 'vitest';
import { createCuller } from 'webgpu-cull';
import { storageBuffer } from '../../support/buffers.js';
import { mesh, sequence, submitCull } from '../../support/culler-scenes.js';
import { testDevice } from '../../support/device.js';
import { exactBounds, exactPlane } from '../../support/exact.js';
import { cross, dot, turned } from '../../support/meshlet-oracle.js';
import { testCuller } from '../../support/occlusion-frames.js';
import { createRandom, randomRotation, type Random } from '../../support/random.js';

const COUNT = 6000;
// These have a mesh each, so that the bounds of their clusters touch the plane too.
const LONERS = 1800;
// A rotation times 7. In steps of 49, the view is a 90° frustum from a depth of 2 to 34.
const ROWS = [
  [2, 3, 6],
  [3, -6, 2],
  [6, 2, -3],
];
const PROJECTION = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -17 / 16, -1, 0, 0, (-17 / 16) * 98, 0];
const NORMALS = [
  [0, 0, -1],
  [0, 0, 1],
  [1, 0, -1],
  [-1, 0, -1],
  [0, 1, -1],
  [0, -1, -1],
];
const REACHES = [-98, 34 * 49, 0, 0, 0, 0];
// The second is far from its own origin, so that the translation cancels most of the product.
const BOXES = [
  [-1, -0.5, -2, 1.5, 0.25, 1],
  [300, -410, 205, 301.5, -409, 207.25],
];

const snap = (value: number, bits: number) => Math.round(value * 2 ** bits) / 2 ** bits;
const toWorld = (local: number[]) =>
  sequence(3).map((i) =>
    dot(
      ROWS.map((row) => row[i]),
      local,
    ),
  );

function pointOnFace(random: Random, face: number): number[] {
  const depth = [2, 34][face] ?? snap(random.range(3, 33), 13);
  const local = [...[0, 1].map(() => snap(depth * random.range(-0.9, 0.9), 13)), -depth];
  if (face >= 2) local[(face >> 1) - 1] = face % 2 ? depth : -depth;
  return toWorld(local);
}

function viewFrom(eye: number[]): number[] {
  const columns = sequence(3).flatMap((i) => [...ROWS.map((row) => row[i]), 0]);
  return [...columns, ...ROWS.map((row) => -dot(row, eye)), 1];
}

function touching(random: Random, face: number, box: number[], eye: number[]): number[] {
  const normal = toWorld(NORMALS[face]);
  const linear = randomRotation(random).map((value) => snap(value * random.range(0.5, 1.5), 11));
  const translation = pointOnFace(random, face).map((at, row) => {
    const lead = sequence(3).map((axis) => {
      const factor = linear[3 * axis + row];
      return factor * box[axis + (factor * normal[row] > 0 ? 3 : 0)];
    });
    return eye[row] + at - dot(lead, [1, 1, 1]);
  });
  return [0, 3, 6]
    .flatMap((first) => [...linear.slice(first, first + 3), 0])
    .concat(translation, 1);
}

test.each([
  ['f32', [11.5, -7.25, 3]],
  ['direct', [11.5, -7.25, 3]],
  ['f64', [11.5, -7.25, 3]],
  ['f64', [6.4e7 + 1.375, -6.4e7, 3e7 + 0.5]],
])('%s instances on a plane of a camera at %j are kept, seed 20', async (source, eye) => {
  const random = createRandom(20);
  const device = await testDevice();
  const meshIds = sequence(COUNT).map((id) => (id < LONERS ? id : random.index(2)));
  const meshes = sequence(LONERS).map((index) =>
    mesh(undefined, BOXES[Math.floor(index / 7 + index) % 2]),
  );
  const boxOf = (id: number) => Object.values(meshes[meshIds[id]].bounds).flatMap(Object.values);
  const Numbers = source === 'f64' ? Float64Array : Float32Array;
  const onPlane = new Numbers(
    sequence(COUNT).flatMap((id) => touching(random, id % 6, boxOf(id), eye)),
  );
  const outside = onPlane.map((value, at) => {
    const inward = toWorld(NORMALS[(at >> 4) % 6])[(at % 16) - 12] ?? 0;
    return value - inward / 32;
  });

  const planes = NORMALS.map(toWorld).map(([x, y, z], face) =>
    exactPlane({ normal: { x, y, z }, offset: dot([x, y, z], eye) - REACHES[face] }),
  );
  const exactlyOn = sequence(COUNT).filter((id) => {
    const bounds = exactBounds(boxOf(id), 'min-max', onPlane.subarray(16 * id));
    const corner = planes[id % 6].leadingCorner(bounds);
    return planes.every((plane, face) =>
      face === id % 6 ? plane.distance(corner) === 0n : plane.distance(corner) > 0n,
    );
  });
  expect(exactlyOn).toHaveLength(COUNT);

  const culler = await createCuller(device, { capacity: COUNT, meshes });
  onTestFinished(() => culler.destroy());
  const view = culler.createView();
  const viewMatrix = viewFrom(eye);
  const countVisible = async () => {
    submitCull(device, culler, { view, viewMatrix, projectionMatrix: PROJECTION });
    return (await view.readVisible()).length;
  };
  const buffer = source === 'direct' ? storageBuffer(device, onPlane) : undefined;
  const move = (matrices: typeof onPlane) =>
    buffer
      ? device.queue.writeBuffer(buffer, 0, matrices)
      : culler.updateInstances({ ids: sequence(COUNT), matrices });

  culler.setInstances({ matrices: buffer ? { buffer } : onPlane, meshIds });
  expect(await countVisible()).toBe(COUNT);
  move(outside);
  expect(await countVisible()).toBe(0);
  if (!buffer) culler.setInstances({ matrices: outside, meshIds });
  move(onPlane);
  expect(await countVisible()).toBe(COUNT);
});

test.each([
  [Float32Array, [11.5, -7.25, 3]],
  [Float64Array, [6.4e7 + 1.375, -6.4e7, 3e7 + 0.5]],
])('sheared meshlets on a plane are kept, in a %O, seed 21', async (Numbers, eye) => {
  const random = createRandom(21);
  const device = await testDevice();
  const center = [30, -41, 20.5];
  const radius = 1.5;
  const exact = sequence(COUNT).flatMap((id) => {
    // The first axis is the plane's normal and the others lie in the plane, so the sphere leads with +x.
    const normal = toWorld(NORMALS[id % 6]);
    const inPlane = () =>
      cross(
        normal,
        sequence(3).map(() => snap(random.range(-0.1, 0.1), 9)),
      );
    const scale = snap(random.range(0.01, 0.2), 9);
    const columns = [normal.map((part) => part * scale), inPlane(), inPlane()];
    const linear = columns.flatMap((column) => [...column, 0]);
    const lead = turned(linear, center.with(0, center[0] + radius));
    const point = pointOnFace(random, id % 6);
    return [...linear, ...point.map((at, row) => eye[row] + at - lead[row]), 1];
  });
  const onPlane = new Numbers(exact);
  expect(exact.findIndex((value, at) => value !== onPlane[at])).toBe(-1);

  const lods = [{ vertexCount: 3, meshlets: { bounds: [...center, radius, 0, 0, 0, 1] } }];
  const culler = await testCuller(device, COUNT, [mesh(lods, [0, -70, 0, 60, 0, 50])]);
  const view = culler.createView({ output: 'meshlets', maxVisible: COUNT });
  const countVisible = async (matrices: typeof onPlane) => {
    culler.setInstances({ matrices });
    submitCull(device, culler, { view, viewMatrix: viewFrom(eye), projectionMatrix: PROJECTION });
    return (await view.readStats()).meshlets!;
  };
  expect(await countVisible(onPlane)).toMatchObject({ tested: COUNT, visible: COUNT });
  const outside = onPlane.map(
    (value, at) => value - (toWorld(NORMALS[(at >> 4) % 6])[(at % 16) - 12] ?? 0) / 256,
  );
  expect(await countVisible(outside)).toMatchObject({ tested: COUNT, visible: 0 });
});
