import { CullError } from '../../errors.js';
import type { Allocation } from '../../gpu/allocation.js';
import { checkStorageBuffer } from '../../gpu/buffer-arguments.js';
import { maxBindingBytes } from '../../gpu/buffers.js';
import type { Variants } from '../../gpu/compile.js';
import type { Recording } from '../../gpu/recording.js';
import { windowLength } from '../../gpu/windows.js';
import { badArgument, checkChoice, checkObject } from '../../validate/arguments.js';
import { MATRIX_BYTES } from '../../validate/matrices.js';
import { GpuCuller } from '../culler.js';
import { checkUpdate, INSTANCES_FIELDS, readInstances, UPDATE_FIELDS } from '../scene/arguments.js';
import type { Instances, InstanceUpdate, Mesh, View } from '../types.js';
import { OPTION_NAMES } from '../views/settings.js';
import type { ViewState } from '../views/view-state.js';
import type { ViewOwner } from '../views/view.js';
import { type Batch, readBatchUpdate, readMeshes } from './batches.js';
import { MergeLayout } from './layout.js';
import { MergedOutput } from './output.js';
import { mergeVariants } from './passes.js';
import { type Assignment, RANGE_WORDS, RangeTable } from './range-table.js';
import type {
  IndexRanges,
  MergedMesh,
  MergingCuller,
  MergingCullerOptions,
  MergingViewOptions,
} from './types.js';
import { MergingView } from './view.js';

const mostLodsOf = (meshes: readonly { batch?: Batch }[]): number =>
  meshes.reduce((most, { batch }) => Math.max(most, batch?.lodCount ?? 1), 1);

/** Any thread may read any id's matrix or ranges, so one binding must hold them all. */
function checkFits(
  device: GPUDevice,
  capacity: number,
  lodCount: number,
  stride = MATRIX_BYTES,
): void {
  const ofRanges = Math.floor(maxBindingBytes(device) / (4 * RANGE_WORDS * lodCount));
  const limit = Math.min(windowLength(device, stride), ofRanges);
  if (capacity <= limit) return;
  throw new CullError(
    'limit-exceeded',
    `a merging culler would hold ${capacity} instances, and this device allows ${limit} with ${lodCount} LODs; use several cullers`,
  );
}

/** The culler lists a merged mesh's instances as any other's. Three more dispatches then copy their indices. */
export class GpuMergingCuller extends GpuCuller implements MergingCuller {
  readonly #batches = new Map<number, Batch>();
  readonly #ranges: RangeTable;
  readonly #outputs = new Map<ViewState, MergedOutput>();
  #indexBuffer?: GPUBuffer;
  #layout?: { layout: MergeLayout; version: string };
  /** That of the latest cull. */
  #sentLayout?: MergeLayout;
  /** From a lack of memory until buffers have been made again with success, or less is asked of them. */
  #shortage?: { readonly error: CullError; readonly length: number };

  constructor(device: GPUDevice, { meshes, indexBuffer, ...options }: MergingCullerOptions) {
    const read = readMeshes(meshes);
    checkFits(device, options.capacity, mostLodsOf(read));
    if (indexBuffer !== undefined) checkStorageBuffer('indexBuffer', indexBuffer, 0);
    super(device, { ...options, meshes: read.map(({ mesh }) => mesh) });
    this.#indexBuffer = indexBuffer;
    this.#ranges = new RangeTable(this.aliveScene().allocator);
    this.#noteBatches(read, [...read.keys()]);
  }

  override setInstances(given: Instances & IndexRanges): void {
    const scene = this.aliveScene();
    checkObject('instances', given, [...INSTANCES_FIELDS, 'ranges']);
    const { ranges, ...instances } = given;
    const { count, borrowed } = readInstances(instances, scene);
    if (borrowed) checkFits(scene.arena.device, this.capacity, 1, borrowed.stride);
    const assignment: Assignment = {
      count,
      idAt: (index) => index,
      batchAt: (index) => this.#batches.get(instances.meshIds?.[index] ?? 0),
      ranges,
    };
    this.#ranges.check(assignment, this.#sourceBytes, { replacesAll: true });
    super.setInstances(instances);
    this.#ranges.clear();
    this.#assign(assignment);
  }

