import type { Camera, RenderTarget, Scene, WebGPURenderer } from 'three/webgpu';
import type { Viewport } from '../culler/types.js';
import { CullError } from '../errors.js';
import { badArgument, describe } from '../packing/validate.js';
import { checkRenderer, depthTextureOf, isBlended, nestingOf } from './internals.js';
import { Level } from './level.js';

/** One call of `renderWithOcclusion`, as the meshes that it draws see it. */
export interface OcclusionFrame {
  readonly camera: Camera;
  readonly nesting: number;
  readonly viewport: Viewport;
  /** What each mesh has to do between the two renders. */
  readonly latePhases: ((depth: GPUTexture) => void)[];
  late: boolean;
}

const frames = new WeakMap<WebGPURenderer, OcclusionFrame>();

export function occlusionFrameOf(renderer: WebGPURenderer): OcclusionFrame | undefined {
  return frames.get(renderer);
}

/**
 * Renders a scene to a target as `renderer.render` would, leaving out the opaque `CulledMesh`
 * instances that are hidden. Everything opaque in the scene acts as an occluder.
 */
export function renderWithOcclusion(
  renderer: WebGPURenderer,
  scene: Scene,
  camera: Camera,
  target: RenderTarget,
): void {
  checkRenderer(renderer);
  if (!target?.isRenderTarget || !target.depthBuffer) {
    throw badArgument(
      `target is ${describe(target)} with no depth buffer; pass a RenderTarget that has one`,
    );
  }
  if (renderer.logarithmicDepthBuffer) {
    throw new CullError(
      'unsupported',
      'occlusion cannot read a logarithmic depth buffer; use reversedDepthBuffer instead',
    );
  }
  const { x, y, width, height } = target.viewport.clone().floor();
  const frame: OcclusionFrame = {
    camera,
    nesting: nestingOf(renderer) + 1,
    viewport: { x, y, width, height },
    latePhases: [],
    late: false,
  };
  const { background, backgroundNode } = scene;
  const { autoClear } = renderer;
  const previousTarget = renderer.getRenderTarget();
  const previousFunction = renderer.getRenderObjectFunction();
  const draw = previousFunction ?? renderer.renderObject.bind(renderer);

  // Opaque things go first, and blended ones last, so that they lie over what appears late.
  renderer.setRenderObjectFunction(
    (object, drawnScene, drawnCamera, geometry, material, ...rest) => {
      const wanted = isBlended(material) ? frame.late : !frame.late || object instanceof Level;
      if (wanted || nestingOf(renderer) !== frame.nesting)
        draw(object, drawnScene, drawnCamera, geometry, material, ...rest);
    },
  );
  frames.set(renderer, frame);
  try {
    renderer.setRenderTarget(target);
    renderer.render(scene, camera);
    const depth = depthTextureOf(renderer, target);
    for (const latePhase of frame.latePhases) latePhase(depth);
    frame.late = true;
    // A background colour would clear the target whatever autoClear says.
    Object.assign(scene, { background: null, backgroundNode: null });
    renderer.autoClear = false;
    renderer.render(scene, camera);
  } finally {
    frames.delete(renderer);
    Object.assign(scene, { background, backgroundNode });
    renderer.autoClear = autoClear;
    renderer.setRenderObjectFunction(previousFunction);
    renderer.setRenderTarget(previousTarget);
  }
}
