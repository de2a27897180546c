import { CullError } from '../errors.js';
import { Allocator } from '../gpu/allocation.js';
import { isBufferArgument } from '../gpu/buffer-arguments.js';
import { checkEncoder } from '../gpu/buffers.js';
import { areCompiled, compile, type Variants } from '../gpu/compile.js';
import { Scheduler } from '../gpu/readback/scheduler.js';
import { Recording } from '../gpu/recording.js';
import { UploadArena } from '../gpu/upload-arena.js';
import { badArgument, checkObject, describe } from '../validate/arguments.js';
import { MisuseChecks } from '../validate/misuse-checks.js';
import { recordCull } from './cull.js';
import { growCapacity, growForMeshes } from './growth.js';
import { LATE_FIELDS, readLateRequest, recordLatePhase } from './late-phase.js';
import { liveScenes } from './live-scene.js';
import { MeshletTable } from './meshlets/table.js';
import { type CullCall, RecentCulls } from './recent-culls.js';
import { Recovery } from './recovery.js';
import { readRequests, REQUEST_FIELDS } from './requests.js';
import { advanceScene, updateScene } from './scene-update.js';
import { checkCallersBuffer, readMeshRemoval } from './scene/arguments.js';
import { checkLimits } from './scene/layout.js';
import { type CheckedMesh, readMesh } from './scene/mesh-arguments.js';
import { MeshTable, sizesHolding } from './scene/mesh-table.js';
import { Scene } from './scene/scene.js';
import { worldBoxesOf } from './scene/world-boxes.js';
import { Timer } from './timer.js';
import type {
  Culler,
  CullerOptions,
  CullRequest,
  Driven,
  DriveOptions,
  Instances,
  InstanceUpdate,
  LateRequest,
  Mesh,
  View,
  ViewOptions,
} from './types.js';
import { sceneVariantsOf, viewVariantsOf } from './variants.js';
import { checkOutputs } from './views/check-outputs.js';
import { forgetAllLods, remembersLods } from './views/lod-histories.js';
import type { OutputRanges } from './views/output-ranges.js';
import { readSettings } from './views/settings.js';
import { ViewBuffers } from './views/view-buffers.js';
import { ViewSet } from './views/view-set.js';
import { ViewState } from './views/view-state.js';
import { CullerView, type ViewOwner } from './views/view.js';

/** A pipeline that the driver refuses spoils the encoder, so the views' reads must not answer. */
function failOnRefusal(recording: Recording, views: readonly ViewState[]): void {
  recording.onRefusal((error) => {
    for (const { allocation } of views) allocation.writeFailure ??= error;
  });
}

/** Owns the parts of a culler, and hands each call to those that it concerns. */
export class GpuCuller implements Culler {
  readonly #allocator: Allocator;
  readonly #scene: Scene;
  readonly #views: ViewSet;
  readonly #meshletTable: MeshletTable;
  readonly #scheduler: Scheduler;
  readonly #recovery: Recovery;
  /** For what is recorded into the caller's encoders. */
  readonly #arena: UploadArena;
  readonly #timer?: Timer;
  readonly #recentCulls = new RecentCulls();
  readonly #misuse = new MisuseChecks();
  readonly #states = new Map<View, ViewState>();
  readonly #issued = new WeakSet<View>();
  #destroyed?: CullError;

  constructor(device: GPUDevice, { capacity, meshes, timing = true }: CullerOptions) {
    const table = new MeshTable();
    const checked = table.read(meshes);
    const sizes = sizesHolding({ capacity, meshCapacity: 1, lodCount: 1, batchCount: 1 }, checked);
    checkLimits(device, capacity, sizes.meshCapacity);
    table.checkTotals(device, checked);

    const allocator = new Allocator(device);
    const scene = new Scene(allocator, sizes, table);
    for (const [id, mesh] of checked) scene.putMesh(id, mesh);
    this.#allocator = allocator;
    this.#scene = scene;
    this.#views = new ViewSet(allocator, sizes);
    this.#meshletTable = new MeshletTable(allocator);
    this.#scheduler = new Scheduler(device);
    this.#recovery = new Recovery(allocator, scene, this.#views, this.#scheduler);
    this.#arena = new UploadArena(device, { forCaller: true });
    this.#timer = timing ? Timer.acquire(device) : undefined;

    liveScenes.set(this, {
      device,
      readers: scene.readers,
      capacity: () => scene.sizes.capacity,
      boxes: () => worldBoxesOf(this.aliveScene()),
      update: () => {
        this.#checkSound();
        if (scene.dirty.isEdited) this.#updateScene();
      },
    });
  }

