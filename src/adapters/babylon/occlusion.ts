// The late phase comes after a camera's solid meshes, or before the first that depends on order.

import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { SubMesh } from '@babylonjs/core/Meshes/subMesh.js';
import { canOccludeWith, isReadable, readableTwinOf } from '../core/depth.js';
import type { DepthTarget } from '../core/engine.js';
import { Patches } from '../core/patches.js';
import { TwoPhaseRun } from '../gather/gathered-draws.js';
import type { Hookup } from './hookup.js';
import { internals } from './internals.js';
import { isPlainSolid } from './materials.js';
import type { Babylon } from './meshes.js';

/** The depth that is being drawn to. */
function depthOf({ engine, insides }: Hookup): DepthTarget | undefined {
  if (!insides._currentRenderTarget) return { depthTexture: insides._depthTexture };
  const target = internals.open('RenderTarget', insides._currentRenderTarget);
  const texture = insides._currentRenderTarget.depthStencilTexture;
  const hardware = texture && internals.open('InternalTexture', texture)._hardwareTexture;
  if (!hardware) return undefined;
  const depth = internals.open('HardwareTexture', hardware);
  const samples = engine.currentSampleCount;
  const depthTexture = samples > 1 ? depth.getMSAATexture(samples) : depth.underlyingResource;
  return depthTexture ? { depthTexture, flipY: !target._disableEngineYFlip } : undefined;
}

/** The canvas's depth cannot be read as it is made, so it is replaced when it is next cleared. */
function keepCanvasDepthReadable({ engine, insides, draws, patches }: Hookup): void {
  const textures = internals.open('TextureHelper', insides._textureHelper);
  const mainPass = internals.open('RenderPassWrapper', insides._mainRenderPassWrapper);
  patches.wrap(insides, '_startMainRenderPass', (stock) => (clears, color, depth, stencil) => {
    const old = insides._depthTexture;
    const losesNothing = clears && depth && (stencil || !engine.isStencilEnable);
    if (draws.loop.options.occlusion && losesNothing && !isReadable(old)) {
      insides._depthTexture = readableTwinOf(insides._device, old);
      mainPass.renderPassDescriptor.depthStencilAttachment!.view =
        insides._depthTexture.createView();
      textures.releaseTexture(old);
    }
    stock(clears, color, depth, stencil);
  });
}

/** Has a camera draw the opaque and alpha-tested meshes of each rendering group in two phases. */
export class Occlusion {
  /** Set while those are being drawn. */
  run?: TwoPhaseRun<Babylon, SubMesh>;
  readonly #hookup: Hookup;

  constructor(hookup: Hookup) {
    this.#hookup = hookup;
    const { scene, draws, patches } = hookup;
    keepCanvasDepthReadable(hookup);
    // A group's methods are replaced whenever the user sets an order, so they are wrapped for one render.
    const groupPatches = new Patches();
    const observer = scene.onBeforeRenderingGroupObservable.add((info) => {
      const { renderingManager, renderingGroupId } = info;
      if (renderingManager !== scene.renderingManager) return;
      groupPatches.undo();
      if (!draws.loop.options.occlusion) return;
      const group = renderingManager.getRenderingGroup(renderingGroupId);
      draws.loop.guard(() => this.#watchGroup(group, groupPatches));
    });
    patches.onUndo(() => observer.remove(true));
    patches.onUndo(() => groupPatches.undo());
  }

  watchMeshes(prototype: Mesh): void {
    const around = (subMesh: SubMesh, proceed: () => Mesh): Mesh => this.#render(subMesh, proceed);
    const isEarly = (): boolean => this.run?.isLate === false;
    this.#hookup.patches.wrapPrototype(
      prototype,
      'render',
      (stock) =>
        function (this: Mesh, subMesh, blends, replacement) {
          if (!isEarly()) return stock.call(this, subMesh, blends, replacement);
          return around(subMesh, () => stock.call(this, subMesh, blends, replacement));
        },
    );
  }

  #watchGroup(owner: object, patches: Patches): void {
    const group = internals.open('RenderingGroup', owner);
    let hasStarted = false;
    for (const name of ['_renderOpaque', '_renderAlphaTest'] as const) {
      patches.wrap(group, name, (stock) => (subMeshes) => {
        if (subMeshes === group._depthOnlySubMeshes) return stock(subMeshes);
        if (!hasStarted) this.run = this.#hookup.draws.loop.guard(() => this.#start());
        hasStarted = true;
        let isLast = true;
        try {
          stock(subMeshes);
          isLast = name === '_renderAlphaTest' || group._alphaTestSubMeshes.length === 0;
        } finally {
          if (isLast) this.#end();
        }
      });
    }
  }

  #start(): TwoPhaseRun<Babylon, SubMesh> | undefined {
    const { scene, passes } = this.#hookup;
    const camera = scene.activeCamera;
    if (!camera || passes.jitterOf(camera) !== undefined) return undefined;
    const depth = depthOf(this.#hookup);
    if (!depth || !canOccludeWith(depth.depthTexture, passes.viewport())) return undefined;
    return new TwoPhaseRun(depth);
  }

  #render(subMesh: SubMesh, proceed: () => Mesh): Mesh {
    const run = this.run!;
    if (this.#hookup.draws.loop.guard(() => isPlainSolid(subMesh))) return proceed();
    if (run.occluded.size > 0) {
      this.#end();
      return proceed();
    }
    // Its hooks may draw to other targets.
    this.run = undefined;
    try {
      return proceed();
    } finally {
      this.run = run;
    }
  }

  #end(): void {
    const { draws, insides } = this.#hookup;
    if (!this.run) return;
    try {
      draws.drawLatePhase(
        this.run,
        () => insides.flushFramebuffer(),
        (subMeshes) => subMeshes.forEach((subMesh) => subMesh.render(false)),
      );
    } finally {
      this.run = undefined;
    }
  }
}
