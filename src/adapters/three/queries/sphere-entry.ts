import { Matrix4, type Raycaster, type Sphere } from 'three/webgpu';
import { isAffine } from '../../core/matrices.js';

/** Covers the rounding of a geometry's sphere, and of the sums here. */
const SLACK = 1 + 2 ** -16;
const IDENTITY = /* @__PURE__ */ new Matrix4();

type EntryOf = (sphere: Sphere, matrices: ArrayLike<number>, at: number) => number;

/** The most that a matrix can stretch anything, also with shear. It is exact if its axes are at right angles. */
function stretchOf(m: ArrayLike<number>, at: number): number {
  const x0 = m[at];
  const x1 = m[at + 1];
  const x2 = m[at + 2];
  const y0 = m[at + 4];
  const y1 = m[at + 5];
  const y2 = m[at + 6];
  const z0 = m[at + 8];
  const z1 = m[at + 9];
  const z2 = m[at + 10];
  const longest = Math.max(
    x0 * x0 + x1 * x1 + x2 * x2,
    y0 * y0 + y1 * y1 + y2 * y2,
    z0 * z0 + z1 * z1 + z2 * z2,
  );
  const skew =
    Math.abs(x0 * y0 + x1 * y1 + x2 * y2) +
    Math.abs(x0 * z0 + x1 * z1 + x2 * z2) +
    Math.abs(y0 * z0 + y1 * z1 + y2 * z2);
  return Math.sqrt(longest + skew);
}

/** How far along a ray a placed sphere can first be hit: Infinity if it is missed, and -Infinity if that is not known. */
export class SphereEntry {
  readonly #raycaster: Raycaster;
  readonly #inWorld: EntryOf;

  constructor(raycaster: Raycaster) {
    this.#raycaster = raycaster;
    this.#inWorld = this.under(IDENTITY);
  }

  of(sphere: Sphere, { elements }: Matrix4): number {
    return this.#inWorld(sphere, elements, 0);
  }

  /** For matrices in the space of a parent. It makes no objects, as it may be called for millions. */
  under({ elements: p }: Matrix4): EntryOf {
    if (!isAffine(p)) return () => -Infinity;
    const { ray, near, far } = this.#raycaster;
    const { origin, direction } = ray;
    const parentStretch = SLACK * stretchOf(p, 0);
    return ({ center, radius }, m, at) => {
      if (m[at + 3] !== 0 || m[at + 7] !== 0 || m[at + 11] !== 0 || m[at + 15] !== 1)
        return -Infinity;
      const u = m[at] * center.x + m[at + 4] * center.y + m[at + 8] * center.z + m[at + 12];
      const v = m[at + 1] * center.x + m[at + 5] * center.y + m[at + 9] * center.z + m[at + 13];
      const w = m[at + 2] * center.x + m[at + 6] * center.y + m[at + 10] * center.z + m[at + 14];
      const x = p[0] * u + p[4] * v + p[8] * w + p[12] - origin.x;
      const y = p[1] * u + p[5] * v + p[9] * w + p[13] - origin.y;
      const z = p[2] * u + p[6] * v + p[10] * w + p[14] - origin.z;
      const along = x * direction.x + y * direction.y + z * direction.z;
      const asideX = x - along * direction.x;
      const asideY = y - along * direction.y;
      const asideZ = z - along * direction.z;
      const reach = radius * parentStretch * stretchOf(m, at);
      const isBeside = asideX * asideX + asideY * asideY + asideZ * asideZ > reach * reach;
      if (isBeside || along + reach < near || along - reach > far) return Infinity;
      return Number.isNaN(along + reach) ? -Infinity : along - reach;
    };
  }
}
