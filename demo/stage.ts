import { createCuller, type Culler, type Mesh, type View } from 'webgpu-cull';
import type { Camera } from './camera.js';
import { CpuLists } from './culling/cpu-lists.js';
import { cullRequest } from './culling/request.js';
import type { Counts } from './culling/types.js';
import { compareWithReference, judge, type Verdict } from './culling/verify.js';
import type { Pipelines } from './render/pipelines.js';
import { Renderer } from './render/renderer.js';
import type { Surface } from './render/surface.js';
import type { Cameras } from './rig.js';
import type { Scene } from './scene/scene.js';
import type { Settings } from './settings.js';
import { runInSlices } from './slices.js';

/** The observer leaves out culled instances that are smaller than this. */
const OBSERVER_MIN_PIXELS = 2;

/** A frame that has been submitted. Its methods hold until the next one. */
export interface Frame {
  /** The same text for frames that are culled for the same camera and number of pixels. */
  readonly view: string;
  readonly hasTraffic: boolean;
  readCounts(): Promise<Counts>;
  verify(report: (progress: number) => void): Promise<Verdict>;
}

type Lists = Pick<View, 'draws' | 'lateDraws'>;

function finestOnly({ bounds, lods: [{ firstIndex, indexCount }] }: Mesh): Mesh {
  return { bounds, lods: [{ firstIndex, indexCount }] };
}

/** One scene on one device: culls it and draws it. */
export class Stage {
  private readonly views: Record<'frustum' | 'occlusion' | 'observer', View>;
  private readonly movingIds: Uint32Array;

  private constructor(
    private readonly device: GPUDevice,
    readonly scene: Scene,
    private readonly culler: Culler,
    private readonly cpuLists: CpuLists,
    private readonly renderer: Renderer,
  ) {
    culler.setInstances({ matrices: scene.matrices, meshIds: scene.meshIds });
    this.views = {
      frustum: culler.createView(),
      occlusion: culler.createView({ occlusion: true }),
      observer: culler.createView({ minPixels: OBSERVER_MIN_PIXELS }),
    };
    this.movingIds = Uint32Array.from({ length: scene.movingCount }, (_, id) => id);
  }

  static async create(
    device: GPUDevice,
    pipelines: Pipelines,
    scene: Scene,
    useLods: boolean,
  ): Promise<Stage> {
    const meshes = useLods ? scene.geometry.meshes : scene.geometry.meshes.map(finestOnly);
    const culler = await createCuller(device, { capacity: scene.count, meshes });
    return new Stage(
      device,
      scene,
      culler,
      new CpuLists(device, scene, meshes),
      new Renderer(device, pipelines, scene),
    );
  }

  /** Moves the traffic to where it is at a time in seconds. */
  animate(seconds: number): void {
    const { scene, movingIds: ids } = this;
    if (!scene.animate) return;
    scene.animate(seconds);
    this.culler.updateInstances({ ids, matrices: scene.matrices.subarray(0, ids.length * 16) });
  }

  /** Culls and draws a frame, and submits it. */
  render(cameras: Cameras, surfaces: Record<'main' | 'inset', Surface>, settings: Settings): Frame {
    const { device, scene, culler, cpuLists, renderer } = this;
    const { culling, freeze } = settings;
    const { subject } = cameras;
    const surface = freeze ? surfaces.inset : surfaces.main;
    const outside = freeze ? surfaces.main : surfaces.inset;
    const view =
      culling === 'gpu' ? this.views[settings.occlusion ? 'occlusion' : 'frustum'] : undefined;
    const hasOcclusion = view === this.views.occlusion;
    const encoder = device.createCommandEncoder();
    renderer.update(cameras, settings);

    const start = performance.now();
    let byLod: number[] = [];
    if (view) culler.cull(encoder, [cullRequest(view, subject, surface)]);
    else byLod = culling === 'cpu' ? cpuLists.cull(subject) : cpuLists.fill(subject, () => true);
    let cpuMilliseconds = performance.now() - start;
    const lists: Lists = view ?? { draws: cpuLists.draws, lateDraws: [] };

    let pass = surface.beginPass(encoder, 'clear', !hasOcclusion);
    renderer.drawVisible(pass, 'subject', lists.draws, false);
    if (hasOcclusion) {
      pass.end();
      const lateStart = performance.now();
      culler.cullLate(encoder, [{ view: this.views.occlusion, depthTexture: surface.depth }]);
      cpuMilliseconds += performance.now() - lateStart;
      pass = surface.beginPass(encoder, 'load', true);
      renderer.drawVisible(pass, 'subject', lists.lateDraws, true);
    }
    renderer.drawSurroundings(pass, 'subject');
    pass.end();
    if (freeze || settings.inset) this.observe(encoder, cameras.observer, outside, lists);
    device.queue.submit([encoder.finish()]);

    const { width, height } = surface.canvas;
    return {
      view: [...subject.viewMatrix, ...subject.projectionMatrix, width, height].join(),
      hasTraffic: settings.traffic && scene.movingCount > 0,
      async readCounts() {
        const total = scene.count;
        if (!view) {
          const drawn = byLod.reduce((sum, count) => sum + count, 0);
          return {
            total,
            drawn,
            byLod,
            outside: culling === 'cpu' ? total - drawn : undefined,
            cpuMilliseconds,
          };
        }
        const { tested, visible, visibleByLod, rejected, gpuMilliseconds } = await view.readStats();
        const hidden = hasOcclusion ? rejected.occlusion : undefined;
        return {
          total: tested,
          drawn: visible,
          byLod: visibleByLod,
          outside: rejected.frustum,
          hidden,
          cpuMilliseconds,
          gpuMilliseconds,
        };
      },
      async verify(report) {
        const drawnIds = view ? [await view.readVisible()] : cpuLists.listedIds();
        const comparison = await runInSlices(
          compareWithReference(scene, subject, drawnIds),
          report,
        );
        if (!hasOcclusion) return judge(comparison, culling !== 'none', false);
        cpuLists.fill(subject, (id) => comparison.missing.has(id));
        return judge(comparison, true, await renderer.areHidden(cpuLists.draws, surface.depth));
      },
    };
  }

  destroy(): void {
    this.culler.destroy();
    this.cpuLists.destroy();
    this.renderer.destroy();
  }

  /** Draws the subject's lists from outside, and what they leave out in plain colours. */
  private observe(
    encoder: GPUCommandEncoder,
    camera: Camera,
    surface: Surface,
    { draws, lateDraws }: Lists,
  ): void {
    const { renderer, views } = this;
    renderer.markDrawn(encoder, [...draws, ...lateDraws]);
    this.culler.cull(encoder, [cullRequest(views.observer, camera, surface)]);
    const pass = surface.beginPass(encoder, 'clear', true);
    renderer.drawVisible(pass, 'observer', draws, false);
    renderer.drawVisible(pass, 'observer', lateDraws, true);
    renderer.drawCulled(pass, views.observer.draws);
    renderer.drawSurroundings(pass, 'observer');
    pass.end();
  }
}
