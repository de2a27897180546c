// Input that is accepted, but is nearly always a mistake that leaves nothing to be seen.

import type { Vec3 } from '../math/types.js';
import * as vec3 from '../math/vec3.js';
import { looksAffine, MATRIX_NUMBERS, rowOf } from './matrices.js';

/** Matrices that are looked at in each call. All of them are, only if those look row-major. */
const SAMPLES = 8;
const TOLERANCE = 1e-4;
const TRANSPOSE = 'pass column-major matrices, with the translation in elements 12 to 14';

type Matrix = ArrayLike<number>;

const hasTranslation = (m: Matrix, at = 0): boolean => !!(m[at + 12] || m[at + 13] || m[at + 14]);
const hasBottomRow = (m: Matrix, at = 0): boolean =>
  Math.abs(m[at + 3]) + Math.abs(m[at + 7]) + Math.abs(m[at + 11]) > TOLERANCE;
const isOne = (value: number): boolean => Math.abs(value - 1) <= TOLERANCE;

const isRowMajorAffine = (m: Matrix): boolean =>
  hasBottomRow(m) && !hasTranslation(m) && isOne(m[15]);

/** Its w is the view's z, so the 1 or -1 belongs in element 11. */
const isRowMajorPerspective = (m: Matrix): boolean =>
  m[15] === 0 && Math.abs(m[14]) === 1 && !isOne(Math.hypot(m[3], m[7], m[11]));

/** Its z row is not along its w row, but would be if it were transposed. */
function isRowMajorViewProjection(m: Matrix): boolean {
  const askew = (z: Vec3, w: Vec3): number =>
    vec3.length(vec3.cross(z, w)) / (vec3.length(z) * vec3.length(w) || Infinity);
  if (!hasBottomRow(m) || !(m[12] || m[13])) return false;
  return (
    askew(rowOf(m, 2), rowOf(m, 3)) > 0.01 &&
    askew(vec3.fromArray(m, 8), vec3.fromArray(m, 12)) < 1e-6
  );
}

const isDiagonal = (m: Matrix): boolean => !(m[1] || m[2] || m[4] || m[6] || m[8] || m[9]);

/** A box along the axes. A view may be one too, so it is the other matrix that tells. */
function isSwappedOrthographic(view: Matrix, projection: Matrix): boolean {
  const isRigid = (m: Matrix): boolean =>
    looksAffine(m) && [0, 4, 8].every((at) => isOne(Math.hypot(m[at], m[at + 1], m[at + 2])));
  if (!isDiagonal(view) || !isRigid(projection) || isRigid(view)) return false;
  return (
    !isDiagonal(projection) || !!(projection[12] || projection[13]) || Math.abs(projection[14]) > 2
  );
}

function cameraMistake(view: Matrix, projection: Matrix): string | undefined {
  if (isRowMajorAffine(view)) return `viewMatrix looks row-major; ${TRANSPOSE}`;
  if (!looksAffine(view) || isSwappedOrthographic(view, projection))
    return 'viewMatrix looks like a projection; check whether it is swapped with projectionMatrix';
  if (
    isRowMajorAffine(projection) ||
    isRowMajorPerspective(projection) ||
    isRowMajorViewProjection(projection)
  )
    return 'projectionMatrix looks row-major; transpose it, as matrices are column-major';
  return undefined;
}

/** Warns of likely mistakes, once for the cameras and once for the matrices of a culler or a service. */
export class MisuseChecks {
  #camerasSettled = false;
  #matricesSettled = false;
  #suspects = 0;
  #isPlaced = false;

  checkCamera(name: string, view: Matrix, projection: Matrix): void {
    const mistake = this.#camerasSettled ? undefined : cameraMistake(view, projection);
    if (!mistake) return;
    this.#camerasSettled = true;
    console.warn(`webgpu-cull: ${name}.${mistake}.`);
  }

  checkMatrices(matrices: Matrix): void {
    this.noteMatrices(matrices, { replacesAll: true });
    this.reportMatrices();
  }

  /**
   * Matrices look row-major if some have a bottom row and none has a translation. A call with
   * both shows that the caller keeps data in that row, and so excuses all that lie at the origin.
   */
  noteMatrices(matrices: Matrix, { replacesAll = false } = {}): void {
    if (this.#matricesSettled) return;
    const step = Math.ceil(matrices.length / MATRIX_NUMBERS / SAMPLES) * MATRIX_NUMBERS;
    let suspects = 0;
    let isPlaced = false;
    for (let at = 0; at < matrices.length; at += step) {
      isPlaced ||= hasTranslation(matrices, at);
      if (!hasBottomRow(matrices, at)) continue;
      suspects++;
      this.#matricesSettled ||= !isOne(matrices[at + 15]);
    }
    for (
      let at = 0;
      suspects > 0 && at < matrices.length && !this.#matricesSettled;
      at += MATRIX_NUMBERS
    )
      this.#matricesSettled = hasTranslation(matrices, at);
    this.#suspects = isPlaced || replacesAll ? suspects : this.#suspects + suspects;
    this.#isPlaced = isPlaced || (this.#isPlaced && !replacesAll);
  }

  /** Apart from `noteMatrices`, so that all edits of a frame are weighed together. */
  reportMatrices(): void {
    // Among instances that have translations, one may well be at the origin.
    const isMistake = this.#suspects > Number(this.#isPlaced);
    this.#suspects = 0;
    if (this.#matricesSettled || !isMistake) return;
    this.#matricesSettled = true;
    console.warn(`webgpu-cull: matrices looks row-major; ${TRANSPOSE}.`);
  }
}
