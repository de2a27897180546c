import {
  type Camera,
  type Object3D,
  type Texture,
  Vector4,
  WebGPUCoordinateSystem,
  type WebGPURenderer,
} from 'three/webgpu';
import { BufferWrites } from '../core/buffer-writes.js';
import type { Pass } from '../core/engine.js';
import type { FrameLoop } from '../core/frame-loop.js';
import { SWEEP_FRAMES } from '../core/mesh-registry.js';
import { Patches } from '../core/patches.js';
import { BatchDrawList } from './batch-draw-list.js';
import { type Attribute, uploadedOf } from './bounds.js';
import type { CulledScene } from './culled-scene.js';
import { listenToListing, type SceneLister } from './drawing-pipeline.js';
import { type Inside, internals, type Uploaded } from './internals.js';
import { batchOf } from './ordinary/stand-ins.js';
import { Precompiler } from './precompile.js';
import { SceneRender } from './scene-render.js';
import { ShadowMaps, type ShadowViewer } from './shadow-maps.js';
import type { Three } from './types.js';
import { Uploads } from './uploads.js';
import { VertexBounds } from './vertex-bounds.js';

/** One render of any scene. Those nest, for shadows, mirrors and post-processing. */
interface RenderCall {
  readonly scene: Object3D;
  /** Its matrices are up to date, and `matrixWorldAutoUpdate` is off until three.js has passed that step. */
  isUpdated?: boolean;
  /** Set once a culled scene has its camera. */
  render?: SceneRender;
}

const installed = new WeakMap<WebGPURenderer, RendererHooks>();

/** Before `init`, it may yet fall back to WebGL. */
export const isOnWebGpu = (renderer: WebGPURenderer): boolean =>
  renderer.coordinateSystem === WebGPUCoordinateSystem;

/** Has a renderer call the frame loops of its culled scenes. An outermost render counts as a frame. */
export class RendererHooks {
  readonly library: Inside<'Library'>;
  connected!: { readonly uploads: Uploads; readonly vertexBounds: VertexBounds };
  readonly #renderer: WebGPURenderer;
  readonly #patches = new Patches();
  /** A scene that the program drops must not be kept alive by its renderer. */
  readonly #scenes = new WeakMap<Object3D, CulledScene>();
  readonly #all = new Set<WeakRef<CulledScene>>();
  readonly #calls: RenderCall[] = [];
  /** The scenes of this frame, each with the camera that its stats tell of. */
  readonly #rendered = new Map<CulledScene, Pass | undefined>();
  #renderedSinceSweep = new WeakSet<CulledScene>();
  readonly #precompiler: Precompiler;
  #frames = 0;
  #backend?: Inside<'Backend'>;
  #shadowMaps?: ShadowMaps;

  static of(renderer: WebGPURenderer): RendererHooks {
    return installed.get(renderer) ?? new RendererHooks(renderer);
  }