  override updateInstances(given: InstanceUpdate & IndexRanges): void {
    const scene = this.aliveScene();
    checkObject('update', given, [...UPDATE_FIELDS, 'ranges']);
    const { ranges, ...update } = given;
    const { ids, meshIds } = update;
    const { instances } = scene;
    if (ranges === undefined && meshIds === undefined && this.#areInUse(ids))
      return super.updateInstances(update);
    checkUpdate(update, scene);
    const batches = Array.from(ids, (id, index) =>
      this.#batches.get(meshIds?.[index] ?? (instances.has(id) ? instances.meshOf[id] : 0)),
    );
    const assignment: Assignment = {
      count: ids.length,
      idAt: (index) => ids[index],
      batchAt: (index) => batches[index],
      ranges,
    };
    this.#ranges.check(assignment, this.#sourceBytes);
    super.updateInstances(update);
    this.#assign(assignment);
  }

  override removeInstances(ids: ArrayLike<number>): void {
    super.removeInstances(ids);
    this.#beforeEdit();
    for (let index = 0; index < ids.length; index++) this.#ranges.remove(ids[index]);
  }

  override addMeshes(meshes: readonly (Mesh | MergedMesh)[]): number[] {
    const read = readMeshes(meshes);
    checkFits(this.aliveScene().arena.device, this.capacity, mostLodsOf(read));
    const ids = super.addMeshes(read.map(({ mesh }) => mesh));
    this.#noteBatches(read, ids);
    return ids;
  }

  override updateMesh(id: number, mesh: Partial<Mesh> | Pick<MergedMesh, 'bounds' | 'lods'>): void {
    const batch = this.#batches.get(id);
    super.updateMesh(id, batch ? readBatchUpdate(batch, mesh) : mesh);
  }

  override removeMeshes(ids: ArrayLike<number>): void {
    super.removeMeshes(ids);
    this.#beforeEdit();
    for (let index = 0; index < ids.length; index++) this.#batches.delete(ids[index]);
  }

  override reserve(capacity: number): Promise<void> {
    const { arena, borrowed } = this.aliveScene();
    if (Number.isInteger(capacity))
      checkFits(arena.device, capacity, this.#ranges.lodCount, borrowed?.stride);
    return super.reserve(capacity);
  }

  setIndexBuffer(buffer: GPUBuffer): void {
    this.aliveScene();
    checkStorageBuffer('buffer', buffer, 0);
    if (buffer.size < this.#sourceBytes)
      this.#ranges.checkSource('buffer', buffer.size - (buffer.size % 4));
    this.#indexBuffer = buffer;
  }

  override createView(given: MergingViewOptions = {}): View {
    checkObject('options', given, [...OPTION_NAMES, 'merge']);
    const { merge = true, ...options } = given;
    checkChoice('options.merge', merge, [true, false]);
    if (!merge) return super.createView(options);
    if (options.packed || options.output === 'meshlets')
      throw badArgument(
        'a view that merges is neither packed nor of meshlets; add merge: false, and draw the merged meshes from another view',
      );
    return this.addView(options, (state, owner) => this.#mergingView(state, owner));
  }

  protected override variantsOf(given: MergingViewOptions): Variants[] {
    checkObject('options', given, [...OPTION_NAMES, 'merge']);
    const { merge: _, ...options } = given;
    return [...super.variantsOf(options), mergeVariants];
  }

  protected override checkOutputs(views: readonly ViewState[]): void {
    const outputs = views.flatMap((view) => this.#outputs.get(view) ?? []);
    if (outputs.length === 0) return;
    const error = this.#allocationsOf(outputs).find(({ failure }) => failure)?.failure;
    if (error) this.#retry(outputs, error);
    if (this.#shortage && this.#currentLayout().length >= this.#shortage.length)
      throw this.#shortage.error;
  }

  protected override recordOutputs(recording: Recording, views: readonly ViewState[]): void {
    const merging = views.filter((view) => this.#outputs.has(view));
    if (merging.length === 0) return;
    const scene = this.aliveScene();
    const layout = this.#currentLayout();
    if (layout !== this.#sentLayout) this.#sentLayout?.retire(recording);
    this.#sentLayout = layout;
    const spans = this.#ranges.send(recording, scene.instanceBuffers);
    const sources = {
      layout,
      tables: { ...layout.tables(scene.allocator), spans },
      rangesAnId: this.#ranges.lodCount,
      indexBuffer: this.#indexBuffer,
      matrices: scene.lendMatrices(),
    };
    for (const view of merging) {
      const output = this.#outputs.get(view)!;
      output.follow(layout);
      output.recordEarly(recording, sources);
      view.alsoCulled = this.#allocationsOf([output]);
    }
  }

  protected override recordLateOutputs(recording: Recording, views: readonly ViewState[]): void {
    for (const view of views) this.#outputs.get(view)?.recordLate(recording);
  }

  get #sourceBytes(): number {
    const size = this.#indexBuffer?.size ?? 0;
    return size - (size % 4);
  }

  #allocationsOf(outputs: readonly MergedOutput[]): Allocation[] {
    return [this.#ranges, this.#sentLayout, ...outputs].flatMap((one) => one?.allocation ?? []);
  }

  #retry(outputs: readonly MergedOutput[], error: CullError): void {
    const layout = this.#currentLayout();
    const shortage = { error, length: (this.#sentLayout ?? layout).length };
    this.#shortage = shortage;
    this.#ranges.retry();
    this.#sentLayout?.tables(this.aliveScene().allocator);
    for (const output of outputs) output.retry(layout);
    const tried = this.#allocationsOf(outputs);
    void Promise.all(tried.map(({ created }) => created)).then(() => {
      if (this.#shortage === shortage && !tried.some(({ failure }) => failure))
        this.#shortage = undefined;
    });
  }

  #areInUse(ids: ArrayLike<number>): boolean {
    const { instances } = this.aliveScene();
    for (let index = 0; index < ids?.length; index++) if (!instances.has(ids[index])) return false;
    return true;
  }

  #mergingView(state: ViewState, owner: ViewOwner): View {
    const output = new MergedOutput(state, this.aliveScene().allocator);
    output.follow(this.#currentLayout());
    this.#outputs.set(state, output);
    const onDestroy = (): void => {
      this.#outputs.delete(state);
      output.allocation.release();
      owner.onDestroy();
    };
    return new MergingView(state, { ...owner, onDestroy }, output, () => this.#currentLayout());
  }

  #currentLayout(): MergeLayout {
    const { scene, lists } = this.parts;
    const version = `${this.#ranges.version} ${lists.version} ${scene.meshes.version}`;
    if (this.#layout?.version !== version)
      this.#layout = { layout: new MergeLayout(scene.arena.device, this.#batches, lists), version };
    return this.#layout.layout;
  }

  #noteBatches(meshes: readonly { batch?: Batch }[], ids: readonly number[]): void {
    this.#beforeEdit();
    meshes.forEach(({ batch }, index) => batch && this.#batches.set(ids[index], batch));
    this.#ranges.reserve(this.capacity, mostLodsOf(meshes));
  }

  #assign(assignment: Assignment): void {
    this.#beforeEdit();
    this.#ranges.reserve(this.capacity);
    this.#ranges.assign(assignment);
    // A cull that has yet to be submitted has no room for them.
    if (assignment.ranges?.length) this.aliveScene().dirty.outdatesCulls = true;
  }

  #beforeEdit(): void {
    for (const output of this.#outputs.values()) output.beforeEdit();
  }
}
