// Every call that the viewer makes to the library.

import {
  CameraHelper,
  type Intersection,
  type Object3D,
  type PerspectiveCamera,
  type Raycaster,
  type WebGPURenderer,
} from 'three/webgpu';
import { autoLods, type LodProgress } from 'webgpu-cull/lods';
import { cullScene, type SceneCulling } from 'webgpu-cull/three';
import { highlightOf } from './part.js';
import type { Settings } from './settings.js';
import type { World } from './world.js';

export type Mode = 'stock' | 'culled';
export type Explanation = ReturnType<SceneCulling['explain']>;

/** Occlusion goes by the depth of what the frame before has drawn. */
const SETTLING_RENDERS = 2;

/** One world on one renderer: culls it and draws it. */
export class Stage {
  private readonly culling: SceneCulling;
  private readonly lods;
  private frozen?: CameraHelper;
  private isFreezeStale = false;
  private highlight?: ReturnType<typeof highlightOf>;

  constructor(
    private readonly renderer: WebGPURenderer,
    readonly world: World,
    onProgress: (progress: LodProgress) => void,
  ) {
    this.culling = cullScene(renderer, world.scene);
    this.lods = autoLods({ onProgress });
  }

  /** Resolves once the scene is drawn in that way. It can be rendered meanwhile. */
  async configure({ occlusion, lods, shadows }: Settings): Promise<void> {
    const { scene, sun } = this.world;
    sun.castShadow = shadows;
    cullScene(this.renderer, scene, { occlusion, lods: lods ? this.lods : undefined });
    await this.culling.ready();
    this.isFreezeStale = true;
  }

  render(camera: PerspectiveCamera, mode: Mode): void {
    const { scene, stockScene } = this.world;
    this.renderer.render(mode === 'stock' ? stockScene : scene, camera);
  }

  /** It keeps the camera, and outlines its frustum. Call `catchUp` before the next render. */
  freeze(camera: PerspectiveCamera | undefined): void {
    this.remove(this.frozen);
    this.frozen = camera && this.add(new CameraHelper(camera));
    this.isFreezeStale = true;
    this.culling.freeze(null);
  }

  /** Gives a frozen camera the frames that its occlusion needs. The page shows only the render that follows. */
  catchUp(): void {
    const camera = this.frozen?.camera;
    if (!camera || !this.isFreezeStale) return;
    this.isFreezeStale = false;
    this.culling.freeze(null);
    for (let count = 0; count < SETTLING_RENDERS; count++)
      this.renderer.render(this.world.scene, camera);
    this.culling.freeze(camera);
  }

  async firstHit(raycasters: readonly Raycaster[]): Promise<Intersection | null> {
    let hit: Intersection | null = null;
    for (const raycaster of raycasters) hit ??= await this.culling.raycast(raycaster);
    return hit;
  }

  mark(hit: Intersection | null): void {
    this.remove(this.highlight);
    this.highlight = hit ? this.add(highlightOf(hit)) : undefined;
  }

  explain(): Explanation {
    const guides: (Object3D | undefined)[] = [this.frozen, this.highlight];
    return this.culling
      .explain()
      .map((one) => ({ ...one, objects: one.objects.filter((object) => !guides.includes(object)) }))
      .filter(({ objects }) => objects.length > 0);
  }

  destroy(): void {
    this.culling.dispose();
    this.remove(this.frozen);
    this.remove(this.highlight);
    this.world.dispose();
  }

  /** A guide cannot be picked, and shows also where the frozen camera does not look. */
  private add<Guide extends Object3D>(guide: Guide): Guide {
    guide.raycast = () => {};
    guide.frustumCulled = false;
    this.culling.configure(guide, { enabled: false });
    this.world.scene.add(guide);
    return guide;
  }

  private remove(guide: Object3D | undefined): void {
    guide?.removeFromParent().dispose();
  }
}
