import source from '../../../shaders/culler/scene/edit-scene.wgsl?kernel';
import { CullError } from '../../errors.js';
import { maxBindingBytes, writeBytes } from '../../gpu/buffers.js';
import { resized } from './typed-arrays.js';
import { shaderOf } from '../../gpu/shader.js';
import { badArgument, describe } from '../../validate/arguments.js';
import { FreeIds } from './free-ids.js';
import { ARGS_WORDS, NO_LIMIT, type SceneSizes } from './layout.js';
import { type CheckedLod, MESHLET_FLOATS } from './lod-arguments.js';
import { type CheckedMesh, readMesh } from './mesh-arguments.js';
import type { Mesh } from './types.js';

const { MeshRecord } = shaderOf(source).structs;

export const MAX_MESHES = 65536;
export const MESH_BYTES = MeshRecord.size;
const MAX_DRAWS = 2 ** 21;
/** The rest of their binding says which mesh and LOD has which. */
const MESHLETS_SHARE = 7 / 8;

function sumOver(mesh: CheckedMesh | undefined, of: (lod: CheckedLod) => number): number {
  let sum = 0;
  for (const lod of mesh?.lods.levels ?? []) sum += of(lod);
  return sum;
}

const partsOf = ({ parts }: CheckedLod): number => parts.length;
const meshletsOf = ({ meshlets }: CheckedLod): number => meshlets?.count ?? 0;

/** Some meshes, by id. */
export type MeshIds = readonly number[] | 'all';

/** The meshes from `first` to before `end`, which have changed since they were last sent. */
export class ChangedMeshes {
  first = Infinity;
  end = 0;

  note(first: number, end = first + 1): void {
    this.first = Math.min(this.first, first);
    this.end = Math.max(this.end, end);
  }

  /** Writes their part of a table with `each` words a mesh. */
  send(device: GPUDevice, buffer: GPUBuffer, table: Uint32Array, each: number): void {
    const { first, end } = this;
    if (first < end)
      writeBytes(device, buffer, first * each * 4, table.subarray(first * each, end * each));
    this.first = Infinity;
    this.end = 0;
  }
}

/** The meshes by id, and in the forms that the GPU uses. */
export class MeshTable {
  /** It ends with the highest id in use. */
  readonly list: (CheckedMesh | undefined)[] = [];
  count = 0;
  readonly freeIds = new FreeIds(MAX_MESHES);
  #records = new Uint32Array(0);
  /** Rises with every change. */
  version = 0;
  /** `lodCount` draws a mesh: the first part of each LOD. */
  args = new Uint32Array(0);
  readonly #unsent = new ChangedMeshes();
  #floats = new Float32Array(0);
  #lodCount = 0;
  #withThresholds = 0;
  #bySize = 0;
  #withMeshlets = 0;
  #levels = 0;
  #parts = 0;
  #meshlets = 0;

  /** Some LOD has several. */
  get hasParts(): boolean {
    return this.#parts > this.#levels;
  }

  get allHaveMeshlets(): boolean {
    return this.#withMeshlets === this.count;
  }

  get hasThresholds(): boolean {
    return this.#withThresholds > 0;
  }

  get needsViewport(): boolean {
    return this.#bySize > 0;
  }

  /** Checks meshes that are to be added, and gives the ids that they will have: the lowest free ones. */
  read(meshes: readonly Mesh[]): Map<number, CheckedMesh> {
    if (!Array.isArray(meshes))
      throw badArgument(`meshes is ${describe(meshes)}; pass an array of { bounds, lods }`);
    if (this.count + meshes.length > MAX_MESHES) {
      throw new CullError(
        'limit-exceeded',
        `${this.count + meshes.length} meshes are over the limit of ${MAX_MESHES}; use several cullers`,
      );
    }
    const byId = new Map<number, CheckedMesh>();
    let id = -1;
    for (let index = 0; index < meshes.length; index++) {
      id = this.freeIds.next(id + 1);
      byId.set(id, readMesh(`meshes[${index}]`, meshes[index]));
    }
    return byId;
  }

