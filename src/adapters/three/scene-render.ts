import type {
  BatchedMesh,
  Camera,
  Material,
  Mesh,
  Object3D,
  Scene,
  WebGPURenderer,
} from 'three/webgpu';
import { CullError, type Draw, type Part } from '../../index.js';
import type { DepthTarget, MeshVisitor, Pass } from '../core/engine.js';
import type { FrameLoop } from '../core/frame-loop.js';
import type { AcceptedDraw, Submission } from '../core/submission.js';
import type { PullingPipeline } from '../pull/pulling-pipeline.js';
import { BatchDrawList } from './batch-draw-list.js';
import { cameraStateOf, isCameraAsIn } from './cameras.js';
import type { CulledScene } from './culled-scene.js';
import type { RenderItem } from './drawing-pipeline.js';
import type { InstancedSource } from './instanced-source.js';
import { type DrawArguments, type Inside, internals } from './internals.js';
import { hasHooks, lodOf } from './lod-stand-ins.js';
import {
  changesShadows,
  isOrderFree,
  isWireframe,
  movesShadowLookUp,
  overridesNodes,
  takesShadows,
  traitsOf,
  UNKNOWN_TRAITS,
} from './materials.js';
import { hasOcclusion } from './occlusion-pass.js';
import type { Batch } from './ordinary/batch.js';
import type { MergedRender, RenderArguments } from './ordinary/merged-render.js';
import { OrdinaryRender, type ProjectArguments } from './ordinary/ordinary-render.js';
import { batchOf } from './ordinary/stand-ins.js';
import { inOpenPass, interruptPass, readableDepthOf } from './passes.js';
import {
  checkDraw,
  pullingPipelineOf,
  sampleCountOf,
  setDrawState,
  type StockDraw,
} from './pulled-draws.js';
import type { PulledSource } from './pulled-source.js';
import { ReceiverBounds } from './receiver-bounds.js';
import type { ShadowMaps, ShadowViewer } from './shadow-maps.js';
import type { Three, ThreeCall } from './types.js';

const NO_ITEMS: readonly RenderItem[] = [];

export interface RenderHost {
  readonly renderer: WebGPURenderer;
  readonly backend: Inside<'Backend'>;
  readonly culled: CulledScene;
  /** The render of the same scene that this one is inside. */
  readonly outer?: SceneRender;
  /** Its merged meshes have just been read, as their matrices were updated. */
  readonly isUpdated: boolean;
  readonly shadowMaps: ShadowMaps;
  /** It is inside another render, as a pass of post-processing is. */
  readonly isNested: boolean;
}

/** A draw of three.js, with all that it takes to make it from a view. */
interface PulledDraw {
  readonly accepted: AcceptedDraw<Three>;
  readonly args: DrawArguments;
  readonly stock: StockDraw;
  readonly pipeline: PullingPipeline;
  readonly bindGroup: GPUBindGroup;
  readonly depth?: DepthTarget;
}

function isShadowPass(scene: Scene, { clippingContext }: Inside<'RenderContext'>): boolean {
  if (!scene.overrideMaterial) return internals.open('ClippingContext', clippingContext).shadowPass;
  // Any other override leaves it undefined.
  return internals.openIfAny('ClippingContext', clippingContext)?.shadowPass === true;
}

function partOf(renderObject: Inside<'RenderObject'>, drawParameters: object): Part {
  const { vertexCount, firstVertex } = drawParameters as Inside<'DrawParameters'>;
  if (renderObject.getIndex() === null) return { vertexCount, firstVertex };
  return { indexCount: vertexCount, firstIndex: firstVertex };
}

function record({ args, stock, pipeline, bindGroup }: PulledDraw, draws: readonly Draw[]): void {
  pipeline.draw(setDrawState(stock, args, pipeline), bindGroup, draws);
  const [renderObject, info, , , , , , , passState] = args;
  if (draws.at(-1)?.indices) (passState as Inside<'PassState'>).index = null;
  // Only the GPU knows the triangles.
  for (const _ of draws)
    (info as WebGPURenderer['info']).update((renderObject as Inside<'RenderObject'>).object, 0, 0);
}

