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
  drawnFor?: ShadowViewer;
  camera?: THREE.Camera;
  isTrimmed: boolean;
  /** It is drawn in full up to this frame. */
  fullUntil: number;
}

type ShadowNode = Inside<'ShadowNode'> & { readonly shadow: THREE.LightShadow };

/** The node that three.js is updating. */
interface Updating {
  readonly node: ShadowNode;
  readonly renderer: THREE.WebGPURenderer;
  trimsFor?: ShadowViewer;
  isDrawn: boolean;
  isTrimmed: boolean;
}

export interface ShadowUse {
  /** Later frames will sample it too. */
  readonly isKept: boolean;
  readonly lookUp?: LookUp;
}

/** A further subclass may look its map up in any way. */
const isKnownKind = (node: object): boolean =>
  Object.getPrototypeOf(node) === THREE.ShadowNode.prototype ||
  (node as THREE.Node).type === 'SunShadowNode';

/** The other filters also read what is behind a receiver, or the user's code decides. */
function lookUpIn(
  { shadow }: ShadowNode,
  { shadowMap }: THREE.WebGPURenderer,
  camera: THREE.Camera,
): LookUp | undefined {
  const { filterNode, biasNode } = shadow as Partial<Record<'filterNode' | 'biasNode', unknown>>;
  const { transmitted, type } = shadowMap;
  if (filterNode || biasNode || transmitted || type === THREE.VSMShadowMap) return undefined;
  const { near, far, isPerspectiveCamera } = camera as THREE.PerspectiveCamera;
  const behind =
    (Math.max(shadow.bias, 0) + DEPTH_STEP) * depthStepOf(near, far, isPerspectiveCamera);
  return lookUpOf(Math.abs(shadow.radius), Math.abs(shadow.normalBias) + behind);
}

function serves(drawnFor: ShadowViewer | undefined, viewer: ShadowViewer): boolean {
  const { state, bounds } = drawnFor ?? {};
  if (!state || !viewer.state || !isSameCameraState(state, viewer.state)) return false;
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
  #updating?: Updating;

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

  /** Call it as a shadow's render begins. */
  claim(camera: THREE.Camera): ShadowUse {
    const updating = this.#updating;
    if (!updating) return { isKept: false };
    const { node, renderer, trimsFor } = updating;
    const lookUp = trimsFor && lookUpIn(node, renderer, camera);
    updating.isDrawn = true;
    updating.isTrimmed ||= lookUp !== undefined;
    return {
      isKept: !node.shadow.autoUpdate,
      lookUp: lookUp && { ...lookUp, bounds: trimsFor!.bounds },
    };
  }

  /** `proceed` has three.js draw the map, if it finds that due. */
  update(node: ShadowNode, frame: THREE.NodeFrame, proceed: () => unknown): unknown {
    const viewer = this.#viewerOf();
    if (!viewer) return proceed();
    const isOwn = viewer.canTrim && node.shadow.autoUpdate && isKnownKind(node);
    const map = this.#maps.get(node) ?? (isOwn ? this.#add(node, frame) : undefined);
    const trimsFor = isOwn && frame.frameId > map!.fullUntil ? viewer : undefined;
    const renderer = frame.renderer as THREE.WebGPURenderer;
    const updating = { node, renderer, trimsFor, isDrawn: false, isTrimmed: false };
    const outer = this.#updating;
    this.#updating = updating;
    try {
      const result = proceed();
      const { isDrawn, isTrimmed } = updating;
      updating.trimsFor = undefined;
      if (map && isDrawn) Object.assign(map, { drawnFor: viewer, camera: frame.camera, isTrimmed });
      else if (map && !(isOwn && serves(map.drawnFor, viewer))) this.#share(node, frame, map);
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
    // Its cascades and its layers go by the camera.
    node.updateShadow(Object.create(frame, { camera: { value: map.camera } }) as THREE.NodeFrame);
  }
}
