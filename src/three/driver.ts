import type {
  Box3,
  BufferAttribute,
  Camera,
  InstancedMesh,
  Material,
  Scene,
  WebGPURenderer,
} from 'three/webgpu';
import { startCuller } from '../culler/index.js';
import type { Culler, Lod } from '../culler/types.js';
import { ARGS_BYTES } from '../scene/layout.js';
import type { DrawBuffers } from './draw-buffers.js';
import { InstanceData } from './instance-data.js';
import { deviceOf, isBlended, isShadowPass, nestingOf, setBuffer } from './internals.js';
import type { Level } from './level.js';
import { Lists, type Visit } from './lists.js';
import { type OcclusionFrame, occlusionFrameOf } from './occlusion.js';

export interface DriverSettings {
  readonly bounds: Box3;
  readonly lods: readonly Lod[];
  readonly levels: readonly Level[];
  readonly margin: number;
}

interface OpenDraw {
  readonly level: Level;
  readonly buffers?: DrawBuffers;
  readonly group: number;
}

function drawnCount({ count, instanceMatrix }: InstancedMesh): number {
  return Math.min(Math.max(Math.floor(count) || 0, 0), instanceMatrix.count);
}

/** The GPU side of one `CulledMesh`: it follows the renders, and points each draw at its list. */
export class Driver {
  readonly data: InstanceData;
  readonly #renderer: WebGPURenderer;
  readonly #mesh: InstancedMesh;
  readonly #matrices: BufferAttribute;
  readonly #settings: DriverSettings;
  readonly #culler: Culler;
  readonly #lists: Lists;
  /** Behind the attributes between draws, so that three.js cannot destroy a buffer in use. */
  readonly #placeholder: GPUBuffer;
  readonly #visits: Visit[] = [];
  /** A shadow map can be rendered in the middle of a draw, which then needs its buffers back. */
  readonly #open: OpenDraw[] = [];
  #frame?: OcclusionFrame;

  constructor(renderer: WebGPURenderer, mesh: InstancedMesh, settings: DriverSettings) {
    const { bounds, lods, levels, margin } = settings;
    const { culler, shared } = startCuller(deviceOf(renderer), {
      capacity: mesh.instanceMatrix.count,
      meshes: [{ bounds, lods }],
    });
    this.#renderer = renderer;
    this.#mesh = mesh;
    this.#matrices = mesh.instanceMatrix;
    this.#settings = settings;
    this.#culler = culler;
    this.data = new InstanceData(culler, shared, mesh.instanceMatrix, drawnCount(mesh));
    this.#lists = new Lists(culler, shared, this.data, levels, margin);
    this.#placeholder = shared.allocation.create('placeholder', 0);
  }

  /** Whether it was made for these bounds and the mesh's present matrices. */
  suits(bounds: Box3): boolean {
    return (
      this.#matrices === this.#mesh.instanceMatrix &&
      JSON.stringify(bounds) === JSON.stringify(this.#settings.bounds)
    );
  }

  /** A render has reached the mesh. */
  visit(camera: Camera): void {
    const nesting = nestingOf(this.#renderer);
    const frame = occlusionFrameOf(this.#renderer);
    const resumed = frame !== undefined && frame === this.#frame;
    this.#frame = frame;
    // Both phases of a frame must see the same instances.
    if (!resumed) this.#follow();
    if (nesting === 0) this.#open.length = 0;
    if (!(resumed && frame.late && nesting === frame.nesting))
      this.#visits[nesting] = { camera, nesting };
  }

  beginDraw(level: Level, scene: Scene, material: Material, group: number): void {
    const nesting = nestingOf(this.#renderer);
    const visit = this.#visits[nesting];
    const frame = this.#frame;
    const { matrixWorld } = this.#mesh;
    // The user's onBeforeRender has run since the visit, and may have edited instances.
    const mayEdit = !frame || (frame.nesting === nesting && !frame.late);
    if (visit && !visit.plain && !visit.occluded && mayEdit) this.#follow();
    // Without a visit this is no render, but a compile ahead of one.
    let lists: readonly DrawBuffers[] | undefined;
    if (visit && frame?.nesting === nesting && !isBlended(material))
      lists = this.#lists.occluded(visit, frame, scene, matrixWorld);
    else if (visit)
      lists = this.#lists.plain(
        visit,
        isShadowPass(scene) ? this.#visits[nesting - 1] : undefined,
        scene,
        matrixWorld,
      );
    const draw = { level, buffers: lists?.[level.lod], group };
    this.#open.push(draw);
    this.#point(draw);
  }

  endDraw(): void {
    const ended = this.#open.pop();
    if (!ended) return;
    for (const attribute of ended.buffers?.bindings.keys() ?? [])
      setBuffer(this.#renderer, attribute, this.#placeholder);
    const outer = this.#open.at(-1);
    if (outer) this.#point(outer);
  }

  destroy(): void {
    this.data.destroy();
    this.#culler.destroy();
  }

  #follow(): void {
    const attributes = new Set(
      this.#settings.levels.flatMap((level) => [...level.standIns.keys()]),
    );
    this.data.follow(drawnCount(this.#mesh), [...attributes]);
  }

  #point({ level, buffers, group }: OpenDraw): void {
    level.count = buffers ? 1 : 0;
    level.geometry.indirectOffset = group * ARGS_BYTES;
    for (const [attribute, buffer] of buffers?.bindings ?? [])
      setBuffer(this.#renderer, attribute, buffer);
  }
}
