import {
  Box3,
  type BufferGeometry,
  type InstancedBufferAttribute,
  type InstancedMesh,
  type Material,
  type Object3D,
  type SkinnedMesh,
} from 'three/webgpu';
import { Crowd, indicesFrom } from '../engines/crowd.js';
import type { Draw, Lod, Part } from '../index.js';
import { isStorage, posedBounds, statedBounds, vertexBounds } from './bounds.js';
import type { DrawCall, RenderItem } from './internals.js';
import { type MeshCullOptions, styleOf } from './settings.js';
import { MATRIX_BYTES, materialsOf, type Moment, partOf, Subject } from './subject.js';
import type { Ranges } from './uploads.js';

/** Up to this share of the instances are moved one by one, and the others keep their clusters. */
const FEW_MOVED = 1 / 16;
/** A pose gets this much room, so that an animation seldom changes the bounds. */
const POSE_SLACK = 0.1;

const NO_HOOKS = Object.fromEntries(
  ['onBeforeRender', 'onAfterRender', 'onBeforeShadow', 'onAfterShadow'].map((name) => [
    name,
    () => {},
  ]),
);

/** The subject and LOD that an object stands for, where it is not the mesh itself. */
export const standIns = new WeakMap<Object3D, { subject: Subject; lod: number }>();

interface Level {
  readonly geometry: BufferGeometry;
  readonly material: Material | Material[];
}

function indicesIn(ranges: Ranges, length: number): Uint32Array | undefined {
  const indices: number[] = [];
  for (const { start, count } of ranges) {
    const end = Math.min(Math.ceil((start + count) / 16), length);
    for (let index = Math.floor(start / 16); index < end; index++)
      if (indices.push(index) > length * FEW_MOVED + 16) return undefined;
  }
  return Uint32Array.from(indices);
}

const isSamePart = (a: Part, b: Part): boolean =>
  a.indexCount === b.indexCount &&
  a.firstIndex === b.firstIndex &&
  a.vertexCount === b.vertexCount &&
  a.firstVertex === b.firstVertex;

/** An `InstancedMesh`, or any mesh that three.js draws as one. */
export class InstancedSubject extends Subject<InstancedMesh> {
  /** A `CulledMesh`: its first LOD is its own geometry, and bounds set by hand count. */
  isOwn = false;
  readonly bounds = new Box3();
  #followed?: MeshCullOptions;
  #parts: Part[][] = [];
  #hasWireframe = false;
  #geometry?: BufferGeometry;
  #vertexBounds?: Box3;
  readonly #standIns: InstancedMesh[] = [];
  #seen?: { attribute: InstancedBufferAttribute; version: number; revision: number };

  get length(): number {
    return Math.floor(this.object.instanceMatrix.array.length / 16);
  }

  /** A `CulledMesh` needs its bounds to tell whether it is on screen. */
  override get canWait(): boolean {
    return !this.isOwn && super.canWait;
  }

