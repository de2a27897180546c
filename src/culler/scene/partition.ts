import { alignUp } from '../../gpu/buffers.js';
import { resized } from './typed-arrays.js';

/** A part that has to move gets this much more than it needs. */
const GROWTH = 1.5;
/** Bounds the search for a free run. Any more wait until all is shared out again. */
const MAX_FREE_RUNS = 64;

interface Run {
  first: number;
  end: number;
}

/**
 * Shares a fixed length among the meshes, each a part in one piece. A part that is outgrown moves
 * to the free tail, so that all are shared out again only after growth in proportion to the whole.
 */
export class Partition {
  total: number;
  /** A first and an end for each mesh. */
  bounds: Uint32Array;
  /** Rises whenever a part changes. */
  version = 0;
  readonly #step: number;
  readonly #least: number;
  #tail = 0;
  /** What removed meshes have left. */
  #free: Run[] = [];

  /** Parts are multiples of `step`, and no shorter than `least`. */
  constructor(meshCount: number, total: number, step: number, least: number) {
    this.total = total;
    this.bounds = new Uint32Array(meshCount * 2);
    this.#step = step;
    this.#least = least;
    this.share(new Uint32Array(meshCount), { keepTail: false });
    this.version = 0;
  }

  /** Leaves the parts where they are, and gives new meshes none. After shrinking, share again. */
  resize(meshCount: number, total: number): void {
    this.bounds = resized(this.bounds, meshCount * 2);
    this.total = total;
    this.version++;
  }

  firstOf(mesh: number): number {
    return this.bounds[mesh * 2];
  }

  lengthOf(mesh: number): number {
    return this.bounds[mesh * 2 + 1] - this.bounds[mesh * 2];
  }

  /**
   * Makes each part hold its need, given the meshes that may have outgrown theirs. Returns those
   * whose parts changed, or 'all'. The needs must fit the total.
   */
  fit(needs: Uint32Array, grown: Iterable<number>): number[] | 'all' {
    const changed: number[] = [];
    for (const mesh of grown) {
      if (needs[mesh] <= this.lengthOf(mesh)) continue;
      if (this.lengthOf(mesh) === 0 && this.#takeFree(mesh, alignUp(needs[mesh], this.#step))) {
        changed.push(mesh);
        continue;
      }
      const isLast = this.bounds[mesh * 2 + 1] === this.#tail;
      const first = isLast ? this.firstOf(mesh) : this.#tail;
      if (first + needs[mesh] > this.total) {
        this.share(needs, { keepTail: true });
        return 'all';
      }
      // A mesh that comes with its instances seldom gets more.
      const growth = this.lengthOf(mesh) === 0 ? 1 : GROWTH;
      this.#tail = Math.min(first + alignUp(needs[mesh] * growth, this.#step), this.total);
      this.bounds.set([first, this.#tail], mesh * 2);
      changed.push(mesh);
    }
    if (changed.length > 0) this.version++;
    return changed;
  }

  /** Takes back a removed mesh's part, joined to its free neighbours. */
  release(mesh: number): void {
    const run = { first: this.firstOf(mesh), end: this.bounds[mesh * 2 + 1] };
    if (run.first === run.end) return;
    const apart = this.#free.filter(({ first, end }) => {
      if (end === run.first) run.first = first;
      else if (first === run.end) run.end = end;
      else return true;
      return false;
    });
    if (run.end === this.#tail) this.#tail = run.first;
    else apart.push(run);
    this.#free = apart.slice(-MAX_FREE_RUNS);
    this.bounds.fill(0, mesh * 2, mesh * 2 + 2);
    this.version++;
  }

  #takeFree(mesh: number, length: number): boolean {
    const run = this.#free.find(({ first, end }) => end - first >= length);
    if (!run) return false;
    this.bounds[mesh * 2] = run.first;
    run.first += length;
    this.bounds[mesh * 2 + 1] = run.first;
    if (run.first === run.end) this.#free.splice(this.#free.indexOf(run), 1);
    return true;
  }

  /** Half of what is given out goes to all meshes alike, and half to the large, which grow fastest. */
  share(counts: Uint32Array, { keepTail }: { keepTail: boolean }): void {
    const step = this.#step;
    const needs = counts.map((count) => Math.max(alignUp(count, step), this.#least));
    const needed = needs.reduce((sum, need) => sum + need, 0);
    const spareSteps = (this.total - needed) / step / (keepTail ? 2 : 1);
    this.#tail = 0;
    this.#free = [];
    needs.forEach((need, mesh) => {
      const bySize = needed > 0 ? (need * needs.length) / needed : 1;
      const steps = Math.floor((spareSteps * (1 + bySize)) / (2 * needs.length));
      this.bounds[mesh * 2] = this.#tail;
      this.#tail += need + steps * step;
      this.bounds[mesh * 2 + 1] = this.#tail;
    });
    this.version++;
  }
}
