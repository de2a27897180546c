import { CullError } from '../errors.js';
import { isBufferArgument } from '../gpu/buffer-arguments.js';
import { checkEncoder } from '../gpu/buffers.js';
import {
  badArgument,
  checkInteger,
  checkNumbers,
  checkObject,
  describe,
} from '../validate/arguments.js';
import { type CheckedMesh, readMesh } from './scene/mesh-arguments.js';
import { sizesHolding } from './scene/meshes.js';
import { recordCull, type Shot } from './early-phase.js';
import { readLateShot, recordLatePhase } from './late-phase.js';
import { cullers } from './registry.js';
import type { Shared } from './shared.js';
import type {
  Culler,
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
import { readCamera } from './views/camera.js';
import { FILTER_NAMES, readFilters, readSettings } from './views/settings.js';
import { checkOutputs } from './views/check-outputs.js';
import { CullerView } from './views/view.js';
import { ViewState } from './views/view-state.js';

const REQUEST_FIELDS = [
  'view',
  'viewMatrix',
  'projectionMatrix',
  'depth',
  'viewport',
  ...FILTER_NAMES,
];
const LATE_FIELDS = ['view', 'depthTexture', 'layer', 'flipY'];

/** Checks each call, and passes it to the scene or the views. */
export class GpuCuller implements Culler {
  readonly #shared: Shared;
  readonly #views = new Map<View, ViewState>();
  readonly #issued = new WeakSet<View>();

  constructor(shared: Shared) {
    this.#shared = shared;
    cullers.set(this, shared);
  }

  get capacity(): number {
    return this.#shared.scene.sizes.capacity;
  }

  get count(): number {
    return this.#shared.scene.roster.count;
  }

  get matrixBuffer(): GPUBuffer {
    return this.#alive().scene.lendMatrices().buffer;
  }

  setInstances(instances: Instances): void {
    const shared = this.#alive();
    const { scene, rooms } = shared;
    scene.set(instances);
    if (!isBufferArgument(instances.matrices))
      shared.slips.noteMatrices(instances.matrices, { replacesAll: true });
    const { counts } = scene.roster;
    if (counts.some((count, mesh) => count > rooms.lengthOf(mesh))) {
      rooms.share(counts, { keepTail: false });
      shared.moveDraws('all');
    }
    shared.lodHistories.forgetAll(shared.device);
  }

  updateInstances(update: InstanceUpdate): void {
    const shared = this.#alive();
    const gained = shared.scene.update(update);
    if (update.matrices) shared.slips.noteMatrices(update.matrices);
    if (gained) shared.moveDraws(shared.rooms.fit(shared.scene.roster.counts, gained));
  }

  removeInstances(ids: ArrayLike<number>): void {
    this.#alive().scene.remove(ids);
  }

  drive(options: DriveOptions): Driven {
    return { release: this.#alive().scene.drive(options) };
  }

  addMeshes(meshes: readonly Mesh[]): number[] {
    return this.#putMeshes(this.#alive().scene.meshes.read(meshes));
  }

  updateMesh(id: number, mesh: Partial<Mesh>): void {
    const before = this.#alive().scene.meshes.get('id', id);
    this.#putMeshes(new Map([[id, readMesh('mesh', mesh, before)]]));
  }

  removeMeshes(ids: ArrayLike<number>): void {
    const { meshes, roster } = this.#alive().scene;
    checkNumbers('ids', ids);
    const gone = new Map<number, undefined>();
    for (let i = 0; i < ids.length; i++) {
      meshes.get(`ids[${i}]`, ids[i]);
      const instances = roster.counts[ids[i]];
      if (instances > 0)
        throw badArgument(
          `ids[${i}] is mesh ${ids[i]}, which has ${instances} instances; remove those first`,
        );
      gone.set(ids[i], undefined);
    }
    for (const id of gone.keys()) this.#shared.rooms.release(id);
    this.#putMeshes(gone);
  }

  reserve(capacity: number): Promise<void> {
    const { scene, growth } = this.#alive();
    checkInteger('capacity', capacity, 0, Infinity);
    if (capacity < scene.sizes.capacity)
      throw badArgument(
        `capacity is ${capacity}; a culler cannot shrink, so use ${scene.sizes.capacity} or more`,
      );
    const grown = growth.growTo({ ...scene.sizes, capacity }).then((error) => {
      if (error) throw error;
    });
    // Like every request, it may be dropped without an unhandled rejection.
    grown.catch(() => {});
    return grown;
  }

  createView(options: ViewOptions = {}): View {
    const shared = this.#alive();
    const settings = readSettings(shared.device, options);
    checkOutputs('the view', shared, settings, settings.layers);
    const lodFrom =
      options.lodFrom === undefined ? undefined : this.#stateOf('options.lodFrom', options.lodFrom);
    const state = new ViewState(shared, settings, lodFrom, options.lodScale);
    const view: View = new CullerView(shared, state, () => this.#views.delete(view));
    this.#views.set(view, state);
    shared.views.add(state);
    this.#issued.add(view);
    return view;
  }

  cull(encoder: GPUCommandEncoder, requests: readonly CullRequest[]): void {
    const views = this.#viewsOf(encoder, requests, REQUEST_FIELDS);
    const { slips } = this.#shared;
    slips.judgeMatrices();
    const shots = requests.map((request, index): Shot => {
      const name = `requests[${index}]`;
      const view = views[index];
      const filters = readFilters(name, request, view.settings);
      const camera = readCamera(name, request, filters, view.settings.ignoreNearPlane);
      slips.checkCamera(name, camera.viewMatrix, camera.projectionMatrix);
      if (filters.minPixels > 0 && !camera.viewport) {
        throw badArgument(
          `${name} has minPixels but no viewport; pass viewport: { width, height }`,
        );
      }
      checkOutputs(`${name}.view`, this.#shared, view.settings, filters.layers);
      if (view.lodSource.destroyed)
        throw new CullError(
          'destroyed',
          `${name}.view takes its LOD from a destroyed view; create it again`,
        );
      return { name, view, camera, filters, lodScale: request.lodScale ?? view.givenLodScale };
    });
    if (shots.length > 0) recordCull(this.#shared, encoder, shots);
  }

  cullLate(encoder: GPUCommandEncoder, requests: readonly LateRequest[]): void {
    const shots = this.#viewsOf(encoder, requests, LATE_FIELDS).map((view, index) =>
      readLateShot(this.#shared, `requests[${index}]`, view, requests[index]),
    );
    if (shots.length > 0) recordLatePhase(this.#shared, encoder, shots);
  }

  destroy(): void {
    if (this.#shared.destroyed) return;
    this.#shared.destroy();
    for (const view of this.#views.keys()) view.destroy();
  }

  #alive(): Shared {
    if (this.#shared.destroyed) throw this.#shared.destroyed;
    return this.#shared;
  }

  #stateOf(name: string, view: View): ViewState {
    const state = this.#views.get(view);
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
    this.#alive();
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
    this.#shared.checkSound();
    for (const { failure } of views) if (failure) throw failure;
    return views;
  }

  #putMeshes(meshes: ReadonlyMap<number, CheckedMesh | undefined>): number[] {
    const { scene, growth } = this.#shared;
    scene.meshes.checkTotals(this.#shared.device, meshes);
    growth.growForMeshes(sizesHolding(scene.sizes, meshes));
    for (const [id, mesh] of meshes) scene.putMesh(id, mesh);
    const ids = [...meshes.keys()];
    this.#shared.changeDraws(ids);
    return ids;
  }
}
