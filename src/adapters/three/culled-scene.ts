import type { BatchedMesh, Camera, InstancedMesh, Mesh, Object3D, Vector4 } from 'three/webgpu';
import type { Engine, Pass } from '../core/engine.js';
import { FrameLoop } from '../core/frame-loop.js';
import type { GeneratedLods } from '../core/generated-lods.js';
import type { Settings } from '../core/options.js';
import type { Patches } from '../core/patches.js';
import { BatchedSource } from './batched-source.js';
import { cameraStateOf } from './cameras.js';
import { InstancedSource } from './instanced-source.js';
import type { Library } from './materials.js';
import type { CulledMeshLod } from './options.js';
import { MergedMeshes } from './ordinary/merged-meshes.js';
import type { SourceHost } from './pulled-source.js';
import { findMeshes } from './scan.js';
import type { Three } from './types.js';

/** What a scene needs of its renderer's hooks. */
interface SceneHooks {
  readonly library: Library;
  /** It is there by the time that the renderer draws. */
  readonly connected: Pick<SourceHost, 'uploads' | 'vertexBounds'>;
  /** Of the canvas, in pixels. */
  readonly viewport: Vector4;
  /** Starts the renderer if need be, and says whether it is on WebGPU. */
  whenConnected(loop: FrameLoop<Three>): Promise<boolean>;
}

/** A scene that one renderer culls, as the frame loop knows it. */
export class CulledScene implements Engine<Three> {
  readonly clampsShadowDepth = false;
  readonly scene: Object3D;
  readonly loop: FrameLoop<Three>;
  readonly ordinary: MergedMeshes;
  readonly library: Library;
  /** One of its materials has. It stays set, as a bundle is listed only once. */
  movesShadowLookUps = false;
  /** Ends the culling. */
  onRendererDisposed?: () => void;
  readonly #hooks: SceneHooks;
  readonly #patches: Patches;

  constructor(
    scene: Object3D,
    hooks: SceneHooks,
    settings: Settings<Mesh, CulledMeshLod>,
    patches: Patches,
  ) {
    this.scene = scene;
    this.loop = new FrameLoop(this, settings, patches);
    this.#hooks = hooks;
    this.#patches = patches;
    this.library = hooks.library;
    this.ordinary = new MergedMeshes({
      scene,
      library: hooks.library,
      settings,
      device: () => this.device,
    });
    const free = (): void => {
      this.ordinary.dropAll();
      this.loop.dismiss();
    };
    scene.addEventListener('dispose', free);
    patches.onUndo(() => {
      scene.removeEventListener('dispose', free);
      this.ordinary.destroy();
    });
  }

  get device(): GPUDevice {
    return this.#hooks.connected.uploads.device;
  }

  onDestroyed(listener: () => void): void {
    this.#patches.onUndo(listener);
  }

  whenConnected(): Promise<boolean> {
    return this.#hooks.whenConnected(this.loop);
  }

  eachMesh(visit: (mesh: Mesh, instanceCount: number) => void): void {
    findMeshes(this.scene, visit);
  }

  createSource(mesh: Mesh, generated: GeneratedLods): BatchedSource | InstancedSource {
    const host = {
      scene: this.scene,
      library: this.library,
      generated,
      ...this.#hooks.connected,
      onDispose: () => this.loop.dismiss(mesh),
    };
    return 'isBatchedMesh' in mesh
      ? new BatchedSource(mesh as BatchedMesh, host)
      : new InstancedSource(mesh as InstancedMesh, host);
  }

  nameOf({ name }: Mesh): string {
    return name;
  }

  passOf(camera: Camera): Pass {
    camera.updateWorldMatrix(true, false);
    return { camera, state: cameraStateOf(camera, this.#hooks.viewport) };
  }

  isSeenBy({ layers }: Mesh, camera: object): boolean {
    return layers.test((camera as Camera).layers);
  }
}
