import type { BatchedMesh, DataTexture } from 'three/webgpu';
import type { MeshState } from '../core/engine.js';
import { ShapeLods, shapeWith } from '../core/generated-lods.js';
import type { InstanceRange } from '../core/instance-range.js';
import type { Placement } from '../core/instance-store.js';
import { NO_INSTANCES, type Refusal, refusal } from '../core/refusals.js';
import { areAlike, type Shape } from '../core/shapes.js';
import { PULLED_LAYOUT } from '../pull/store-layout.js';
import { BatchBounds } from './batch-bounds.js';
import { BatchDrawList } from './batch-draw-list.js';
import { hasTrueArray } from './bounds.js';
import { type Inside, internals } from './internals.js';
import { isOrderFree, materialsOf, traitsOf } from './materials.js';
import type { MeshCullOptions } from './options.js';
import { partsBetween } from './parts.js';
import { type Placed, PulledSource, type SourceHost } from './pulled-source.js';
import { trianglesOf } from './triangles.js';
import type { ThreeCall } from './types.js';

/** A batch's shapes share its ids, which makes a cull in their order dearer for all meshes of the store. */
const BATCHED_LAYOUT = { ...PULLED_LAYOUT, key: 'batched ids' };
const STATIC = refusal(
  'it is static, so three.js does not follow its list of draws',
  'unset static',
);
const NO_COPY = refusal(
  'the CPU has no true copy of its vertices',
  'keep its arrays, and write to it only through them',
);
const ORDERED = refusal(
  'its material depends on the order in which three.js draws its instances',
  'make it opaque, or give it one geometry and unset sortObjects',
);

/** Each LOD of each geometry is a draw, whether or not it has instances. So only the heaviest get any. */
const MOST_SIMPLIFIED = 32;

const cornersOf = ([{ parts }]: Shape): number => parts[0].indexCount ?? parts[0].vertexCount!;

/** A batch's geometries, as of a number of its edits. */
interface Contents {
  readonly edits: number;
  readonly hasWireframe: boolean;
  readonly shapes: readonly Shape[];
}

/** A `BatchedMesh`. Each of its geometries is a shape, and so one indirect draw. */
export class BatchedSource extends PulledSource<BatchedMesh> {
  readonly #batch: Inside<'BatchedMesh'>;
  readonly #drawList: BatchDrawList;
  readonly #bounds: BatchBounds;
  #contents?: Contents;
  #followed?: Contents;
  readonly #lods = new Map<number, ShapeLods>();
  #refined?: { stamp: readonly unknown[]; shapes: readonly Shape[] };
  #shapeOf = new Uint32Array();
  #seen?: { texture: DataTexture; version: number };

  constructor(mesh: BatchedMesh, host: SourceHost) {
    const batch = internals.open('BatchedMesh', mesh);
    super(mesh, host);
    this.#batch = batch;
    this.#drawList = BatchDrawList.hold(mesh);
    this.#bounds = new BatchBounds(mesh, batch);
  }

  partOf({ isWireframe }: ThreeCall): number {
    const hasPart = this.#followed!.hasWireframe || !isWireframe;
    return hasPart && this.#isAsFollowed() ? Number(isWireframe) : -1;
  }

  stampIfFollowed(): unknown[] | undefined {
    const { _matricesTexture: now } = this.#batch;
    const isSame = now === this.#seen?.texture && now.version === this.#seen.version;
    return isSame && this.#isAsFollowed() ? [now, now.version, this.#followed] : undefined;
  }

  override release(): void {
    super.release();
    this.#followed = undefined;
  }

  override destroy(): void {
    super.destroy();
    this.#drawList.release();
    for (const lods of this.#lods.values()) lods.release();
  }

  protected describe(options: MeshCullOptions, frame: number): MeshState | Refusal {
    const { mesh } = this;
    const { _geometryInfo: geometries, _instanceInfo: instances } = this.#batch;
    if (geometries.length === 0 || instances.length === 0) return NO_INSTANCES;
    internals.open('BatchedInstance', instances[0]);
    if (mesh.static) return STATIC;
    if (!hasTrueArray(mesh.geometry.attributes.position, this.uploads)) return NO_COPY;
    const materials = materialsOf(mesh.material);
    // Each geometry is a draw of its own, in the order of the instances.
    const keepsOrder = !mesh.sortObjects && geometries.length === 1;
    if (!keepsOrder && !materials.every(isOrderFree)) return ORDERED;
    const contents = this.#readContents(this.needsWireframe(materials), frame);
    const isPlain = !contents.hasWireframe && materials.every(isOrderFree);
    return {
      layout: BATCHED_LAYOUT,
      length: mesh.maxInstanceCount,
      parent: mesh.matrixWorld.elements,
      shapes: this.#withLods(contents.shapes, options, isPlain),
      padding: 0,
      traits: materials.map((material) => traitsOf(material, this.host.library)),
      matrices: () => this.#batch._matricesTexture.image.data!,
      follow: (placement) => this.#follow(placement, contents),
    };
  }

  protected followMatrices({ range }: Placed): void {
    const { _matricesTexture: texture } = this.#batch;
    const isEdited = texture !== this.#seen?.texture || texture.version !== this.#seen.version;
    if (this.mesh.maxInstanceCount !== range.length) return;
    if (!range.isMisplaced && !isEdited) return;
    this.#seen = { texture, version: texture.version };
    this.moveFromCpu(texture.image.data as Float32Array<ArrayBuffer>, isEdited);
  }

  #isAsFollowed(): boolean {
    const isInPlace = this.placed!.range.hasParent(this.mesh.matrixWorld.elements);
    return (
      this.#followed!.edits === this.#drawList.countEdits() && isInPlace && !this.#bounds.isEdited
    );
  }

