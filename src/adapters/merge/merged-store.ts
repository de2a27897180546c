import {
  aabb,
  createMergingCuller,
  CullError,
  type CullRequest,
  type LateRequest,
  type Mat4,
  mat4,
  type MergedMesh,
  type MergingCuller,
  type Mesh,
} from '../../index.js';
import { rebase } from '../core/camera.js';
import { catchGpuErrors, checkedByGpu } from '../core/gpu-errors.js';
import { MissingMember } from '../core/member-table.js';
import { StorePipelines } from '../core/store-pipelines.js';
import { ViewCache } from '../core/view-cache.js';
import { viewKeyOf } from '../core/view-key.js';
import { FreeSpans } from './free-spans.js';
import { type Copy, GeometryPool } from './geometry-pool.js';
import { OwnerTable } from './owner-table.js';
import { Segment, type SegmentKind } from './segment.js';
import { PIECE_INDICES } from './shape.js';
import { type Steps, waitFor } from '../../slices.js';

const GROWTH = 1.25;
export const EVERYWHERE = [-Infinity, -Infinity, -Infinity, Infinity, Infinity, Infinity];
/** So many edits of the culler take well under a millisecond. */
const EDITS_A_STEP = 512;
export const WORLD_ORIGIN = { x: 0, y: 0, z: 0 };

const noInstances = (): Record<'ids' | 'meshIds' | 'bounds' | 'ranges' | 'matrices', number[]> => ({
  ids: [],
  meshIds: [],
  bounds: [],
  ranges: [],
  matrices: [],
});

function meshOf({ format, isLines, instanced }: SegmentKind): Mesh | MergedMesh {
  if (!instanced) return { topology: isLines ? 'line-list' : 'triangle-list', indexFormat: format };
  const { firstIndex, indexCount, firstVertex } = instanced;
  const lod =
    format === 'none'
      ? { vertexCount: indexCount, firstVertex }
      : { indexCount, firstIndex, baseVertex: firstVertex };
  // Each instance has bounds of its own.
  return { bounds: aabb.empty(), lods: [lod] };
}

export function unionOf(boxes: readonly number[]): number[] {
  const union = boxes.slice(0, 6);
  for (let at = 6; at < boxes.length; at++)
    union[at % 6] = (at % 6 < 3 ? Math.min : Math.max)(union[at % 6], boxes[at]);
  return union;
}

/**
 * All that the GPU has of a scene's merged meshes. What is in it changes only between frames, so that no
 * recorded draw moves. Within a frame, only matrices and layers do.
 */
export class MergedStore {
  readonly device: GPUDevice;
  readonly culler: MergingCuller;
  readonly views: ViewCache;
  readonly pipelines: StorePipelines = new StorePipelines(this);
  readonly geometries: GeometryPool;
  readonly owners: OwnerTable;
  /** One instance with the id 0, for a draw whose vertices name their owners. */
  readonly noInstance: GPUBuffer;
  /** The device has refused some of its memory, so it can only be destroyed. */
  failure?: Error;
  /** How many ids and indices a view has room for. */
  viewEntries = 0;
  readonly #ids = new FreeSpans();
  #added = noInstances();
  #removed: number[] = [];
  readonly #closed: Segment[] = [];
  readonly #moved = { ids: [] as number[], matrices: new Float32Array(0) };
  readonly #relayered = { ids: [] as number[], layers: [] as number[] };
  #isUntried = true;
  #pyramidPixels = 0;

  static *create(device: GPUDevice): Steps<MergedStore> {
    const creating = createMergingCuller(device, { capacity: 0, meshes: [], timing: false });
    let store: MergedStore | undefined;
    try {
      store = new MergedStore(device, yield* waitFor(creating));
      return store;
    } finally {
      if (!store)
        creating.then(
          (culler) => culler.destroy(),
          () => {},
        );
    }
  }

