import {
  Box3,
  type BufferGeometry,
  type Camera,
  type Color,
  InstancedMesh,
  type Material,
  type Matrix4,
  Object3D,
  type WebGPURenderer,
} from 'three/webgpu';
import { readLods as checkLods } from '../scene/mesh-arguments.js';
import type { Lod } from '../culler/types.js';
import { CullError } from '../errors.js';
import {
  badArgument,
  checkInteger,
  checkObject,
  checkThreshold,
  describe,
} from '../packing/validate.js';
import { Driver } from './driver.js';
import { checkRenderer, drawThroughChildren, isShadowPass, renderCountOf } from './internals.js';
import { checkGeometry, checkPerInstance, Level } from './level.js';

/** One level of detail of a `CulledMesh`. */
export interface CulledMeshLod {
  /** What an instance looks like at this level. */
  readonly geometry: BufferGeometry;
  /** Default: the mesh's. */
  readonly material?: Material | Material[];
  /** Used up to this distance from the camera. Past the last LOD's, an instance is not drawn. */
  readonly maxDistance?: number;
}

/** Options of `CulledMesh.from`. */
export interface CulledMeshFromOptions {
  /** From 1 to 8, finest first. */
  readonly lods?: readonly CulledMeshLod[];
  /** How far a material may move a vertex, before or after the instance's matrix. */
  readonly margin?: number;
}

/** Options of `new CulledMesh`. Give `geometry` or `lods`. */
export interface CulledMeshOptions extends CulledMeshFromOptions {
  /** The most instances. `mesh.count` can be set lower later. */
  readonly count: number;
  /** For every LOD that has none of its own. */
  readonly material: Material | Material[];
  /** The only level of detail. */
  readonly geometry?: BufferGeometry;
}

function checkMaterial(name: string, material: Material | Material[]): void {
  if (![material].flat().every((one) => one?.isMaterial))
    throw badArgument(`${name} is ${describe(material)}; pass a Material or an array of them`);
}

function readLods(options: CulledMeshOptions): readonly CulledMeshLod[] {
  checkObject('options', options, ['count', 'material', 'geometry', 'lods', 'margin']);
  checkInteger('options.count', options.count, 0, 2 ** 24);
  const { geometry, lods = [{ geometry: geometry! }], material } = options;
  if (geometry && options.lods)
    throw badArgument('options has both geometry and lods; make that geometry the first LOD');
  checkMaterial('options.material', material);
  if (!Array.isArray(lods) || lods.length === 0)
    throw badArgument(
      `options.lods is ${describe(lods)}; pass one or more { geometry, maxDistance }`,
    );
  return lods.map((lod: CulledMeshLod, index) => {
    checkObject(`options.lods[${index}]`, lod, ['geometry', 'material', 'maxDistance']);
    if (!lod.geometry?.isBufferGeometry)
      throw badArgument(
        `the geometry of LOD ${index} is ${describe(lod.geometry)}; pass a BufferGeometry`,
      );
    checkGeometry(lod.geometry);
    if (lod.material !== undefined) checkMaterial(`options.lods[${index}].material`, lod.material);
    return { ...lod };
  });
}

function refuseBundle(ancestor: Object3D): void {
  if (!('isBundleGroup' in ancestor)) return;
  throw new CullError(
    'unsupported',
    'a CulledMesh is inside a BundleGroup, which replays its draws without culling again; move it outside',
  );
}

/** An `InstancedMesh` that draws only the instances that each camera sees, culled on the GPU. */
export class CulledMesh extends InstancedMesh {
  readonly #renderer: WebGPURenderer;
  readonly #lods: readonly CulledMeshLod[];
  readonly #thresholds: readonly Lod[];
  readonly #margin: number;
  readonly #levels: readonly Level[];
  #driver?: Driver;
  #lastRender = -1;

  /** Takes the place of an `InstancedMesh`, sharing its geometry, material, matrices and colours. */
  static from(
    renderer: WebGPURenderer,
    source: InstancedMesh,
    options: CulledMeshFromOptions = {},
  ): CulledMesh {
    checkObject('options', options, ['lods', 'margin']);
    if (!source?.isInstancedMesh)
      throw badArgument(`source is ${describe(source)}; pass an InstancedMesh`);
    checkPerInstance('instanceMatrix', source.instanceMatrix);
    const geometry = options.lods ? undefined : source.geometry;
    const mesh = new CulledMesh(renderer, {
      ...options,
      geometry,
      count: 0,
      material: source.material,
    });
    Object3D.prototype.copy.call(mesh, source, false);
    const { instanceMatrix, instanceColor, count, userData } = source;
    Object.assign(mesh, { instanceMatrix, instanceColor, count, userData });
    for (const hook of [
      'onBeforeRender',
      'onAfterRender',
      'onBeforeShadow',
      'onAfterShadow',
    ] as const) {
      if (Object.hasOwn(source, hook)) Object.assign(mesh, { [hook]: source[hook] });
    }
    return mesh;
  }

