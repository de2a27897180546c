// Finds what there is to cull in a scene.

import type { InstancedMesh, Mesh, Object3D } from 'three/webgpu';
import { changesPicture } from '../core/settings.js';
import { CullError } from '../../index.js';
import { isPlain, type LookAlikes } from './look-alikes.js';
import { isOrderFree } from './materials.js';
import type { MeshCullOptions } from './settings.js';
import { materialsOf } from './subject.js';

/** What `cullScene` was asked for in one scene. */
export interface Session {
  readonly minInstances: number;
  readonly configured: WeakMap<Object3D, MeshCullOptions>;
  readonly lookAlikes: LookAlikes;
}

/** What the driver knows of a `CulledMesh`. */
export interface Own {
  readonly options: MeshCullOptions;
  /** Sends the edits that three.js has not been told of. */
  beforeDraw(): void;
}

export interface Search {
  readonly session?: Session;
  readonly lookAlikes?: LookAlikes;
  readonly owned: WeakMap<Object3D, Own>;
  isKnown(mesh: Mesh): boolean;
  found(mesh: Mesh, options: MeshCullOptions): void;
}

export const NO_OPTIONS: MeshCullOptions = {};

type Flags = Partial<
  Record<
    | 'isMesh'
    | 'isInstancedMesh'
    | 'isBatchedMesh'
    | 'isBundleGroup'
    | 'isLOD'
    | 'isGroup'
    | 'isClippingGroup',
    boolean
  >
>;

export const hasInstances = (object: Object3D & Flags): boolean =>
  object.isMesh === true &&
  (object.isBatchedMesh === true ||
    (object.isInstancedMesh === true &&
      (object as InstancedMesh).instanceMatrix?.isInstancedBufferAttribute));

function isWorthCulling(mesh: Mesh, options: MeshCullOptions, least: number): boolean {
  const m = mesh.matrixWorld.elements;
  if (options.enabled === false || m[3] !== 0 || m[7] !== 0 || m[11] !== 0 || m[15] !== 1)
    return false;
  if (changesPicture(options)) return true;
  const count = 'instanceCount' in mesh ? (mesh.instanceCount as number) : mesh.count;
  return count >= least && materialsOf(mesh.material).some(isOrderFree);
}

function refuseBundled(bundle: Object3D, { owned }: Search): void {
  bundle.traverseVisible((object) => {
    if (!owned.has(object)) return;
    throw new CullError(
      'unsupported',
      'a CulledMesh is inside a BundleGroup, which replays its draws without culling again; move it outside',
    );
  });
}

/** `isAlone` while no ancestor orders, clips or switches what is below it. */
export function scan(object: Object3D & Flags, search: Search, isAlone = true): void {
  if (!object.visible) return;
  if (object.isBundleGroup) return refuseBundled(object, search);
  const { session, lookAlikes } = search;
  const mesh = object as Mesh;
  if (hasInstances(object)) {
    const own = search.owned.get(object);
    const options = session?.configured.get(object) ?? own?.options ?? (session && NO_OPTIONS);
    // One that is culled already stays so as its count goes up and down.
    const least = own || search.isKnown(mesh) ? 0 : (session?.minInstances ?? 0);
    if (options && isWorthCulling(mesh, options, least)) search.found(mesh, options);
  } else if (lookAlikes && isAlone && object.isMesh && !object.isInstancedMesh && isPlain(mesh)) {
    if (session!.configured.get(object)?.enabled !== false) lookAlikes.add(mesh);
  }
  const { children } = object;
  if (children.length === 0) return;
  const governs =
    object.isLOD || object.isClippingGroup || (object.isGroup && object.renderOrder !== 0);
  for (const child of children) scan(child, search, isAlone && !governs);
}
