import type { Draw, Mesh } from '../../index.js';
import {
  areSameBounds,
  type Bounds,
  cullerBoxOf,
  INFINITE_BOUNDS,
  isOnGpu,
  isSameBox,
} from './bounds.js';
import type { DrawCall, Engine, EngineTypes, MeshSource, MeshState } from './engine.js';
import type { GeneratedLods } from './generated-lods.js';
import type { Placement } from './instance-store.js';
import type { InstanceStores } from './instance-stores.js';
import { greatestScaleOf, manhattanLength, RENDERING_ERROR, translationOf } from './matrices.js';
import { MissingMember } from './member-table.js';
import { changesPicture, type MeshOptions } from './options.js';
import {
  COMPILING,
  failureOf,
  lacksMemory,
  type Refusal,
  UNFOLLOWED_DRAW,
  UNKNOWN_BOUNDS,
} from './refusals.js';
import { drawRefusal, meshRefusal } from './rules.js';
import { areAlike, boundsOf, cullerMeshOf, hasSameParts, isEmptyPart } from './shapes.js';
import type { CachedView } from './view-cache.js';
import { storeKeyOf, viewKeyOf } from './view-key.js';

/** Each time that a mesh has found no memory, it waits for this much more. */
const CAUTION = 1.5;
/** Each costs frames, and so many in spite of the probes must have another cause. */
const MOST_SHORTAGES = 6;

/** A mesh that the rules allow to be culled, with the bounds of each of its shapes. */
export interface Snapshot<Types extends EngineTypes> {
  readonly options: MeshOptions<Types['lod']>;
  readonly state: MeshState;
  readonly bounds: Bounds[];
}

/** What the culler has of a mesh. Its options cannot change between the draws of one submit. */
interface Built<Types extends EngineTypes> extends Snapshot<Types> {
  readonly placement: Placement;
  state: MeshState;
}

const meshOf = <Types extends EngineTypes>(
  { state, bounds, options }: Snapshot<Types>,
  at: number,
): Mesh => cullerMeshOf(state.shapes[at], cullerBoxOf(bounds[at]), options);

/** One of the engine's meshes, in a culler. Wherever it cannot be culled, the engine draws it as ever. */
export class MeshProxy<Types extends EngineTypes> {
  readonly mesh: Types['mesh'];
  readonly source: MeshSource<Types>;
  /** Whether its range matched it when it was last synced. */
  isReady = false;
  /** It is new, or could not be synced, as that would have moved draws that were recorded. */
  isPending = true;
  hasFailed = false;
  /** The memory that it waits for, if that is why it has failed. */
  lackedBytes = 0;
  /** How many submissions that are still open have drawn it. */
  openSubmissions = 0;
  readonly #engine: Engine<Types>;
  #built?: Built<Types>;
  #refusal?: Refusal;
  #hasWarned = false;
  #wantedBytes = 0;
  #shortages = 0;
  /** The last frames in which a camera drew it from a view, and as it stood. */
  #culledIn = 0;
  #leftIn = 0;

  constructor(mesh: Types['mesh'], engine: Engine<Types>, generated: GeneratedLods) {
    this.mesh = mesh;
    this.source = engine.createSource(mesh, generated);
    this.#engine = engine;
  }

  get isCulled(): boolean {
    return this.isReady && this.#culledIn >= this.#leftIn;
  }

  /** Why it is not culled, if it is not. */
  get refusal(): Refusal {
    return this.#refusal ?? UNFOLLOWED_DRAW;
  }

  get placement(): Placement | undefined {
    return this.#built?.placement;
  }

  /** For each of its shapes. */
  get bounds(): readonly Bounds[] {
    return this.#built!.bounds;
  }

  /** Those that its draws follow. */
  get options(): MeshOptions<Types['lod']> {
    return this.#built!.options;
  }

  /** How far, in the world, the engine may draw outside what the culler knows. */
  get margin(): number {
    const { options, state } = this.#built!;
    const scale = options.margin ? Math.max(greatestScaleOf(state.parent), 1) || 0 : 0;
    const rounding = RENDERING_ERROR * manhattanLength(translationOf(state.parent));
    return (options.margin ?? 0) * scale + rounding;
  }