  /** Resolves once its shaders are compiled and its buffers have found memory. */
  static async ready(culler: GpuCuller): Promise<void> {
    await Promise.all([culler.compile(), culler.#timer?.ready]);
    await culler.#scheduler.checkOpen();
    culler.#checkSound();
  }

  get capacity(): number {
    return this.#scene.sizes.capacity;
  }

  get count(): number {
    return this.#scene.instances.count;
  }

  get matrixBuffer(): GPUBuffer {
    return this.aliveScene().lendMatrices().buffer;
  }

  setInstances(instances: Instances): void {
    const scene = this.aliveScene();
    scene.set(instances, { inPlace: this.#recovery.isConfirmed });
    this.#recovery.dropEdits();
    if (!isBufferArgument(instances.matrices))
      this.#misuse.noteMatrices(instances.matrices, { replacesAll: true });
    if (this.#views.fitAll(scene.instances.counts)) scene.dirty.outdatesCulls = true;
    forgetAllLods(this.#views.all);
  }

  updateInstances(update: InstanceUpdate): void {
    const scene = this.aliveScene();
    const gained = scene.edit(update);
    if (update.matrices) this.#misuse.noteMatrices(update.matrices);
    if (gained && this.#views.fit(scene.instances.counts, gained)) scene.dirty.outdatesCulls = true;
  }

  removeInstances(ids: ArrayLike<number>): void {
    this.aliveScene().remove(ids, { isRemembered: remembersLods(this.#views.all) });
  }

  drive(options: DriveOptions): Driven {
    return { release: this.aliveScene().drive(options) };
  }

  addMeshes(meshes: readonly Mesh[]): number[] {
    return this.#putMeshes(this.aliveScene().meshes.read(meshes));
  }

  updateMesh(id: number, mesh: Partial<Mesh>): void {
    const before = this.aliveScene().meshes.get('id', id);
    this.#putMeshes(new Map([[id, readMesh('mesh', mesh, before)]]));
  }

  removeMeshes(ids: ArrayLike<number>): void {
    const gone = readMeshRemoval(ids, this.aliveScene());
    for (const id of gone.keys()) this.#views.ranges.release(id);
    this.#putMeshes(gone);
  }

  reserve(capacity: number): Promise<void> {
    return growCapacity(this.#recovery, this.aliveScene().sizes, capacity);
  }

  async compile(options: ViewOptions = {}): Promise<void> {
    await compile(this.#allocator.device, this.variantsOf(options));
  }

  isCompiled(options: ViewOptions = {}): boolean {
    return areCompiled(this.#allocator.device, this.variantsOf(options));
  }

  createView(options: ViewOptions = {}): View {
    return this.addView(options, (state, owner) => new CullerView(state, owner));
  }

  protected variantsOf(options: ViewOptions): Variants[] {
    const scene = this.aliveScene();
    const settings = readSettings(this.#allocator.device, options);
    const lodFrom = options.lodFrom && this.#stateOf('options.lodFrom', options.lodFrom);
    const lodSettings = lodFrom?.lodSource.settings ?? settings;
    return [...sceneVariantsOf(scene), ...viewVariantsOf(scene, settings, lodSettings)];
  }

  protected addView(
    options: ViewOptions,
    face: (state: ViewState, owner: ViewOwner) => View,
  ): View {
    const scene = this.aliveScene();
    const allocator = this.#allocator;
    const settings = readSettings(allocator.device, options);
    for (const [index, records] of settings.gather.entries())
      checkCallersBuffer(`options.gather[${index}]`, records, allocator);
    checkOutputs('the view', scene, settings, settings.layers);
    const lodFrom =
      options.lodFrom === undefined ? undefined : this.#stateOf('options.lodFrom', options.lodFrom);
    const { sizes, meshes } = scene;
    const { ranges } = this.#views;
    const buffers = new ViewBuffers(allocator.allocate(), sizes, settings, meshes, ranges);
    const state = new ViewState(allocator.allocate(), buffers, settings, lodFrom, options.lodScale);
    const view: View = face(state, {
      scene,
      meshletTable: this.#meshletTable,
      scheduler: this.#scheduler,
      timer: this.#timer,
      onDestroy: () => {
        this.#states.delete(view);
        this.#views.all.delete(state);
        this.#recovery.dropView(state);
      },
    });
    this.#states.set(view, state);
    this.#issued.add(view);
    this.#views.add(state);
    return view;
  }

  cull(encoder: GPUCommandEncoder, given: readonly CullRequest[]): void {
    const scene = this.#scene;
    const views = this.#viewsOf(encoder, given, REQUEST_FIELDS);
    this.#misuse.reportMatrices();
    const requests = readRequests(scene, views, given);
    if (requests.length === 0) return;

    const call = { encoder, views };
    if (scene.dirty.isEdited || scene.sort.isReady) this.#updateScene(call);
    advanceScene(scene, requests.length);

    const recording = new Recording(this.#arena, encoder, this.#timer?.writes);
    this.#recovery.noteCull(recording, views);
    this.#recentCulls.note(call, scene.instanceBuffers);
    recordCull(recording, scene, this.#views.ranges, this.#meshletTable, requests);
    this.recordOutputs?.(recording, views);
    recording.end();
    failOnRefusal(recording, views);
    this.#timer?.deliver(encoder, views, 'times');
  }

  cullLate(encoder: GPUCommandEncoder, given: readonly LateRequest[]): void {
    const views = this.#viewsOf(encoder, given, LATE_FIELDS);
    const requests = views.map((view, index) =>
      readLateRequest(this.#scene, `requests[${index}]`, view, given[index]),
    );
    if (requests.length === 0) return;

    const recording = new Recording(this.#arena, encoder, this.#timer?.writes);
    recordLatePhase(recording, this.#scene.bindings, requests);
    this.recordLateOutputs?.(recording, views);
    recording.end();
    failOnRefusal(recording, views);
    this.#timer?.deliver(encoder, views, 'lateTimes');
  }

  destroy(): void {
    if (this.#destroyed) return;
    this.#destroyed = new CullError('destroyed', 'the culler was destroyed; create a new one');
    this.#scheduler.destroy('culler');
    this.#scene.destroy(this.#destroyed);
    this.#recovery.dropEdits();
    this.#arena.clear();
    this.#timer?.release();
    this.#allocator.freeAll();
    for (const view of this.#states.keys()) view.destroy();
  }

  /** For a culler that makes more of each list, in the same pass. */
  protected checkOutputs?(views: readonly ViewState[]): void;
  protected recordOutputs?(recording: Recording, views: readonly ViewState[]): void;
  protected recordLateOutputs?(recording: Recording, views: readonly ViewState[]): void;

  /** They can be read after `destroy` too. */
  protected get parts(): { readonly scene: Scene; readonly lists: OutputRanges } {
    return { scene: this.#scene, lists: this.#views.ranges };
  }

  protected aliveScene(): Scene {
    if (this.#destroyed) throw this.#destroyed;
    return this.#scene;
  }

  /** Throws if the scene cannot be culled or queried. */
  #checkSound(): void {
    const closed = this.#destroyed ?? this.#scheduler.closedBy;
    if (closed) throw closed;
    this.#recovery.checkSound();
  }

  /** For a cull, or else for a query. */
  #updateScene(call?: CullCall): void {
    const { dirty, instanceBuffers } = this.#scene;
    // Edits run before every unsubmitted encoder, whose draws may have no room for them.
    const isOutdating = dirty.outdatesCulls || (dirty.hasRemeshed && this.#views.hasIdOrder);
    if (isOutdating && this.#recentCulls.claimFork(instanceBuffers, call)) this.#recovery.tryFork();
    if (this.#recovery.keepsEdits) this.#recovery.updateScene();
    else updateScene(this.#scene, this.#views.all);
  }

  #stateOf(name: string, view: View): ViewState {
    const state = this.#states.get(view);
    if (state) return state;
    if (this.#issued.has(view))
      throw new CullError('destroyed', `${name} was destroyed; create another`);
    throw badArgument(
      `${name} is ${describe(view)} that this culler did not make; pass a result of its createView`,
    );
  }

  /** The views of a call's requests, once it is certain that they can be recorded. */
  #viewsOf(
    encoder: GPUCommandEncoder,
    requests: readonly { view: View }[],
    fields: readonly string[],
  ): ViewState[] {
    if (this.#destroyed) throw this.#destroyed;
    checkEncoder(encoder);
    if (!Array.isArray(requests))
      throw badArgument(
        `requests is ${describe(requests)}; pass an array of { ${fields.join(', ')} }`,
      );
    const views = [...requests].map((request: { view: View }, index) => {
      checkObject(`requests[${index}]`, request, fields);
      return this.#stateOf(`requests[${index}].view`, request.view);
    });
    if (new Set(views).size < views.length)
      throw badArgument('requests has a view twice; create a view for each camera');
    this.#checkSound();
    for (const { failure } of views) if (failure) throw failure;
    this.checkOutputs?.(views);
    return views;
  }

  #putMeshes(meshes: ReadonlyMap<number, CheckedMesh | undefined>): number[] {
    const scene = this.#scene;
    scene.meshes.checkTotals(this.#allocator.device, meshes);
    growForMeshes(this.#recovery, scene.sizes, sizesHolding(scene.sizes, meshes));
    for (const [id, mesh] of meshes) scene.putMesh(id, mesh);
    const ids = [...meshes.keys()];
    this.#views.followMeshes(ids);
    return ids;
  }
}
