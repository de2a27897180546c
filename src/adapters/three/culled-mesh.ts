import {
  AttachedBindMode,
  Box3,
  type BufferGeometry,
  type Color,
  Frustum,
  type FrustumArray,
  InstancedMesh,
  type Material,
  type Matrix4,
  Object3D,
  type SkinnedMesh,
  type WebGPURenderer,
} from 'three/webgpu';
import { badArgument, checkInteger, checkObject, describe } from '../core/arguments.js';
import { RENDERING_ERROR } from '../core/lens.js';
import { readLods, readOptions } from '../core/settings.js';
import { CullError, type ViewStats } from '../../index.js';
import { Driver } from './driver.js';
import { Edits } from './edits.js';
import type { InstancedSubject } from './instanced-subject.js';
import { checkInternals, isOnWebGpu } from './internals.js';
import { checkMaterial, type CulledMeshLod, LODS, type MeshCullOptions } from './settings.js';
import { HOOKS, materialsOf } from './subject.js';

const box = /* @__PURE__ */ new Box3();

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

export function checkRenderer(renderer: WebGPURenderer): void {
  if (!isOnWebGpu(renderer)) {
    throw new CullError(
      'unsupported',
      'this needs a WebGPURenderer that runs on WebGPU; cullScene and occlusionPass also run on WebGL',
    );
  }
  checkInternals(renderer);
}

/** Refuses at once what would later be drawn without culling. */
function checkGeometry({ attributes, morphAttributes }: BufferGeometry): void {
  const [morphed] = Object.keys(morphAttributes);
  if (morphed) {
    throw badArgument(
      `the geometry has morph targets for '${morphed}', which cannot follow culled instances; remove them, or use an InstancedMesh`,
    );
  }
  for (const [name, attribute] of Object.entries(attributes)) {
    if (!('isInstancedBufferAttribute' in attribute) || attribute.array.BYTES_PER_ELEMENT === 4)
      continue;
    throw badArgument(
      `the attribute '${name}' is not of 32-bit numbers; use those, or an InstancedMesh and cullScene`,
    );
  }
}

function copySkin(target: Object3D, source: Object3D): void {
  if (!('isSkinnedMesh' in source)) return;
  const { isSkinnedMesh, skeleton, bindMode, bindMatrix, bindMatrixInverse } =
    source as SkinnedMesh;
  const matrices = { bindMatrix: bindMatrix.clone(), bindMatrixInverse: bindMatrixInverse.clone() };
  Object.assign(target, { isSkinnedMesh, skeleton, bindMode, ...matrices });
}

/** An `InstancedMesh` that draws only the instances that each camera sees, culled on the GPU. */
export class CulledMesh extends InstancedMesh {
  readonly #renderer: WebGPURenderer;
  readonly #driver: Driver;
  readonly #options: MeshCullOptions;
  #hadColors?: boolean;

  /** Takes the place of an `InstancedMesh`, sharing its geometry, material, matrices and colours. */
  static from(
    renderer: WebGPURenderer,
    source: InstancedMesh,
    options: CulledMeshFromOptions = {},
  ): CulledMesh {
    checkObject('options', options, ['lods', 'margin']);
    if (!source?.isInstancedMesh)
      throw badArgument(`source is ${describe(source)}; pass an InstancedMesh`);
    const geometry = options.lods ? undefined : source.geometry;
    const mesh = new CulledMesh(renderer, {
      ...options,
      geometry,
      count: 0,
      material: source.material,
    });
    Object3D.prototype.copy.call(mesh, source, false);
    const { instanceMatrix, instanceColor, count, userData } = source;
    Object.assign(mesh, { instanceMatrix, instanceColor: instanceColor ?? null, count, userData });
    for (const hook of HOOKS)
      if (Object.hasOwn(source, hook)) Object.assign(mesh, { [hook]: source[hook] });
    // What the user has added is for their object uniforms.
    for (const [name, value] of Object.entries(source))
      if (!(name in mesh) && !name.startsWith('_'))
        Object.assign(mesh, { [name]: value as unknown });
    copySkin(mesh, source);
    return mesh;
  }

  /** The mesh can be drawn by this renderer only. */
  constructor(renderer: WebGPURenderer, options: CulledMeshOptions) {
    checkRenderer(renderer);
    checkObject('options', options, ['count', 'material', 'geometry', 'lods', 'margin']);
    const { count, material, geometry, lods: given, margin = 0 } = options;
    checkInteger('options.count', count, 0, 2 ** 24);
    if (geometry && given)
      throw badArgument('options has both geometry and lods; make that geometry the first LOD');
    checkMaterial('options.material', material);
    const lods = readLods(given === undefined ? [{ geometry: geometry! }] : given, LODS);
    for (const lod of lods) checkGeometry(lod.geometry);
    const checked = readOptions({ margin, lods: given }, LODS);
    super(lods[0].geometry, material, count);
    this.#renderer = renderer;
    this.#options = checked;
    this.#driver = Driver.of(renderer);
    this.#driver.own(this, { options: checked, beforeDraw: () => this.#sendEdits() });
  }

