// One way to build a scene in any engine, for tests and benchmarks alike.

import type { ViewStats } from 'webgpu-cull';

export type Point = readonly [number, number, number];
/** `bare` is a box with no normals, and `globe` a ball of thousands of triangles. */
export type ShapeName = 'box' | 'ball' | 'globe' | 'tile' | 'bare';
/** `swaying` moves its vertices by up to 2, `striped` reads the instance's index, and `mask` writes only depth. */
export type Look = 'plain' | 'shiny' | 'glass' | 'swaying' | 'striped' | 'mask';

export interface CrowdSpec {
  readonly matrices: Float32Array<ArrayBuffer>;
  /** Four numbers an instance. */
  readonly colors?: Float32Array<ArrayBuffer>;
  readonly shape?: ShapeName;
  /** One for each submesh. */
  readonly looks?: readonly Look[];
}

export interface Crowd {
  /** What `configure` takes. */
  readonly meshes: readonly object[];
  moveParent(position: Point, turn: number, scale: number): void;
  /** Updates its buffers in place, from instance `first` on. */
  write(first: number, data: Partial<Pick<CrowdSpec, 'matrices' | 'colors'>>): void;
  replace(matrices: Float32Array<ArrayBuffer>): void;
  /** Has a compute shader add to the x of each instance. */
  shiftOnGpu(distance: number): Promise<void>;
  scaleVertices(scale: number): void;
  setCount(count: number): void;
  setWireframe(): void;
  setEnabled(isEnabled: boolean): void;
  remove(): void;
}

export interface Eye {
  /** What `freeze` takes. */
  readonly camera: object;
  look(from: Point, to: Point): void;
  /** As shares of the canvas. */
  frame(x: number, width: number): void;
  makeOrthographic(halfHeight: number): void;
}

export interface Culling {
  configure(mesh: object, options: object): void;
  ready(): Promise<void>;
  explain(): { reason: string }[];
  freeze(camera: object | null): void;
  isCulled(mesh: object): boolean;
  readStats(): Promise<ViewStats>;
  dispose(): void;
}

export interface Stage {
  readonly eye: Eye;
  /** What `cullScene` takes. */
  readonly scene: object;
  addEye(far?: number): Eye;
  add(spec: CrowdSpec): Crowd;
  /** A box that is not instanced. Returns what removes it. */
  addBlock(centre: Point, size: Point, look?: Look): () => void;
  /** For all that has been added. */
  addShadows(kind: 'cascades' | 'spot' | 'point'): void;
  /** Has the camera draw to a texture, and a post-process copy that to the canvas. */
  addPostProcess(): void;
  /** A mesh that is not in the picture. */
  lodOf(shape: ShapeName, subMeshes?: number): object;
  cull(options?: object): Promise<Culling>;
  /** Waits for shaders. */
  ready(): Promise<void>;
  render(): void;
  dispose(): void;
}

export interface RigOptions {
  readonly antialias?: boolean;
  readonly isWebGl?: boolean;
  /** Babylon.js alone: reversed depth, a right-handed scene, and render bundles. */
  readonly isUnusual?: boolean;
}

export interface Rig {
  readonly name: string;
  /** Nothing on WebGL. */
  device(): GPUDevice;
  /** The objects whose methods an adapter may wrap. */
  hosts(): object[];
  /** Resolves once the engine has another. PlayCanvas needs its debug build. */
  loseDevice(): Promise<unknown>;
  /** One at a time. The camera sees as far as `far`. */
  openStage(far?: number): Stage;
  dispose(): void;
}

export const FIELD_OF_VIEW = 0.8;
export const SUN: Point = [-1, -0.6, 0.3];
export const LAMP: Point = [14, 7, 0];

export const shiftShader = (declaration: string, strideWords: number, distance: number): string => `
  ${declaration} var<storage, read_write> records: array<f32>;
  @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) thread: vec3u) {
    records[${strideWords} * thread.x + 12] += ${distance.toFixed(2)};
  }`;

export const placed = (points: Point[], scale = 1): Float32Array<ArrayBuffer> =>
  new Float32Array(
    points.flatMap((point) => [scale, 0, 0, 0, 0, scale, 0, 0, 0, 0, scale, 0, ...point, 1]),
  );

/** Turned instances on a square grid round the origin. They never touch, so their order changes no pixel. */
export function field(count: number, spacing = 2, seed = 0): Float32Array<ArrayBuffer> {
  const matrices = new Float32Array(16 * count);
  const side = Math.ceil(Math.sqrt(count));
  for (let id = 0; id < count; id++) {
    const cos = Math.cos(id + seed);
    const sin = Math.sin(id + seed);
    const [x, z] = [id % side, Math.floor(id / side)].map((at) => spacing * (at - (side - 1) / 2));
    const y = 1 + 0.3 * Math.sin(7 * id + seed);
    matrices.set([cos, 0, -sin, 0, 0, 1, 0, 0, sin, 0, cos, 0, x, y, z, 1], 16 * id);
  }
  return matrices;
}

export const palette = (count: number, seed = 0): Float32Array<ArrayBuffer> =>
  new Float32Array(4 * count).map((_, at) =>
    at % 4 === 3 ? 1 : 0.2 + 0.8 * ((0.618 * at * at + seed) % 1),
  );