  private constructor(renderer: WebGPURenderer) {
    this.#renderer = renderer;
    // Without it the renderer would seem never to start, and nobody would be told.
    if (!('initialized' in renderer)) throw internals.missing('Renderer.initialized');
    this.library = internals.open('Library', renderer.library);
    const insides = internals.open('Renderer', renderer);
    this.#patches.wrap(insides, '_renderScene', (stock) => (scene, ...rest) => {
      this.#beginCall(scene);
      try {
        this.#updateMatrices();
        return stock(scene, ...rest);
      } finally {
        this.#endCall();
      }
    });
    this.#patches.wrap(renderer, 'dispose', (stock) => () => {
      for (const culled of this.#liveScenes()) culled.onRendererDisposed?.();
      return stock();
    });
    this.#precompiler = new Precompiler(
      renderer,
      (scene) => this.#scenes.get(scene),
      this.#patches,
    );
    this.#patches.onUndo(() => installed.delete(renderer));
    installed.set(renderer, this);
  }

  /** The scene leaves when `patches` are undone, and the hooks go with the last. */
  add(culled: CulledScene, patches: Patches): void {
    // Its last culling may be waiting for a render to end.
    this.#scenes.set(culled.scene, culled);
    const reference = new WeakRef(culled);
    this.#all.add(reference);
    patches.onUndo(() => {
      this.#all.delete(reference);
      if (this.#scenes.get(culled.scene) === culled) this.#scenes.delete(culled.scene);
      if (this.#all.size === 0) this.#patches.undo();
    });
    this.#connect();
  }

  get viewport(): Vector4 {
    return this.#renderer.getViewport(new Vector4()).multiplyScalar(this.#renderer.getPixelRatio());
  }

  async whenConnected(loop: FrameLoop<Three>): Promise<boolean> {
    if (!this.#renderer.initialized) await this.#renderer.init();
    // The last scene may have left meanwhile, and the hooks with it.
    if (this.#all.size > 0) loop.guard(() => this.#connect());
    return this.#backend !== undefined;
  }

  #liveScenes(): CulledScene[] {
    for (const reference of this.#all) if (!reference.deref()) this.#all.delete(reference);
    return Array.from(this.#all, (reference) => reference.deref()!);
  }

  get #render(): SceneRender | undefined {
    return this.#calls.at(-1)?.render;
  }

  #shadowViewer(): ShadowViewer | undefined {
    if (this.#calls.length === 0) return undefined;
    return this.#render?.asShadowViewer ?? { canTrim: false };
  }

  /** The rest of the renderer is there only once it has chosen its back end. */
  #connect(): void {
    const renderer = this.#renderer;
    if (this.#backend || !renderer.initialized || !isOnWebGpu(renderer)) return;
    const backend = internals.open('Backend', renderer.backend);
    internals.open('PipelineUtils', backend.pipelineUtils);
    const patches = this.#patches;
    listenToListing(
      renderer,
      {
        begin: (camera, context, isStandard) => this.#beginListing(camera, context, isStandard),
        replace: (object, material, groupOrder, z) =>
          this.#render?.replace(object, material, groupOrder, z),
      },
      patches,
    );
    this.#shadowMaps = new ShadowMaps(renderer, () => this.#shadowViewer(), patches);
    this.#precompiler.connect(backend, patches);
    const uploads = new Uploads(backend, new BufferWrites(backend.device, patches));
    this.connected = { uploads, vertexBounds: new VertexBounds(uploads) };
    this.#backend = backend;
    patches.wrap(renderer, 'renderObject', (stock) => (...args) => {
      const render = this.#render;
      if (render) render.renderObject(args, () => stock(...args));
      else stock(...args);
    });
    patches.wrap(backend, 'createNodeBuilder', (stock) => (object, own) => {
      const builder = stock(object, own);
      const batch = object && batchOf(object);
      const culled = this.#render?.culled ?? this.#precompiler.culled;
      if (batch) culled?.loop.guard(() => culled.ordinary.merging.buildForOwners(builder, batch));
      return builder;
    });
    patches.wrap(backend, '_draw', (stock) => (...args) => {
      const render = this.#render;
      if (render) render.draw(args, stock);
      else stock(...args);
    });
    patches.wrap(backend, 'copyFramebufferToTexture', (stock) => (texture, context, area) => {
      this.#render?.beforeRead(context);
      stock(texture, context, area);
    });
    patches.wrap(backend, 'finishRender', (stock) => (context) => {
      this.#render?.beforeSubmit(context);
      stock(context);
    });
    for (const name of ['createAttribute', 'updateAttribute'] as const)
      patches.wrap(backend, name, (stock) => (attribute: Attribute | Uploaded) => {
        uploads.send(uploadedOf(attribute as Attribute), () => stock(attribute as Uploaded));
      });
    patches.wrap(backend, 'updateTexture', (stock) => (texture: Texture, options) => {
      // Without that member every list is uploaded, which is still right.
      const { texture: copy } = backend.get(texture) as Partial<Inside<'TextureData'>>;
      if (!copy || !BatchDrawList.isUploaded(texture, copy)) stock(texture, options);
    });
  }

  #beginCall(scene: Object3D): void {
    if (!this.#backend) this.#scenes.get(scene)?.loop.guard(() => this.#connect());
    if (this.#calls.length === 0) this.#passMoment();
    this.#calls.push({ scene });
  }

  #updateMatrices(): void {
    const call = this.#calls.at(-1)!;
    const { scene } = call;
    if (!scene.matrixWorldAutoUpdate) return;
    call.isUpdated = this.#scenes.get(scene)?.ordinary.updateMatrices();
    if (call.isUpdated) scene.matrixWorldAutoUpdate = false;
  }

  /** Says whether the update was ours. */
  #endUpdate(call: RenderCall): boolean {
    if (!call.isUpdated) return false;
    call.isUpdated = false;
    call.scene.matrixWorldAutoUpdate = true;
    return true;
  }

  #beginListing(camera: Camera, context: object, isStandard: boolean): SceneLister | undefined {
    const call = this.#calls.at(-1);
    // A compile lists objects too.
    if (!call || call.render?.isListed) return undefined;
    const isUpdated = this.#endUpdate(call);
    call.render?.end();
    call.render = undefined;
    const culled = this.#scenes.get(call.scene);
    if (!culled) return undefined;
    const outer = this.#calls.findLast(({ render }) => render?.culled === culled)?.render;
    const host = {
      renderer: this.#renderer,
      backend: this.#backend!,
      culled,
      outer,
      isUpdated,
      shadowMaps: this.#shadowMaps!,
      isNested: this.#calls.length > 1,
    };
    const render = culled.loop.guard(() => new SceneRender(host, camera, context));
    if (!render) return undefined;
    call.render = render;
    const isMain = !outer && !render.pass.shadow;
    this.#rendered.set(culled, isMain ? render.pass : this.#rendered.get(culled));
    if (isStandard) return (pipeline, args) => render.list(pipeline, args);
    render.scan();
    return undefined;
  }

  #passMoment(): void {
    if (this.#backend) this.connected.uploads.moment++;
  }

  #endCall(): void {
    const call = this.#calls.pop()!;
    this.#endUpdate(call);
    call.render?.end();
    if (this.#calls.length > 0) return;
    this.#passMoment();
    for (const [culled, mainPass] of this.#rendered) {
      culled.loop.endFrame(mainPass);
      this.#renderedSinceSweep.add(culled);
    }
    this.#rendered.clear();
    if (++this.#frames % SWEEP_FRAMES > 0) return;
    for (const culled of this.#liveScenes())
      if (!this.#renderedSinceSweep.has(culled)) culled.loop.sweep();
    this.#renderedSinceSweep = new WeakSet();
  }
}
