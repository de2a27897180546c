import type { MeshoptSimplifier, SimplifierFlags } from 'meshoptimizer/simplifier';
import { findBorders } from './borders.js';
import { Gauge, MAX_PROBES, type Reading } from './gauge.js';
import { findPieces, type Pieces } from './pieces.js';
import { concat, filterTriangles } from './triangles.js';
import type { WeldedPart } from './weld.js';

export type Simplifier = typeof MeshoptSimplifier;

/** meshoptimizer's flags for a vertex: it stays, or it moves only along its seam. */
const LOCK = 1;
const PROTECT = 2;
/** Without `Permissive`, every corner of a hard edge would stay at any distance. */
const FLAGS: SimplifierFlags[] = ['ErrorAbsolute', 'ErrorClamped', 'Permissive', 'Sparse'];
/** No point is further from a level than this many times its error, which is a mean. */
const SLACK = 2;
/** A level with more of the last one's indices is not worth measuring. */
const MAX_SHARE = 0.95;
/** More are too slow to simplify again and again. */
const MANY_INDICES = 150_000;
/** A level within less serves only at over 2,048 pixels, so little is lost if a sample misleads. */
const FINE_LIMIT = 1 / 2048;
const SAMPLE_INDICES = 49_152;
/** What welding may have moved. It also keeps thresholds finite. */
const LEAST_ERROR = 2 ** -19;

export interface PartLevel {
  readonly indices: Uint32Array;
  readonly error: number;
}

/** Simplifies one part within larger and larger errors. */
export class Part {
  readonly #simplifier: Simplifier;
  readonly #welded: WeldedPart;
  readonly #weights: number[];
  readonly #borders: Uint8Array;
  readonly #pieces: Pieces;
  readonly #gauge: Gauge;
  readonly #levels: PartLevel[];
  /** Of each piece that has vanished, its last triangles. */
  #vanished: Uint32Array = new Uint32Array(0);

  constructor(simplifier: Simplifier, welded: WeldedPart, weights: number[]) {
    this.#simplifier = simplifier;
    this.#welded = welded;
    this.#weights = weights;
    this.#borders = findBorders(welded);
    this.#pieces = findPieces(welded, this.#borders);
    this.#gauge = new Gauge(welded, this.#pieces);
    this.#levels = [{ indices: welded.indices, error: LEAST_ERROR }];
  }

  /** A level with an error of about `limit` or less. Gives the last again if it finds none with fewer triangles. */
  coarsen(limit: number): PartLevel {
    const last = this.#levels.at(-1)!;
    const isAllBorder = !this.#borders.includes(0);
    const level = !isAllBorder && last.error < limit && this.#find(last, limit);
    if (!level) return last;
    const isPresent = new Uint8Array(this.#pieces.radii.length);
    for (const vertex of level.indices) isPresent[this.#pieceOf(vertex)] = 1;
    const known = concat([this.#vanished, last.indices]);
    this.#vanished = filterTriangles(known, (a) => !isPresent[this.#pieceOf(a)]);
    this.#levels.push(level);
    return level;
  }

  /** Where a level strays from the part, it pins the points, and failing that restores their pieces. */
  #find(last: PartLevel, limit: number): PartLevel | undefined {
    if (this.#isTooRough(last, limit)) return undefined;
    const { ofPoint, radii } = this.#pieces;
    // A large part had rather state a larger error than start again.
    const reach = SLACK * limit * (last.indices.length > MANY_INDICES ? 3 : 1.5);
    const measure = ({ indices, error }: PartLevel): Reading | undefined =>
      indices.length < MAX_SHARE * last.indices.length
        ? this.#gauge.measure(indices, SLACK * error, reach)
        : undefined;

    let level = this.#simplify(limit, []);
    let reading = measure(level);
    // As in gravel: putting it all back would take long, and save nothing.
    if (reading && reading.strays.length > MAX_PROBES) return undefined;
    if (reading?.strays.some((point) => radii[ofPoint[point]] > limit)) {
      level = this.#simplify(limit, reading.strays);
      reading = measure(level);
    }
    if (reading?.strays.length) {
      level = this.#restore(level, last, reading.strays);
      reading = measure(level);
    }
    if (reading?.strays.length !== 0) return undefined;
    return { indices: level.indices, error: reading.distance / SLACK };
  }

  #simplify(limit: number, pins: readonly number[]): PartLevel {
    const base = this.#baseFor(limit);
    // meshoptimizer's `Prune` would also take pieces whose borders must stay.
    let pruned = 0;
    const largePieces = filterTriangles(base.indices, (a) => {
      const radius = this.#pieces.radii[this.#pieceOf(a)];
      if (radius <= limit) pruned = Math.max(pruned, radius);
      return radius > limit;
    });
    if (largePieces.length === 0)
      return { indices: largePieces, error: Math.max(base.error, pruned) };
    // Errors are roots of mean squares, and add up as such.
    const [indices, added] = this.#collapse(
      largePieces,
      Math.sqrt(limit ** 2 - base.error ** 2),
      pins,
    );
    return { indices, error: Math.max(Math.hypot(base.error, added), pruned) };
  }

  /** Under a limit that allows few collapses, meshoptimizer takes seconds to save little. A sample tells sooner. */
  #isTooRough({ indices }: PartLevel, limit: number): boolean {
    if (limit >= FINE_LIMIT || indices.length <= MANY_INDICES) return false;
    const middle = 3 * Math.floor(indices.length / 6);
    const [kept] = this.#collapse(indices.subarray(middle, middle + SAMPLE_INDICES), limit, []);
    return kept.length > SAMPLE_INDICES / 2;
  }

  #collapse(indices: Uint32Array, limit: number, pins: readonly number[]): [Uint32Array, number] {
    const { positions, channels, pointOf } = this.#welded;
    const channelCount = channels.length / pointOf.length;
    return this.#simplifier.simplifyWithAttributes(
      indices,
      positions,
      3,
      channels,
      channelCount,
      this.#weights,
      this.#locks(pins),
      0,
      limit,
      FLAGS,
    );
  }

  /** The level to start from. A coarser one is quicker, but has spent more of the limit. */
  #baseFor(limit: number): PartLevel {
    const levels = this.#levels;
    return levels.findLast(({ error }, at) => {
      if (at === 0 || error <= limit / 4) return true;
      return error < limit && levels[at - 1].indices.length > MANY_INDICES;
    })!;
  }

  #locks(pins: readonly number[]): Uint8Array {
    const { pointOf, seams } = this.#welded;
    const stays = this.#borders.slice();
    for (const point of pins) stays[point] = 1;
    const locks = new Uint8Array(pointOf.length);
    for (let vertex = 0; vertex < pointOf.length; vertex++)
      locks[vertex] = LOCK * stays[pointOf[vertex]] + PROTECT * seams[pointOf[vertex]];
    return locks;
  }

  #restore(level: PartLevel, last: PartLevel, strays: readonly number[]): PartLevel {
    const isRestored = new Uint8Array(this.#pieces.radii.length);
    for (const point of strays) isRestored[this.#pieces.ofPoint[point]] = 1;
    const known = concat([this.#vanished, last.indices]);
    const indices = concat([
      filterTriangles(level.indices, (a) => isRestored[this.#pieceOf(a)] === 0),
      filterTriangles(known, (a) => isRestored[this.#pieceOf(a)] === 1),
    ]);
    return { indices, error: Math.max(level.error, last.error) };
  }

  #pieceOf(vertex: number): number {
    return this.#pieces.ofPoint[this.#welded.pointOf[vertex]];
  }
}