  /** Shows in the next render, with or without `instanceMatrix.needsUpdate`. */
  override setMatrixAt(index: number, matrix: Matrix4): this {
    checkInteger('index', index, 0, this.instanceMatrix.count - 1);
    super.setMatrixAt(index, matrix);
    Edits.of(this.instanceMatrix).mark(index);
    this.boundingSphere = this.boundingBox = null;
    return this;
  }

  /** Shows in the next render, with or without `instanceColor.needsUpdate`. */
  override setColorAt(index: number, color: Color): this {
    checkInteger('index', index, 0, this.instanceMatrix.count - 1);
    super.setColorAt(index, color);
    Edits.of(this.instanceColor!).mark(index);
    return this;
  }

  /** The counts of this mesh's instances, for the camera of its scene's latest render. */
  readStats(): Promise<ViewStats> {
    return this.#driver.readStats(this.#driver.subjects.get(this)?.scene, this);
  }

  /** @internal Unlike three.js's own test, it needs no `boundingSphere` to be kept fresh. */
  override intersectsFrustum(frustum: Frustum | FrustumArray): boolean {
    const subject = this.#driver.subjects.get(this) as InstancedSubject | undefined;
    // A hook may yet move instances into view.
    const isHooked = this.onBeforeRender !== CulledMesh.prototype.onBeforeRender;
    if (!subject?.isReady || !(frustum instanceof Frustum) || isHooked) return true;
    const { min, max } = subject.bounds;
    const radius = Math.hypot(
      Math.max(-min.x, max.x),
      Math.max(-min.y, max.y),
      Math.max(-min.z, max.z),
    );
    const bounds = Edits.of(this.instanceMatrix)
      .boundsOfMatrices(radius, box)
      ?.applyMatrix4(this.matrixWorld);
    if (!bounds) return true;
    const reach = bounds.min.length() + bounds.max.length();
    return (
      !(reach < Infinity) ||
      frustum.intersectsBox(bounds.expandByScalar(subject.margin + 2 * RENDERING_ERROR * reach))
    );
  }

  /** @internal */
  override onBeforeRender(renderer: object): void {
    if (renderer === this.#renderer) return;
    throw badArgument(
      'a CulledMesh belongs to the renderer that it was made with; make one for each',
    );
  }

  override updateMatrixWorld(force?: boolean): void {
    super.updateMatrixWorld(force);
    if (!('isSkinnedMesh' in this)) return;
    const { bindMode, bindMatrix, bindMatrixInverse } = this as Object3D as SkinnedMesh;
    bindMatrixInverse.copy(bindMode === AttachedBindMode ? this.matrixWorld : bindMatrix).invert();
  }

  override clone(recursive = true): this {
    const { lods, margin } = this.#options;
    const { geometry, material } = this;
    const shape = lods ? { lods: [{ ...lods[0], geometry }, ...lods.slice(1)] } : { geometry };
    const copy = new CulledMesh(this.#renderer, { count: 0, material, margin, ...shape });
    copy.instanceMatrix = this.instanceMatrix.clone() as typeof this.instanceMatrix;
    return copy.copy(this, recursive) as this;
  }

  override copy(source: this, recursive = true): this {
    super.copy(source, recursive);
    copySkin(this, source);
    // The matrices may now be of another length, which takes another buffer.
    this.instanceMatrix.dispose();
    this.instanceMatrix.needsUpdate = true;
    return this;
  }

  /** Frees the GPU memory of the culling. Geometries and materials stay yours. A later render makes it again. */
  override dispose(): void {
    super.dispose();
  }

  #sendEdits(): void {
    const { instanceMatrix, instanceColor } = this;
    for (const attribute of [instanceMatrix, instanceColor])
      if (attribute) Edits.of(attribute).send(this.#renderer);
    // three.js looks for colours only when a material has changed.
    if (this.#hadColors === (instanceColor === null)) {
      const lods: readonly Pick<CulledMeshLod, 'material'>[] = [
        this,
        ...(this.#options.lods ?? []),
      ];
      for (const material of lods.flatMap((lod) => materialsOf(lod.material ?? [])))
        material.needsUpdate = true;
    }
    this.#hadColors = instanceColor !== null;
  }
}
