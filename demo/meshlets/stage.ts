import { createCuller, type Culler, type Draw, type View } from 'webgpu-cull';
import type { Camera } from '../camera.js';
import { cullRequest } from '../culling/request.js';
import type { Display } from '../display.js';
import { upload } from '../gpu.js';
import type { Surface } from '../render/surface.js';
import type { Cameras } from '../rig.js';
import { sculptureCounts, type Counts } from './counts.js';
import { LAYERS, ORB_MESH, sculptureCount, type Garden } from './garden.js';
import { ORB } from './orb.js';
import { TINT_BYTES, type Pipelines } from './pipelines.js';
import { Renderer } from './renderer.js';
import type { Sculptures } from './sculptures.js';
import type { Settings } from './settings.js';

/** Room for every meshlet within the far plane: a first frame has no depth to cull by. */
const MAX_MESHLETS = 131_072;

/** `unculled` has all that the observer sees, in the LODs of `meshlets`. */
type Views = Record<'meshlets' | 'glass' | 'unculled', View>;

function allDraws({ draws, lateDraws }: View): Draw[] {
  return [...draws, ...lateDraws];
}

/** Every mesh gets a draw, but the glass view's layers leave those of the sculptures empty. */
function orbDraws(view: View): Draw[] {
  return allDraws(view).filter(({ mesh }) => mesh === ORB_MESH);
}

/** One garden on one device: culls it and draws it. */
export class Stage {
  private readonly tints: GPUBuffer;
  private readonly renderer: Renderer;
  private current?: { readonly switches: string; readonly views: Views };

  private constructor(
    private readonly display: Display,
    private readonly culler: Culler,
    pipelines: Pipelines,
    sculptures: Sculptures,
    garden: Garden,
  ) {
    const { device } = display.gpu;
    const { matrices, meshIds, layers, tints } = garden;
    culler.setInstances({ matrices, meshIds, layers });
    this.tints = upload(device, tints, GPUBufferUsage.STORAGE);
    this.renderer = new Renderer(device, pipelines, sculptures, garden, culler.matrixBuffer);
  }

  static async create(
    display: Display,
    pipelines: Pipelines,
    sculptures: Sculptures,
    garden: Garden,
  ): Promise<Stage> {
    const culler = await createCuller(display.gpu.device, {
      capacity: garden.meshIds.length,
      meshes: [...sculptures.meshes, ...ORB.meshes],
    });
    return new Stage(display, culler, pipelines, sculptures, garden);
  }

  /** Culls and draws a frame, and submits it. The counts follow. */
  render(cameras: Cameras, settings: Settings): Promise<Counts> {
    const { display, culler, renderer } = this;
    const views = this.viewsFor(settings);
    const { meshlets, glass } = views;
    const culled = [meshlets, glass];
    // Occlusion needs the depth that the culling camera sees, so a frozen one still draws.
    const surface = settings.freeze ? display.inset : display.main;
    const encoder = display.gpu.device.createCommandEncoder();
    renderer.update(cameras);

    culler.cull(
      encoder,
      culled.map((view) => cullRequest(view, cameras.subject, surface)),
    );
    let pass = surface.beginPass(encoder, 'clear', !settings.occlusion);
    renderer.lookFrom(pass, 'subject');
    renderer.drawMeshlets(pass, 'subject', meshlets.draws);
    if (settings.occlusion) {
      pass.end();
      culler.cullLate(
        encoder,
        culled.map((view) => ({ view, depthTexture: surface.depth })),
      );
      pass = surface.beginPass(encoder, 'load', true);
      renderer.lookFrom(pass, 'subject');
      renderer.drawMeshlets(pass, 'subject', meshlets.lateDraws);
    }
    renderer.drawSkyAndGround(pass);
    renderer.drawGlass(pass, orbDraws(glass));
    pass.end();
    if (settings.freeze)
      this.observe(encoder, cameras.observer, display.main, views, settings.dropped);
    display.gpu.device.queue.submit([encoder.finish()]);
    return readCounts(views, sculptureCount(settings.rings));
  }

  destroy(): void {
    this.culler.destroy();
    this.renderer.destroy();
    this.tints.destroy();
  }

  /** A view's options are fixed, so a switch replaces the views. */
  private viewsFor({ cone, occlusion, sort }: Settings): Views {
    const { culler, current } = this;
    const switches = String([cone, occlusion, sort]);
    if (current?.switches === switches) return current.views;
    for (const view of Object.values(current?.views ?? {})) view.destroy();

    const ofMeshlets = {
      output: 'meshlets',
      layers: LAYERS.sculptures,
      maxVisible: MAX_MESHLETS,
    } as const;
    const meshlets = culler.createView({ ...ofMeshlets, coneCulling: cone, occlusion });
    const unculled = culler.createView({ ...ofMeshlets, lodFrom: meshlets });
    const glass = culler.createView({
      layers: LAYERS.glass,
      sort: sort ? 'back-to-front' : undefined,
      gather: [{ buffer: this.tints, stride: TINT_BYTES }],
      occlusion,
    });
    this.current = { switches, views: { unculled, meshlets, glass } };
    return this.current.views;
  }

  /** Draws the frozen camera's lists from outside. */
  private observe(
    encoder: GPUCommandEncoder,
    camera: Camera,
    surface: Surface,
    { meshlets, glass, unculled }: Views,
    showsDropped: boolean,
  ): void {
    const { culler, renderer } = this;
    if (showsDropped) culler.cull(encoder, [cullRequest(unculled, camera, surface)]);
    const pass = surface.beginPass(encoder, 'clear', true);
    renderer.lookFrom(pass, 'observer');
    renderer.drawMeshlets(pass, 'observer', allDraws(meshlets));
    // Those just drawn fail the depth test, which leaves the dropped ones.
    if (showsDropped) renderer.drawMeshlets(pass, 'dropped', unculled.draws);
    renderer.drawSkyAndGround(pass);
    renderer.drawGlass(pass, orbDraws(glass));
    renderer.drawFrustum(pass);
    pass.end();
  }
}

async function readCounts({ meshlets, glass }: Views, sculptures: number): Promise<Counts> {
  const indirectDraws = allDraws(meshlets).length + orbDraws(glass).length;
  const [ofMeshlets, ofGlass] = await Promise.all([meshlets.readStats(), glass.readStats()]);
  return {
    sculptures: sculptureCounts(ofMeshlets, sculptures),
    meshlets: ofMeshlets.meshlets!,
    glass: ofGlass.visible,
    indirectDraws,
    gpuMilliseconds: ofMeshlets.gpuMilliseconds,
  };
}
