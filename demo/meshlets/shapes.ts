import { vec3, type Vec3 } from 'webgpu-cull';

const TURN = 2 * Math.PI;

/** A closed surface within about a unit of the origin. */
export interface Shape {
  /** `u` and `v` run from 0 to 1: seen from outside, to the right and upwards. */
  readonly pointAt: (u: number, v: number) => Vec3;
  /** The quads along `u` and `v` in the coarsest LOD. */
  readonly quads: readonly [number, number];
}

/** A tube about a curve that winds `p` times round an upright ring, and `q` times through it. */
function knot(
  p: number,
  q: number,
  swing: number,
  thickness: (u: number, v: number) => number,
): Shape['pointAt'] {
  const outward = (u: number): Vec3 =>
    vec3.create(Math.cos(p * TURN * u), Math.sin(p * TURN * u), 0);
  const offRing = (u: number): Vec3 =>
    vec3.blend(outward(u), Math.cos(q * TURN * u), vec3.create(0, 0, 1), Math.sin(q * TURN * u));
  const curve = (u: number): Vec3 => vec3.blend(outward(u), 0.58, offRing(u), swing);
  return (u, v) => {
    const tangent = vec3.normalize(vec3.sub(curve(u + 1e-4), curve(u - 1e-4)));
    const normal = offRing(u);
    const spoke = vec3.blend(
      normal,
      Math.cos(TURN * v),
      vec3.cross(normal, tangent),
      Math.sin(TURN * v),
    );
    return vec3.addScaled(curve(u), spoke, thickness(u, v));
  };
}

/** A ball whose radius varies with longitude and latitude, in radians. */
function ball(radius: (longitude: number, latitude: number) => number): Shape['pointAt'] {
  return (u, v) => {
    const longitude = TURN * u;
    const latitude = Math.PI * (v - 0.5);
    const level = Math.cos(latitude);
    const direction = vec3.create(
      level * Math.sin(longitude),
      Math.sin(latitude),
      level * Math.cos(longitude),
    );
    return vec3.scale(direction, radius(longitude, latitude));
  };
}

export const SHAPES: readonly Shape[] = [
  { quads: [44, 6], pointAt: knot(2, 3, 0.27, () => 0.19) },
  { quads: [56, 5], pointAt: knot(2, 5, 0.25, () => 0.145) },
  {
    quads: [24, 11],
    pointAt: knot(1, 0, 0.08, (u, v) => 0.31 + 0.03 * Math.cos(TURN * (4 * v + 5 * u))),
  },
  {
    quads: [24, 11],
    pointAt: ball((lon, lat) => 0.82 + 0.08 * Math.cos(lat) * Math.cos(7 * lon + 5 * lat)),
  },
];
