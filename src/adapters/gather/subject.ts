import { aabb, type Aabb, CullError, type Mat4, vec3 } from '../../index.js';
import { flatAxisOf, isLayered } from '../core/layering.js';
import { distanceFromOrigin, originNear, RENDERING_ERROR } from '../core/lens.js';
import { changesPicture, type MeshOptions, styleOf, warnOfMesh } from '../core/settings.js';
import { haveSameParts, isSamePart, type Levels, shapeOf } from '../core/shapes.js';
import { type Depots, layoutOf, mostInstances } from './depot.js';
import type { Call, Engine, Instancing, Shape } from './engine.js';
import { Feed } from './feed.js';
import { type Copy, CHUNK_BYTES } from './vertex-copier.js';
import type { Writes } from './writes.js';

/** The culler keeps whatever has these. */
const UNKNOWN_BOUNDS = {
  min: { x: -Infinity, y: -Infinity, z: -Infinity },
  max: { x: Infinity, y: Infinity, z: Infinity },
};

export interface Surroundings<Mesh, Options extends MeshOptions> {
  readonly engine: Engine<Mesh, Options>;
  readonly depots: Depots;
  readonly writes: Writes;
}

const isSameBox = (a: Aabb, b: Aabb): boolean =>
  vec3.equals(a.min, b.min) && vec3.equals(a.max, b.max);

const greatestScaleOf = (m: Mat4): number =>
  Math.max(...[0, 4, 8].map((at) => Math.hypot(m[at], m[at + 1], m[at + 2])));

/** How many instances have a matrix. Nothing if the engine draws more than its buffers hold. */
function lengthOf({ streams, count }: Instancing): number | undefined {
  const lengths = streams.map(({ buffer, stride }) => Math.floor(buffer.size / stride));
  const fits = streams.every(
    ({ stride }, at) =>
      lengths[at] >= count && Math.min(lengths[at], lengths[0]) * stride >= CHUNK_BYTES,
  );
  return fits && Number.isInteger(count) ? lengths[0] : undefined;
}

/** A mesh of the user's whose instances are culled. Wherever it cannot be, the engine draws it as ever. */
export class Subject<Mesh, Options extends MeshOptions> {
  readonly mesh: Mesh;
  options: Options;
  feed?: Feed;
  hasFailed = false;
  /** Whether its crowd matched it when it was last followed. */
  isReady = false;
  /** It is new, or could not be followed, as that would have moved draws that were recorded. */
  isWaiting = true;
  /** The last frames in which a camera drew it from a list, and as it stood. */
  culledIn = 0;
  leftIn = 0;
  /** In the world. */
  margin = 0;
  readonly #around: Surroundings<Mesh, Options>;
  #built?: { options: Options; levels: Levels; bounds: Aabb; shape: Shape };
  #layering?: { key: unknown[]; isLayered: boolean };
  #hasWarned = false;

  constructor(mesh: Mesh, options: Options, around: Surroundings<Mesh, Options>) {
    this.mesh = mesh;
    this.options = options;
    this.#around = around;
  }

  get isCulled(): boolean {
    return this.isReady && this.culledIn >= this.leftIn;
  }

  /** Those of its lists, which cannot change between the draws of one submit. */
  get builtOptions(): Options {
    return this.#built!.options;
  }

  /** Without `mayEdit`, nothing is done that moves a draw. */
  follow(instancing: Instancing | undefined, mayEdit: boolean): void {
    this.isReady = this.isWaiting = false;
    if (this.hasFailed) return;
    this.attempt(() => {
      this.isReady = instancing !== undefined && this.#followShape(instancing, mayEdit);
      if (!this.isReady) return;
      const [{ margin }, { parent }] = [this.options, instancing!];
      const scaled = margin ? margin * Math.max(greatestScaleOf(parent), 1) || 0 : 0;
      this.margin = scaled + RENDERING_ERROR * distanceFromOrigin(parent);
      this.feed!.follow(instancing!);
    });
  }

  /** Whether its list can stand for this draw, with the picture that the engine makes or the options ask for. */
  suits({ pass, instancing, partIndex, part, traits }: Call): boolean {
    if (!this.isReady || !this.feed!.matches(instancing)) return false;
    const own = this.#built!.shape.parts[partIndex];
    if (!own || !isSamePart(own, part)) return false;
    if (traits.readsIndex) return this.#refuse("its shader reads the instance's index");
    if (traits.movesVertices && this.options.margin === undefined)
      return this.#refuse('its shader may move vertices; give it a margin');
    return traits.isOrderFree || pass.shadow !== undefined || changesPicture(this.options);
  }

