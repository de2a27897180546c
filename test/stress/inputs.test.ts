// What people really pass gives the right result, or an error that names the cause.
import { Box3, BufferAttribute, Frustum, Matrix4, Plane, Vector3 } from 'three';
import { describe, expect, onTestFinished, test } from 'vitest';
import { aabb, createBoundsService, createCuller, frustum, mat4 } from 'webgpu-cull';
import { plane, quat, vec3 } from 'webgpu-cull';
import { BACKENDS, gpuService, useService } from '../support/backends.js';
import { readBuffer, storageBuffer } from '../support/buffers.js';
import { submitCull } from '../support/culler-scenes.js';
import { testDevice } from '../support/device.js';
import { thrownBy } from '../support/service-checks.js';

function inside(Type, Memory) {
  return (numbers) => {
    const whole = new Type(new Memory((numbers.length + 8) * Type.BYTES_PER_ELEMENT)).fill(77);
    whole.set(numbers, 3);
    return whole.subarray(3, 3 + numbers.length);
  };
}
const FORMS: [string, (numbers: number[]) => unknown][] = [
  ['a plain array', (numbers) => [...numbers]],
  ['a Float32Array view', inside(Float32Array, ArrayBuffer)],
  ['a Float64Array view', inside(Float64Array, ArrayBuffer)],
  ['an Int16Array view', inside(Int16Array, ArrayBuffer)],
  ['an Int32Array view', inside(Int32Array, ArrayBuffer)],
  ['a shared Float32Array', inside(Float32Array, SharedArrayBuffer)],
  ['a shared Float64Array', inside(Float64Array, SharedArrayBuffer)],
];

/** Makes a call with arrays in one form, and overwrites them as soon as it returns. */
function withArrays(form, call) {
  const lent: number[][] = [];
  const result = call((numbers) => lent[lent.push(form(numbers)) - 1]);
  for (const array of lent) array.fill(3);
  return result;
}

const at = (x, y, z) => new Vector3(x, y, z);
const moved = (x, y, z) => new Matrix4().makeTranslation(x, y, z).elements;
const cubeAt = (x, y, z) => [x - 1, y - 1, z - 1, x + 1, y + 1, z + 1];
const unitBox = () => new Box3(at(-1, -1, -1), at(1, 1, 1));
const LENS = { fovY: 1, aspect: 1, near: 1, far: 100 };
const lookingAhead = () => frustum.fromMatrix(mat4.perspective(LENS));
// Ahead, behind, and farther ahead.
const BOXES = [cubeAt(0, 0, -10), cubeAt(0, 0, 10), cubeAt(0, 0, -20)].flat();
const NOT_NUMBERS = [
  null,
  undefined,
  6,
  new ArrayBuffer(192),
  new DataView(new ArrayBuffer(192)),
  new BigInt64Array(48),
  new Set([1, 2, 3]),
  Array(48),
  Array(48).fill('1'),
  [unitBox()],
  [at(0, 0, 0), at(0, 0, 0), at(0, 0, 0)],
  new Matrix4(),
  new BufferAttribute(new Float32Array(48), 3),
];
const NOT_POINTS = [null, undefined, 1, [0, 0, 0], { x: 0, y: 0 }, { x: '0', y: 0, z: 0 }];
const NOT_OBJECTS = [null, 1, 'exact', true, [1]];
const NOT_COUNTS = [NaN, -1, 0.5, Infinity, '1', null, 1n];
const NOT_DISTANCES = [NaN, -1, '1', null];
const NOT_BOXES = [...NOT_POINTS, cubeAt(0, 0, 0), { min: [0, 0, 0], max: [1, 1, 1] }];
const NOT_FRUSTUMS = [
  ...NOT_OBJECTS,
  new Frustum(),
  lookingAhead().planes,
  // JSON turns a NaN into null.
  { planes: Array(6).fill({ normal: { x: null, y: 0, z: 1 }, offset: 0 }) },
];

/** The queries, unlike the math, take three numbers as a point. */
const tooShort = (value) => (Array.isArray(value) && value.length === 3 ? [0, 0] : value);

type Refusal = [named: string, values: unknown[], call: (value) => unknown];

function expectRefusals(refusals: Refusal[], code = 'invalid-argument') {
  for (const [named, values, call] of refusals) {
    for (const [index, value] of values.entries()) {
      expect
        .soft(() => call(value), `${String(call)} with value ${index}`)
        .toThrow(expect.objectContaining({ code, message: expect.stringContaining(named) }));
    }
  }
}

