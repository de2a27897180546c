import type { Allocation } from '../../gpu/allocation.js';
import { STORAGE_USAGE, Usage } from '../../gpu/buffers.js';
import { INVALID_EXTENT } from '../../kernels/culler/layout.js';
import { MAX_MAGNITUDE } from '../../packing/validate.js';
import { MATRIX_NUMBERS } from '../../packing/matrices.js';
import { Mirror } from './mirror.js';

/** The pad of docs/guarantee.md. */
const RELATIVE_PAD = 2 ** -18;
const ABSOLUTE_PAD = 2 ** -32;
/** For a translation held as two f32: the GPU pads for its distance from the camera instead. */
const SPLIT_PAD = 2 ** -44;

/** Every id's matrix, and the padded world box that follows from it. */
export class Placements {
  readonly matrices: Mirror;
  /** What narrowing each translation to f32 lost. Made when the first f64 matrix arrives. */
  lows?: Mirror;
  /** The matrices are in the caller's buffer, so every box here is empty. */
  unknown = false;
  readonly #allocation: Allocation;
  readonly #capacity: number;
  readonly #meshBoxes: Float64Array;

  constructor(allocation: Allocation, capacity: number, meshBoxes: Float64Array) {
    this.matrices = new Mirror(
      allocation,
      'matrices',
      capacity,
      MATRIX_NUMBERS,
      STORAGE_USAGE | Usage.VERTEX,
    );
    this.#allocation = allocation;
    this.#capacity = capacity;
    this.#meshBoxes = meshBoxes;
  }

  makePrecise(): void {
    this.lows ??= new Mirror(this.#allocation, 'translation low parts', this.#capacity, 3);
  }

  setAll(source: ArrayLike<number>): void {
    const count = source.length / MATRIX_NUMBERS;
    this.matrices.floats.set(source);
    this.matrices.touchHead(count);
    this.lows?.touchHead(count);
    if (this.lows)
      for (let id = 0; id < count; id++) this.#setLows(this.lows, id, source, id * MATRIX_NUMBERS);
  }

  set(id: number, source: ArrayLike<number>, index: number): void {
    const { floats } = this.matrices;
    const from = index * MATRIX_NUMBERS;
    const to = id * MATRIX_NUMBERS;
    for (let i = 0; i < MATRIX_NUMBERS; i++) floats[to + i] = source[from + i];
    this.matrices.touch(id);
    if (this.lows) this.#setLows(this.lows, id, source, from);
  }

  /** Writes roughly where an instance is, always as finite numbers, for sorting. */
  locate(id: number, mesh: number, point: Float32Array, to: number): void {
    const m = this.matrices.floats;
    const local = this.#meshBoxes;
    for (let axis = 0, at = id * MATRIX_NUMBERS; axis < 3; axis++, at++) {
      const value =
        m[at] * local[mesh * 6] +
        m[at + 4] * local[mesh * 6 + 1] +
        m[at + 8] * local[mesh * 6 + 2] +
        m[at + 12];
      point[to + axis] = Math.abs(value) <= MAX_MAGNITUDE && !this.unknown ? value : 0;
    }
  }

  /** Writes the centre and extents. An invalid instance gets a box that touches everything. */
  worldBox(id: number, mesh: number, box: Float64Array): void {
    const m = this.matrices.floats;
    const local = this.#meshBoxes;
    const lows = this.lows?.floats;
    const at = id * MATRIX_NUMBERS;
    const cx = local[mesh * 6];
    const cy = local[mesh * 6 + 1];
    const cz = local[mesh * 6 + 2];
    const ex = local[mesh * 6 + 3];
    const ey = local[mesh * 6 + 4];
    const ez = local[mesh * 6 + 5];
    if (ex < 0 || this.unknown) {
      box[0] = box[1] = box[2] = 0;
      box[3] = box[4] = box[5] = -1;
      return;
    }

    const bottom =
      Math.abs(m[at + 3]) + Math.abs(m[at + 7]) + Math.abs(m[at + 11]) + Math.abs(m[at + 15]);
    let valid = ex <= MAX_MAGNITUDE && bottom <= MAX_MAGNITUDE;
    for (let axis = 0; axis < 3; axis++) {
      const x = m[at + axis];
      const y = m[at + 4 + axis];
      const z = m[at + 8 + axis];
      const translation = m[at + 12 + axis] + (lows ? lows[id * 3 + axis] : 0);
      const reach = Math.abs(x) * ex + Math.abs(y) * ey + Math.abs(z) * ez;
      const size = Math.abs(x * cx) + Math.abs(y * cy) + Math.abs(z * cz) + reach;
      const pad = size * RELATIVE_PAD + Math.abs(translation) * (lows ? SPLIT_PAD : RELATIVE_PAD);
      box[axis] = x * cx + y * cy + z * cz + translation;
      box[axis + 3] = reach + pad + ABSOLUTE_PAD;
      // A NaN fails these comparisons too.
      valid &&=
        size + Math.abs(translation) <= MAX_MAGNITUDE &&
        Math.abs(x) + Math.abs(y) + Math.abs(z) <= MAX_MAGNITUDE;
    }
    if (!valid) box.fill(0, 0, 3).fill(INVALID_EXTENT, 3);
  }

  #setLows(lows: Mirror, id: number, source: ArrayLike<number>, from: number): void {
    for (let axis = 0; axis < 3; axis++) {
      const value = source[from + 12 + axis];
      lows.floats[id * 3 + axis] = value - Math.fround(value);
    }
    lows.touch(id);
  }
}
