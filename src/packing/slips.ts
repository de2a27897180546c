// Input that is accepted, but is nearly always a mistake that leaves nothing to be seen.

import { looksAffine, MATRIX_NUMBERS } from './matrices.js';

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

/** A box along the axes, whose depth is scaled unlike its sides. */
const looksOrthographic = (m: Matrix): boolean =>
  !(m[1] || m[2] || m[4] || m[6] || m[8] || m[9]) &&
  !isOne(Math.abs(m[10] / m[0])) &&
  !isOne(Math.abs(m[10] / m[5]));

/** Moves or turns the world, and does not scale it. */
const looksLikeView = (m: Matrix): boolean =>
  looksAffine(m) &&
  [0, 4, 8].every((at) => isOne(Math.hypot(m[at], m[at + 1], m[at + 2]))) &&
  (hasTranslation(m) || m[0] + m[5] + m[10] < 1);

function cameraSlip(view: Matrix, projection: Matrix): string | undefined {
  if (isRowMajorAffine(view)) return `viewMatrix looks row-major; ${TRANSPOSE}`;
  if (!looksAffine(view) || (looksOrthographic(view) && looksLikeView(projection)))
    return 'viewMatrix looks like a projection; check whether it is swapped with projectionMatrix';
  if (isRowMajorAffine(projection) || isRowMajorPerspective(projection))
    return 'projectionMatrix looks row-major; transpose it, as matrices are column-major';
  return undefined;
}

/** Warns of slips, once for the cameras and once for the matrices of a culler or a service. */
export class Slips {
  #camerasSettled = false;
  #matricesSettled = false;
  #matricesLookRowMajor = false;

  checkCamera(name: string, view: Matrix, projection: Matrix): void {
    const slip = this.#camerasSettled ? undefined : cameraSlip(view, projection);
    if (!slip) return;
    this.#camerasSettled = true;
    console.warn(`webgpu-cull: ${name}.${slip}.`);
  }

  checkMatrices(matrices: Matrix): void {
    this.noteMatrices(matrices);
    this.judgeMatrices();
  }

  /**
   * Matrices look row-major if some have a bottom row and none has a translation. One with both
   * shows that the caller keeps data in that row, and so excuses those that lie at the origin.
   */
  noteMatrices(matrices: Matrix): void {
    if (this.#matricesSettled) return;
    const step = Math.ceil(matrices.length / MATRIX_NUMBERS / SAMPLES) * MATRIX_NUMBERS;
    let isSuspect = false;
    for (let at = 0; at < matrices.length; at += step) {
      if (!hasBottomRow(matrices, at)) continue;
      isSuspect = true;
      if (!isOne(matrices[at + 15])) this.#matricesSettled = true;
    }
    if (!isSuspect) return;
    for (let at = 0; at < matrices.length && !this.#matricesSettled; at += MATRIX_NUMBERS)
      this.#matricesSettled = hasTranslation(matrices, at);
    this.#matricesLookRowMajor = true;
  }

  /** Apart from `noteMatrices`, so that all edits of a frame are judged together. */
  judgeMatrices(): void {
    if (this.#matricesSettled || !this.#matricesLookRowMajor) return;
    this.#matricesSettled = true;
    console.warn(`webgpu-cull: matrices looks row-major; ${TRANSPOSE}.`);
  }
}
