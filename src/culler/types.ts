import type { RequestOptions } from '../gpu/readback/types.js';
import type { Aabb, DepthConvention, Mat4 } from '../math/types.js';
import type {
  Driven,
  DriveOptions,
  Instances,
  InstanceUpdate,
  Mesh,
  RecordBuffer,
} from './scene/types.js';

export type * from './scene/types.js';

/** Options of `createCuller`. */
export interface CullerOptions {
  /** Ids run from 0 to `capacity - 1`. */
  readonly capacity: number;
  /** What instances can draw. A mesh's id is its index. There may be none yet. */
  readonly meshes: readonly Mesh[];
  /** False leaves out the timestamps of `gpuMilliseconds`, which cost a little in each cull. Default true. */
  readonly timing?: boolean;
}

/** What a view leaves out, and how it chooses LODs. Set on the view, or for one cull. */
export interface ViewFilters {
  /** A mask of 32 bits. Default: all of them. */
  readonly layers?: number;
  /** Culls instances whose box is farther than this from the camera. */
  readonly maxDistance?: number;
  /** Culls instances smaller than this on screen. Needs a `viewport`. */
  readonly minPixels?: number;
  /** LODs are chosen as if instances were this many times as far away. Default: `lodFrom`'s, or 1. */
  readonly lodScale?: number;
  /** How far vertices may lie outside an instance's box, in world units. Default 0. */
  readonly margin?: number;
}

/** Options of `createView`. */
export interface ViewOptions extends ViewFilters {
  /** What `draw.instances` holds: a u32 id (the default), a mat4, or an id and a meshlet's place. */
  readonly output?: 'ids' | 'matrices' | 'meshlets';
  /** Orders each draw by id, or by the view depth of the boxes' centres. With `maxVisible`, the lowest or nearest are kept. */
  readonly sort?: 'id' | 'back-to-front' | 'front-to-back';
  /** Records of yours by id, which `draw.gathered` then has in the order of the draw. */
  readonly gather?: readonly (RecordBuffer & { readonly stride: number })[];
  /** All draws share one list, with no gaps. The device needs `'indirect-first-instance'`. */
  readonly packed?: boolean;
  /** Leaves out meshlets that face away. Default false: turn it on if your pipeline culls back faces. */
  readonly coneCulling?: boolean;
  /** Subtracts the camera's position from the matrices that are output. */
  readonly cameraRelative?: boolean;
  /** The most instances or meshlets in each draw, or in all if `packed`. The rest count as `overflow`. */
  readonly maxVisible?: number;
  /** Chooses LODs as that view does, from its latest camera. */
  readonly lodFrom?: View;
  /** Keeps a LOD until its threshold is passed by this fraction, such as 0.1. Default 0. */
  readonly hysteresis?: number;
  /** Keeps what is before the near plane, such as shadow casters drawn with depth clamping. */
  readonly ignoreNearPlane?: boolean;
  /** Also culls what is hidden. Each frame: `cull`, draw `draws`, `cullLate`, draw `lateDraws`. */
  readonly occlusion?: boolean;
}

/** A rectangle of pixels, from the top left. */
export interface Viewport {
  /** The left edge. Default 0. */
  readonly x?: number;
  /** The top edge. Default 0. */
  readonly y?: number;
  /** In pixels. */
  readonly width: number;
  /** In pixels. */
  readonly height: number;
}

/** The camera that will sample a shadow map, and how far its look-ups stray. */
export interface ShadowReceivers {
  /** From the world space of the request to the camera's view space. */
  readonly viewMatrix: Mat4;
  /** From the camera's view space to its clip space. */
  readonly projectionMatrix: Mat4;
  /** The convention of `projectionMatrix`. Default `'zero-to-one'`. */
  readonly depth?: DepthConvention;
  /** How far the filter's taps lie from a receiver's place in the map, in texels of the request's `viewport`, which it needs. Default 0. */
  readonly texels?: number;
  /** How far a look-up may be moved in any direction, as by a normal or depth bias, in world units. Default 0. */
  readonly margin?: number;
  /** Holds all that takes a shadow in the camera's view. A frustum reaches far under the ground, so this leaves out much more. */
  readonly bounds?: Aabb;
}

