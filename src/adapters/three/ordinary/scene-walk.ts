import type { BundleGroup, Camera, Mesh, Object3D } from 'three/webgpu';
import type { MeshVisitor } from '../../core/engine.js';
import type { Inside } from '../internals.js';
import { hasInstances, instanceCountOf, type Kinded } from '../scan.js';
import type { Drawable } from './fitness.js';
import type { FrozenBundle } from './frozen-bundle.js';
import type { Listing } from './listing.js';
import { type Children, NO_SLOT, type SceneMirror, type SceneNode } from './scene-mirror.js';

type Project = Inside<'DrawingPipeline'>['project'];
type BundleMaker = (group: BundleGroup) => FrozenBundle;

export interface WalkOptions {
  /** Without one, three.js lists every mesh. */
  readonly listing?: Listing;
  /** Gets the meshes with instances, just before they are listed. */
  readonly visit?: MeshVisitor<Mesh>;
  readonly mergeVersion?: number;
}

/**
 * three.js's own listing of a scene, but for the merged meshes. Its `project` still handles each group, light and LOD,
 * and is given a `this` whose `project` is ours, for their children. So a scene is walked only once.
 */
export class SceneWalk {
  /** A bundle is being listed, which is drawn apart from the rest. */
  isInBundle = false;
  /** The last walk met one, and so may not have come by all that is drawn. */
  hasMetBundle = false;
  readonly #mirror: SceneMirror;
  readonly #createBundle: BundleMaker;
  readonly #stock: Project;
  readonly #outer: object;
  readonly #inner: object;
  readonly #bundles = new WeakMap<Object3D, FrozenBundle>();
  readonly pipeline: object;
  #options: WalkOptions = {};
  #listing?: Listing;
  #siblings?: Children;
  #index = 0;
  #isUnderLod = false;
  #canFreeze = false;
  #bundle?: FrozenBundle;
  #lastBundle?: FrozenBundle;

  constructor(mirror: SceneMirror, pipeline: object, createBundle: BundleMaker) {
    this.#createBundle = createBundle;
    this.#mirror = mirror;
    this.pipeline = pipeline;
    const prototype = Object.getPrototypeOf(pipeline) as Inside<'DrawingPipeline'>;
    this.#stock = prototype.project;
    const thisWith = (project: Project): object =>
      Object.create(pipeline, { project: { value: project } }) as object;
    this.#outer = thisWith((object, camera, order, list, clipping) => {
      const siblings = this.#siblings!;
      const index = this.#index++;
      const slot = mirror.slotOf(siblings, index, object);
      const listing = slot === NO_SLOT ? undefined : this.#listing;
      // A LOD has shown or hidden it since it was read.
      if (listing && this.#isUnderLod) listing.members.seen.seenAt[slot] = -1;
      const isTaken = listing?.offer(slot, object as Drawable, order, clipping) === true;
      if (!isTaken || listing.members.seen.hasChildren(slot))
        this.#project(siblings.nodes[index], isTaken, camera, order, list, clipping);
    });
    this.#inner = thisWith((object, camera, order, list, clipping) => {
      const isFrozen = this.#bundle && mirror.find(object)?.member?.frozenIn === this.#bundle;
      if (!isFrozen) return this.#stock.call(this.#inner, object, camera, order, list, clipping);
      for (const child of object.children)
        (this.#inner as Inside<'DrawingPipeline'>).project(child, camera, order, list, clipping);
    });
  }

  run([scene, camera, order, list, clipping]: Parameters<Project>, options: WalkOptions): void {
    this.#options = options;
    this.hasMetBundle = false;
    this.#listing = options.listing;
    // One list cannot give the cameras of an array different layers.
    this.#canFreeze = 'isScene' in scene && !('isArrayCamera' in camera);
    try {
      this.#project(this.#mirror.nodeOf(scene), false, camera, order, list, clipping);
    } finally {
      this.#options = {};
      this.#listing = undefined;
      this.isInBundle = false;
      this.#isUnderLod = false;
      this.#lastBundle = undefined;
      this.#siblings = undefined;
    }
  }

  #project(
    node: SceneNode,
    isTaken: boolean,
    camera: Camera,
    order: number,
    list: object,
    clipping: unknown,
  ): void {
    const object = node.object as Kinded;
    if (!object.visible) return;
    node.wasListed = true;
    if (!node.isSurveyed) this.#mirror.changes++;
    if (object.isBundleGroup)
      return this.#projectBundle(object as BundleGroup, camera, order, list, clipping);
    if (hasInstances(object))
      this.#options.visit?.(object as Mesh, instanceCountOf(object as Mesh));

    if (object.children.length === 0 && !node.children && !object.isLOD)
      return this.#stock.call(this.#outer, object, camera, order, list, clipping);
    const siblings = this.#siblings;
    const children = this.#mirror.childrenOf(node);
    const index = this.#index;
    const wasUnderLod = this.#isUnderLod;
    this.#isUnderLod ||= object.isLOD === true;
    this.#siblings = children;
    this.#index = 0;
    if (!isTaken) this.#stock.call(this.#outer, object, camera, order, list, clipping);
    else
      for (const child of object.children)
        (this.#outer as Inside<'DrawingPipeline'>).project(child, camera, order, list, clipping);
    this.#mirror.trim(children, this.#index);
    this.#siblings = siblings;
    this.#index = index;
    this.#isUnderLod = wasUnderLod;
  }

  #projectBundle(
    group: BundleGroup,
    camera: Camera,
    order: number,
    list: object,
    clipping: unknown,
  ): void {
    const listing = this.#listing;
    if (listing && !this.#bundles.has(group)) this.#bundles.set(group, this.#createBundle(group));
    const known = listing && this.#bundles.get(group);
    // Its members would be drawn ahead of all bundles.
    this.#canFreeze &&= this.#lastBundle?.dependsOnOrder !== true;
    this.#lastBundle = known;
    const bundle = group.static && this.#canFreeze ? known : undefined;
    if (!bundle && !('isArrayCamera' in camera)) known?.thaw();
    bundle?.refresh(this.#mirror, listing!, this.#options.mergeVersion);
    this.#bundle = bundle?.members.length ? bundle : undefined;
    this.hasMetBundle = true;
    this.isInBundle = true;
    this.#stock.call(this.#inner, this.#bundle?.standIn ?? group, camera, order, list, clipping);
    this.isInBundle = false;
    bundle?.offerTo(listing!, clipping);
    this.#bundle = undefined;
  }
}
