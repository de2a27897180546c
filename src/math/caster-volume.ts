// The space from which a shadow can reach a frustum. In a shadow map's clip space every light shines
// along z, so sweeping the frustum towards it is the Fourier-Motzkin elimination of z.

import { checkFiniteMat4, invalidArgument } from './checks.js';
import { type Coefficients, coefficientsOf } from './coefficients.js';
import { depthRange } from './conventions.js';
import { isValid } from './frustum-planes.js';
import { invert } from './mat4-algebra.js';
import * as plane from './plane.js';
import type { Aabb, CasterVolume, Frustum, Mat4, Plane, ShadowMap } from './types.js';
import { isNormalized } from './vec3.js';

/** Four faces and eight edges of a silhouette are the most that a frustum can give. Leaving any out only keeps more. */
const PLANE_COUNT = 12;
/** A bilinear look-up reads texel centres up to one texel away, and the rasteriser snaps vertices. */
const RASTER_TEXELS = 1 + 1 / 8;
/** Covers the f64 rounding of planes far from the origin. */
const OFFSET_SLACK = 2 ** -46;
/** Every box within range is in front of a plane with a lower one. */
const LEAST_OFFSET = -(2 ** 41);

const timesColumn = (row: Coefficients, m: Mat4, column: number): number =>
  row[0] * m[4 * column] +
  row[1] * m[4 * column + 1] +
  row[2] * m[4 * column + 2] +
  row[3] * m[4 * column + 3];

const weightedSum = (a: Coefficients, s: number, b: Coefficients, t: number): Coefficients => [
  a[0] * s + b[0] * t,
  a[1] * s + b[1] * t,
  a[2] * s + b[2] * t,
  a[3] * s + b[3] * t,
];

/** `rates` say how fast each face's value grows along the sweep. Opposite faces come in pairs, the near and the far one first. */
function sweep(faces: Coefficients[], rates: number[], isBothWays: boolean): Coefficients[] {
  const swept: Coefficients[] = [];
  // Those of the sides and the floor come first, as they leave out most.
  for (let i = faces.length - 1; i >= 0; i--) {
    if (isBothWays ? rates[i] === 0 : rates[i] >= 0) swept.push(faces[i]);
    for (let j = i + 1; j < faces.length; j++) {
      if (!(rates[i] * rates[j] < 0) || i >> 1 === j >> 1) continue;
      const share = rates[i] / (rates[i] - rates[j]);
      const rest = rates[j] / (rates[j] - rates[i]);
      swept.push(weightedSum(faces[j], share, faces[i], rest));
    }
  }
  return swept;
}

/** The face of a box that lies away from the light. */
function floorOf({ min, max }: Aabb, rateOf: (face: Coefficients) => number): Coefficients {
  const faces: Coefficients[] = [
    [1, 0, 0, -min.x],
    [0, 1, 0, -min.y],
    [0, 0, 1, -min.z],
    [-1, 0, 0, max.x],
    [0, -1, 0, max.y],
    [0, 0, -1, max.z],
  ];
  const depths = [max.x - min.x, max.y - min.y, max.z - min.z];
  // A ray crosses the box soonest along this axis, so a low sun still finds the ground.
  const gains = faces.map((face, i) => rateOf(face) / Math.max(depths[i % 3], Number.EPSILON));
  return faces[gains.indexOf(Math.max(...gains))];
}

function checkArguments(receivers: Frustum, map: ShadowMap): void {
  if (!isValid(receivers))
    throw invalidArgument('receivers', 'not valid', 'make it with frustum.fromMatrix');
  checkFiniteMat4('map.viewProjection', map?.viewProjection);
  const { width, height, texels = 0 } = map;
  if (!(width > 0)) throw invalidArgument('map.width', width, 'pass a size over 0');
  if (!(height > 0)) throw invalidArgument('map.height', height, 'pass a size over 0');
  if (!(texels >= 0)) throw invalidArgument('map.texels', texels, 'pass 0 or more');
}

/**
 * Holds every point of a shadow map's own frustum that can shade a point of `receivers`. For a normal
 * or depth bias, `frustum.expand` them first. `bounds` hold all receivers, and may leave out more. A matrix
 * with no inverse gives all of space.
 */
export function fromFrustum(receivers: Frustum, map: ShadowMap, bounds?: Aabb): CasterVolume {
  checkArguments(receivers, map);
  const { viewProjection: clip, depth, width, height, texels = 0 } = map;
  const { near, far } = depthRange(depth);
  const toLight = Math.sign(near - far);
  const inverse = invert(clip);
  // A spot light shows where it is, so a `depth` that disagrees is not believed.
  const isBothWays = depth === undefined || toLight * inverse[11] < 0;
  const faces = receivers.planes.map(coefficientsOf);
  const rateOf = (face: Coefficients): number => toLight * timesColumn(face, inverse, 2);
  const floor = bounds && floorOf(bounds, rateOf);
  if (floor?.every(Number.isFinite)) faces.push(floor);
  const rates = faces.map(rateOf);
  const swept = rates.some(Boolean) ? sweep(faces, rates, isBothWays) : [];

  const reach = 2 * (texels + RASTER_TEXELS);
  const w: Coefficients = [clip[3], clip[7], clip[11], clip[15]];
  // The far plane is left out, as it may lie much farther off than the camera does.
  const size = faces.reduce((sum, face, i) => (i === 1 ? sum : sum + Math.abs(face[3])), 0);
  const planes: Plane[] = [];
  for (const face of swept) {
    // A texel's size in the world goes with w, so this tilts the planes of a spot light.
    const across = Math.abs(timesColumn(face, inverse, 0)) / width;
    const upward = Math.abs(timesColumn(face, inverse, 1)) / height;
    const grown = plane.fromCoefficients(weightedSum(face, 1, w, reach * (across + upward)));
    const offset = grown.offset - OFFSET_SLACK * size;
    const canExclude = isNormalized(grown.normal) && offset > LEAST_OFFSET;
    if (canExclude) planes.push({ normal: grown.normal, offset });
  }
  while (planes.length < PLANE_COUNT) planes.push(plane.atInfinity());
  return { planes: planes.slice(0, PLANE_COUNT) };
}

/** False only if the box is empty or certainly behind a plane, so that it shades no receiver. */
export function intersectsAabb(volume: CasterVolume, box: Aabb): boolean {
  return !volume.planes.some((one) => plane.excludesAabb(one, box));
}