/** A view and its camera for one cull. */
export interface CullRequest extends ViewFilters {
  /** Receives the draws. A view may appear once in a call. */
  readonly view: View;
  /** From world space to view space. */
  readonly viewMatrix: Mat4;
  /** From view space to clip space. */
  readonly projectionMatrix: Mat4;
  /** The convention of `projectionMatrix`. Default `'zero-to-one'`. */
  readonly depth?: DepthConvention;
  /** The pixels that the view is drawn to. `minPixels` needs it. */
  readonly viewport?: Viewport;
  /** For a shadow view: leaves out casters that cannot shade what this camera sees. The map then serves no other. */
  readonly receivers?: ShadowReceivers;
  /** With occlusion: draws only what the view's last `cullLate` saw, and has no late phase. It is for looking at a cull from outside. */
  readonly frozen?: boolean;
}

/** A view with occlusion, and the depth that its early draws have left. */
export interface LateRequest {
  /** Made with `occlusion: true`, and culled earlier in this frame. */
  readonly view: View;
  /** Needs `TEXTURE_BINDING` usage. It may be multisampled, and may change size at any time. */
  readonly depthTexture: GPUTexture;
  /** The layer that the view was drawn to. Needed if the texture has several. */
  readonly layer?: number;
  /** The view was drawn upside down: with clip y negated after `projectionMatrix`. */
  readonly flipY?: boolean;
}

/** Bytes of a buffer that the culler owns. A draw's `instances` and `ids` are aligned for binding. */
export interface BufferRange {
  /** Shared with other ranges. Do not write to it or destroy it. */
  readonly buffer: GPUBuffer;
  /** In bytes. */
  readonly offset: number;
  /** In bytes. */
  readonly size: number;
}

/** One indirect draw. */
export interface Draw {
  /** The mesh's id, or -1 in a draw of meshlets. */
  readonly mesh: number;
  /** An index into that mesh's `lods`. It is -1 in a draw of meshlets, and 0 in a merged draw, which has all LODs. */
  readonly lod: number;
  /** An index into that LOD's `parts`, or 0 if it has none. A merged mesh has further parts past a binding's size. */
  readonly part: number;
  /** The `batch` of its meshes. */
  readonly batch: number;
  /** Whether `args` are for `drawIndexedIndirect` rather than `drawIndirect`. */
  readonly indexed: boolean;
  /** The arguments of the indirect draw. Their first instance is 0, unless the view is `packed`. */
  readonly args: BufferRange;
  /** The visible instances in the form of the view's `output`, for vertex or storage use. */
  readonly instances: BufferRange;
  /** Their ids, in the same order. In a draw of meshlets it is the same as `instances`. */
  readonly ids: BufferRange;
  /** Their records, in the same order: a range for each of the view's `gather`. */
  readonly gathered: readonly BufferRange[];
  /** Only in a draw of a merged mesh: the `'uint32'` index buffer to draw it with. */
  readonly indices?: BufferRange;
}

/** What became of the meshlets of the visible instances. */
export interface MeshletStats {
  /** The sum of `visible`, `rejected` and `overflow`. */
  readonly tested: number;
  /** How many are drawn, in both phases. */
  readonly visible: number;
  /** How many the late phase found to have newly appeared. */
  readonly late: number;
  /** By the first reason that applies, in this order. */
  readonly rejected: {
    readonly frustum: number;
    readonly cone: number;
    readonly occlusion: number;
  };
  /** Not drawn for want of room: raise `maxVisible`. Also about how many were too many to test. */
  readonly overflow: number;
}