/** One render of a culled scene. three.js submits each by itself, the nested ones first. */
export class SceneRender {
  readonly culled: CulledScene;
  readonly pass: Pass;
  /** three.js has gone on from listing objects to drawing them. */
  isListed = false;
  readonly #renderer: WebGPURenderer;
  readonly #backend: Inside<'Backend'>;
  readonly #loop: FrameLoop<Three>;
  readonly #context: Inside<'RenderContext'>;
  readonly #submission: Submission<Three>;
  /** The render that it is a shadow map for. */
  readonly #viewer?: SceneRender;
  readonly #camera: Camera;
  readonly #overridesNodes: boolean;
  readonly #ordinary: OrdinaryRender;
  /** Set if its shadow maps may lack casters. */
  readonly #receivers?: ReceiverBounds;
  readonly #isInEffect: boolean;
  /** A hook of the user's has run. */
  #hasRunHooks = false;
  /** The meshes that it has listed in a way of its own. */
  readonly #replaced = new Set<Object3D>();
  /** Until a draw has asked, or `null` if it has none that occlusion can use. */
  #depth?: DepthTarget | null;
  /** The batch whose stand-in three.js is drawing. */
  #merging?: Batch;
  /** Known from its first draw on. */
  #canPull?: boolean;
  readonly #occluded: PulledDraw[] = [];

