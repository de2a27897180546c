import type { Camera, Material, Object3D, WebGPURenderer } from 'three/webgpu';
import type { Crowd } from '../core/crowd.js';
import { distanceFromOrigin, type Lens, lensOf, RENDERING_ERROR } from '../core/lens.js';
import type { List, ListKind, Lists } from '../core/lists.js';
import type { Mirror } from '../pull/instance-texture.js';
import type { Pool } from '../core/pool.js';
import { PullingPipeline } from '../pull/pulling-pipeline.js';
import type { Shot } from '../core/stats.js';
import type { CullRequest } from '../../index.js';
import { sightOf } from './cameras.js';
import {
  type DrawCall,
  interruptPass,
  isShadowPass,
  readableDepthOf,
  recipeOf,
  type RenderContext,
  type RenderObject,
  setDrawState,
} from './internals.js';
import type { LookAlikes } from './look-alikes.js';
import { canBeOccluded } from './materials.js';
import type { Subject } from './subject.js';

/** `null` where three.js's pipeline cannot have one. */
const pipelines = new WeakMap<GPURenderPipeline, PullingPipeline | null>();

interface Bound {
  readonly pipeline: PullingPipeline;
  readonly crowd: Crowd;
  readonly mirrors: readonly Mirror[];
  readonly bindGroup: GPUBindGroup;
}
const bindings = new WeakMap<RenderObject, Bound>();

/** One draw of three.js, as the culler makes it. */
interface CulledDraw {
  readonly bound: Bound;
  readonly call: DrawCall;
  readonly subject: Subject;
  readonly lod: number;
  readonly part: number;
}

/** The part of a mesh that three.js is about to draw. */
export interface Drawing {
  readonly object: Object3D;
  readonly subject: Subject;
  readonly lod: number;
  readonly material: Material;
}

/**
 * One call of `renderer.render`. Its draws are recorded first, and its cull is submitted just ahead of
 * them. So only what is drawn is followed, with every edit that the hooks have made.
 */
export class Render implements Shot {
  readonly scene: Object3D;
  readonly camera: Camera;
  readonly context: RenderContext;
  readonly list: object;
  readonly isShadow: boolean;
  /** The render that it is a shadow map for, or else itself. */
  readonly served: Render;
  /** The scan whose subjects it culls, those subjects, and the ordinary meshes that they stand for. */
  scan = Infinity;
  subjects: readonly Subject[] = [];
  lookAlikes?: LookAlikes;
  hasWireframeOverride = false;
  frame = 0;
  wantsOcclusion = false;
  drawing?: Drawing;
  hasDraws = false;
  /** Those that it has listed in a way of its own. */
  readonly listed = new Set<Object3D>();
  readonly #renderer: WebGPURenderer;
  #pool?: Pool;
  #lens?: Lens;
  #depth?: GPUTexture | null;
  /** What the next submit must bring up to date, and cull. */
  readonly #drawn = new Set<Subject>();
  readonly #due = new Map<Lists, Map<ListKind, List>>();
  #late: CulledDraw[] = [];
  readonly #occluded = new Set<Crowd>();

  constructor(
    renderer: WebGPURenderer,
    scene: Object3D,
    camera: Camera,
    context: RenderContext,
    list: object,
    outer?: Render,
  ) {
    this.#renderer = renderer;
    this.scene = scene;
    this.camera = camera;
    this.context = context;
    this.list = list;
    this.isShadow = isShadowPass(scene);
    this.served = this.isShadow && outer?.scene === scene ? outer.served : this;
  }

  /** The camera as it was in this render. */
  get lens(): Lens {
    return this.#lens!;
  }

  get awaitsLatePhase(): boolean {
    return this.#late.length > 0;
  }

  begin(pool: Pool): void {
    this.#pool = pool;
    this.#lens = lensOf(sightOf(this.camera, this.context), pool.origin);
  }

  culls(subject: Subject): boolean {
    const isFound = subject.scan >= this.served.scan && this.#pool !== undefined;
    return isFound && subject.isFollowed && subject.isReady === true;
  }

  marginOf(lists: Lists): number {
    let [margin, reach] = [0, 0];
    for (const subject of this.served.subjects) {
      if (subject.crowd?.lists !== lists) continue;
      margin = Math.max(margin, subject.margin || 0);
      reach = Math.max(reach, distanceFromOrigin(subject.object.matrixWorld.elements));
    }
    return Math.min(
      margin + RENDERING_ERROR * (reach + distanceFromOrigin(this.camera.matrixWorld.elements)),
      2 ** 40,
    );
  }