  private constructor(device: GPUDevice, culler: MergingCuller) {
    this.device = device;
    this.culler = culler;
    this.views = new ViewCache(this, viewKeyOf({}), { clampsShadowDepth: false });
    this.geometries = new GeometryPool(device, (buffer) => culler.setIndexBuffer(buffer));
    this.owners = new OwnerTable(device);
    const usage = GPUBufferUsage.VERTEX;
    this.noInstance = device.createBuffer({ label: 'webgpu-cull no instance', size: 4, usage });
  }

  get usedIds(): number {
    return this.#ids.length - this.#ids.freeLength;
  }

  /** `upcoming` counts the ids of all segments that are about to be opened. */
  *openSegment(kind: SegmentKind, length: number, upcoming: number): Steps<Segment> {
    let firstId = this.#ids.take(length);
    if (firstId < 0) {
      yield* this.#growIds(length, upcoming);
      firstId = this.#ids.take(length);
    }
    try {
      const [mesh] = this.culler.addMeshes([meshOf(kind)]);
      return new Segment(kind, mesh, firstId, length);
    } catch (error) {
      this.#ids.give(firstId, length);
      throw error;
    }
  }

  /** Call it once all its instances are removed. */
  closeSegment(segment: Segment): void {
    this.#closed.push(segment);
  }

