import {
  type BufferGeometry,
  type PerspectiveCamera,
  Vector3,
  type WebGPURenderer,
} from 'three/webgpu';
import { cullScene, type MeshCullOptions, type SceneCulling } from 'webgpu-cull/three';
import { createFir, createForest, type Forest } from './forest.js';
import type { Mode } from './settings.js';

const TO_SUN = new Vector3(-150, 90, 20);

/** For the camera, without the shadow. */
export interface Drawn {
  readonly trees: number;
  readonly total: number;
  readonly triangles: number;
}

const trianglesOf = ({ index }: BufferGeometry): number => index!.count / 3;

/** One forest on one renderer: culls it and draws it. */
export class Stage {
  private readonly forest: Forest;
  private readonly culling: SceneCulling;
  private readonly lods: { geometry: BufferGeometry; maxDistance?: number }[];
  private mode?: Mode;

  constructor(
    private readonly renderer: WebGPURenderer,
    count: number,
    shadowSize: number,
  ) {
    this.forest = createForest(count);
    const { scene, sun, trees } = this.forest;
    sun.shadow.mapSize.setScalar(shadowSize);
    this.culling = cullScene(renderer, scene);
    this.lods = [
      { geometry: trees.geometry, maxDistance: 70 },
      { geometry: createFir(3, 6), maxDistance: 180 },
      { geometry: createFir(1, 4) },
    ];
  }

  render(camera: PerspectiveCamera, target: Vector3): void {
    const { scene, sun, fog, fogDepth } = this.forest;
    sun.target.position.copy(target);
    sun.position.addVectors(target, TO_SUN);
    // The fog starts behind what the camera looks at, however far out it is.
    fog.near = camera.position.distanceTo(target);
    camera.far = fog.far = fog.near + fogDepth;
    camera.updateProjectionMatrix();
    this.renderer.render(scene, camera);
  }

  /** Resolves once the next render is in that mode. */
  async setMode(mode: Mode): Promise<void> {
    if (mode === this.mode) return;
    const options: Record<Mode, MeshCullOptions> = {
      stock: { enabled: false },
      culled: { enabled: true, lods: null },
      lods: { enabled: true, lods: this.lods },
    };
    this.culling.configure(this.forest.trees, options[mode]);
    this.mode = mode;
    await this.culling.ready();
  }

  /** For the latest render. */
  async readDrawn(): Promise<Drawn> {
    const { trees } = this.forest;
    const byLod = this.culling.isCulled(trees)
      ? (await this.culling.readStats()).visibleByLod
      : [trees.count];
    return {
      trees: byLod.reduce((sum, count) => sum + count, 0),
      total: trees.count,
      triangles: byLod.reduce(
        (sum, count, lod) => sum + count * trianglesOf(this.lods[lod].geometry),
        0,
      ),
    };
  }

  destroy(): void {
    this.culling.dispose();
    for (const { geometry } of this.lods) geometry.dispose();
    this.forest.dispose();
  }
}
