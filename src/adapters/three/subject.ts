import type { BufferGeometry, Material, Matrix4, Mesh, Object3D } from 'three/webgpu';
import type { Crowd } from '../core/crowd.js';
import { Mirror } from '../pull/instance-texture.js';
import { MATRIX_BYTES } from '../core/movers.js';
import type { Pool } from '../core/pool.js';
import { changesPicture, warnOfMesh } from '../core/settings.js';
import { CullError, type Draw, type Part } from '../../index.js';
import type { DrawCall, RenderItem } from './internals.js';
import { isOrderFree, movesVertices } from './materials.js';
import type { MeshCullOptions } from './settings.js';
import { Mirrors, type Uploads } from './uploads.js';

export const HOOKS = [
  'onBeforeRender',
  'onAfterRender',
  'onBeforeShadow',
  'onAfterShadow',
] as const;

/** What a subject is followed with. */
export interface Moment {
  readonly frame: number;
  /** False once a render that is still open has recorded draws, which a change of shapes would move. */
  readonly mayEdit: boolean;
  readonly hasWireframeOverride: boolean;
}

export const materialsOf = (material: Material | Material[]): Material[] =>
  Array.isArray(material) ? material.filter(Boolean) : [material];

/** The range that three.js draws for these vertices or indices. A wireframe has two for each. */
export function rangeOf(
  geometry: BufferGeometry,
  first: number,
  end: number,
  isWireframe: boolean,
): Part {
  const { index, attributes } = geometry;
  const total = index?.count ?? attributes.position?.count ?? Infinity;
  const lines = 6 * Math.ceil((index ? total : total - 1) / 3);
  const [factor, limit] = isWireframe ? [2, lines] : [1, total];
  const start = Math.max(first * factor, 0);
  const length = Math.min(end * factor, limit) - start;
  const [count, from] =
    Number.isInteger(length) && length > 0 && Number.isInteger(start) ? [length, start] : [0, 0];
  return index || isWireframe
    ? { indexCount: count, firstIndex: from }
    : { vertexCount: count, firstVertex: from };
}

/** A mesh of the user's whose instances are culled. Wherever it cannot be, three.js draws it as ever. */
export abstract class Subject<Of extends Mesh = Mesh> {
  readonly object: Of;
  /** The scan that last found it, and that scan's frame. */
  scan = 0;
  frame = 0;
  scene?: Object3D;
  options: MeshCullOptions = {};
  /** A `CulledMesh`: its first LOD is its own geometry, bounds set by hand count, and `static` does not. */
  isOwn = false;
  /** It is no mesh of the user's, but draws ordinary ones that look alike. */
  standsForOthers = false;
  /** Whether its crowd matches it. Unknown until it is first followed. */
  isReady?: boolean;
  crowd?: Crowd;
  readonly mirrors: Mirrors;
  protected readonly pool: Pool;
  protected readonly uploads: Uploads;
  /** Matrices that three.js has no buffer for. */
  #sent?: Mirror;
  #hasFailed = false;
  #hasWarned = false;
  /** Where it was when it was found to be `static`. */
  #pinned?: Matrix4;
  #followedIn = 0;

  constructor(object: Of, pool: Pool, uploads: Uploads) {
    this.object = object;
    this.pool = pool;
    this.uploads = uploads;
    this.mirrors = new Mirrors(pool, uploads);
  }

  /** In the world. */
  get margin(): number {
    const { margin } = this.options;
    return margin ? margin * Math.max(this.object.matrixWorld.getMaxScaleOnAxis(), 1) : 0;
  }

  /** The ids that it will ask the pool for. */
  abstract get length(): number;

  get isFollowed(): boolean {
    return this.#followedIn === this.scan;
  }

  /** Whether it can be followed as late as when it is listed, since three.js would draw the same. */
  get canWait(): boolean {
    return this.crowd !== undefined && !changesPicture(this.options);
  }

  follow(moment: Moment): void {
    this.#followedIn = this.scan;
    try {
      const canBeCulled = !this.#hasFailed && this.length > 0 && !this.#hasSlipped();
      this.isReady = canBeCulled && this.followShapes(moment);
      if (canBeCulled && !this.isReady && moment.mayEdit && changesPicture(this.options))
        this.#warn(
          'its bounds are not known, so its options have no effect; if its material moves vertices, give it a margin',
        );
    } catch (error) {
      if (!(error instanceof CullError) || error.code !== 'limit-exceeded') throw error;
      this.giveUp(error.message);
    }
  }

  /** Leaves it to three.js from now on. */
  giveUp(reason: string): void {
    this.#warn(reason);
    this.#hasFailed = true;
    this.isReady = false;
  }

  /** Whether culling keeps the picture that this material draws, or makes the one that was asked for. */
  suits(material: Material, ignoresOrder = false): boolean {
    if (this.options.margin === undefined && movesVertices(material)) return false;
    return ignoresOrder || isOrderFree(material) || changesPicture(this.options);
  }

  /** What to list in place of a mesh with LODs. */
  itemsFor(item: RenderItem): RenderItem[] {
    return [item];
  }

  /** Has `draw` make one of its draws, and tells it whether that can be culled. */
  abstract around(isWanted: boolean, draw: (isCulled: boolean) => void): void;
  /** Which of each LOD's parts a draw of three.js is, or -1. */
  abstract partOf(lod: number, call: DrawCall): number;
  /** Of the draws of a list, by mesh, LOD and part. */
  abstract drawsIn(draws: Draw[][][], lod: number, part: number): Draw[];
  /** Takes on what has changed in the matrices. It runs after three.js has uploaded them. */
  protected abstract followMatrices(): void;
  /** Returns whether the crowd now matches. */
  protected abstract followShapes(moment: Moment): boolean;

  /** Records what must precede its cull. */
  record(encoder: GPUCommandEncoder): void {
    this.followMatrices();
    this.mirrors.record(encoder);
  }

  destroy(): void {
    this.dropCrowd();
    this.mirrors.trim(true);
  }

  protected dropCrowd(): void {
    this.crowd?.destroy();
    if (this.#sent) this.pool.retire(this.#sent);
    this.crowd = this.#sent = undefined;
  }

  /** Moves all instances to matrices that are only on the CPU. */
  protected moveFromCpu(matrices: Float32Array<ArrayBuffer>, hasChanged: boolean): void {
    const isNew = !this.#sent;
    this.#sent ??= new Mirror(this.pool.device, this.crowd!.length * MATRIX_BYTES, MATRIX_BYTES);
    if (isNew || hasChanged) this.#sent.write(matrices);
    this.crowd!.moveAll(this.#sent, matrices);
  }

  /** three.js may go on drawing a `static` mesh where it was. */
  #hasSlipped(): boolean {
    const { static: isStatic, matrixWorld } = this.object;
    this.#pinned = isStatic && !this.isOwn ? (this.#pinned ?? matrixWorld.clone()) : undefined;
    return this.#pinned?.equals(matrixWorld) === false;
  }

  #warn(reason: string): void {
    if (!this.#hasWarned) warnOfMesh(this.object.name, reason);
    this.#hasWarned = true;
  }
}
