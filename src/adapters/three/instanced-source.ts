import {
  Box3,
  type BufferGeometry,
  type InstancedBufferAttribute,
  type InstancedMesh,
  type Material,
  type Object3D,
  type SkinnedMesh,
} from 'three/webgpu';
import type { Level, MatrixCopy, MeshState } from '../core/engine.js';
import { FEW_MOVED, indicesFrom } from '../core/instance-range.js';
import type { Placement } from '../core/instance-store.js';
import { MATRIX_BYTES } from '../core/matrices.js';
import { isSamePart } from '../core/shapes.js';
import { PULLED_LAYOUT } from '../pull/store-layout.js';
import { isStorage, PosedBounds, stampOf, statedBounds, vertexBounds } from './bounds.js';
import type { RenderItem } from './drawing-pipeline.js';
import { LodStandIns, type Look } from './lod-stand-ins.js';
import { materialsOf, traitsOf } from './materials.js';
import type { MeshCullOptions } from './options.js';
import { isEmpty, partsOf } from './parts.js';
import { type Placed, PulledSource } from './pulled-source.js';
import type { ThreeCall } from './types.js';
import { type Ranges, UNSEEN } from './uploads.js';

const NO_BOUNDS = /* @__PURE__ */ new Box3();

interface GeometryLevel extends Level {
  readonly geometry: BufferGeometry;
}

/** The matrices, as the culler last took them. */
interface SeenMatrices {
  readonly attribute: InstancedBufferAttribute;
  readonly version: number;
  readonly revision: number;
  readonly buffer?: GPUBuffer;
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

function itemsOf(object: Object3D, { geometry, material }: Look): RenderItem[] {
  if (!Array.isArray(material))
    return material.visible ? [{ object, geometry, material, group: null }] : [];
  return geometry.groups.flatMap((group) => {
    const own = material[group.materialIndex!] as Material | undefined;
    return own?.visible ? { object, geometry, material: own, group } : [];
  });
}

/** An `InstancedMesh`, or any mesh that three.js draws as one. */
export class InstancedSource extends PulledSource<InstancedMesh> {
  readonly #standIns = new LodStandIns(this.mesh);
  #poses?: PosedBounds;
  /** As it was followed. */
  #levels: readonly GeometryLevel[] = [];
  #seen?: SeenMatrices;

  /** What to list for it: an item for each LOD and group. */
  itemsFor(options: MeshCullOptions): RenderItem[] {
    const items = this.#looks(options).map((look, lod) =>
      lod > 0 && isEmpty(look.geometry) ? [] : itemsOf(this.#standIns.objectFor(lod, look), look),
    );
    // Coarser LODs are farther away.
    return (options.sort ? items.reverse() : items).flat();
  }

  partOf({ lod, geometry, part }: ThreeCall): number {
    const level = this.#levels.at(lod);
    if (level?.geometry !== geometry || this.#length !== this.placed!.range.length) return -1;
    return level.parts.findIndex((own) => isSamePart(own, part!));
  }

  override destroy(): void {
    super.destroy();
    this.#standIns.destroy();
  }

  protected describe(options: MeshCullOptions, frame: number): MeshState | string {
    const { instanceMatrix, matrixWorld } = this.mesh;
    const looks = this.#looks(options);
    if (this.#length === 0) return 'it has no instances';
    if (looks.some(({ geometry }) => geometry.indirect)) return 'its geometry is drawn indirectly';
    if (looks.some(({ geometry }) => geometry.morphAttributes.position))
      return 'its geometry has morph targets';
    const materials: Material[] = [];
    for (const { material } of looks) materials.push(...materialsOf(material));
    const hasWireframe = this.needsWireframe(materials);
    const levels = looks.map((look) => this.#levelOf(look, hasWireframe, frame));
    return {
      layout: PULLED_LAYOUT,
      length: this.#length,
      parent: matrixWorld.elements,
      shapes: [levels],
      padding: 0,
      traits: materials.map(traitsOf),
      matrices: instanceMatrix.array,
      matrixCopy: () => this.#matrixCopy(frame),
      follow: (placement) => this.#follow(placement, levels),
    };
  }

  protected followMatrices({ range, textures }: Placed): void {
    const { instanceMatrix: attribute, matrixWorld, count } = this.mesh;
    const seen = this.#seen!;
    if (this.#length !== range.length) return;
    range.showFirst(count);

    const matrices = attribute.array as Float32Array<ArrayBuffer>;
    const hasMoved = range.setParent(matrixWorld.elements);
    const revision = this.uploads.revisionOf(attribute);
    const isEdited =
      attribute !== seen.attribute ||
      attribute.version !== seen.version ||
      revision !== seen.revision;
    // A few matrices may be drawn from a uniform, which follows the array with no version.
    const buffer = this.uploads.bufferOf(attribute);
    if (!hasMoved && !isEdited && buffer && buffer === seen.buffer) return;
    const isLoose = !hasMoved && !range.isDriven && attribute === seen.attribute;
    const ranges =
      isLoose && buffer === seen.buffer && this.uploads.rangesSince(attribute, seen.revision);
    // A new buffer takes the array as it is then, with no `needsUpdate`. That is no sign that they will move.
    const isRefilled = isLoose && !isEdited && buffer;
    const few = ranges
      ? indicesIn(ranges, range.length)
      : isRefilled && indicesFrom(0, range.length);
    this.#seen = { attribute, version: attribute.version, revision, buffer };
    const texture = few ? undefined : textures.of(attribute, MATRIX_BYTES);
    if (few) range.moveSome(matrices, few);
    else if (texture) range.moveAll(texture, matrices);
    else this.moveFromCpu(matrices, true);
  }

  get #length(): number {
    return Math.floor(this.mesh.instanceMatrix.array.length / 16);
  }

  #looks({ lods }: MeshCullOptions): Look[] {
    const { mesh } = this;
    return (
      lods?.map(({ geometry, material = mesh.material }) => ({ geometry, material })) ?? [mesh]
    );
  }

  #levelOf({ geometry, material }: Look, hasWireframe: boolean, frame: number): GeometryLevel {
    return {
      geometry,
      parts: partsOf(geometry, material, hasWireframe),
      measure: this.#measurerOf(geometry, frame),
      stated: () => statedBounds(geometry),
    };
  }

  #measurerOf(geometry: BufferGeometry, frame: number): Level['measure'] {
    if (isEmpty(geometry)) return () => NO_BOUNDS;
    if (!('isSkinnedMesh' in this.mesh)) return () => vertexBounds(geometry, frame);
    this.#poses ??= new PosedBounds(this.mesh as Object3D as SkinnedMesh);
    // A pose is dear to measure, and stays as it is through a render.
    const posed = this.#poses.of(geometry, frame);
    return () => posed;
  }

  #matrixCopy(frame: number): MatrixCopy | undefined {
    const { instanceMatrix, count } = this.mesh;
    if (isStorage(instanceMatrix)) return undefined;
    return {
      count: Math.min(count, instanceMatrix.count),
      stride: 16,
      stamp: stampOf([instanceMatrix], frame),
      read: () => instanceMatrix.array,
    };
  }

  #follow(placement: Placement, levels: readonly GeometryLevel[]): void {
    this.#levels = levels;
    if (!this.take(placement)) return;
    const attribute = this.mesh.instanceMatrix;
    // What the CPU has of storage says nothing.
    const revision = isStorage(attribute) ? UNSEEN : this.uploads.revisionOf(attribute);
    const buffer = this.uploads.bufferOf(attribute);
    this.#seen = { attribute, version: attribute.version, revision, buffer };
  }
}
