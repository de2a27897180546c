// meshoptimizer's error is a mean of distances to planes. It does not see that a thin rod has gone,
// or that a heap has lost all of its small stones, so each level is also measured.

import { distanceToTriangleSq } from './distance.js';
import type { Pieces } from './pieces.js';
import { ProbeGrid } from './probe-grid.js';
import { lookUp } from './triangles.js';
import type { WeldedPart } from './weld.js';

/** Besides one for each piece. */
export const MAX_PROBES = 32_768;
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;
/** Probes that are left unexamined count as strays. */
const WORK_PER_INDEX = 4096;

export interface Reading {
  /** No probe but the strays is further from the level. */
  readonly distance: number;
  /** The points that are out of reach. */
  readonly strays: number[];
}

/** Measures how far the points of a part, or an even sample of them, lie from a level. */
export class Gauge {
  readonly #part: WeldedPart;
  readonly #pointOfProbe: number[] = [];
  readonly #probes: Float32Array;
  readonly #grid: ProbeGrid;

  constructor(part: WeldedPart, pieces: Pieces) {
    this.#part = part;
    const isUsed = this.#pointsIn(lookUp(part.indices, part.pointOf));
    const share = MAX_PROBES / isUsed.length;
    for (let point = 0; point < isUsed.length; point++) {
      // Unlike every nth, multiples of the golden ratio do not fall in step with a grid's rows.
      const isSampled = (point * GOLDEN_RATIO) % 1 < share;
      if (isUsed[point] && (isSampled || pieces.ofPoint[point] === point))
        this.#pointOfProbe.push(point);
    }
    this.#probes = new Float32Array(3 * this.#pointOfProbe.length);
    for (let at = 0; at < this.#probes.length; at++)
      this.#probes[at] = part.points[3 * this.#pointOfProbe[Math.floor(at / 3)] + (at % 3)];
    this.#grid = new ProbeGrid(this.#probes);
  }

  /** Seeks nothing nearer for a probe that is within `enough`, and nothing beyond `reach`. */
  measure(indices: Uint32Array, enough: number, reach: number): Reading {
    const { points, pointOf } = this.#part;
    const probes = this.#probes;
    const pointOfProbe = this.#pointOfProbe;
    const corners = lookUp(indices, pointOf);
    const isKept = this.#pointsIn(corners);
    const settled = new Uint8Array(pointOfProbe.length);
    for (let probe = 0; probe < settled.length; probe++)
      settled[probe] = isKept[pointOfProbe[probe]];
    const distancesSq = new Float64Array(settled.length).fill(Infinity);
    const budget = WORK_PER_INDEX * this.#part.indices.length;
    const search = (within: number): void =>
      this.#grid.visit(
        { points, corners },
        { reach: within, settled, budget },
        (probe, a, b, c) => {
          const distanceSq = distanceToTriangleSq(probes, probe, points, a, b, c);
          if (distanceSq < distancesSq[probe]) distancesSq[probe] = distanceSq;
          if (distanceSq <= enough ** 2) settled[probe] = 1;
        },
      );
    // Nearly all are settled by the narrow search, which is much the cheaper.
    search(enough / 2);
    if (settled.includes(0)) search(reach);

    let distance = enough;
    const strays: number[] = [];
    for (let probe = 0; probe < settled.length; probe++) {
      if (settled[probe]) continue;
      if (distancesSq[probe] > reach ** 2) strays.push(pointOfProbe[probe]);
      else distance = Math.max(distance, Math.sqrt(distancesSq[probe]));
    }
    return { distance, strays };
  }

  #pointsIn(corners: Uint32Array): Uint8Array {
    const marks = new Uint8Array(this.#part.shared.length);
    for (let at = 0; at < corners.length; at++) marks[corners[at]] = 1;
    return marks;
  }
}