  constructor(
    { renderer, backend, culled, outer, isUpdated, shadowMaps, isNested }: RenderHost,
    camera: Camera,
    context: object,
  ) {
    this.culled = culled;
    this.#renderer = renderer;
    this.#backend = backend;
    this.#loop = culled.loop;
    this.#context = internals.open('RenderContext', context);
    const isShadow = isShadowPass(culled.scene as Scene, this.#context);
    const state = cameraStateOf(camera, this.#context.viewportValue);
    this.#viewer = isShadow ? outer : undefined;
    const viewer = this.#viewer?.pass ?? { camera, state };
    const use = isShadow ? shadowMaps.claim(camera) : undefined;
    const shadow = use && { viewerState: viewer.state, margin: 0, lookUp: use.lookUp };
    this.pass = { camera: viewer.camera, state, shadow };
    const wantsOcclusion = this.#loop.options.occlusion || hasOcclusion(renderer.getRenderTarget());
    if (!wantsOcclusion || isShadow || renderer.logarithmicDepthBuffer) this.#depth = null;

    if (wantsOcclusion && !outer && !isShadow && !changesShadows(renderer.contextNode))
      this.#receivers = new ReceiverBounds(culled.library);
    this.#isInEffect = isNested;
    this.#camera = camera;
    this.#overridesNodes = overridesNodes(renderer.contextNode);
    const { library, ordinary } = culled;
    const host = {
      renderer,
      scene: culled.scene as Scene,
      camera,
      library,
      pass: ordinary.withOwnHistory(this.#loop.passFor(this.pass)),
      wantsOcclusion,
      viewer: use?.isKept ? undefined : this.#viewer && this.#viewer.#ordinary,
    };
    // The background has a hook of three.js's own, which is not listed.
    const isAsLastRead =
      this.#viewer !== undefined &&
      !(this.#viewer.#hasRunHooks && this.#viewer.#ordinary.hasListedHooks);
    this.#ordinary = new OrdinaryRender(ordinary, host, isUpdated || isAsLastRead);
    this.#submission = this.#loop.begin();
  }

  get asShadowViewer(): ShadowViewer {
    const { merged, isListedWhole, hasListedHooks } = this.#ordinary;
    const canTrim = this.#receivers !== undefined && !this.culled.movesShadowLookUps;
    // An effect such as god rays looks shadows up in the air.
    const hasEffects = this.#isInEffect || Boolean((this.culled.scene as Scene).fogNode);
    const isKnown = canTrim && isListedWhole && !hasListedHooks && !hasEffects;
    const bounds = isKnown ? this.#receivers.of(merged?.listing) : undefined;
    return { state: this.pass.state, canTrim, bounds };
  }

  /** Finds the meshes with instances, under a pipeline that lists the scene itself. A shadow has those of its viewer. */
  scan(): void {
    if (!this.#viewer) this.#loop.scan();
  }

  /** Lists the scene in place of the standard pipeline, and finds those meshes on the way. */
  list(pipeline: Inside<'DrawingPipeline'>, args: ProjectArguments): void {
    const list = this.#loop.guard(() => internals.open('RenderList', args[3]));
    const walk = (visit?: MeshVisitor<Mesh>): void =>
      this.#ordinary.list(pipeline, args, list, visit, () => this.#replaced.clear());
    if (this.#viewer) walk();
    else this.#loop.scanDuring(walk);
  }

  /** A mesh with LODs gives way to an item for each. */
  replace(
    object: Object3D,
    material: Material,
    groupOrder: number,
    z: number,
  ): readonly RenderItem[] | undefined {
    if (this.isListed) return undefined;
    this.#noteReceiver(object, material);
    if (this.#ordinary.isLeftOut(object)) return NO_ITEMS;
    this.#ordinary.note(object, material, groupOrder, z);
    const mesh = object as Mesh;
    const proxy = this.#loop.wantsLods(mesh) ? this.#loop.prepare(mesh) : undefined;
    if (!proxy?.options.lods) return undefined;
    // A mesh comes once for each of its groups.
    if (this.#replaced.has(mesh)) return NO_ITEMS;
    this.#replaced.add(mesh);
    return (proxy.source as InstancedSource).itemsFor(proxy.options);
  }

  /** `proceed` runs the object's hooks, updates what it needs, and draws it. */
  renderObject(args: RenderArguments, proceed: () => void): void {
    const [object] = args;
    this.isListed = true;
    const batch = batchOf(object);
    if (batch) return this.#renderMerged(batch, args, proceed);
    this.#hasRunHooks ||= hasHooks(object);
    if ((object as BatchedMesh).isBatchedMesh)
      return this.#renderBatch(object as BatchedMesh, proceed);
    const standIn = lodOf(object);
    const { merged } = this.#ordinary;
    if (merged && !standIn) return merged.renderOther(object, proceed);
    // Without culling, the finest LOD draws every instance.
    if (!standIn || standIn.lod === 0 || this.#loop.prepare(standIn.mesh)) proceed();
  }

  draw(given: DrawArguments, stock: StockDraw): void {
    this.#canPull ??= this.#check(given);
    if (this.#hasRunHooks && !isCameraAsIn(this.#camera, this.pass.state)) this.#canPull = false;
    const renderObject = given[0] as Inside<'RenderObject'>;
    const batch = this.#merging;
    if (batch) {
      if (this.#canPull && !this.#loop.hasGivenUp)
        this.#withMerged((merged) => merged.draw(batch, given, stock, () => this.#depthOf(given)));
      return;
    }
    if (this.#loop.hasGivenUp || renderObject.context !== this.#context) return stock(...given);
    const endsEarlyPhase = this.#awaitsLatePhase && !isOrderFree(renderObject.material);
    if (endsEarlyPhase) this.#drawLatePhase();
    const args = endsEarlyPhase ? inOpenPass(given) : given;
    const { mesh, lod } = lodOf(renderObject.object) ?? {
      mesh: renderObject.object as Mesh,
      lod: 0,
    };
    const draw = this.#canPull
      ? this.#loop.guard(() => this.#prepareDraw(mesh, lod, renderObject, args, stock))
      : undefined;
    const listed = draw && this.#submission.list(draw.accepted, draw.depth);
    if (listed) record(draw, listed.draws);
    else if (lod === 0) stock(...args);
    if (listed?.isOccluded) this.#occluded.push(draw!);
  }

  /** A material is about to read what has been drawn so far. */
  beforeRead(context: object): void {
    if (context === this.#context && this.#awaitsLatePhase) this.#drawLatePhase();
  }

  beforeSubmit(context: object): void {
    if (context !== this.#context) return;
    this.isListed = true;
    this.#ordinary.merged?.renderBundled();
    this.beforeRead(context);
    this.#submission.cull();
    for (const kind of this.#ordinary.merged?.pass.lastCulls ?? [])
      this.#withMerged((merged) => merged.cull(kind));
  }

  end(): void {
    this.#ordinary.end();
    this.#loop.end();
  }

  #noteReceiver(object: Object3D, material: Material): void {
    if (!this.#receivers || !takesShadows(object, material)) return;
    this.culled.movesShadowLookUps ||= movesShadowLookUp(material);
    if (!batchOf(object)) this.#receivers.note(object, material);
  }

  #renderMerged(batch: Batch, args: RenderArguments, proceed: () => void): void {
    // One in a bundle has not been listed.
    this.#noteReceiver(batch.standIn, batch.look.material);
    const setUp = (): void => {
      this.#merging = batch;
      proceed();
      this.#merging = undefined;
    };
    this.#ordinary.merged?.renderBatch(batch, args, setUp, this.#hasRunHooks);
  }

  /** three.js chooses a `BatchedMesh`'s draws before it makes them, so that is when culling must take over. */
  #renderBatch(mesh: BatchedMesh, proceed: () => void): void {
    const list = BatchDrawList.of(mesh);
    if (!list) return proceed();
    const willCull = (material: Material): boolean => {
      const callOf = (): ThreeCall | undefined =>
        this.#canPull === false ? undefined : this.#callOf(mesh, material, 0);
      return (
        this.#loop.guard(() => this.#loop.accept(this.#submission, mesh, callOf)) !== undefined
      );
    };
    list.during(willCull, this.#loop.prepare(mesh) !== undefined, proceed);
    // Culling gave up only at the draw, when three.js had nothing to draw in its place.
    if (list.isPlain && (this.#canPull === false || !this.#loop.prepare(mesh)))
      list.during(willCull, false, proceed);
  }

  #check(args: DrawArguments): boolean {
    this.#loop.guard(() => checkDraw(this.#backend, args));
    return !this.#loop.hasGivenUp;
  }

  #callOf({ geometry }: Mesh, material: Material, lod: number, part?: Part): ThreeCall {
    const traits = this.#overridesNodes ? UNKNOWN_TRAITS : traitsOf(material, this.culled.library);
    return { pass: this.pass, traits, lod, geometry, isWireframe: isWireframe(material), part };
  }

  /** It changes nothing in the pass, so three.js can still make the draw if this gives nothing. */
  #prepareDraw(
    mesh: Mesh,
    lod: number,
    renderObject: Inside<'RenderObject'>,
    args: DrawArguments,
    stock: StockDraw,
  ): PulledDraw | undefined {
    const accepted = this.#loop.accept(this.#submission, mesh, () => {
      if ('isBatchedMesh' in mesh && !BatchDrawList.of(mesh)!.isPlain) return undefined;
      const part = partOf(renderObject, args[6]);
      return this.#callOf(renderObject.object as Mesh, renderObject.material, lod, part);
    });
    try {
      return accepted && this.#pull(accepted, renderObject, args, stock);
    } catch (error) {
      accepted!.proxy.giveUp(error);
      return undefined;
    }
  }

  #pull(
    accepted: AcceptedDraw<Three>,
    renderObject: Inside<'RenderObject'>,
    args: DrawArguments,
    stock: StockDraw,
  ): PulledDraw | undefined {
    const { proxy } = accepted;
    // A drawing pipeline has listed it by itself, without its other LODs.
    if (proxy.options.lods && !this.#replaced.has(proxy.mesh)) return undefined;
    const pipeline = pullingPipelineOf(this.#backend, renderObject, args[3]);
    const textures = pipeline && (proxy.source as PulledSource).texturesFor(pipeline, args[5]);
    if (!textures) {
      const reason = 'its shader or its instance data are more than the device allows';
      throw new CullError('limit-exceeded', reason);
    }
    const bindGroup = pipeline.bindGroup(proxy.placement!.range, textures);
    return { accepted, args, stock, pipeline, bindGroup, depth: this.#depthOf(args) };
  }

  #depthOf(args: DrawArguments): DepthTarget | undefined {
    if (this.#depth === undefined) {
      const sampleCount = sampleCountOf(this.#backend, args);
      this.#depth = readableDepthOf(this.#renderer, this.#context, args, sampleCount) ?? null;
    }
    return this.#depth ?? undefined;
  }

  get #awaitsLatePhase(): boolean {
    return this.#submission.awaitsLatePhase || this.#ordinary.merged?.pass.awaitsLatePhase === true;
  }

  /** Runs a step of the merged draws. If the device fails it, three.js draws those meshes until they are merged again. */
  #withMerged(run: (merged: MergedRender) => void): void {
    const { merged } = this.#ordinary;
    if (merged) this.#loop.guard(() => merged.listing.members.store.guard(() => run(merged)));
  }

  /** Draws what has newly appeared. Whatever follows in this render is culled by the frustum alone. */
  #drawLatePhase(): void {
    const submission = this.#submission;
    const hasInstances = submission.awaitsLatePhase;
    const hasMerged = this.#ordinary.merged?.pass.awaitsLatePhase;
    // Views of other kinds are shared with the renders that nest, so they wait for the last submit.
    if (hasInstances) submission.cull('occluded');
    if (hasMerged) this.#withMerged((merged) => merged.cull('occluded'));
    interruptPass(this.#backend, this.#context, (encoder) => {
      if (hasInstances) this.#loop.cullLate(submission, encoder);
      if (hasMerged) this.#withMerged(({ pass }) => pass.cullLate(encoder));
    });
    if (hasMerged) this.#withMerged((merged) => merged.drawLate());
    for (const draw of this.#occluded.splice(0))
      record({ ...draw, args: inOpenPass(draw.args) }, submission.lateDraws(draw.accepted));
  }
}
