// A renderer has one slot for a drawing pipeline, which the user or an add-on may want. So the adapter takes
// none, and listens to the class that they all extend.

import type { BufferGeometry, Camera, Material, Object3D, WebGPURenderer } from 'three/webgpu';
import { type Patches, SharedPatch } from '../core/patches.js';
import { type Inside, internals } from './internals.js';

export interface RenderItem {
  readonly object: Object3D;
  readonly geometry: BufferGeometry;
  readonly material: Material;
  readonly group: object | null;
}

type Project = Inside<'DrawingPipeline'>['project'];

/** In place of the pipeline's `project` of the scene. */
export type SceneLister = (pipeline: Inside<'DrawingPipeline'>, args: Parameters<Project>) => void;

export interface ListingListener {
  /** Matrices and the camera are final, and nothing is listed yet. It may give what lists the scene instead. */
  begin(camera: Camera, context: object, isStandard: boolean): SceneLister | undefined;
  /** What to list in place of an object, if anything. */
  replace(
    object: Object3D,
    material: Material,
    groupOrder: number,
    z: number,
  ): readonly RenderItem[] | undefined;
}

type Pipeline = Inside<'DrawingPipeline'> & { readonly renderer: object };

const listeners = new WeakMap<object, RendererListing>();

/** The prototype of `StandardDrawingPipeline`. */
function basePrototypeOf(pipeline: object): Pipeline {
  let base = Object.getPrototypeOf(pipeline) as Pipeline;
  while ('pushRenderItem' in Object.getPrototypeOf(base))
    base = Object.getPrototypeOf(base) as Pipeline;
  return base;
}

/** One renderer's listener, and its hold on the first `project` of each render. */
class RendererListing {
  readonly listener: ListingListener;
  readonly #patches: Patches;
  /** Ours, on each pipeline that has one. */
  readonly #projects = new WeakMap<object, Project>();
  #lister?: SceneLister;

  constructor(listener: ListingListener, patches: Patches) {
    this.listener = listener;
    this.#patches = patches;
  }

  begin(pipeline: Pipeline, base: Pipeline, camera: Camera, context: object): void {
    // Another may draw some meshes itself, and they would show twice.
    const isStandard =
      Object.getPrototypeOf(pipeline) === base &&
      pipeline.project === (this.#projects.get(pipeline) ?? base.project);
    this.#lister = this.listener.begin(camera, context, isStandard);
    if (!this.#lister || this.#projects.has(pipeline)) return;
    this.#patches.wrap(pipeline, 'project', (stock) => (...args) => {
      const lister = this.#lister;
      this.#lister = undefined;
      if (lister) lister(pipeline, args);
      else stock(...args);
    });
    this.#projects.set(pipeline, pipeline.project);
  }
}

const listening = /* @__PURE__ */ new SharedPatch<Pipeline>((base, patches) => {
  patches.wrapPrototype(
    base,
    'begin',
    (stock) =>
      function (this: Pipeline, camera, context) {
        stock.call(this, camera, context);
        listeners.get(this.renderer)?.begin(this, base, camera, context);
      },
  );
  patches.wrapPrototype(
    base,
    'pushRenderItem',
    (stock) =>
      function (this: Pipeline, list, object, geometry, material, order, z, group, clipping) {
        const items = listeners.get(this.renderer)?.listener.replace(object, material, order, z);
        if (!items)
          return stock.call(this, list, object, geometry, material, order, z, group, clipping);
        for (const item of items)
          stock.call(
            this,
            list,
            item.object,
            item.geometry,
            item.material,
            order,
            z,
            item.group,
            clipping,
          );
      },
  );
});

export function listenToListing(
  renderer: WebGPURenderer,
  listener: ListingListener,
  patches: Patches,
): void {
  const base = basePrototypeOf(internals.open('DrawingPipeline', renderer.drawingPipeline));
  listening.hold(base, patches);
  listeners.set(renderer, new RendererListing(listener, patches));
  patches.onUndo(() => listeners.delete(renderer));
}