/** The refusals that a service and its recorder share. `ask` makes a query on either. */
function queryRefusals(ask, boxes, spheres): Refusal[] {
  const view = lookingAhead();
  const point = at(0, 0, 0);
  const badPoints = [...NOT_POINTS, at(NaN, 0, 0), at(0, Infinity, 0)].map(tooShort);
  return [
    ['frustum', NOT_FRUSTUMS, (bad) => ask('classify', [boxes, bad])],
    ['frustum', NOT_FRUSTUMS, (bad) => ask('countPlanesOutside', [boxes, bad])],
    ['frustum', NOT_FRUSTUMS, (bad) => ask('cull', [spheres, bad])],
    ['options', NOT_OBJECTS, (bad) => ask('cull', [boxes, view], bad)],
    ['exact', [1, null, 'true'], (exact) => ask('cull', [boxes, view], { exact })],
    ['point', badPoints, (bad) => ask('withinRadius', [boxes, bad, 1])],
    ['point', badPoints, (bad) => ask('distanceSq', [boxes, bad])],
    ['radius', [...NOT_DISTANCES, undefined], (bad) => ask('withinRadius', [boxes, point, bad])],
    ['shape', [...badPoints, ...NOT_BOXES.map(tooShort)], (bad) => ask('containing', [boxes, bad])],
    ['box', NOT_BOXES, (bad) => ask('overlapping', [boxes, bad])],
    ['points', [...NOT_NUMBERS, point, [0, NaN, 0]], (bad) => ask('nearest', [boxes, bad])],
    ['options.k', [...NOT_COUNTS, 0], (k) => ask('nearest', [boxes, [0, 0, 0]], { k })],
    ['options', NOT_OBJECTS, (bad) => ask('nearest', [boxes, [0, 0, 0]], bad)],
    ['rays', [...NOT_NUMBERS, [0, 0, 0, 0, NaN, 1]], (bad) => ask('raycast', [boxes, bad])],
    ['options', NOT_OBJECTS, (bad) => ask('raycast', [boxes, BOXES], bad)],
    ['maxDistance', NOT_DISTANCES, (bad) => ask('raycast', [boxes, BOXES], { maxDistance: bad })],
    ['matrices', NOT_NUMBERS, (bad) => ask('transform', [boxes, bad])],
    ['spheres', [spheres], (bad) => ask('union', [bad])],
  ];
}

/** Every query that takes a set, with the rest of its arguments. */
const queries = (): [string, ...unknown[]][] => [
  ['classify', lookingAhead()],
  ['countPlanesOutside', lookingAhead()],
  ['cull', lookingAhead()],
  ['withinRadius', at(0, 0, -12), 2],
  ['containing', at(0, 0, 10)],
  ['overlapping', new Box3(at(-1, -1, -30), at(1, 1, -15))],
  ['nearest', [0, 0, 7]],
  ['raycast', [0, 0, -14, 0, 0, -2]],
  ['distanceSq', at(0, 0, 0)],
  ['union'],
  ['transform', moved(1, 2, 3)],
];

function scramble(value) {
  for (const key of typeof value === 'object' ? Object.keys(value) : []) {
    if (typeof value[key] === 'number') value[key] = 500;
    else scramble(value[key]);
  }
}

function expectOnlyOwnSets(ask, service, other) {
  const destroyed = service.createBoxes(BOXES);
  destroyed.destroy();
  const strangers = [other.createBoxes(BOXES), { ...service.createBoxes(BOXES) }, BOXES, null];
  for (const [name, ...rest] of queries()) {
    const call = (set) => ask(name, [set, ...rest]);
    expectRefusals([['did not make', strangers, call]]);
    expectRefusals([['destroyed', [destroyed], call]], 'destroyed');
  }
}

