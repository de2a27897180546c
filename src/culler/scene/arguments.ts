import { CullError } from '../../errors.js';
import type { Allocator } from '../../gpu/allocation.js';
import { isBufferArgument, readMatrixRecords, type Records } from '../../gpu/buffer-arguments.js';
import { MATRIX_BYTES, MATRIX_NUMBERS } from '../../validate/matrices.js';
import {
  badArgument,
  checkFloats,
  checkInteger,
  checkNumbers,
  checkObject,
  countRecords,
  MAX_LAYERS,
  MIN_LAYERS,
} from '../../validate/arguments.js';
import { BOX_NUMBERS } from '../../validate/boxes.js';
import type { Drives } from './drives.js';
import type { MeshTable } from './mesh-table.js';
import type { Instances, InstanceUpdate } from './types.js';
import type { InstanceTable } from './instance-table.js';
import type { SceneSizes } from './layout.js';

export const INSTANCES_FIELDS = ['matrices', 'meshIds', 'layers', 'bounds'];
export const UPDATE_FIELDS = ['ids', ...INSTANCES_FIELDS];

/** What a call is checked against. */
interface SceneContents {
  readonly allocator: Allocator;
  readonly sizes: SceneSizes;
  readonly meshes: MeshTable;
  readonly instances: InstanceTable;
  readonly drives: Drives;
  /** Set if all matrices are in a buffer of the caller's. */
  readonly borrowed: Records | undefined;
}

/** A loop of its own, which stays fast whatever other kinds of array a program passes. */
function areAtMost(values: Uint32Array, max: number): boolean {
  for (let i = 0, { length } = values; i < length; i++) if (values[i] > max) return false;
  return true;
}

/** Checks whole numbers from `min` to `max`, and that there are `count` of them if that is given. */
export function checkIntegers(
  name: string,
  values: ArrayLike<number>,
  min: number,
  max: number,
  count?: number,
): void {
  checkNumbers(name, values);
  if (count !== undefined && values.length !== count) {
    throw badArgument(`${name} has ${values.length} numbers; ${count} instances need one each`);
  }
  if (values instanceof Uint32Array && min <= 0 && areAtMost(values, max)) return;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (!(value >= min && value <= max && Number.isInteger(value)))
      checkInteger(`${name}[${i}]`, value, min, max);
  }
}

function checkMeshIds(meshIds: ArrayLike<number>, count: number, meshes: MeshTable): void {
  const { list } = meshes;
  checkIntegers('meshIds', meshIds, 0, Math.max(list.length - 1, 0), count);
  if (meshes.count === list.length && list.length > 0) return;
  for (let i = 0; i < count; i++) if (!list[meshIds[i]]) meshes.get(`meshIds[${i}]`, meshIds[i]);
}

/** The instances of each mesh. An id that is no index goes uncounted, so one pass checks them too. */
function countByMesh(
  meshIds: ArrayLike<number> | undefined,
  count: number,
  { meshes, sizes }: SceneContents,
): Uint32Array {
  const counts = new Uint32Array(sizes.meshCapacity);
  if (meshIds === undefined) {
    if (count > 0 && !meshes.list[0]) throw noDefaultMesh();
    return counts.fill(count, 0, 1);
  }
  checkNumbers('meshIds', meshIds);
  for (let i = 0, { length } = meshIds; i < length; i++) counts[meshIds[i]]++;
  const known = counts.reduce((sum, own, mesh) => sum + (meshes.list[mesh] ? own : 0), 0);
  if (known !== count || meshIds.length !== count) checkMeshIds(meshIds, count, meshes);
  return counts;
}

function checkLength(name: string, values: ArrayLike<number>, count: number, each: number): void {
  checkFloats(name, values);
  if (values.length !== count * each)
    throw badArgument(`${name} has ${values.length} numbers; ${count} ids need ${count * each}`);
}

function checkAttributes(
  { meshIds, layers, bounds }: Omit<InstanceUpdate, 'ids' | 'matrices'>,
  count: number,
  meshes: MeshTable,
): void {
  if (meshIds !== undefined) checkMeshIds(meshIds, count, meshes);
  if (layers !== undefined) checkIntegers('layers', layers, MIN_LAYERS, MAX_LAYERS, count);
  if (bounds !== undefined && bounds !== null) checkLength('bounds', bounds, count, BOX_NUMBERS);
}

