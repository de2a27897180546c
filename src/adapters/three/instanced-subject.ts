import {
  Box3,
  type BufferGeometry,
  type InstancedBufferAttribute,
  type InstancedMesh,
  type Material,
  type Object3D,
  type SkinnedMesh,
} from 'three/webgpu';
import { Crowd, FEW_MOVED, indicesFrom } from '../core/crowd.js';
import { flatAxisOf, isLayered } from '../core/layering.js';
import { MATRIX_BYTES } from '../core/movers.js';
import { changesPicture, styleOf } from '../core/settings.js';
import { haveSameParts, shapeOf } from '../core/shapes.js';
import type { Draw, Part } from '../../index.js';
import { Derived, isStorage, posedBounds, statedBounds, vertexBounds } from './bounds.js';
import { type DrawCall, heirOf, type RenderItem } from './internals.js';
import { isWireframe } from './materials.js';
import type { MeshCullOptions } from './settings.js';
import { HOOKS, materialsOf, type Moment, rangeOf, Subject } from './subject.js';
import { type Ranges, UNSEEN } from './uploads.js';

/** A pose gets this much room, so that an animation seldom changes the bounds. */
const POSE_SLACK = 0.1;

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

const stacked = /* @__PURE__ */ new Derived<boolean>();

function isStacked(mesh: InstancedMesh, bounds: Box3, frame: number): boolean {
  const { instanceMatrix, geometry, count } = mesh;
  if (flatAxisOf(bounds) < 0 || isStorage(instanceMatrix)) return false;
  return stacked.get([instanceMatrix, geometry.attributes.position], frame, () =>
    isLayered(bounds, instanceMatrix.array, Math.min(count, instanceMatrix.count)),
  );
}

const isEmpty = ({ attributes, index, drawRange }: BufferGeometry): boolean =>
  !attributes.position && !index && drawRange.count === Infinity;

/** An `InstancedMesh`, or any mesh that three.js draws as one. */
export class InstancedSubject extends Subject<InstancedMesh> {
  readonly bounds = new Box3();
  #followed?: MeshCullOptions;
  #parts: Part[][] = [];
  #hasWireframe = false;
  #geometry?: BufferGeometry;
  #vertexBounds?: Box3;
  readonly #standIns: InstancedMesh[] = [];
  #seen?: {
    attribute: InstancedBufferAttribute;
    version: number;
    revision: number;
    buffer?: GPUBuffer;
  };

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
      if (lod > 0 && isEmpty(geometry)) return [];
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
    const wasStatic = object.static;
    if (this.isOwn) object.static = false;
    try {
      draw(isSame && vertexBounds(object.geometry, this.frame) === this.#vertexBounds);
    } finally {
      object.static = wasStatic;
    }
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
    this.#standIns.forEach((standIn) => {
      standIns.delete(standIn);
      standIn.dispatchEvent({ type: 'dispose' });
    });
  }

  protected followShapes({ frame, mayEdit, hasWireframeOverride }: Moment): boolean {
    const { object, options, length } = this;
    const levels = this.#levels();
    const bounds = this.#boundsOf(levels, frame);
    if (!bounds || !levels.every((level) => this.#canDraw(level))) return false;
    const isAsked = this.isOwn || options.enabled === true || changesPicture(options);
    if (!isAsked && isStacked(object, bounds, frame)) return false;
    this.#hasWireframe ||=
      hasWireframeOverride ||
      levels.some(({ material }) => materialsOf(material).some(isWireframe));
    const parts = levels.map((level) => this.#partsOf(level));
    const isSame =
      options === this.#followed && this.#holds(bounds) && haveSameParts(parts, this.#parts);
    this.#geometry = object.geometry;
    this.#vertexBounds = vertexBounds(object.geometry, frame);
    if (isSame && this.crowd?.length === length) return true;
    if (!mayEdit) return false;

    if ('isSkinnedMesh' in object)
      bounds.expandByScalar(POSE_SLACK * bounds.min.distanceTo(bounds.max));
    const [shape, style] = [shapeOf(bounds, parts, options), styleOf(options)];
    if (this.crowd?.length === length) {
      this.crowd.setShape(0, shape);
      this.crowd.setStyle(style);
    } else {
      this.dropCrowd();
      const { instanceMatrix: attribute, matrixWorld } = object;
      const source = { matrices: attribute.array, length, parent: matrixWorld.elements };
      this.crowd = new Crowd(this.pool, { ...source, shapes: [shape], style });
      // What the CPU has of storage says nothing.
      const revision = isStorage(attribute) ? UNSEEN : this.uploads.revisionOf(attribute);
      this.#seen = {
        attribute,
        version: attribute.version,
        revision,
        buffer: this.uploads.bufferOf(attribute),
      };
    }
    this.bounds.copy(bounds);
    [this.#followed, this.#parts] = [options, parts];
    return true;
  }

  protected followMatrices(): void {
    const { instanceMatrix: attribute, matrixWorld, count } = this.object;
    const [crowd, seen] = [this.crowd!, this.#seen!];
    if (this.length !== crowd.length) return;
    crowd.showFirst(count);

    const matrices = attribute.array as Float32Array<ArrayBuffer>;
    const hasMoved = crowd.setParent(matrixWorld.elements);
    const revision = this.uploads.revisionOf(attribute);
    const isEdited =
      attribute !== seen.attribute ||
      attribute.version !== seen.version ||
      revision !== seen.revision;
    // A few matrices may be drawn from a uniform, which follows the array with no version.
    const buffer = this.uploads.bufferOf(attribute);
    if (!hasMoved && !isEdited && buffer && buffer === seen.buffer) return;
    const isLoose = !hasMoved && !crowd.isMoving && attribute === seen.attribute;
    const ranges =
      isLoose && buffer === seen.buffer && this.uploads.rangesSince(attribute, seen.revision);
    // A new buffer takes the array as it is then, with no `needsUpdate`. That is no sign that they will move.
    const isRefilled = isLoose && !isEdited && buffer;
    const few = ranges
      ? indicesIn(ranges, crowd.length)
      : isRefilled && indicesFrom(0, crowd.length);
    this.#seen = { attribute, version: attribute.version, revision, buffer };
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
      if (isEmpty(geometry)) continue;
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
      parts.push(rangeOf(geometry, first, end, false));
      if (this.#hasWireframe) parts.push(rangeOf(geometry, first, end, true));
    }
    return parts;
  }

  /** A stand-in inherits everything from the mesh, but for what the LOD draws. It is in no scene. */
  #objectFor({ geometry, material }: Level, lod: number): Object3D {
    const { object } = this;
    if (lod === 0 && geometry === object.geometry) return object;
    if (!this.#standIns[lod]) {
      const standIn = heirOf(object);
      for (const hook of HOOKS) {
        standIn[hook] = (...args: unknown[]): void => {
          if (lod === 0) Reflect.apply(Reflect.get(object, hook), object, args);
        };
      }
      standIns.set((this.#standIns[lod] = standIn), { subject: this, lod });
    }
    return Object.assign(this.#standIns[lod], { geometry, material });
  }
}
