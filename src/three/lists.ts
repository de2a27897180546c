import type { Camera, Matrix4, Scene } from 'three/webgpu';
import type { Shared } from '../culler/shared.js';
import type { Culler, CullRequest, Draw, View, ViewOptions } from '../culler/types.js';
import { Recording } from '../gpu/recording.js';
import { localCamera } from './cameras.js';
import { DrawBuffers } from './draw-buffers.js';
import type { InstanceData } from './instance-data.js';
import type { Level } from './level.js';
import type { OcclusionFrame } from './occlusion.js';

/** Occlusion has a history for each camera. Past this many, the least recently used is dropped. */
const MAX_OCCLUSION_CAMERAS = 4;

/** One render that reaches the mesh. */
export interface Visit {
  readonly camera: Camera;
  readonly nesting: number;
  /** What has been culled for it so far, as a mesh is drawn once for each LOD and group. */
  plain?: List;
  occluded?: List;
}

interface List {
  readonly view: View;
  readonly early: readonly DrawBuffers[];
  readonly late: readonly DrawBuffers[];
  /** For the shadow maps that are rendered inside this list's render. */
  shadows?: List;
}

/**
 * The lists of visible instances that a mesh's renders draw from. Each cull is submitted at once,
 * and three.js submits each render as it ends, so only renders that nest need lists of their own.
 */
export class Lists {
  readonly #culler: Culler;
  readonly #shared: Shared;
  readonly #data: InstanceData;
  readonly #levels: readonly Level[];
  readonly #margin: number;
  readonly #byNesting: List[] = [];
  readonly #byCamera = new Map<Camera, List>();

  constructor(
    culler: Culler,
    shared: Shared,
    data: InstanceData,
    levels: readonly Level[],
    margin: number,
  ) {
    this.#culler = culler;
    this.#shared = shared;
    this.#data = data;
    this.#levels = levels;
    this.#margin = margin;
  }

  /** `outer` is given for a shadow map, which takes its LODs from the camera that it serves. */
  plain(
    visit: Visit,
    outer: Visit | undefined,
    scene: Scene,
    matrixWorld: Matrix4,
  ): readonly DrawBuffers[] {
    if (visit.plain) return visit.plain.early;
    const requests: CullRequest[] = [];
    let list: List;
    const follows = outer && this.#shared.scene.meshes.hasThresholds;
    if (follows) {
      const main = outer.plain ?? outer.occluded ?? this.#listAt(outer.nesting);
      if (!outer.plain && !outer.occluded)
        requests.push({ view: main.view, ...localCamera(outer.camera, matrixWorld).request });
      list = main.shadows ??= this.#create({ lodFrom: main.view });
    } else {
      list = this.#listAt(visit.nesting);
    }
    const { request } = localCamera(visit.camera, matrixWorld);
    requests.push({ view: list.view, ...request, ...(follows && { lodScale: undefined }) });
    this.#submit(list.early, scene, (encoder) => this.#culler.cull(encoder, requests));
    visit.plain = list;
    return list.early;
  }

  /** The list for the frame's present phase, or nothing if there is nothing to draw in it. */
  occluded(
    visit: Visit,
    frame: OcclusionFrame,
    scene: Scene,
    matrixWorld: Matrix4,
  ): readonly DrawBuffers[] | undefined {
    if (visit.occluded) return frame.late ? visit.occluded.late : visit.occluded.early;
    const { request, seesAll } = localCamera(visit.camera, matrixWorld);
    if (seesAll) return frame.late ? undefined : this.plain(visit, undefined, scene, matrixWorld);
    if (frame.late) return undefined;
    const list = (visit.occluded = this.#listFor(visit.camera));
    const { view } = list;
    this.#submit(list.early, scene, (encoder) =>
      this.#culler.cull(encoder, [{ view, ...request, viewport: frame.viewport }]),
    );
    frame.latePhases.push((depthTexture) =>
      this.#submit(list.late, scene, (encoder) =>
        this.#culler.cullLate(encoder, [{ view, depthTexture }]),
      ),
    );
    return list.early;
  }

  #listAt(nesting: number): List {
    return (this.#byNesting[nesting] ??= this.#create({}));
  }

  #listFor(camera: Camera): List {
    const list = this.#byCamera.get(camera) ?? this.#create({ occlusion: true });
    this.#byCamera.delete(camera);
    this.#byCamera.set(camera, list);
    if (this.#byCamera.size > MAX_OCCLUSION_CAMERAS) {
      const [[oldest, dropped]] = this.#byCamera;
      this.#byCamera.delete(oldest);
      destroyList(dropped);
    }
    return list;
  }

  #create(options: ViewOptions): List {
    const view = this.#culler.createView({ output: 'matrices', margin: this.#margin, ...options });
    const buffers = (draws: readonly Draw[]): DrawBuffers[] =>
      draws.map((draw) => new DrawBuffers(this.#shared, draw));
    return { view, early: buffers(view.draws), late: buffers(view.lateDraws) };
  }

  #submit(
    draws: readonly DrawBuffers[],
    scene: Scene,
    cull: (encoder: GPUCommandEncoder) => void,
  ): void {
    const { device, transients } = this.#shared;
    const encoder = device.createCommandEncoder({ label: 'webgpu-cull three.js' });
    cull(encoder);
    const recording = new Recording(transients, encoder);
    draws.forEach((draw, lod) => draw.fill(recording, this.#levels[lod], scene, this.#data));
    recording.end();
    device.queue.submit([encoder.finish({ label: 'webgpu-cull three.js' })]);
  }
}

function destroyList({ view, early, late, shadows }: List): void {
  if (shadows) destroyList(shadows);
  for (const draw of [...early, ...late]) draw.destroy();
  view.destroy();
}
