// Input that is accepted, but is nearly always a mistake that leaves nothing to be seen.

import { MATRIX_NUMBERS } from './matrices.js';

/** Matrices that are looked at in each call. All of them are, only if those look row-major. */
const SAMPLES = 8;
const TOLERANCE = 1e-4;
const TRANSPOSE = 'pass column-major matrices, with the translation in elements 12 to 14';

type Matrix = ArrayLike<number>;

const hasTranslation = (m: Matrix, at: number): boolean =>
  !!(m[at + 12] || m[at + 13] || m[at + 14]);
const hasBottomRow = (m: Matrix, at: number): boolean =>
  Math.abs(m[at + 3]) + Math.abs(m[at + 7]) + Math.abs(m[at + 11]) > TOLERANCE;
const isOne = (value: number): boolean => Math.abs(value - 1) <= TOLERANCE;

/** Warns of row-major instances, once for a culler or a service. */
export class MisuseChecks {
  #matricesSettled = false;
  #suspects = 0;
  #isPlaced = false;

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