describe.each(BACKENDS)('the $name service', ({ create }) => {
  let service, other;
  useService(create, (created) => (service = created));
  useService(create, (created) => (other = created));
  const ask = (name, values, ...options) => service[name](...values, ...options);
  const seen = async (set) => [...(await service.cull(set, lookingAhead()))];

  test.each(FORMS)('takes %s, and has done with it on return', async (_, form) => {
    const sets = withArrays(form, (array) => {
      const [boxes, edited] = [0, 1].map(() => service.createBoxes(array(BOXES)));
      edited.update(1, array(cubeAt(0, 0, -5)));
      const spheres = service.createSpheres(array([0, 0, 9, 1, 0, 0, -9, 1, 0, 0, 9, 1]));
      spheres.update(2, array([0, 0, 9, 12]));
      const each = [moved(0, 0, 50), moved(0, 0, -50), moved(0, 0, 0)].flat();
      return [
        boxes,
        edited,
        spheres,
        service.createBoxes(array([0, 0, 5, 1, 1, 9, 0, 0, 5, 1, 1, 1]), {
          layout: 'center-extents',
        }),
        service.transform(boxes, array(moved(0, 0, 15))),
        service.transform(boxes, array(each)),
        service.createBoxes(array([])),
      ];
    });
    const expected = [[0, 2], [0, 1, 2], [1, 2], [0], [2], [1, 2], []];
    expect(await Promise.all(sets.map(seen))).toEqual(expected);

    const [near, hits] = await Promise.all(
      withArrays(form, (array) => [
        service.nearest(sets[0], array([0, 0, -17])),
        service.raycast(sets[0], array([0, 0, -14, 0, 0, -2])),
      ]),
    );
    expect([...near.indices, ...near.distancesSq]).toEqual([2, expect.closeTo(4)]);
    expect([...hits.indices, ...hits.distances]).toEqual([2, expect.closeTo(5)]);
  });

  test('takes three.js objects, and has done with every object on return', async () => {
    const boxes = service.createBoxes(BOXES);
    const pending = queries().map(([name, ...rest]) => {
      const result = ask(name, [boxes, ...rest]);
      scramble(rest);
      return result;
    });
    const origin = at(0, 0, -10);
    const read = boxes.read({ origin });
    scramble(origin);
    const results = await Promise.all(pending);
    const [near, hits, distances, union, shifted] = results.slice(6);
    const about = (numbers) => numbers.map((value) => expect.closeTo(value));
    expect(results.slice(0, 6).map((result) => [...result])).toEqual([
      [2, 0, 2],
      [0, 5, 0],
      [0, 2],
      [0],
      [1],
      [2],
    ]);
    expect([...near.indices, ...hits.indices]).toEqual([1, 2]);
    expect([...distances]).toEqual(about([81, 81, 361]));
    expect([union.min.z, union.max.z]).toEqual(about([-21, 11]));
    expect([...(await shifted.read())].slice(0, 6)).toEqual(about(cubeAt(1, 2, -7)));
    expect([...(await read)].slice(0, 6)).toEqual(about(cubeAt(0, 0, 0)));
  });

  test('does not look at an options object again', async () => {
    const boxes = service.createBoxes(BOXES);
    const options = { k: 2, maxDistance: 50 };
    const pending = service.nearest(boxes, [0, 0, -12], options);
    Object.assign(options, { k: 1, maxDistance: 0, signal: AbortSignal.abort() });
    expect([...(await pending).indices]).toEqual([0, 2]);
  });

  test('names the cause of each refusal, and goes on working', async () => {
    const boxes = service.createBoxes(BOXES);
    const spheres = service.createSpheres([0, 0, 0, 1]);
    expectRefusals([
      ...queryRefusals(ask, boxes, spheres),
      ['data', NOT_NUMBERS, (bad) => service.createBoxes(bad)],
      ['data', NOT_NUMBERS, (bad) => service.createSpheres(bad)],
      ['data', NOT_NUMBERS, (bad) => boxes.update(0, bad)],
      ['data', NOT_NUMBERS, (bad) => spheres.update(0, bad)],
      ['firstIndex', NOT_COUNTS, (bad) => spheres.update(bad, [0, 0, 0, 1])],
      ['options', NOT_OBJECTS, (bad) => service.createBoxes(BOXES, bad)],
      ['options', NOT_OBJECTS, (bad) => service.prepare(boxes, bad)],
      ['options', NOT_OBJECTS, (bad) => boxes.read(bad)],
      ...queries().map(([name, ...rest]): Refusal => [
        'options',
        NOT_OBJECTS,
        (bad) => ask(name, [boxes, ...rest], bad),
      ]),
    ]);
    expectOnlyOwnSets(ask, service, other);
    expect(await seen(boxes)).toEqual([0, 2]);
  });
});

