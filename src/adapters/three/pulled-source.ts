import type { Material, Matrix4, Mesh, Object3D, Scene } from 'three/webgpu';
import type { MeshSource, MeshState } from '../core/engine.js';
import type { GeneratedLods } from '../core/generated-lods.js';
import type { Placement } from '../core/instance-store.js';
import { MATRIX_BYTES } from '../core/matrices.js';
import { type Refusal, refusal } from '../core/refusals.js';
import { InstanceTexture } from '../pull/instance-texture.js';
import type { PullingPipeline } from '../pull/pulling-pipeline.js';
import { AttributeTextures } from './attribute-textures.js';
import type { Uploaded } from './internals.js';
import { isWireframe, type Library } from './materials.js';
import type { MeshCullOptions } from './options.js';
import type { Three, ThreeCall } from './types.js';
import type { Uploads } from './uploads.js';
import type { VertexBounds } from './vertex-bounds.js';

const MOVED_STATIC = refusal('it is static and has moved', 'unset static');

export interface SourceHost {
  readonly scene: Object3D;
  readonly uploads: Uploads;
  readonly vertexBounds: VertexBounds;
  readonly library: Library;
  readonly generated: GeneratedLods;
  readonly onDispose: () => void;
}

/** What a source has while its instances are in a culler. */
export interface Placed extends Placement {
  readonly textures: AttributeTextures;
  /** Matrices that three.js has no buffer for. */
  sentMatrices?: InstanceTexture;
}

/** A mesh of three.js whose draws read their instances by id. */
export abstract class PulledSource<Of extends Mesh = Mesh> implements MeshSource<Three> {
  protected readonly mesh: Of;
  protected readonly uploads: Uploads;
  protected placed?: Placed;
  protected readonly host: SourceHost;
  /** Where it was when it was found to be `static`. */
  #pinned?: Matrix4;
  #hasWireframe = false;

  constructor(mesh: Of, host: SourceHost) {
    this.mesh = mesh;
    this.uploads = host.uploads;
    this.host = host;
    mesh.addEventListener('dispose', host.onDispose);
  }

  abstract partOf(call: ThreeCall): number;
  /** Nothing unless the culler has the instances that the mesh's arrays have now. It changes whenever they do. */
  abstract stampIfFollowed(): unknown[] | undefined;
  protected abstract describe(options: MeshCullOptions, frame: number): MeshState | Refusal;
  /** Takes on what has changed in the matrices. It runs after three.js has uploaded them. */
  protected abstract followMatrices(placed: Placed): void;

  read(options: MeshCullOptions, frame: number): MeshState | Refusal {
    const { static: isStatic, matrixWorld } = this.mesh;
    this.#pinned = isStatic ? (this.#pinned ?? matrixWorld.clone()) : undefined;
    // three.js may go on drawing it where it was.
    if (this.#pinned?.equals(matrixWorld) === false) return MOVED_STATIC;
    return this.describe(options, frame);
  }

  /** One for each vertex buffer that the pipeline pulls. Nothing if one of them is too large. */
  texturesFor(
    { pulled }: PullingPipeline,
    vertexBuffers: readonly Uploaded[],
  ): InstanceTexture[] | undefined {
    const { textures } = this.placed!;
    const found = pulled.map(({ slot, stride }) => textures.of(vertexBuffers[slot], stride));
    return found.every((texture) => texture !== undefined) ? found : undefined;
  }

  flush(encoder: GPUCommandEncoder): void {
    this.followMatrices(this.placed!);
    this.placed!.textures.record(encoder);
  }

  trim(): void {
    // The culler may be reading its matrices from one.
    if (this.placed?.range.isDriven === false) this.placed.textures.trim();
  }

  release(): void {
    this.placed?.textures.destroy();
    this.placed?.sentMatrices?.destroy();
    this.placed = undefined;
  }

  destroy(): void {
    this.mesh.removeEventListener('dispose', this.host.onDispose);
  }

  /** Says whether the placement is a new one. */
  protected take(placement: Placement): boolean {
    if (this.placed) return false;
    this.placed = { ...placement, textures: new AttributeTextures(placement.store, this.uploads) };
    return true;
  }

  /** Whether its shapes need parts for lines. Once they do they keep them, as a change moves draws. */
  protected needsWireframe(materials: readonly Material[]): boolean {
    const { overrideMaterial } = this.host.scene as Scene;
    this.#hasWireframe ||= isWireframe(overrideMaterial) || materials.some(isWireframe);
    return this.#hasWireframe;
  }

  /** Moves all instances to matrices that are only on the CPU. */
  protected moveFromCpu(matrices: Float32Array<ArrayBuffer>, hasChanged: boolean): void {
    const placed = this.placed!;
    const { store, range } = placed;
    const isNew = !placed.sentMatrices;
    placed.sentMatrices ??= store.allocate(
      () => new InstanceTexture(store.device, range.length * MATRIX_BYTES, MATRIX_BYTES),
    );
    if (isNew || hasChanged) placed.sentMatrices.write(matrices);
    range.moveAll(placed.sentMatrices, 'all', matrices);
  }
}
