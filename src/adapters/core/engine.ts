// What an engine, with its way to draw, tells the frame loop.

import type { LateRequest, Mat4, ViewStats } from '../../index.js';
import type { CameraState } from './camera.js';
import type { GeneratedLods } from './generated-lods.js';
import type { Placement, StoreLayout } from './instance-store.js';
import type { LodThreshold, MeshOptions } from './options.js';
import type { LookUp } from './receivers.js';
import type { Refusal } from './refusals.js';
import type { Shape } from './shapes.js';

/** The types that differ from engine to engine. */
export interface EngineTypes {
  readonly mesh: object;
  readonly lod: LodThreshold;
  readonly call: DrawCall;
  readonly camera: object;
}

/** One render of a camera, a mirror or a shadow map. */
export interface Pass {
  /** The engine's object. For a shadow, it is the camera that the shadow is rendered for. */
  readonly camera: object;
  readonly state: CameraState;
  readonly shadow?: {
    /** Of `camera`, which chooses the LODs. */
    readonly viewerState: CameraState;
    /** How far casters are pushed in the world. */
    readonly margin: number;
    /** Set if only that camera will sample the map, and in this frame alone. */
    readonly lookUp?: LookUp;
  };
  /** Set if it stands for a frozen camera, in place of the one that is drawn with. */
  readonly frozen?: {
    /** What the frozen frame drew with occlusion. Nothing if the camera has had no frame from there. */
    readonly occluded?: WeakSet<Placement>;
  };
}

/** Where a pass draws its depth. */
export type DepthTarget = Omit<LateRequest, 'view'>;

/** What a draw's shader and state let culling do without changing the picture. */
export interface Traits {
  /** It may draw outside the geometry's bounds. */
  readonly movesVertices: boolean;
  /** It uses the instance's index, which this way to draw does not keep. */
  readonly readsIndex: boolean;
  /** Nothing of it shows when its box is hidden. */
  readonly canBeOccluded: boolean;
}

/** One draw that the engine is about to make. */
export interface DrawCall {
  readonly pass: Pass;
  readonly traits: Traits;
  /** Set if the engine makes a call for each LOD. Otherwise the call stands for all. */
  readonly lod?: number;
}

/** A mesh, as the engine would draw it now. */
export interface MeshState {
  readonly layout: StoreLayout;
  /** How many instances have a matrix. */
  readonly length: number;
  readonly parent: Mat4;
  readonly shapes: readonly Shape[];
  /** How far the engine itself may draw outside the vertices. */
  readonly padding: number;
  /** Of its materials, if the engine can tell before it draws. */
  readonly traits?: readonly Traits[];
  /** 16 numbers an instance, to start a new range with. Without them it is placed on the GPU. */
  matrices?(): ArrayLike<number> | undefined;
  /** Has a range that holds these shapes take on these instances. */
  follow(placement: Placement): void;
}

/** Reads one of the engine's meshes, and keeps its instances in the culler like it. */
export interface MeshSource<Types extends EngineTypes> {
  /**
   * Gives a refusal in place of a state if only the engine can draw it. It gives the same state for as long
   * as that holds, since new objects for every mesh and frame are dear. `call` saves work.
   */
  read(
    options: MeshOptions<Types['lod']>,
    frame: number,
    call?: Types['call'],
  ): MeshState | Refusal;
  /** Which of each level's parts a call draws, or -1 if the mesh is no longer as it was followed. */
  partOf(call: Types['call']): number;
  /** Records what must reach the culler before the cull that follows. */
  flush(encoder: GPUCommandEncoder): void;
  /** Frees what it has not used since the last call. */
  trim?(): void;
  /** The placement that it followed is going. */
  release(): void;
  destroy?(): void;
}

export type MeshVisitor<Mesh> = (mesh: Mesh, instanceCount: number) => void;

/** The meshes that have no instances. An engine that cannot merge them only says so. */
export interface OrdinaryMeshes<Mesh> {
  /** Nothing if it is culled. */
  refusalOf(mesh: Mesh): Refusal | undefined;
  isCulled?(mesh: Mesh): boolean;
  ready?(): Promise<void>;
  readStats?(): Promise<ViewStats>;
  /** Its options have changed. */
  noteOptions?(mesh: Mesh): void;
  sweep?(): void;
}

export interface Engine<Types extends EngineTypes> {
  /** It is read only once the engine draws. */
  readonly device: GPUDevice;
  /** Casters in front of a shadow camera's near plane still cast. */
  readonly clampsShadowDepth: boolean;
  readonly ordinary: OrdinaryMeshes<Types['mesh']>;
  /** For an engine that may have no device yet. Says whether it has one in the end. */
  whenConnected?(): Promise<boolean>;
  /** Visits each mesh of the scene that has instances and is not switched off. */
  eachMesh(visit: MeshVisitor<Types['mesh']>): void;
  createSource(mesh: Types['mesh'], generated: GeneratedLods): MeshSource<Types>;
  nameOf(mesh: Types['mesh']): string;
  /** For an engine that has no event for it. */
  isDisposed?(mesh: Types['mesh']): boolean;
  /** The main pass of a frame that the camera would render now. */
  passOf(camera: Types['camera']): Pass;
  /** Whether that camera draws the mesh when it is in view. */
  isSeenBy(mesh: Types['mesh'], camera: object): boolean;
}