/** What one cull of a view did. Each tested instance is visible, rejected or overflow. */
export interface ViewStats {
  /** The view's `frame` in that cull, or 0 if none has run. */
  readonly frame: number;
  /** How many instances were in use. */
  readonly tested: number;
  /** How many are drawn, in both phases. */
  readonly visible: number;
  /** `visible`, split by LOD, finest first. */
  readonly visibleByLod: readonly number[];
  /** How many the late phase found to have newly appeared. */
  readonly late: number;
  /** By the first reason that applies, in this order. */
  readonly rejected: {
    readonly frustum: number;
    readonly layers: number;
    readonly distance: number;
    readonly size: number;
    readonly occlusion: number;
  };
  /** Not drawn for want of room: raise `maxVisible`. */
  readonly overflow: number;
  /** Only in a view that outputs meshlets. */
  readonly meshlets?: MeshletStats;
  /** Instances with a NaN, an infinity or a magnitude over 2^40. They are kept. */
  readonly invalid: number;
  /** For all views of the call together. Only on a device with `'timestamp-query'`. */
  readonly gpuMilliseconds?: number;
}

/** The output for one camera. */
export interface View {
  /** One for each mesh, LOD and part, each merged mesh, or each batch of meshlets. They change only when `drawsVersion` rises. */
  readonly draws: readonly Draw[];
  /** The same for the late phase. Empty without `occlusion`. */
  readonly lateDraws: readonly Draw[];
  /** Rises when `draws` change, as a mesh outgrows its range or meshes or capacity change. Cull before you draw. */
  readonly drawsVersion: number;
  /** How many culls of this view have been recorded. */
  readonly frame: number;
  /** The ids drawn by the last submitted cull, in both phases, ascending. */
  readVisible(options?: RequestOptions): Promise<Uint32Array<ArrayBuffer>>;
  /** The counts of the last submitted cull. */
  readStats(options?: RequestOptions): Promise<ViewStats>;
  /** Frees the view's buffers. Submit what uses them first. */
  destroy(): void;
}

/** Turns instances into indirect draws, with no readback. */
export interface Culler {
  /** Ids run from 0 to `capacity - 1`. */
  readonly capacity: number;
  /** How many ids are in use. */
  readonly count: number;
  /** The f32 matrix of every id as of the latest cull, for shaders that draw from ids. */
  readonly matrixBuffer: GPUBuffer;
  /** Replaces all instances. A `Float64Array` keeps its precision far from the origin. */
  setInstances(instances: Instances): void;
  /** Moves, changes or adds instances, at a cost in proportion to their number. */
  updateInstances(update: InstanceUpdate): void;
  /** Frees ids. One that is not in use is passed over. */
  removeInstances(ids: ArrayLike<number>): void;
  /** Hands a run of ids to your own compute pass. The other instances keep their clusters. */
  drive(options: DriveOptions): Driven;
  /** Adds meshes, and returns their ids. */
  addMeshes(meshes: readonly Mesh[]): number[];
  /** Changes a mesh, for all of its instances. What is left out stays as it is. */
  updateMesh(id: number, mesh: Partial<Mesh>): void;
  /** Removes meshes that have no instances. Their ids will be given out again. */
  removeMeshes(ids: ArrayLike<number>): void;
  /** Raises the capacity at once. The promise, which you need not await, rejects if memory ran out. */
  reserve(capacity: number): Promise<void>;
  /**
   * Compiles what a view with these options needs, and the scene's edits, so that no cull waits for a pipeline. Give it
   * the filters of your requests too. It goes by the meshes, the capacity and the instances that there are now.
   */
  compile(options?: ViewOptions): Promise<void>;
  /** Whether `compile` has nothing left to do. */
  isCompiled(options?: ViewOptions): boolean;
  /** Makes the output for one camera. Keep it from frame to frame. */
  createView(options?: ViewOptions): View;
  /** Records the culling of any number of views. The encoder must have no open pass. */
  cull(encoder: GPUCommandEncoder, requests: readonly CullRequest[]): void;
  /** Records the late phase of views with occlusion, once after each `cull` and its draws. */
  cullLate(encoder: GPUCommandEncoder, requests: readonly LateRequest[]): void;
  /** Frees everything, views too, and rejects what is pending. The device stays yours. */
  destroy(): void;
}