  /** Adds an id for each piece of a copy, or one for an instance of it, in no layer. They reach the culler with `commit`. */
  add(
    segment: Segment,
    ids: readonly number[],
    copy: Copy,
    matrix: Mat4,
    isBounded: boolean,
  ): void {
    if (this.#removed.length > 0) this.commit();
    const added = this.#added;
    const { instanced } = segment.kind;
    const boxes = instanced ? unionOf(copy.boxes) : copy.boxes;
    ids.forEach((id, piece) => {
      added.ids.push(id);
      added.meshIds.push(segment.mesh);
      for (let at = 0; at < 6; at++)
        added.bounds.push(isBounded ? boxes[6 * piece + at] : EVERYWHERE[at]);
      for (let at = 0; at < 16; at++) added.matrices.push(matrix[at]);
      if (instanced) return;
      const first = piece * PIECE_INDICES;
      const count = Math.min(PIECE_INDICES, copy.indexCount - first);
      added.ranges.push(copy.firstIndex + first, count, copy.firstVertex);
    });
    this.viewEntries += instanced ? 1 : copy.indexCount;
    if (added.ids.length >= EDITS_A_STEP) this.commit();
  }

  remove(segment: Segment, ids: readonly number[], copy: Copy): void {
    for (const id of ids) this.#removed.push(id);
    this.viewEntries -= segment.kind.instanced ? 1 : copy.indexCount;
    if (this.#removed.length >= EDITS_A_STEP) this.commit();
  }

  move(ids: readonly number[], matrix: Mat4): void {
    const moved = this.#moved;
    for (const id of ids) {
      const at = 16 * moved.ids.length;
      if (at === moved.matrices.length) {
        const old = moved.matrices;
        moved.matrices = new Float32Array(2 * at + 16);
        moved.matrices.set(old);
      }
      for (let index = 0; index < 16; index++) moved.matrices[at + index] = matrix[index];
      moved.ids.push(id);
    }
    // Moves of a mesh that three.js is left to draw would pile up.
    if (moved.ids.length > this.#ids.length) this.commit();
  }

  setLayers(ids: readonly number[], layers: number): void {
    for (const id of ids) {
      this.#relayered.ids.push(id);
      this.#relayered.layers.push(layers);
    }
  }

  /** Tells the culler of the edits so far. */
  commit(): void {
    const { culler } = this;
    const added = this.#added;
    if (added.ids.length > 0) {
      this.#added = noInstances();
      // The engine draws with f32 matrices, so those are what the boxes must fit.
      const matrices = new Float32Array(added.matrices);
      culler.updateInstances({ ...added, matrices, layers: new Uint32Array(added.ids.length) });
    }
    const moved = this.#moved;
    if (moved.ids.length > 0) {
      const matrices = moved.matrices.subarray(0, 16 * moved.ids.length);
      culler.updateInstances({ ids: new Uint32Array(moved.ids.splice(0)), matrices });
    }
    const { ids, layers } = this.#relayered;
    if (ids.length > 0)
      culler.updateInstances({
        ids: new Uint32Array(ids.splice(0)),
        layers: new Uint32Array(layers.splice(0)),
      });
    if (this.#removed.length > 0) culler.removeInstances(this.#removed.splice(0));
    for (const { mesh, firstId, length } of this.#closed.splice(0)) {
      culler.removeMeshes([mesh]);
      this.#ids.give(firstId, length);
    }
  }

  /** The work between frames may have paused with edits that move draws, so they go in before any is recorded. */
  beginFrame(): void {
    this.guard(() => this.commit());
  }

  /** Within a frame nothing may throw, so an error becomes the store's `failure`. */
  guard(run: () => void): void {
    try {
      run();
    } catch (error) {
      if (error instanceof MissingMember) throw error;
      this.failure ??= error as Error;
    }
  }

  /** Culls once with all that has been added, so that no frame is the first to learn of a lack of memory. */
  *prove(): Steps {
    this.commit();
    this.geometries.flush();
    this.pipelines.noteChange();
    yield* waitFor(Promise.resolve(this.pipelines.waitFor(['frames'])));
    if (this.failure) throw this.failure;
    const viewport = { width: 1, height: 1 };
    const identity = mat4.identity();
    const state = { viewMatrix: identity, projectionMatrix: identity, viewport, seesAll: true };
    const camera = rebase(state, WORLD_ORIGIN);
    const user = { camera: this, cameraIndex: 0, turn: 0 };
    const { verdict } = checkedByGpu(this.device, () => {
      const [request] = this.views.requests('plain', user, camera, camera, 0);
      this.#submit([{ ...request, layers: 0 }]);
    });
    this.#isUntried = true;
    yield* waitFor(verdict);
  }

  /** One submit, with the edits of this frame. */
  cull(requests: readonly CullRequest[]): void {
    if (this.#isUntried) this.#failOnError(() => this.#submit(requests));
    else this.#submit(requests);
    this.#isUntried = false;
  }

  cullLate(encoder: GPUCommandEncoder, request: LateRequest): void {
    const pixels = request.depthTexture.width * request.depthTexture.height;
    const record = (): void => this.culler.cullLate(encoder, [request]);
    if (pixels <= this.#pyramidPixels) return record();
    this.#pyramidPixels = pixels;
    this.allocate(record);
  }

  /** Runs what takes GPU memory. If the device refuses that, the store has a `failure` soon after. */
  allocate<Made>(create: () => Made): Made {
    this.#isUntried = true;
    return this.#failOnError(create);
  }

  destroy(): void {
    this.culler.destroy();
    this.geometries.destroy();
    this.owners.destroy();
    this.noInstance.destroy();
  }

  #submit(requests: readonly CullRequest[]): void {
    this.commit();
    this.owners.upload();
    const encoder = this.device.createCommandEncoder({ label: 'webgpu-cull' });
    this.culler.cull(encoder, requests);
    this.device.queue.submit([encoder.finish()]);
  }

  #failOnError<Result>(run: () => Result): Result {
    return catchGpuErrors(this.device, run, (error) => {
      this.failure ??= error;
    });
  }

  *#growIds(length: number, upcoming: number): Steps {
    const ids = this.#ids;
    const { mostOwners } = this.owners;
    if (ids.length + length > mostOwners)
      throw new CullError(
        'limit-exceeded',
        `this device can merge ${mostOwners} meshes of a scene`,
      );
    const wanted = Math.max(ids.length + length, this.usedIds + upcoming, ids.length * GROWTH);
    const capacity = Math.min(Math.ceil(wanted), mostOwners);
    yield* this.owners.grow(capacity);
    yield* waitFor(this.culler.reserve(capacity));
    ids.grow(capacity);
  }
}
