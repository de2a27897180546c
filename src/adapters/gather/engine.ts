// What an adapter tells of an engine that draws instances from vertex buffers, in one submit for many passes.
// Its shaders stay as they are: they are given buffers that hold the records of the visible instances alone.

import type { Mat4, Part } from '../../index.js';
import type { DrawCall, Engine, EngineTypes } from '../core/engine.js';
import type { MeshOptions } from '../core/options.js';
import type { Vertices } from '../core/vertices.js';
import type { CpuTriangles } from './triangles.js';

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
  /** The engine's own array, which may change. */
  readonly parent: Mat4;
}

/** What a mesh, or one of its LODs, draws. */
export interface Geometry {
  readonly parts: readonly Part[];
  readonly vertices: Vertices;
}

export interface Geometries {
  readonly own: Geometry;
  /** Each has as many parts as `own`. */
  readonly lods: readonly Geometry[];
  /** How far the engine itself may draw outside the vertices. */
  readonly padding: number;
}

export interface GatheredCall extends DrawCall {
  readonly instancing: Instancing;
  /** The buffer that has the mesh's own vertices. */
  readonly positions?: GPUBuffer | null;
  /** An index into the parts of each LOD, and what the engine takes that part to be. */
  readonly partIndex: number;
  readonly part: Part;
}

export interface GatheredTypes extends EngineTypes {
  readonly call: GatheredCall;
}

export interface GatheredEngine<Types extends GatheredTypes> extends Omit<
  Engine<Types>,
  'createSource'
> {
  /** Nothing if they are not in buffers that can be gathered. */
  instancingOf(mesh: Types['mesh']): Instancing | undefined;
  /** Nothing if it, or one of its LODs, cannot be drawn as the others are. */
  geometriesOf(mesh: Types['mesh'], options: MeshOptions<Types['lod']>): Geometries | undefined;
  /** Nothing if it is not to be simplified. It has geometries. */
  trianglesOf(mesh: Types['mesh']): CpuTriangles | undefined;
  /** Has the engine submit what it has recorded. */
  flush(): void;
}
