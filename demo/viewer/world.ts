// The three.js scene round a model: its copies, its light and its sky.

import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { color, mix, normalWorld } from 'three/tsl';
import {
  Box3,
  Color,
  DirectionalLight,
  Group,
  Scene,
  type SkinnedMesh,
  Sphere,
  Vector3,
} from 'three/webgpu';
import { MAX_MESHES, MAX_NODES, MAX_PRIMITIVES } from './gltf-checks.js';
import { drawablesOf, type Model } from './model.js';

const SKY = '#a9c7e8';
const TO_SUN = new Vector3(0.55, 0.7, 0.45).normalize();
/** The floors of neighbours would otherwise meet in one plane, and a flat model needs some width. */
const GAP = 0.002;

/** The most copies along a side that stay within the viewer's limits. */
export function mostTiles({ meshCount, nodeCount, primitiveCount }: Model): number {
  const copies = Math.min(
    MAX_MESHES / meshCount,
    MAX_NODES / nodeCount,
    MAX_PRIMITIVES / primitiveCount,
  );
  return Math.max(Math.floor(Math.sqrt(copies)), 1);
}

function lit(scene: Scene): Scene {
  scene.background = new Color(SKY);
  // Metals show nothing but their surroundings.
  scene.environmentNode = mix(color('#6d655c'), color('#cfdcf0'), normalWorld.y.mul(0.5).add(0.5));
  return scene;
}

export class World {
  readonly scene = lit(new Scene());
  /** The same objects, in a scene that `cullScene` knows nothing of. */
  readonly stockScene = Object.assign(lit(new Scene()), { children: this.scene.children });
  readonly sun = new DirectionalLight('#fff1dc', 2.2);
  /** Round all the copies. */
  readonly bounds = new Box3();
  /** From the model's own space to that of its middle copy, which stands at the origin. */
  readonly shift: Vector3;
  private readonly copies = new Group();

  constructor(
    private readonly model: Model,
    private readonly tiles: number,
  ) {
    this.shift = model.bounds.getCenter(new Vector3()).negate();
    this.scene.add(this.copies, this.sun);
  }

  get meshCount(): number {
    return this.model.meshCount * this.tiles ** 2;
  }

  /** Yields its progress. */
  *build(shadowSize: number): Generator<number, World> {
    const { model, tiles } = this;
    const size = model.bounds.getSize(new Vector3());
    const pitch = size
      .clone()
      .addScalar(GAP * size.length())
      .max(size.clone().setScalar(size.length() / 8));
    for (let tile = 0; tile < tiles ** 2; tile++) {
      const [x, z] = [tile % tiles, Math.floor(tile / tiles)].map((at) => at - (tiles >> 1));
      const holder = new Group().add(clone(model.root));
      holder.position.set(x * pitch.x, 0, z * pitch.z).add(this.shift);
      this.copies.add(holder);
      this.bounds.union(model.bounds.clone().translate(holder.position));
      yield tile / tiles ** 2;
    }
    this.aimSun(shadowSize);
    return this;
  }

  /** The geometries and materials stay the model's. */
  dispose(): void {
    for (const mesh of drawablesOf(this.copies)) {
      (mesh as Partial<SkinnedMesh>).skeleton?.dispose();
      mesh.dispose();
    }
    this.sun.dispose();
  }

  private aimSun(shadowSize: number): void {
    const { center, radius } = this.bounds.getBoundingSphere(new Sphere());
    const { position, target, shadow } = this.sun;
    target.position.copy(center);
    target.updateMatrixWorld();
    position.copy(center).addScaledVector(TO_SUN, 1.01 * radius);
    const window = { left: -radius, right: radius, bottom: -radius, top: radius };
    Object.assign(shadow.camera, window, { near: 0, far: 2.02 * radius });
    shadow.mapSize.setScalar(shadowSize);
    shadow.normalBias = (3 * radius) / shadowSize;
  }
}