test('cullSync writes into a shared view and nowhere else', async () => {
  const service = await createBoundsService('cpu');
  const boxes = service.createBoxes(BOXES);
  const output = inside(Uint32Array, SharedArrayBuffer)([9, 9]);
  expect(service.cullSync(boxes, lookingAhead(), output)).toBe(2);
  expect([...new Uint32Array(output.buffer, 8, 4)]).toEqual([77, 0, 2, 77]);
  expectRefusals([
    ['output', NOT_NUMBERS, (bad) => service.cullSync(boxes, lookingAhead(), bad)],
    ['options', NOT_OBJECTS, (bad) => service.cullSync(boxes, lookingAhead(), output, bad)],
  ]);
});

test('the factories reject what is not a device, options or a count', async () => {
  const device = await testDevice();
  const meshes = [{ bounds: unitBox(), lods: [{ indexCount: 3 }] }];
  const rejections: Refusal[] = [
    ['device', [null, 'gpu', {}, Promise.resolve(device)], (bad) => createBoundsService(bad)],
    ['device', [null, 'cpu', {}], (bad) => createCuller(bad, { capacity: 1, meshes })],
    ['options', NOT_OBJECTS, (bad) => createBoundsService(device, bad)],
    ['options', NOT_OBJECTS, (bad) => createCuller(device, bad)],
    ['Budget', [NaN, -1, '1'], (stagingBudget) => createBoundsService(device, { stagingBudget })],
    ['capacity', NOT_COUNTS, (capacity) => createCuller(device, { capacity, meshes })],
  ];
  for (const [named, values, call] of rejections) {
    const error = { code: 'invalid-argument', message: expect.stringContaining(named) };
    for (const value of values) await expect(call(value)).rejects.toMatchObject(error);
  }
});

describe('record', () => {
  let service, other;
  useService(gpuService, (created) => (service = created));
  useService(gpuService, (created) => (other = created));

  async function recorded(record) {
    const device = await testDevice();
    const buffer = storageBuffer(device, new Uint32Array(32));
    const encoder = device.createCommandEncoder();
    record((name, values, ...rest) =>
      service.record[name](encoder, ...values, { buffer }, ...rest),
    );
    device.queue.submit([encoder.finish()]);
    return new Float32Array(await readBuffer(device, buffer));
  }

  test.each(FORMS)('takes %s, and has done with it before the submit', async (_, form) => {
    const boxes = service.createBoxes(BOXES);
    const run = (name, numbers) =>
      recorded((ask) => withArrays(form, (array) => ask(name, [boxes, array(numbers)])));
    expect((await run('nearest', [0, 0, -17]))[0]).toBeCloseTo(4);
    expect((await run('raycast', [0, 0, -14, 0, 0, -2]))[0]).toBeCloseTo(5);
    expect((await run('transform', moved(7, 0, 0)))[0]).toBeCloseTo(6);
  });

  test.each(queries())('%s has done with its objects before the submit', async (name, ...rest) => {
    const boxes = service.createBoxes(BOXES);
    const untouched = await recorded((ask) => ask(name, [boxes, ...rest]));
    const changed = await recorded((ask) => {
      ask(name, [boxes, ...rest]);
      scramble(rest);
    });
    expect(changed).toEqual(untouched);
    expect(untouched.some((value) => value !== 0)).toBe(true);
  });

  test('names the cause of each refusal, and leaves the encoder valid', async () => {
    const device = await testDevice();
    const boxes = service.createBoxes(BOXES);
    const spheres = service.createSpheres([0, 0, 0, 1]);
    const buffer = storageBuffer(device, new Uint32Array(32));
    const encoder = device.createCommandEncoder();
    const union = (output) => service.record.union(encoder, boxes, output);
    await recorded((ask) => {
      expectRefusals(queryRefusals(ask, boxes, spheres));
      expectOnlyOwnSets(ask, service, other);
    });
    expectRefusals([
      ['output', [...NOT_OBJECTS, undefined, buffer, new Float32Array(6)], union],
      ['offset', NOT_COUNTS, (offset) => union({ buffer, offset })],
      ['encoder', [null, device, {}], (bad) => service.record.union(bad, boxes, { buffer })],
      ['count', [...NOT_COUNTS, undefined], (count) => service.createBoxes({ buffer, count })],
      ['count', NOT_COUNTS, (count) => service.transform(boxes, { buffer, count })],
      ['stride', NOT_COUNTS, (stride) => service.createSpheres({ buffer, count: 1, stride })],
    ]);
  });
});

