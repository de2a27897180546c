/** What `IdRuns` reads of the instances. */
interface Instances {
  readonly idEnd: number;
  readonly counts: Uint32Array;
  readonly meshOf: Uint16Array;
  has(id: number): boolean;
}

/** For each mesh, its first id and one more than its last. No two overlap. */
export type RunTable = Uint32Array<ArrayBuffer>;

/** No id is as high. */
const ID_LIMIT = 2 ** 25;

function areDisjoint(spans: Uint32Array): boolean {
  const keys = new Float64Array(spans.length / 2);
  for (let mesh = 0; mesh < keys.length; mesh++)
    keys[mesh] = spans[2 * mesh] * ID_LIMIT + spans[2 * mesh + 1];
  keys.sort();
  return keys.every((key, at) => at === 0 || keys[at - 1] % ID_LIMIT <= key / ID_LIMIT);
}

/** Finds out whether each mesh is a run of ids. It costs nothing until it is asked. */
export class IdRuns {
  readonly #instances: Instances;
  /** As a `RunTable`, but they may overlap, and may be wider than their ids. */
  #spans?: Uint32Array;
  #table?: RunTable;
  #isStale = true;

  constructor(instances: Instances) {
    this.#instances = instances;
  }

  /** Nothing if the ids of one mesh lie between those of another. It is another array after each change. */
  table(): RunTable | undefined {
    if (!this.#isStale) return this.#table;
    const spans = this.#spans ?? this.#spanAll();
    this.#narrow(spans);
    this.#table = areDisjoint(spans) ? spans.slice() : undefined;
    this.#isStale = false;
    return this.#table;
  }

  /** Any id may have changed. */
  forget(): void {
    this.#spans = undefined;
    this.#isStale = true;
  }

  /** These ids are new, or have another mesh. */
  noteAssigned(ids: Uint32Array): void {
    const spans = this.#spans;
    if (!spans) return;
    for (const id of ids) this.#widen(spans, id);
    this.noteRemoval();
  }

  /** Runs stay runs when they lose ids, but what overlapped may do so no longer. */
  noteRemoval(): void {
    this.#isStale ||= !this.#table;
  }

  #spanAll(): Uint32Array {
    const instances = this.#instances;
    const spans = new Uint32Array(2 * instances.counts.length);
    for (let id = 0; id < instances.idEnd; id++) if (instances.has(id)) this.#widen(spans, id);
    this.#spans = spans;
    return spans;
  }

  #widen(spans: Uint32Array, id: number): void {
    const at = 2 * this.#instances.meshOf[id];
    if (id >= spans[at] && id < spans[at + 1]) return;
    spans[at] = spans[at + 1] === 0 ? id : Math.min(spans[at], id);
    spans[at + 1] = Math.max(spans[at + 1], id + 1);
    this.#isStale = true;
  }

  #narrow(spans: Uint32Array): void {
    const instances = this.#instances;
    const isOf = (id: number, mesh: number): boolean =>
      instances.has(id) && instances.meshOf[id] === mesh;
    instances.counts.forEach((count, mesh) => {
      if (count === 0) return void spans.fill(0, 2 * mesh, 2 * mesh + 2);
      while (!isOf(spans[2 * mesh], mesh)) spans[2 * mesh]++;
      while (!isOf(spans[2 * mesh + 1] - 1, mesh)) spans[2 * mesh + 1]--;
    });
  }
}