  wasOccluded(crowd: Crowd): boolean {
    return this.#occluded.has(crowd);
  }

  /** Returns false if three.js must make the draw as it stands. */
  draw(call: DrawCall, { subject, lod, material }: Drawing): boolean {
    const part = subject.partOf(lod, call);
    const bound = part < 0 ? undefined : this.#bind(call, subject);
    if (!bound) return false;
    const { lists } = bound.crowd;
    const isOccluded = !lists.style.sort && this.#canOcclude() && canBeOccluded(material);
    const kind = this.isShadow ? 'shadow' : isOccluded ? 'occluded' : 'plain';
    const draw = { bound, call, subject, lod, part };
    this.#record(draw, this.#listOf(lists, kind), false);
    this.#drawn.add(subject);
    if (isOccluded) this.#late.push(draw);
    return (this.hasDraws = true);
  }

  /** Draws what has newly appeared. Whatever follows in this render is culled by the frustum alone. */
  runLatePhase(): void {
    const [draws, depthTexture] = [this.#late, this.#depth!];
    [this.#late, this.#depth] = [[], null];
    this.submit('occluded');
    const lists = draws.map(({ bound }) => bound.crowd.lists.get('occluded', this.camera));
    const views = new Set(lists.map(({ view }) => view));
    const requests = [...views].map((view) => ({ view, depthTexture }));
    interruptPass(this.#renderer, this.context, (encoder) =>
      this.#pool!.culler.cullLate(encoder, requests),
    );
    draws.forEach((draw, index) => {
      this.#record(draw, lists[index], true);
      this.#occluded.add(draw.bound.crowd);
    });
  }

  /** Lists of other kinds are shared with the renders that nest, so they wait for the last submit. */
  submit(only?: 'occluded'): void {
    if (this.#due.size === 0) return;
    const { camera, lens: lodLens } = this.served;
    const requests: CullRequest[] = [];
    for (const [lists, kinds] of this.#due) {
      for (const kind of kinds.keys()) {
        if (only && kind !== only) continue;
        requests.push(...lists.requests(kind, camera, this.lens, lodLens, this.marginOf(lists)));
        kinds.delete(kind);
      }
      if (kinds.size === 0) this.#due.delete(lists);
    }
    this.#pool!.submit((encoder) => {
      for (const subject of this.#drawn) subject.record(encoder);
      return requests;
    });
    if (this.#due.size === 0) this.#drawn.clear();
  }

  #canOcclude(): boolean {
    if (this.#depth === undefined) {
      const isWanted =
        this.wantsOcclusion && !this.lens.seesAll && !this.#renderer.logarithmicDepthBuffer;
      this.#depth = (isWanted && readableDepthOf(this.#renderer, this.context)) || null;
    }
    return this.#depth !== null;
  }

  /** Notes that the next submit must cull it. */
  #listOf(lists: Lists, kind: ListKind): List {
    let due = this.#due.get(lists);
    if (!due) this.#due.set(lists, (due = new Map()));
    let list = due.get(kind);
    if (!list) due.set(kind, (list = lists.get(kind, this.served.camera)));
    return list;
  }

  #record({ bound, call, subject, lod, part }: CulledDraw, list: List, isLate: boolean): void {
    const encoder = setDrawState(this.#renderer, call, bound.pipeline, isLate);
    bound.pipeline.draw(encoder, bound.bindGroup, subject.drawsIn(list.draws(isLate), lod, part));
  }

  #bind([renderObject, , , stock, , buffers]: DrawCall, subject: Subject): Bound | undefined {
    let pipeline = pipelines.get(stock);
    if (pipeline === undefined) {
      pipeline =
        PullingPipeline.from(this.#pool!.device, recipeOf(this.#renderer, renderObject)) ?? null;
      pipelines.set(stock, pipeline);
    }
    const mirrors = pipeline?.pulled.map(({ slot, stride }) =>
      subject.mirrors.of(buffers[slot], stride),
    );
    if (!pipeline || !mirrors?.every((mirror) => mirror !== undefined)) {
      subject.giveUp("its shader or its instance data leave no room within the device's limits");
      return undefined;
    }
    const [known, crowd] = [bindings.get(renderObject), subject.crowd!];
    if (
      known?.pipeline === pipeline &&
      known.crowd === crowd &&
      known.mirrors.every((one, at) => one === mirrors[at])
    )
      return known;
    const bound = {
      pipeline,
      crowd,
      mirrors,
      bindGroup: pipeline.bindGroup(crowd.uniform, mirrors),
    };
    bindings.set(renderObject, bound);
    return bound;
  }
}
