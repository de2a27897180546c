// Mirrors and probes are drawn ahead of the shadow maps, and so sample those of the frame before. A map
// therefore lacks casters only while the scene has one camera and no other target.

import type { ShadowGenerator } from '@babylonjs/core/Lights/Shadows/shadowGenerator.js';
import type { RenderTargetTexture } from '@babylonjs/core/Materials/Textures/renderTargetTexture.js';
import type { Scene } from '@babylonjs/core/scene.js';
import type { Patches } from '../core/patches.js';
import { type LookUp, lookUpOf } from '../core/receivers.js';

const EVERY_FRAME = 1;
const NO_RIG = 0;
const FILTERS = { none: 0, poisson: 2, percentageCloser: 6 };
/** The widest percentage-closer filter is 5 texels across. */
const PCF_TEXELS = 3;

export const generatorsOf = ({ lights }: Scene): ShadowGenerator[] =>
  lights.flatMap((light) => [
    ...(light.getShadowGenerators()?.values() ?? []),
  ]) as ShadowGenerator[];

/** The other filters also read what is behind a receiver, or very far from it. A bias moves the casters away. */
function lookUpIn({ filter, blurScale, bias }: ShadowGenerator): LookUp | undefined {
  if (!Object.values(FILTERS).includes(filter) || !(bias >= 0)) return undefined;
  return lookUpOf(filter === FILTERS.poisson ? Math.abs(blurScale) : PCF_TEXELS, 0);
}

export class ShadowMaps {
  readonly #scene: Scene;
  readonly #hasOcclusion: () => boolean;
  readonly #trimmed = new Set<RenderTargetTexture>();
  #hasOneView = false;

  constructor(scene: Scene, hasOcclusion: () => boolean, patches: Patches) {
    this.#scene = scene;
    this.#hasOcclusion = hasOcclusion;
    const observer = scene.onBeforeRenderTargetsRenderObservable.add(() => this.#beforeTargets());
    patches.onUndo(() => {
      observer.remove(true);
      for (const map of this.#trimmed) map.resetRefreshCounter();
    });
  }

  /** For the map that is being drawn to this target. Gives nothing if it must have all casters. */
  claim(target: object | null): LookUp | undefined {
    if (!this.#hasOneView) return undefined;
    const generator = generatorsOf(this.#scene).find(
      (one) => one.getShadowMap()?.renderTarget === target,
    );
    const map = generator?.getShadowMap();
    const lookUp =
      map && !map.isCube && this.#isDrawnAfresh(map) ? lookUpIn(generator!) : undefined;
    if (lookUp) this.#trimmed.add(map!);
    return lookUp;
  }

  #isDrawnAfresh(map: RenderTargetTexture): boolean {
    const { renderTargetsEnabled, customRenderTargets } = this.#scene;
    return (
      map.refreshRate === EVERY_FRAME && renderTargetsEnabled && !customRenderTargets.includes(map)
    );
  }

  #beforeTargets(): void {
    const hadOneView = this.#hasOneView;
    this.#hasOneView = this.#hasOcclusion() && this.#findOneView();
    for (const map of hadOneView ? this.#trimmed : []) {
      if (this.#hasOneView && this.#isDrawnAfresh(map) && map.getInternalTexture()) continue;
      this.#trimmed.delete(map);
      this.#redraw(map);
    }
  }

  #redraw(map: RenderTargetTexture): void {
    const hasOneView = this.#hasOneView;
    this.#hasOneView = false;
    if (map.getInternalTexture()) map.render();
    this.#hasOneView = hasOneView;
  }

  #findOneView(): boolean {
    const scene = this.#scene;
    const { activeCamera, activeCameras, frameGraph, textures } = scene;
    if (frameGraph || !activeCamera || (activeCameras?.length ?? 0) > 1) return false;
    if (activeCamera.cameraRigMode !== NO_RIG || activeCamera.isRigCamera) return false;
    const maps = generatorsOf(scene).flatMap((one) => [
      one.getShadowMap(),
      one.getShadowMapForRendering(),
    ]);
    const isOtherTarget = (texture: object): boolean =>
      'renderList' in texture && !maps.includes(texture as RenderTargetTexture);
    return maps.length > 0 && !textures.some(isOtherTarget);
  }
}
