import { changesPicture, type MeshOptions } from '../core/settings.js';
import { type Depot, Depots } from './depot.js';
import type { Engine } from './engine.js';
import { Subject, type Surroundings } from './subject.js';
import type { Writes } from './writes.js';

/** This often, in frames, the meshes that have left the scene give up their memory. */
const SWEEP_FRAMES = 300;
const NO_OPTIONS = {};

export interface Settings<Mesh, Options> {
  readonly minInstances: number;
  readonly occlusion: boolean;
  readonly configured: WeakMap<Mesh & object, Options>;
}

/** The subjects that have a crowd, by its depot. */
export function byDepot<Of extends { feed?: { depot: Depot } }>(
  subjects: Iterable<Of>,
): Map<Depot, Of[]> {
  const groups = new Map<Depot, Of[]>();
  for (const subject of subjects) {
    const depot = subject.feed?.depot;
    if (depot && !groups.get(depot)?.push(subject)) groups.set(depot, [subject]);
  }
  return groups;
}

/** The meshes of a scene that are worth culling. */
export class Subjects<Mesh extends object, Options extends MeshOptions> {
  readonly #around: Surroundings<Mesh, Options>;
  readonly #settings: Settings<Mesh, Options>;
  readonly #byMesh = new Map<Mesh, Subject<Mesh, Options>>();

  constructor(engine: Engine<Mesh, Options>, writes: Writes, settings: Settings<Mesh, Options>) {
    this.#around = { engine, writes, depots: new Depots(engine.device) };
    this.#settings = settings;
  }

  find(mesh: Mesh): Subject<Mesh, Options> | undefined {
    return this.#byMesh.get(mesh);
  }

  /** Nothing if a mesh with this many instances is left to the engine. */
  meet(mesh: Mesh, count: number): Subject<Mesh, Options> | undefined {
    const options = this.#settings.configured.get(mesh) ?? (NO_OPTIONS as Options);
    const isWanted =
      options.enabled ?? (count >= this.#settings.minInstances || changesPicture(options));
    let subject = this.#byMesh.get(mesh);
    if (!isWanted) {
      if (subject) subject.isReady = false;
      return undefined;
    }
    if (!subject) this.#byMesh.set(mesh, (subject = new Subject(mesh, options, this.#around)));
    subject.isWaiting ||= subject.options !== options;
    subject.options = options;
    return subject;
  }

  /** Those that are in the scene now. */
  scan(): Subject<Mesh, Options>[] {
    const found = new Set<Subject<Mesh, Options>>();
    this.#around.engine.eachMesh((mesh, count) => {
      const subject = this.meet(mesh, count);
      if (subject) found.add(subject);
    });
    return [...found];
  }

  /** Call it between frames. */
  tidy(frame: number): void {
    const present = frame % SWEEP_FRAMES === 0 ? new Set(this.scan()) : undefined;
    for (const [mesh, subject] of this.#byMesh) {
      const isGone = present?.has(subject) === false || this.#around.engine.isDisposed(mesh);
      if (isGone) this.#byMesh.delete(mesh);
      if (isGone || subject.hasFailed) subject.release();
    }
    this.#around.depots.tidy();
  }

  destroy(): void {
    this.#byMesh.clear();
    this.#around.depots.destroy();
  }
}