  /** The first half of a sync, which changes nothing in the culler. */
  read(
    options: MeshOptions<Types['lod']>,
    frame: number,
    call?: Types['call'],
  ): Snapshot<Types> | undefined {
    this.isReady = false;
    this.isPending = false;
    const failure = this.placement?.store.failure;
    if (failure) this.giveUp(failure);
    if (this.hasFailed) return undefined;
    try {
      return this.#snapshot(options, frame, call);
    } catch (error) {
      this.giveUp(error);
      return undefined;
    }
  }

  /** The second half. Without `stores`, nothing is done that moves a draw. */
  apply(snapshot: Snapshot<Types>, stores?: InstanceStores, upcoming?: number): void {
    const before = this.#built?.state;
    const builtBefore = this.#built;
    try {
      if (this.#isBuiltFor(snapshot)) this.#built!.state = snapshot.state;
      else if (stores && !stores.loading) this.#build(snapshot, stores, upcoming);
      else {
        if (stores) this.#refusal = COMPILING;
        this.isPending = true;
        return;
      }
      snapshot.state.follow(this.#built!.placement);
      if (snapshot.state !== before || this.#built !== builtBefore)
        this.placement!.store.pipelines.noteChange();
      this.isReady = true;
    } catch (error) {
      this.giveUp(error);
    }
  }

  /** Whether culling keeps the picture of this draw, or makes the one that the options ask for. */
  allows({ traits }: DrawCall): boolean {
    const { options, placement } = this.#built!;
    const refusal = drawRefusal(traits, options);
    if (refusal) return this.#refuse(refusal, options) ?? false;
    const isCompiled = placement.store.pipelines.areReady('frames');
    if (!isCompiled) this.#refusal = COMPILING;
    return isCompiled;
  }

  noteDraw(frame: number, isCulled: boolean): void {
    if (isCulled) this.#culledIn = frame;
    else this.#leftIn = frame;
    if (this.#leftIn < frame) this.#refusal = undefined;
  }

  /** Those of a view that stand for one part, in the order to make them. */
  drawsIn(view: CachedView, phase: 'early' | 'late', part: number, onlyLod?: number): Draw[] {
    const { state, options, placement } = this.#built!;
    const byMesh = view.draws(phase);
    const draws: Draw[] = [];
    const generated: Draw[] = [];
    for (let shape = 0; shape < state.shapes.length; shape++) {
      const levels = state.shapes[shape];
      const byLod = byMesh[placement.range.meshIds[shape]];
      for (let lod = 0; lod < levels.length; lod++) {
        const { parts, indices } = levels[lod];
        if (isEmptyPart(parts[part])) continue;
        if (indices) generated.push({ ...byLod[lod][part], indices });
        else if (lod === (onlyLod ?? lod)) draws.push(byLod[lod][part]);
      }
    }
    // Those with indices of their own come last, as the others need the engine's.
    for (const draw of generated) draws.push(draw);
    // Coarser LODs are farther away.
    return options.sort ? draws.reverse() : draws;
  }

  /** Takes on what has been written since it was synced. A cull must follow at once. */
  flush(encoder: GPUCommandEncoder): void {
    try {
      this.#followBounds();
      this.source.flush(encoder);
    } catch (error) {
      this.giveUp(error);
    }
  }

  /** No error of ours may stop the engine's frame. The engine draws the mesh until there is memory, or else for good. */
  giveUp(error: unknown): void {
    if (error instanceof MissingMember) throw error;
    this.isReady = false;
    if (this.hasFailed) return;
    this.hasFailed = true;
    this.#refusal = failureOf(error as Error);
    if (lacksMemory(error) && this.#shortages < MOST_SHORTAGES) {
      const store = this.placement?.store;
      const sharedBytes = store ? store.pyramidBytes / store.ranges.length : 0;
      this.lackedBytes = (this.#wantedBytes + sharedBytes) * CAUTION ** this.#shortages;
      this.#shortages++;
    }
    this.#warn((error as Error).message);
  }

  retry(): void {
    this.hasFailed = false;
    this.lackedBytes = 0;
    this.isPending = true;
  }

  /** Call it when no draw is recorded. */
  release(): void {
    const { placement } = this;
    this.#built = undefined;
    this.isReady = false;
    if (!placement) return;
    this.source.release();
    placement.store.remove(placement.range);
  }

  destroy(): void {
    this.release();
    this.source.destroy?.();
  }

  #snapshot(
    options: MeshOptions<Types['lod']>,
    frame: number,
    call?: Types['call'],
  ): Snapshot<Types> | undefined {
    const state = this.source.read(options, frame, call);
    if ('reason' in state) return this.#refuse(state, options);
    const refusal = meshRefusal(state, options);
    if (refusal) return this.#refuse(refusal, options);
    const snapshot = this.#isUnchanged(state, options)
      ? this.#built!
      : this.#measure(state, options);
    return snapshot ?? this.#refuse(UNKNOWN_BOUNDS, options);
  }

  #followBounds(): void {
    const { state, options, bounds, placement } = this.#built!;
    const { store, range } = placement;
    state.shapes.forEach((shape, at) => {
      const now = boundsOf(shape, state.padding, options) ?? INFINITE_BOUNDS;
      if (areSameBounds(now, bounds[at])) return;
      const box = cullerBoxOf(now);
      if (!isSameBox(box, cullerBoxOf(bounds[at])))
        store.culler.updateMesh(range.meshIds[at], { bounds: box });
      bounds[at] = now;
    });
    range.setGpuBounds(isOnGpu(bounds[0]) ? bounds[0] : undefined);
  }

  /** Its bounds can then wait for `flush`, unless that found them unknown. */
  #isUnchanged(state: MeshState, options: MeshOptions): boolean {
    const built = this.#built;
    return (
      built?.state === state && built.options === options && !built.bounds.includes(INFINITE_BOUNDS)
    );
  }

  #measure(state: MeshState, options: MeshOptions<Types['lod']>): Snapshot<Types> | undefined {
    const bounds = state.shapes.map((shape) => boundsOf(shape, state.padding, options));
    return bounds.every((box) => box !== undefined) ? { options, state, bounds } : undefined;
  }

  #hasRangeFor({ length, layout }: MeshState): boolean {
    const own = this.#built?.state;
    return own?.length === length && own.layout.key === layout.key;
  }