  override itemsFor([, , , groupOrder, z, , clipping]: RenderItem): RenderItem[] {
    const items = this.#levels().map((level, lod): RenderItem[] => {
      const { geometry, material } = level;
      const object = this.#objectFor(level, lod);
      const parts = Array.isArray(material)
        ? geometry.groups.map((group) => [material[group.materialIndex!], group] as const)
        : [[material, null] as const];
      return parts.flatMap(([own, group]) =>
        own?.visible ? [[object, geometry, own, groupOrder, z, group, clipping] as const] : [],
      );
    });
    // Coarser LODs are farther away.
    return (this.options.sort ? items.reverse() : items).flat();
  }

  around(isWanted: boolean, draw: (isCulled: boolean) => void): void {
    const { object, crowd } = this;
    // The mesh's `onBeforeRender` may have changed it since it was followed.
    const isSame = isWanted && object.geometry === this.#geometry && this.length === crowd!.length;
    draw(isSame && vertexBounds(object.geometry, this.frame) === this.#vertexBounds);
  }

  partOf(lod: number, [renderObject, , , , , , { vertexCount, firstVertex }]: DrawCall): number {
    const isIndexed = renderObject.getIndex() !== null;
    return this.#parts[lod].findIndex((part) =>
      isIndexed
        ? part.indexCount === vertexCount && part.firstIndex === firstVertex
        : part.vertexCount === vertexCount && part.firstVertex === firstVertex,
    );
  }

  drawsIn(draws: Draw[][][], lod: number, part: number): Draw[] {
    return [draws[this.crowd!.meshIds[0]][lod][part]];
  }

  override destroy(): void {
    super.destroy();
    for (const standIn of this.#standIns) standIns.delete(standIn);
  }

  protected followShapes({ frame, mayEdit, hasWireframeOverride }: Moment): boolean {
    const { object, options, length } = this;
    const levels = this.#levels();
    const bounds = this.#boundsOf(levels, frame);
    if (!bounds || !levels.every((level) => this.#canDraw(level))) return false;
    this.#hasWireframe ||=
      hasWireframeOverride ||
      levels.some(({ material }) =>
        materialsOf(material).some((one) => 'wireframe' in one && one.wireframe),
      );
    const parts = levels.map((level) => this.#partsOf(level));
    const isSame =
      options === this.#followed &&
      this.#holds(bounds) &&
      parts.every(
        (own, lod) =>
          own.length === this.#parts[lod].length &&
          own.every((part, at) => isSamePart(part, this.#parts[lod][at])),
      );
    this.#geometry = object.geometry;
    this.#vertexBounds = vertexBounds(object.geometry, frame);
    if (isSame && this.crowd?.length === length) return true;
    if (!mayEdit) return false;

    if ('isSkinnedMesh' in object)
      bounds.expandByScalar(POSE_SLACK * bounds.min.distanceTo(bounds.max));
    const lods = parts.map((own, lod): Lod => {
      const { maxDistance, minPixels } = options.lods?.[lod] ?? {};
      return { parts: own, maxDistance, minPixels };
    });
    const [shape, style] = [{ bounds, lods }, styleOf(options)];
    if (this.crowd?.length === length) {
      this.crowd.setShape(0, shape);
      this.crowd.setStyle(style);
    } else {
      this.dropCrowd();
      const { instanceMatrix: attribute, matrixWorld } = object;
      const source = { matrices: attribute.array, length, parent: matrixWorld.elements };
      this.crowd = new Crowd(this.pool, { ...source, shapes: [shape], style });
      // What the CPU has of storage says nothing.
      const revision = isStorage(attribute) ? -2 : this.uploads.revisionOf(attribute);
      this.#seen = { attribute, version: attribute.version, revision };
    }
    this.bounds.copy(bounds);
    [this.#followed, this.#parts] = [options, parts];
    return true;
  }

  protected followMatrices(): void {
    const { instanceMatrix: attribute, matrixWorld, count } = this.object;
    const [crowd, seen] = [this.crowd!, this.#seen!];
    if (this.length !== crowd.length) return;
    const shown = Math.min(Math.max(Math.floor(count) || 0, 0), crowd.length);
    if (shown !== crowd.shownCount)
      crowd.toggle(
        indicesFrom(Math.min(shown, crowd.shownCount), Math.max(shown, crowd.shownCount)),
      );

    const matrices = attribute.array as Float32Array<ArrayBuffer>;
    const hasMoved = crowd.setParent(matrixWorld.elements);
    const revision = this.uploads.revisionOf(attribute);
    const isEdited =
      attribute !== seen.attribute ||
      attribute.version !== seen.version ||
      revision !== seen.revision;
    // A few matrices may be drawn from a uniform, which follows the array with no version.
    const isOnCpu = !this.uploads.bufferOf(attribute);
    if (!hasMoved && !isEdited && !isOnCpu) return;
    const isLoose = !hasMoved && !crowd.isMoving && attribute === seen.attribute;
    const ranges = isLoose ? this.uploads.rangesSince(attribute, seen.revision) : undefined;
    const few = ranges && indicesIn(ranges, crowd.length);
    this.#seen = { attribute, version: attribute.version, revision };
    const mirror = few ? undefined : this.mirrors.of(attribute, MATRIX_BYTES);
    if (few) crowd.moveSome(matrices, few);
    else if (mirror) crowd.moveAll(mirror, matrices);
    else this.moveFromCpu(matrices, true);
  }

  #levels(): Level[] {
    const { object, isOwn } = this;
    if (!this.options.lods) return [object];
    return this.options.lods.map(({ geometry, material = object.material }, lod) => ({
      geometry: isOwn && lod === 0 ? object.geometry : geometry,
      material,
    }));
  }

  #canDraw({ geometry, material }: Level): boolean {
    if (geometry.indirect || geometry.morphAttributes.position) return false;
    return materialsOf(material).every((one) => this.suits(one, true));
  }

  #boundsOf(levels: readonly Level[], frame: number): Box3 | undefined {
    const { object, options } = this;
    const bounds = new Box3();
    for (const { geometry } of levels) {
      const own =
        'isSkinnedMesh' in object
          ? posedBounds(geometry, object as Object3D as SkinnedMesh, frame)
          : vertexBounds(geometry, frame);
      // With a margin, the user has vouched for the bounds.
      const stated = own
        ? this.isOwn && geometry.boundingBox
        : options.margin !== undefined && statedBounds(geometry);
      if (!own && !stated) return undefined;
      if (own) bounds.union(own);
      if (stated) bounds.union(stated);
    }
    return bounds.isEmpty() ? bounds : bounds.expandByScalar(options.margin ?? 0);
  }

  #holds(bounds: Box3): boolean {
    if (!('isSkinnedMesh' in this.object)) return this.bounds.equals(bounds);
    const [own, wanted] = [this.bounds, bounds].map(({ min, max }) => min.distanceTo(max));
    return this.bounds.containsBox(bounds) && own < 2 * wanted;
  }

  #partsOf({ geometry, material }: Level): Part[] {
    const { start, count } = geometry.drawRange;
    const hasGroups = Array.isArray(material) && geometry.groups.length > 0;
    const parts: Part[] = [];
    for (const group of hasGroups ? geometry.groups : [{ start: 0, count: Infinity }]) {
      const [first, end] = [
        Math.max(start, group.start),
        Math.min(start + count, group.start + group.count),
      ];
      parts.push(partOf(geometry, first, end, false));
      if (this.#hasWireframe) parts.push(partOf(geometry, first, end, true));
    }
    return parts;
  }

  /** A stand-in inherits everything from the mesh, but for what the LOD draws. It is in no scene. */
  #objectFor({ geometry, material }: Level, lod: number): Object3D {
    const { object } = this;
    if (lod === 0 && geometry === object.geometry) return object;
    if (!this.#standIns[lod]) {
      const hooks = Object.keys(NO_HOOKS).map((name) => [
        name,
        (...args: unknown[]): unknown => Reflect.apply(Reflect.get(object, name), object, args),
      ]);
      const standIn = Object.assign(
        Object.create(object),
        lod > 0 ? NO_HOOKS : Object.fromEntries(hooks),
      );
      standIns.set((this.#standIns[lod] = standIn as InstancedMesh), { subject: this, lod });
    }
    return Object.assign(this.#standIns[lod], { geometry, material });
  }
}
