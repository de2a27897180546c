import type { BufferGeometry, Camera, Mesh } from 'three/webgpu';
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

export interface Three extends EngineTypes {
  readonly mesh: Mesh;
  readonly lod: CulledMeshLod;
  readonly call: ThreeCall;
  readonly camera: Camera;
}
