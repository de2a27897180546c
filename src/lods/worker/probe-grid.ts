import { bucketsOf, type Buckets } from './buckets.js';

/** Finds, for each of many triangles, the few points ("probes") that may lie near it. */
export class ProbeGrid {
  readonly #probes: Float32Array;
  readonly #low = [Infinity, Infinity, Infinity];
  readonly #sides: number[];
  readonly #cellsPerUnit: number;
  readonly #buckets: Buckets;

  constructor(probes: Float32Array) {
    this.#probes = probes;
    const count = probes.length / 3;
    const high = [-Infinity, -Infinity, -Infinity];
    for (let at = 0; at < probes.length; at++) {
      this.#low[at % 3] = Math.min(this.#low[at % 3], probes[at]);
      high[at % 3] = Math.max(high[at % 3], probes[at]);
    }
    const sizes = high.map((value, axis) => Math.max(value - this.#low[axis], 0));
    // The finest cubes of which there are no more than probes, also if the points lie flat.
    const [least, middle, most] = sizes.toSorted((a, b) => a - b);
    const edge = Math.max(
      most / count,
      Math.sqrt((most * middle) / count),
      Math.cbrt((most * middle * least) / count),
    );
    this.#cellsPerUnit = edge > 0 ? 1 / edge : 0;
    this.#sides = sizes.map((size) => Math.floor(size * this.#cellsPerUnit) + 1);
    const [width, height, depth] = this.#sides;
    const cells = new Uint32Array(count);
    for (let probe = 0; probe < count; probe++) {
      const x = this.#cell(probes[3 * probe], 0);
      const y = this.#cell(probes[3 * probe + 1], 1);
      const z = this.#cell(probes[3 * probe + 2], 2);
      cells[probe] = x + width * (y + height * z);
    }
    this.#buckets = bucketsOf(cells, width * height * depth);
  }

  /**
   * Visits each pair of a triangle and a probe that is not `settled` and is within `reach` of the triangle's box.
   * It gives up after looking at `budget` probes, as among long triangles that all overlap.
   */
  visit(
    { points, corners }: { points: Float32Array; corners: Uint32Array },
    { reach, settled, budget }: { reach: number; settled: Uint8Array; budget: number },
    onPair: (probe: number, a: number, b: number, c: number) => void,
  ): void {
    const probes = this.#probes;
    const { starts, items } = this.#buckets;
    const [width, height] = this.#sides;
    const low = new Float64Array(3);
    const high = new Float64Array(3);
    let work = 0;
    for (let at = 0; at < corners.length && work < budget; at += 3) {
      const a = corners[at];
      const b = corners[at + 1];
      const c = corners[at + 2];
      for (let axis = 0; axis < 3; axis++) {
        low[axis] =
          Math.min(points[3 * a + axis], points[3 * b + axis], points[3 * c + axis]) - reach;
        high[axis] =
          Math.max(points[3 * a + axis], points[3 * b + axis], points[3 * c + axis]) + reach;
      }
      const firstX = this.#cell(low[0], 0);
      const lastX = this.#cell(high[0], 0);
      const firstY = this.#cell(low[1], 1);
      const lastY = this.#cell(high[1], 1);
      const lastZ = this.#cell(high[2], 2);
      for (let z = this.#cell(low[2], 2); z <= lastZ; z++) {
        for (let y = firstY; y <= lastY; y++) {
          const row = width * (y + height * z);
          const end = starts[row + lastX + 1];
          work += 1 + end - starts[row + firstX];
          for (let item = starts[row + firstX]; item < end; item++) {
            const probe = items[item];
            if (!settled[probe] && isInside(probes, probe, low, high)) onPair(probe, a, b, c);
          }
        }
      }
    }
  }

  #cell(value: number, axis: number): number {
    const cell = Math.floor((value - this.#low[axis]) * this.#cellsPerUnit);
    return cell > 0 ? Math.min(cell, this.#sides[axis] - 1) : 0;
  }
}

function isInside(
  probes: Float32Array,
  probe: number,
  low: Float64Array,
  high: Float64Array,
): boolean {
  for (let axis = 0; axis < 3; axis++) {
    const value = probes[3 * probe + axis];
    if (value < low[axis] || value > high[axis]) return false;
  }
  return true;
}