/** Records that every cull reads cannot be in a buffer that the culler will replace and free. */
export function checkCallersBuffer(name: string, { buffer }: Records, allocator: Allocator): void {
  if (!allocator.hasMade(buffer)) return;
  throw badArgument(
    `${name}.buffer is this culler's matrixBuffer or a view's output, which it frees when it grows; use a buffer of your own`,
  );
}

const noDefaultMesh = (): CullError =>
  badArgument(
    'meshIds is missing, and there is no mesh 0 to default to; pass results of addMeshes',
  );

/** Checks the argument of `setInstances`. `borrowed` is set if the matrices are in the caller's buffer. */
export function readInstances(
  instances: Instances,
  scene: SceneContents,
): { count: number; counts: Uint32Array; borrowed?: Records } {
  const { capacity } = scene.sizes;
  checkObject('instances', instances, INSTANCES_FIELDS);
  const { matrices, meshIds, layers, bounds } = instances;
  const given = isBufferArgument(matrices)
    ? readMatrixRecords(
        matrices,
        (meshIds ?? layers)?.length ??
          (bounds ? Math.floor(bounds.length / BOX_NUMBERS) : capacity),
      )
    : undefined;
  if (given) checkCallersBuffer('matrices', given, scene.allocator);
  const count = given?.count ?? countRecords('matrices', matrices, MATRIX_NUMBERS, 'instance');
  if (count > capacity) {
    throw new CullError(
      'limit-exceeded',
      `matrices has ${count} instances, over the capacity of ${capacity}; call reserve(${count}) first`,
    );
  }
  const counts = countByMesh(meshIds, count, scene);
  checkAttributes({ layers, bounds }, count, scene.meshes);
  if (scene.drives.count > 0)
    throw badArgument('instances would replace ids that are driven; release those first');
  if (!given) return { count, counts };
  // Ids can be added later, so all that the caller's buffer holds stays readable.
  const held = Math.floor((given.buffer.size - given.offset - MATRIX_BYTES) / given.stride) + 1;
  return { count, counts, borrowed: { ...given, count: Math.max(held, 0) } };
}

export function checkUpdate(
  update: InstanceUpdate,
  { sizes, instances, meshes, drives, borrowed }: SceneContents,
): void {
  checkObject('update', update, UPDATE_FIELDS);
  const { ids, matrices, meshIds } = update;
  checkIntegers('ids', ids, 0, (borrowed?.count ?? sizes.capacity) - 1);
  checkAttributes(update, ids.length, meshes);
  if (matrices !== undefined) {
    if (borrowed)
      throw badArgument(
        'matrices live in your own GPUBuffer; write to that, and leave them out here',
      );
    checkLength('matrices', matrices, ids.length, MATRIX_NUMBERS);
  }
  const lacksMatrices = matrices === undefined && !borrowed;
  const lacksMesh = meshIds === undefined && !meshes.list[0];
  for (let i = 0; (lacksMatrices || lacksMesh) && i < ids.length; i++) {
    if (instances.has(ids[i])) continue;
    if (!lacksMatrices) throw noDefaultMesh();
    throw badArgument(`ids has ${ids[i]}, which is not in use; pass matrices to add it`);
  }
  for (let i = 0; meshIds && drives.count > 0 && i < ids.length; i++) {
    if (meshIds[i] !== instances.meshOf[ids[i]] && drives.has(ids[i]))
      throw badArgument(
        `meshIds changes the mesh of id ${ids[i]}, which is driven; release it first`,
      );
  }
}

export function checkRemoval(ids: ArrayLike<number>, drives: Drives): void {
  for (let i = 0; drives.count > 0 && i < ids.length; i++) {
    if (drives.has(ids[i]))
      throw badArgument(`ids has ${ids[i]}, which is driven; release it first`);
  }
}

/** Checks the argument of `removeMeshes`, and gives it as changes to the mesh table. */
export function readMeshRemoval(
  ids: ArrayLike<number>,
  { meshes, instances }: SceneContents,
): Map<number, undefined> {
  checkNumbers('ids', ids);
  const gone = new Map<number, undefined>();
  for (let i = 0; i < ids.length; i++) {
    meshes.get(`ids[${i}]`, ids[i]);
    const count = instances.counts[ids[i]];
    if (count > 0)
      throw badArgument(
        `ids[${i}] is mesh ${ids[i]}, which has ${count} instances; remove those first`,
      );
    gone.set(ids[i], undefined);
  }
  return gone;
}
