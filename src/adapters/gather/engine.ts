// What an adapter tells of an engine that draws instances from vertex buffers, in one submit for many passes.
// Its shaders stay as they are: they are given buffers that hold the records of the visible instances alone.

import type { Aabb, BufferRange, Mat4, Part } from '../../index.js';
import type { Sight } from '../core/lens.js';
import type { MeshOptions } from '../core/settings.js';

/** A vertex buffer with a record for each instance, from its first byte on. */
export interface Stream {
  readonly buffer: GPUBuffer;
  readonly stride: number;
}

/** A mesh's instances, as the engine would draw them now. */
export interface Instancing {
  /** The first has the matrices, `matrixOffset` bytes into each record. */
  readonly streams: readonly Stream[];
  readonly matrixOffset: number;
  readonly count: number;
  readonly parent: Mat4;
}

/** What one LOD draws. */
export interface Level {
  readonly parts: readonly Part[];
  /** The engine's object for its vertices, and the buffer that they are in, which others may share. */
  readonly vertices: object;
  readonly positions: GPUBuffer;
  /** The box round them, by what the CPU last sent. Nothing if it keeps no copy. */
  measure(): Aabb | undefined;
  /** The engine's own box, which serves only if the user has vouched for it with a margin. */
  stated(): Aabb | undefined;
}

export interface Shape {
  /** What the engine would draw of the mesh itself. Each level has as many. */
  readonly parts: readonly Part[];
  readonly levels: readonly Level[];
  /** How far the engine itself may draw outside the vertices. */
  readonly padding: number;
}

/** A camera, for as long as its matrices stay the same. */
export interface Pass {
  /** For a shadow, the camera that it is rendered for. */
  readonly camera: object;
  readonly sight: Sight;
  /** For a shadow: how that camera sees, and how far casters are pushed in the world. */
  readonly shadow?: { readonly served: Sight; readonly margin: number };
}

/** One draw that the engine is about to make. */
export interface Call {
  readonly pass: Pass;
  readonly instancing: Instancing;
  /** An index into the parts of each level, and what the engine takes that part to be. */
  readonly partIndex: number;
  readonly part: Part;
  readonly traits: Traits;
}

/** What a draw's shader and state let culling do without changing the picture. */
export interface Traits {
  /** It may draw outside the geometry's bounds. */
  readonly movesVertices: boolean;
  /** It uses the instance's index, which would be its place in the list. */
  readonly readsIndex: boolean;
  /** The nearest surface wins, in whatever order they are drawn. */
  readonly isOrderFree: boolean;
  /** Nothing of it shows when its box is hidden. */
  readonly canBeOccluded: boolean;
}

/** Makes the engine's draw for one LOD, if the mesh has any, with `gathered` in place of the call's streams. */
export type DrawLevel<Options extends MeshOptions> = (
  call: Call,
  lod: NonNullable<Options['lods']>[number] | undefined,
  args: BufferRange,
  gathered: readonly BufferRange[],
) => void;

export interface Engine<Mesh, Options extends MeshOptions> {
  readonly device: GPUDevice;
  /** Calls `visit` for each mesh of the scene that has instances. */
  eachMesh(visit: (mesh: Mesh, count: number) => void): void;
  /** Nothing if they are not in buffers that can be gathered. */
  instancingOf(mesh: Mesh): Instancing | undefined;
  /** Nothing if it, or one of its LODs, cannot be drawn as the others are. */
  shapeOf(mesh: Mesh, options: Options): Shape | undefined;
  /** The CPU's copy of the first stream from its first matrix on, which may be stale. */
  matricesOf(mesh: Mesh): ArrayLike<number> | undefined;
  nameOf(mesh: Mesh): string;
  isDisposed(mesh: Mesh): boolean;
  mainPass(): Pass | undefined;
  /** Whether that camera draws the mesh when it is in view. */
  isSeenBy(mesh: Mesh, camera: object): boolean;
}