describe('the culler', () => {
  const AHEAD = moved(0, 0, -10);
  const BEHIND = moved(0, 0, 10);
  // Whole numbers, for the integer arrays: 90 degrees, from a depth of 1 to infinity.
  const PROJECTION = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, -1, 0, 0, -1, 0];

  async function scene() {
    const device = await testDevice();
    const meshes = [0, 1].map(() => ({ bounds: unitBox(), lods: [{ indexCount: 3 }] }));
    const pending = createCuller(device, { capacity: 6, meshes });
    scramble(meshes);
    const culler = await pending;
    onTestFinished(() => culler.destroy());
    const options = { layers: 1 };
    const view = culler.createView(options);
    scramble(options);
    const request = { view, viewMatrix: moved(0, 0, 0), projectionMatrix: PROJECTION };
    return { device, culler, view, request };
  }

  test.each(FORMS)(
    'takes %s with repeated ids, and has done with it on return',
    async (_, form) => {
      const { device, culler, view } = await scene();
      withArrays(form, (array) =>
        culler.setInstances({
          matrices: array([AHEAD, BEHIND, AHEAD, AHEAD, AHEAD].flat()),
          meshIds: array([0, 1, 0, 1, 1]),
          layers: array([1, 1, 2, -1, 1]),
        }),
      );
      withArrays(form, (array) =>
        culler.updateInstances({
          ids: array([5, 0, 5, 0]),
          matrices: array([BEHIND, AHEAD, AHEAD, BEHIND].flat()),
          meshIds: array([0, 1, 1, 0]),
        }),
      );
      withArrays(form, (array) => culler.removeInstances(array([4, 4])));
      const encoder = device.createCommandEncoder();
      withArrays(form, (array) =>
        culler.cull(encoder, [
          { view, viewMatrix: array(moved(0, 0, 0)), projectionMatrix: array(PROJECTION) },
        ]),
      );
      device.queue.submit([encoder.finish()]);
      expect([...(await view.readVisible())]).toEqual([3, 5]);
      expect(culler.count).toBe(5);
      const held = new Float32Array(await readBuffer(device, culler.matrixBuffer));
      expect([...held.subarray(48, 64), ...held.subarray(80, 96)]).toEqual([...AHEAD, ...AHEAD]);
    },
  );

  test('names the cause of each refusal, and goes on working', async () => {
    const { device, culler, view, request } = await scene();
    culler.setInstances({ matrices: [...BEHIND, ...AHEAD] });
    const cull = (fields) => submitCull(device, culler, { ...request, ...fields });
    const late = (requests) => culler.cullLate(device.createCommandEncoder(), requests);
    const given = NOT_NUMBERS.filter((value) => value !== undefined);
    const badIds = [...NOT_NUMBERS, ...[...NOT_COUNTS, 6].map((id) => [id])];
    expectRefusals([
      ['instances', NOT_OBJECTS, (bad) => culler.setInstances(bad)],
      ['matrices', NOT_NUMBERS, (matrices) => culler.setInstances({ matrices })],
      ['meshIds', given, (meshIds) => culler.setInstances({ matrices: AHEAD, meshIds })],
      ['layers', given, (layers) => culler.setInstances({ matrices: AHEAD, layers })],
      ['update', NOT_OBJECTS, (bad) => culler.updateInstances(bad)],
      ['ids', badIds, (ids) => culler.updateInstances({ ids, matrices: AHEAD })],
      ['matrices', given, (matrices) => culler.updateInstances({ ids: [0], matrices })],
      ['ids', badIds, (ids) => culler.removeInstances(ids)],
      ['options', NOT_OBJECTS, (bad) => culler.createView(bad)],
      ['maxVisible', [NaN, -1, 0.5, null], (maxVisible) => culler.createView({ maxVisible })],
      ['viewMatrix', NOT_NUMBERS, (viewMatrix) => cull({ viewMatrix })],
      ['projectionMatrix', NOT_NUMBERS, (projectionMatrix) => cull({ projectionMatrix })],
      ['viewport', [...NOT_OBJECTS, { width: NaN, height: 1 }], (viewport) => cull({ viewport })],
      ['margin', NOT_DISTANCES, (margin) => cull({ margin })],
      ['lodScale', NOT_DISTANCES, (lodScale) => cull({ lodScale })],
      ['requests', [...NOT_OBJECTS, request, [null], [view]], late],
      ['options', NOT_OBJECTS, (bad) => view.readVisible(bad)],
      ['options', NOT_OBJECTS, (bad) => view.readStats(bad)],
    ]);
    cull({});
    expect([...(await view.readVisible())]).toEqual([1]);
    culler.destroy();
    expect(thrownBy(() => culler.removeInstances([0])).code).toBe('destroyed');
  });
});

