// A renderer has one slot for a drawing pipeline, which the user or an add-on may want. So the adapter takes
// none, and listens to the class that they all extend.

import type { BufferGeometry, Camera, Material, Object3D, WebGPURenderer } from 'three/webgpu';
import { Patches } from '../core/patches.js';
import { type Inside, internals } from './internals.js';

export interface RenderItem {
  readonly object: Object3D;
  readonly geometry: BufferGeometry;
  readonly material: Material;
  readonly group: object | null;
  /** Default: that of the object which it replaces. */
  readonly z?: number;
}

export interface ListingListener {
  /** Matrices and the camera are final, and nothing is listed yet. */
  begin(camera: Camera, context: object): void;
  /** What to list in place of an object, if anything. */
  replace(
    object: Object3D,
    material: Material,
    groupOrder: number,
    z: number,
  ): readonly RenderItem[] | undefined;
}

type Pipeline = Inside<'DrawingPipeline'> & { readonly renderer: object };

const listeners = new WeakMap<object, ListingListener>();
/** By prototype. One patch serves all renderers, so that it keeps none of them alive. */
const patched = new WeakMap<object, { readonly patches: Patches; users: number }>();

/** The prototype of `StandardDrawingPipeline`. */
function basePrototypeOf(pipeline: object): Pipeline {
  let base = Object.getPrototypeOf(pipeline) as Pipeline;
  while ('pushRenderItem' in Object.getPrototypeOf(base))
    base = Object.getPrototypeOf(base) as Pipeline;
  return base;
}

export const isStandard = (pipeline: object): boolean =>
  Object.getPrototypeOf(pipeline) === basePrototypeOf(pipeline);

function patch(base: Pipeline): Patches {
  const patches = new Patches();
  patches.wrapPrototype(
    base,
    'begin',
    (stock) =>
      function (this: Pipeline, camera, context) {
        stock.call(this, camera, context);
        listeners.get(this.renderer)?.begin(camera, context);
      },
  );
  patches.wrapPrototype(
    base,
    'pushRenderItem',
    (stock) =>
      function (this: Pipeline, list, object, geometry, material, order, z, group, clipping) {
        const items = listeners.get(this.renderer)?.replace(object, material, order, z);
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
            item.z ?? z,
            item.group,
            clipping,
          );
      },
  );
  return patches;
}

export function listenToListing(
  renderer: WebGPURenderer,
  listener: ListingListener,
  patches: Patches,
): void {
  const base = basePrototypeOf(internals.open('DrawingPipeline', renderer.drawingPipeline));
  const shared = patched.get(base) ?? { patches: patch(base), users: 0 };
  shared.users++;
  patched.set(base, shared);
  listeners.set(renderer, listener);
  patches.onUndo(() => {
    listeners.delete(renderer);
    if (--shared.users > 0) return;
    shared.patches.undo();
    patched.delete(base);
  });
}