  /** The mesh can be drawn by this renderer only. */
  constructor(renderer: WebGPURenderer, options: CulledMeshOptions) {
    checkRenderer(renderer);
    const lods = readLods(options);
    const { margin = 0 } = options;
    checkThreshold('options.margin', margin);
    // The counts are filled in for each material group as it is drawn.
    const thresholds = lods.map(({ maxDistance }) => ({ indexCount: 0, maxDistance }));
    checkLods('options.lods', thresholds);
    super(lods[0].geometry, options.material, options.count);
    this.#renderer = renderer;
    this.#lods = lods;
    this.#thresholds = thresholds;
    this.#margin = margin;
    this.#levels = lods.map((_, lod) => this.#createLevel(lod));
    drawThroughChildren(this);
  }

  /** Shows in the next render, with or without `instanceMatrix.needsUpdate`. */
  override setMatrixAt(index: number, matrix: Matrix4): this {
    checkInteger('index', index, 0, this.instanceMatrix.count - 1);
    super.setMatrixAt(index, matrix);
    // The base constructor calls this too, before the fields here exist.
    if (#driver in this) this.#driver?.data.mark(this.instanceMatrix, index);
    this.boundingSphere = this.boundingBox = null;
    return this;
  }

  /** Shows in the next render, with or without `instanceColor.needsUpdate`. */
  override setColorAt(index: number, color: Color): this {
    checkInteger('index', index, 0, this.instanceMatrix.count - 1);
    super.setColorAt(index, color);
    this.#driver?.data.mark(this.instanceColor!, index);
    return this;
  }

  /** @internal The renderer calls this for each camera. */
  update(camera: Camera): void {
    this.traverseAncestors(refuseBundle);
    this.#lastRender = renderCountOf(this.#renderer);
    const bounds = new Box3();
    for (const geometry of this.#followLevels()) {
      if (geometry.boundingBox === null) geometry.computeBoundingBox();
      bounds.union(geometry.boundingBox!);
    }
    bounds.expandByScalar(this.#margin);
    if (!this.#driver?.suits(bounds)) {
      this.#driver?.destroy();
      this.#driver = undefined;
      this.#driver = new Driver(this.#renderer, this, {
        bounds,
        lods: this.#thresholds,
        levels: this.#levels,
        margin: this.#margin,
      });
    }
    this.#driver.visit(camera);
  }

  override updateMatrixWorld(force?: boolean): void {
    super.updateMatrixWorld(force);
    // On a layer that only shadow cameras see, this is the one call before the mesh is drawn.
    if (this.castShadow) this.#followLevels();
  }

  override clone(recursive = true): this {
    const lods = this.#lods.map((lod, index) =>
      index === 0 ? { ...lod, geometry: this.geometry } : lod,
    );
    const copy = new CulledMesh(this.#renderer, {
      count: 0,
      material: this.material,
      lods,
      margin: this.#margin,
    });
    copy.instanceMatrix = this.instanceMatrix.clone() as typeof this.instanceMatrix;
    return copy.copy(this, recursive) as this;
  }

  override copy(source: this, recursive = true): this {
    super.copy(source, false);
    this.#release();
    const children = recursive ? source.children.filter((child) => !(child instanceof Level)) : [];
    for (const child of children) this.add(child.clone());
    return this;
  }

  /** Frees the GPU memory of the culling. Geometries and materials stay yours. A later render makes it again. */
  override dispose(): void {
    this.#release();
    super.dispose();
  }

  /** Returns the geometry of each level. */
  #followLevels(): BufferGeometry[] {
    return this.#levels.map((level, lod) => {
      const geometry = lod === 0 ? this.geometry : this.#lods[lod].geometry;
      level.follow(this, geometry, this.#lods[lod].material ?? this.material);
      if (level.parent !== this) this.add(level);
      return geometry;
    });
  }

  #release(): void {
    this.#driver?.destroy();
    this.#driver = undefined;
    this.remove(...this.#levels);
    for (const level of this.#levels) level.dispose();
  }

  /** The level's own hooks do the culling, which leaves this mesh's to the user. */
  #createLevel(lod: number): Level {
    const level = new Level(lod);
    level.onBeforeRender = (renderer, scene, camera, _, material, group) => {
      if ((renderer as object) !== this.#renderer)
        throw badArgument(
          'a CulledMesh belongs to the renderer that it was made with; make one for each',
        );
      if (isShadowPass(scene) && this.#lastRender !== renderCountOf(this.#renderer))
        this.update(camera);
      if (lod === 0) this.onBeforeRender(renderer, scene, camera, this.geometry, material, group);
      this.#driver?.beginDraw(
        level,
        scene,
        material,
        Math.max((level.geometry.groups as readonly unknown[]).indexOf(group), 0),
      );
    };
    level.onAfterRender = (renderer, scene, camera, _, material, group) => {
      this.#driver?.endDraw();
      if (lod === 0) this.onAfterRender(renderer, scene, camera, this.geometry, material, group);
    };
    if (lod > 0) return level;
    level.onBeforeShadow = (...args) => this.onBeforeShadow(...args);
    level.onAfterShadow = (...args) => this.onAfterShadow(...args);
    return level;
  }
}