  #isBuiltFor(snapshot: Snapshot<Types>): boolean {
    const { options, state } = snapshot;
    if (snapshot === this.#built) return true;
    return (
      this.#hasRangeFor(state) &&
      this.#built!.options === options &&
      areAlike(this.#built!.state.shapes, state.shapes, hasSameParts)
    );
  }

  #build(snapshot: Snapshot<Types>, stores: InstanceStores, upcoming?: number): void {
    const { options, state } = snapshot;
    const { layout, length, parent } = state;
    const viewKey = viewKeyOf(options, state.shapes);
    this.#wantedBytes = length * layout.instanceBytes;
    const before = this.#built;
    if (this.#hasRangeFor(state) && before!.placement.store.key === storeKeyOf(layout, viewKey))
      return this.#reshape(before!, snapshot);
    this.release();
    const shapes = state.shapes.map((_, at) => meshOf(snapshot, at));
    const matrices = state.matrices?.();
    const placement = stores.place(layout, viewKey, { length, parent, matrices, shapes }, upcoming);
    this.#built = { ...snapshot, placement };
  }

  #reshape(before: Built<Types>, snapshot: Snapshot<Types>): void {
    const { options, state, bounds } = snapshot;
    const { placement } = before;
    state.shapes.forEach((shape, at) => {
      const old = before.options === options ? before.state.shapes.at(at) : undefined;
      if (old && hasSameParts(old, shape) && areSameBounds(before.bounds[at], bounds[at])) return;
      placement.range.setShape(at, meshOf(snapshot, at));
    });
    this.#built = { ...snapshot, placement };
  }

  /** Only options that come to nothing are worth a warning. */
  #refuse(refusal: Refusal, options: MeshOptions): undefined {
    this.#refusal = refusal;
    if (changesPicture(options))
      this.#warn(`its options have no effect, as ${refusal.reason}; ${refusal.remedy}`);
    return undefined;
  }

  #warn(reason: string): void {
    if (this.#hasWarned) return;
    this.#hasWarned = true;
    const name = this.#engine.nameOf(this.mesh);
    console.warn(`webgpu-cull: the mesh '${name}' is drawn without culling: ${reason}`);
  }
}
