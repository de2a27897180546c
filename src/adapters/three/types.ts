import type { BufferGeometry, Camera, Mesh, Object3D } from 'three/webgpu';
import type { Part } from '../../index.js';
import type { DrawCall, EngineTypes } from '../core/engine.js';
import type { CulledMeshLod } from './options.js';

export interface ThreeCall extends DrawCall {
  readonly lod: number;
  readonly geometry: BufferGeometry;
  readonly isWireframe: boolean;
  /** What three.js would draw of the geometry. A `BatchedMesh` has no single range. */
  readonly part?: Part;
}

/** An object, or one of its instances. */
export interface Selected {
  readonly object: Object3D;
  /** Only for an `InstancedMesh`. */
  readonly instanceId?: number;
  /** Only for a `BatchedMesh`. */
  readonly batchId?: number;
}

export interface Three extends EngineTypes {
  readonly mesh: Mesh;
  readonly lod: CulledMeshLod;
  readonly call: ThreeCall;
  readonly camera: Camera;
}