  /** Takes on what has been written since it was followed. A cull must follow at once. */
  flush(copies: Copy[]): void {
    const [{ crowd, depot }, built] = [this.feed!, this.#built!];
    const bounds = this.#boundsOf(built.shape, built.options) ?? UNKNOWN_BOUNDS;
    if (!isSameBox(bounds, built.bounds))
      depot.pool.culler.updateMesh(crowd.meshIds[0], { bounds: (built.bounds = bounds) });
    this.feed!.flush(copies);
  }

  /** What the culler refuses must not stop the engine's frame. The mesh is then left to the engine for good. */
  attempt<Result>(run: () => Result): Result | undefined {
    try {
      return run();
    } catch (error) {
      this.giveUp(error);
      return undefined;
    }
  }

  giveUp(error: unknown): void {
    if (!(error instanceof CullError)) throw error;
    [this.hasFailed, this.isReady] = [true, false];
    this.#warn(error.message);
  }

  /** Call it when no draw is recorded. */
  release(): void {
    this.feed?.destroy();
    this.feed = this.#built = undefined;
    this.isReady = false;
  }

  #followShape(instancing: Instancing, mayEdit: boolean): boolean {
    const [{ engine, depots, writes }, { options }] = [this.#around, this];
    const [length, shape] = [lengthOf(instancing), engine.shapeOf(this.mesh, options)];
    if (!length) return this.#refuse('its buffers hold fewer instances than it draws');
    if (!shape) return this.#refuse('one of its LODs no longer matches it');
    const bounds = this.#boundsOf(shape, options);
    if (!bounds)
      return this.#refuse('its bounds are not known; if its vertices move, give it a margin');
    if (!options.enabled && !changesPicture(options) && this.#isLayered(instancing, bounds))
      return false;

    const levels = shape.levels.map(({ parts }) => parts);
    const built = this.#built;
    const fits = built && this.feed!.depot.holds(instancing) && this.feed!.crowd.length === length;
    if (fits && built.options === options && haveSameParts(levels, built.levels)) {
      built.shape = shape;
      return true;
    }
    this.isWaiting = !mayEdit;
    if (!mayEdit) return false;

    const layout = layoutOf(instancing, levels.length, styleOf(options));
    const culled = shapeOf(bounds, levels, options);
    if (fits && this.feed!.depot.key === JSON.stringify(layout))
      this.feed!.crowd.setShape(0, culled);
    else {
      this.release();
      const most = mostInstances(engine.device, layout);
      if (length > most)
        throw new CullError(
          'limit-exceeded',
          `it has room for ${length} instances, and this device allows ${most}`,
        );
      const depot = depots.withRoom(layout, length, originNear(instancing.parent));
      this.feed = new Feed(depot, depot.add(length, instancing.parent, culled), writes);
    }
    this.#built = { options, levels, bounds, shape };
    return true;
  }

  #boundsOf({ levels, padding }: Shape, { margin }: Options): Aabb | undefined {
    let bounds: Aabb | undefined;
    for (const level of levels) {
      // With a margin, the user has vouched for the bounds.
      const own =
        this.#around.writes.boundsOf(level) ?? (margin === undefined ? undefined : level.stated());
      if (!own) return undefined;
      bounds = bounds ? aabb.union(bounds, own) : own;
    }
    const reach = padding + (margin ?? 0);
    return reach > 0 ? aabb.inflate(bounds!, reach) : bounds;
  }

  #isLayered({ streams: [{ buffer, stride }], count }: Instancing, bounds: Aabb): boolean {
    if (flatAxisOf(bounds) < 0) return false;
    const key = [buffer, count, this.feed?.revision];
    if (!this.#layering?.key.every((part, at) => part === key[at])) {
      const matrices = this.#around.engine.matricesOf(this.mesh) ?? [];
      this.#layering = { key, isLayered: isLayered(bounds, matrices, count, stride / 4) };
    }
    return this.#layering.isLayered;
  }

  /** Only options that come to nothing are worth a warning. */
  #refuse(reason: string): false {
    if (changesPicture(this.options)) this.#warn(`${reason}, or its options have no effect`);
    return false;
  }

  #warn(reason: string): void {
    if (!this.#hasWarned) warnOfMesh(this.#around.engine.nameOf(this.mesh), reason);
    this.#hasWarned = true;
  }
}