  #readContents(hasWireframe: boolean, frame: number): Contents {
    const edits = this.#drawList.countEdits();
    const known = this.#contents;
    const isSame = known?.edits === edits && known.hasWireframe === hasWireframe;
    if (isSame && !this.#bounds.hasChanged(frame)) return known;
    const shapes = this.#bounds.measure(frame).map(({ bounds, start, count }): Shape => {
      const parts = partsBetween(this.mesh.geometry, start, start + count, hasWireframe);
      return [{ parts, measure: () => bounds }];
    });
    this.#contents = { edits, hasWireframe, shapes };
    return this.#contents;
  }

  /** Its geometries share their attributes, so an edit of one has all simplified again. */
  #withLods(
    shapes: readonly Shape[],
    options: MeshCullOptions,
    isPlain: boolean,
  ): readonly Shape[] {
    const { generated: all } = this.host;
    const lods = isPlain ? all.lodsFor(options) : undefined;
    const triangles = lods && trianglesOf(this.mesh.geometry, this.uploads);
    const stamp = triangles ? [shapes, lods, all.version, ...triangles.stamp] : [];
    const isSame = this.#refined && areAlike(this.#refined.stamp, stamp, Object.is);
    const isAskedFor = [...this.#lods.values()].every((own) => own.isAskedFor);
    if (isSame && isAskedFor) return triangles ? this.#refined!.shapes : shapes;
    const heaviest = [...(triangles ? shapes.keys() : [])]
      .sort((a, b) => cornersOf(shapes[b]) - cornersOf(shapes[a]))
      .slice(0, MOST_SIMPLIFIED);
    for (const [at, own] of this.#lods) {
      if (heaviest.includes(at)) continue;
      own.release();
      this.#lods.delete(at);
    }
    const refined = [...shapes];
    for (const at of heaviest) {
      const [level] = shapes[at];
      const own = this.#lods.get(at) ?? new ShapeLods(all);
      this.#lods.set(at, own);
      refined[at] = shapeWith(
        level,
        own.follow(options, () => ({ ...triangles!, parts: level.parts })),
      );
    }
    this.#refined = { stamp, shapes: refined };
    return refined;
  }

  #follow(placement: Placement, contents: Contents): void {
    if (this.take(placement)) {
      const { _matricesTexture: texture } = this.#batch;
      this.#shapeOf = new Uint32Array(placement.range.length);
      this.#seen = { texture, version: texture.version };
    }
    placement.range.setParent(this.mesh.matrixWorld.elements);
    if (contents.edits !== this.#followed?.edits) this.#followInstances(placement.range);
    this.#followed = contents;
  }

  #followInstances(range: InstanceRange): void {
    const instances = this.#batch._instanceInfo as readonly Inside<'BatchedInstance'>[];
    const toggled: number[] = [];
    const reshaped: number[] = [];
    for (let index = 0; index < range.length; index++) {
      const own = index < instances.length ? instances[index] : undefined;
      const isShown = own !== undefined && own.active && own.visible;
      if (isShown !== range.isShown(index)) toggled.push(index);
      if (!isShown || own.geometryIndex === this.#shapeOf[index]) continue;
      this.#shapeOf[index] = own.geometryIndex;
      reshaped.push(index);
    }
    if (toggled.length > 0) range.toggle(Uint32Array.from(toggled));
    if (reshaped.length === 0) return;
    if (range.isDriven) this.#seen = undefined;
    const indices = Uint32Array.from(reshaped);
    const shapes = indices.map((index) => this.#shapeOf[index]);
    range.assignShapes(indices, shapes);
  }
}
