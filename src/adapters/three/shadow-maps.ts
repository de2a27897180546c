// three.js draws a shadow map for the first camera that needs it, and may then use it for mirrors, for the same
// camera elsewhere, or for later frames. So a map lacks casters only while it has been serving one view, and is
// drawn again in full as soon as another asks for it.

// A named import would fail to link beside a version that has no such class.
import * as THREE from 'three/webgpu';
import { type CameraState, isSameCameraState } from '../core/camera.js';
import { SWEEP_FRAMES } from '../core/mesh-registry.js';
import { type Patches, SharedPatch } from '../core/patches.js';
import { depthStepOf, type LookUp, lookUpOf } from '../core/receivers.js';
import { type Inside, internals } from './internals.js';

/** Of a 24-bit map, with room for the rounding of both depths. */
const DEPTH_STEP = 2 ** -21;

/** The render that is about to sample a map. */
export interface ShadowViewer {
  readonly state?: CameraState;
  /** It has occlusion, is inside no other render of its scene, and looks shadows up where its surfaces are. */
  readonly canTrim: boolean;
  /** Round all that takes a shadow in it, if that is known. */
  readonly bounds?: THREE.Box3;
}

interface ShadowMap {
  /** The view that it was last drawn for. */
  drawnFor?: CameraState;
  isTrimmed: boolean;
  /** What it has the casters for. */
  bounds?: THREE.Box3;
  /** It is drawn in full up to this frame. */
  fullUntil: number;
}

type ShadowNode = Inside<'ShadowNode'> & { readonly shadow: THREE.LightShadow };

/** The other filters also read what is behind a receiver, or the user's code decides. */
function lookUpIn({ shadow }: ShadowNode, { shadowMap }: THREE.WebGPURenderer): LookUp | undefined {
  const { filterNode, biasNode } = shadow as Partial<Record<'filterNode' | 'biasNode', unknown>>;
  const { transmitted, type } = shadowMap;
  if (filterNode || biasNode || transmitted || type === THREE.VSMShadowMap) return undefined;
  const { near, far, isPerspectiveCamera } = shadow.camera as THREE.PerspectiveCamera;
  const behind =
    (Math.max(shadow.bias, 0) + DEPTH_STEP) * depthStepOf(near, far, isPerspectiveCamera);
  return lookUpOf(Math.abs(shadow.radius), Math.abs(shadow.normalBias) + behind);
}

function serves({ drawnFor, bounds }: ShadowMap, viewer: ShadowViewer): boolean {
  if (!drawnFor || !viewer.state || !isSameCameraState(drawnFor, viewer.state)) return false;
  return !bounds || (viewer.bounds !== undefined && bounds.containsBox(viewer.bounds));
}

const byRenderer = new WeakMap<object, ShadowMaps>();
const listening = /* @__PURE__ */ new SharedPatch<ShadowNode>((prototype, patches) => {
  patches.wrapPrototype(
    prototype,
    'updateBefore',
    (stock) =>
      function (this: ShadowNode, frame) {
        const proceed = (): unknown => stock.call(this, frame);
        const maps = byRenderer.get(frame.renderer!);
        return maps ? maps.update(this, frame, proceed) : proceed();
      },
  );
});

/** Those of one renderer. */
export class ShadowMaps {
  readonly #viewerOf: () => ShadowViewer | undefined;
  readonly #maps = new WeakMap<ShadowNode, ShadowMap>();
  readonly #nodes = new Set<WeakRef<ShadowNode>>();
  #updating?: { camera: THREE.Camera; lookUp?: LookUp; isDrawn: boolean };

  /** `viewerOf` gives nothing while no render is under way. */
  constructor(renderer: object, viewerOf: () => ShadowViewer | undefined, patches: Patches) {
    this.#viewerOf = viewerOf;
    listening.hold(
      internals.open('ShadowNode', THREE.ShadowNode?.prototype) as ShadowNode,
      patches,
    );
    byRenderer.set(renderer, this);
    patches.onUndo(() => {
      byRenderer.delete(renderer);
      for (const node of Array.from(this.#nodes, (known) => known.deref()))
        if (node && this.#maps.get(node)!.isTrimmed) node.shadow.needsUpdate = true;
    });
  }

  /** Call it as a shadow's render begins. Gives nothing if that must draw all casters. */
  claim(camera: THREE.Camera): LookUp | undefined {
    const updating = this.#updating;
    if (updating?.camera !== camera) return undefined;
    updating.isDrawn = true;
    return updating.lookUp;
  }

  /** `proceed` has three.js draw the map, if it finds that due. */
  update(node: ShadowNode, frame: THREE.NodeFrame, proceed: () => unknown): unknown {
    const viewer = this.#viewerOf();
    const isPlain = Object.getPrototypeOf(node) === THREE.ShadowNode.prototype;
    if (!viewer || !isPlain || (!viewer.canTrim && !this.#maps.has(node))) return proceed();
    const map = this.#maps.get(node) ?? this.#add(node, frame);
    const { shadow } = node;
    const isOwn = viewer.canTrim && shadow.autoUpdate;
    const canTrim = isOwn && frame.frameId > map.fullUntil;
    const lookUp = canTrim ? lookUpIn(node, frame.renderer as THREE.WebGPURenderer) : undefined;
    const outer = this.#updating;
    const updating = {
      camera: shadow.camera,
      lookUp: lookUp && { ...lookUp, bounds: viewer.bounds },
      isDrawn: false,
    };
    this.#updating = updating;
    try {
      const result = proceed();
      if (updating.isDrawn)
        Object.assign(map, {
          drawnFor: viewer.state,
          isTrimmed: Boolean(lookUp),
          bounds: viewer.bounds,
        });
      else if (!isOwn || !serves(map, viewer)) this.#share(node, frame, map);
      return result;
    } finally {
      this.#updating = outer;
    }
  }

  /** Its first frame shows whether others use it. */
  #add(node: ShadowNode, { frameId }: THREE.NodeFrame): ShadowMap {
    const map = { isTrimmed: false, fullUntil: frameId };
    this.#maps.set(node, map);
    for (const known of this.#nodes) if (!known.deref()) this.#nodes.delete(known);
    this.#nodes.add(new WeakRef(node));
    return map;
  }

  #share(node: ShadowNode, frame: THREE.NodeFrame, map: ShadowMap): void {
    map.fullUntil = frame.frameId + SWEEP_FRAMES;
    if (!map.isTrimmed) return;
    map.isTrimmed = false;
    this.#updating = undefined;
    node.updateShadow(frame);
  }
}