  /** Throws if these changes would take all meshes together over a limit. */
  checkTotals(device: GPUDevice, changes: ReadonlyMap<number, CheckedMesh | undefined>): void {
    const mostMeshlets = Math.floor(
      (maxBindingBytes(device) * MESHLETS_SHARE) / MESHLET_FLOATS / 4,
    );
    const check = (what: string, of: typeof partsOf, total: number, limit: number): void => {
      for (const [id, mesh] of changes) total += sumOver(mesh, of) - sumOver(this.list[id], of);
      if (total <= limit) return;
      throw new CullError(
        'limit-exceeded',
        `the meshes would have ${total} ${what}, and this device allows ${limit}; use several cullers`,
      );
    };
    check('draws', partsOf, this.#parts, MAX_DRAWS);
    check('meshlets', meshletsOf, this.#meshlets, mostMeshlets);
  }

  get(name: string, id: number): CheckedMesh {
    const mesh = typeof id === 'number' ? this.list[id] : undefined;
    if (mesh) return mesh;
    throw badArgument(
      `${name} is ${describe(id)}, which is no mesh or a removed one; use an index into meshes, or a result of addMeshes`,
    );
  }

  /** Adds, replaces or removes a mesh. It must fit the sizes. */
  put(id: number, mesh: CheckedMesh | undefined): void {
    this.version++;
    this.#tally(this.list[id], -1);
    this.#tally(mesh, 1);
    this.list[id] = mesh;
    while (this.list.length > 0 && !this.list.at(-1)) this.list.pop();
    if (!mesh) return this.freeIds.free(id);
    this.freeIds.take(id);
    const { box, lods } = mesh;
    MeshRecord.write(this.#records, this.#floats, (id * MESH_BYTES) / 4, {
      center: box.center,
      extents: box.extents,
      lod_count: lods.levels.length,
      by_size: lods.bySize,
      first_thresholds: lods.limits.slice(0, 4),
      last_thresholds: lods.limits.slice(4),
    });
    this.#writeArgs(id, mesh);
    this.#unsent.note(id);
  }

  /** Writes the records that have changed. */
  send(device: GPUDevice, buffer: GPUBuffer): void {
    this.#unsent.send(device, buffer, this.#records, MESH_BYTES / 4);
  }

  resize({ meshCapacity, lodCount }: SceneSizes): void {
    this.#records = resized(this.#records, (meshCapacity * MESH_BYTES) / 4);
    this.#floats = new Float32Array(this.#records.buffer);
    this.args = new Uint32Array(meshCapacity * lodCount * ARGS_WORDS);
    this.#lodCount = lodCount;
    this.version++;
    this.list.forEach((mesh, id) => mesh && this.#writeArgs(id, mesh));
    this.#unsent.note(0, meshCapacity);
  }

  #writeArgs(id: number, { lods }: CheckedMesh): void {
    lods.levels.forEach(({ parts }, lod) =>
      this.args.set(parts[0].args, (id * this.#lodCount + lod) * ARGS_WORDS),
    );
  }

  #tally(mesh: CheckedMesh | undefined, step: number): void {
    if (!mesh) return;
    this.count += step;
    if (mesh.lods.limits[0] < NO_LIMIT) this.#withThresholds += step;
    if (mesh.lods.bySize) this.#bySize += step;
    if (mesh.lods.hasMeshlets) this.#withMeshlets += step;
    this.#levels += step * mesh.lods.levels.length;
    this.#parts += step * sumOver(mesh, partsOf);
    this.#meshlets += step * sumOver(mesh, meshletsOf);
  }
}

/** The least sizes, from `least` up, that hold these meshes. */
export function sizesHolding(
  least: SceneSizes,
  meshes: Iterable<[number, CheckedMesh | undefined]>,
): SceneSizes {
  let { meshCapacity, lodCount, batchCount } = least;
  for (const [id, mesh] of meshes) {
    if (!mesh) continue;
    meshCapacity = Math.max(meshCapacity, id + 1);
    lodCount = Math.max(lodCount, mesh.lods.levels.length);
    if (mesh.lods.hasMeshlets) batchCount = Math.max(batchCount, mesh.batch + 1);
  }
  return { capacity: least.capacity, meshCapacity, lodCount, batchCount };
}