describe('the math factories', () => {
  test.each(FORMS)('take %s', (_, form) => {
    const projection = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, -1, 0, 0, -1, 0];
    const made = (array) => [
      vec3.fromArray(array([9, 1, 2, 3]), 1),
      quat.fromArray(array([0, 0, 0, 1])),
      plane.fromCoefficients(array([0, 2, 0, 4])),
      frustum.fromMatrix(array(projection)),
      frustum.fromMatrices(array(moved(1, 2, 3)), array(projection)),
      aabb.transform(unitBox(), array(moved(1, 2, 3))),
    ];
    expect(withArrays(form, made)).toEqual(made((numbers) => numbers));
  });

  test('take three.js vectors, and keep none', () => {
    const made = (point) => [
      aabb.fromPoints([point(1, 2, 3)]),
      plane.fromPointNormal(point(1, 2, 3), point(0, 1, 0)),
      mat4.lookAt(point(1, 2, 3), point(0, 0, 0), point(0, 1, 0)),
      mat4.compose(point(1, 2, 3), quat.fromAxisAngle(point(0, 1, 0), 1), point(1, 1, 2)),
      frustum.fromCamera({
        ...LENS,
        position: point(1, 2, 3),
        forward: point(0, 0, -1),
        up: point(0, 1, 0),
      }),
    ];
    const lent: Vector3[] = [];
    const results = made((x, y, z) => lent[lent.push(at(x, y, z)) - 1]);
    scramble(lent);
    expect(results).toEqual(made(vec3.create));
  });

  test('name the cause of each refusal', () => {
    const up = at(0, 1, 0);
    const turn = quat.identity();
    const nothing = [null, undefined];
    const notArrays = [...nothing, 1, up];
    const projection = mat4.perspective(LENS);
    expectRefusals([
      ['array', notArrays, (bad) => vec3.fromArray(bad)],
      ['array', notArrays, (bad) => quat.fromArray(bad)],
      ['offset', [NaN, -1, 0.5], (bad) => quat.fromArray([0, 0, 0, 1, 0], bad)],
      ['coefficients', notArrays, (bad) => plane.fromCoefficients(bad)],
      ['point', NOT_POINTS, (bad) => plane.fromPointNormal(bad, up)],
      ['normal', NOT_POINTS, (bad) => plane.fromPointNormal(up, bad)],
      ['points', [...notArrays, new Float32Array(6), [[0, 0, 0]]], (bad) => aabb.fromPoints(bad)],
      ['axis', NOT_POINTS, (bad) => quat.fromAxisAngle(bad, 1)],
      ['translation', NOT_POINTS, (bad) => mat4.fromTranslation(bad)],
      ['scale', NOT_POINTS, (bad) => mat4.fromScale(bad)],
      ['translation', NOT_POINTS, (bad) => mat4.compose(bad, turn, up)],
      ['rotation', [...nothing, [0, 0, 0, 1], up], (bad) => mat4.compose(up, bad, up)],
      ['scale', NOT_POINTS, (bad) => mat4.compose(up, turn, bad)],
      ['eye', NOT_POINTS, (bad) => mat4.lookAt(bad, up, up)],
      ['up', NOT_POINTS, (bad) => mat4.lookAt(at(1, 0, 0), up, bad)],
      ['fovY', [...nothing, 1, { ...LENS, fovY: 60 }], (bad) => mat4.perspective(bad)],
      ['left', [...nothing, 1], (bad) => mat4.perspectiveOffAxis(bad)],
      ['left', [...nothing, 1], (bad) => mat4.orthographic(bad)],
      ['nearPlane', [...nothing, new Plane()], (bad) => mat4.oblique(projection, bad)],
      ['left', [...nothing, 1], (bad) => frustum.orthographic(bad)],
      ['position', [...nothing, LENS], (bad) => frustum.fromCamera(bad)],
      ['viewProjection', NOT_NUMBERS, (bad) => frustum.fromMatrix(bad)],
      ['depth', [null, 'webgl', true], (bad) => frustum.fromMatrix(projection, bad)],
      ['view', NOT_NUMBERS, (bad) => frustum.fromMatrices(bad, projection)],
      ['planes', [...nothing, new Frustum().planes], (bad) => frustum.fromPlanes(bad)],
    ]);
  });
});
