import {
  Box3,
  type BufferGeometry,
  type InstancedBufferAttribute,
  type InstancedMesh,
  type Material,
  type Object3D,
  type SkinnedMesh,
} from 'three/webgpu';
import type { Part } from '../../index.js';
import type { WatchedBuffer } from '../core/buffer-writes.js';
import type { MeshState, Traits } from '../core/engine.js';
import { type Generated, ShapeLods, shapeWith } from '../core/generated-lods.js';
import { indicesFrom } from '../core/instance-range.js';
import type { Placement } from '../core/instance-store.js';
import { MATRIX_BYTES } from '../core/matrices.js';
import { NO_INSTANCES, type Refusal, refusal } from '../core/refusals.js';
import { areAlike, isSamePart, type Level } from '../core/shapes.js';
import type { DrawnVertices } from '../core/vertices.js';
import { PULLED_LAYOUT } from '../pull/store-layout.js';
import { type Attribute, PosedBounds, statedBounds } from './bounds.js';
import type { RenderItem } from './drawing-pipeline.js';
import { LodStandIns, type Look } from './lod-stand-ins.js';
import { isOrderFree, materialsOf, traitsOf } from './materials.js';
import type { MeshCullOptions } from './options.js';
import { isEmpty, partsOf } from './parts.js';
import { type Placed, PulledSource } from './pulled-source.js';
import { trianglesOf } from './triangles.js';
import type { ThreeCall } from './types.js';
import { UNSEEN } from './uploads.js';

const INDIRECT = refusal('its geometry is drawn indirectly');
const MORPHED = refusal('its geometry has morph targets', 'remove them if they are not used');
const NO_BOUNDS = /* @__PURE__ */ new Box3();

/** What one LOD draws. */
interface Drawn {
  readonly geometry: BufferGeometry;
  readonly position?: Attribute;
  readonly parts: readonly Part[];
  /** Of a skinned mesh. A pose is dear to measure, and stays as it is through a render. */
  readonly posed?: Box3;
  readonly generated?: Generated;
}

const isSameDrawn = (a: Drawn, b: Drawn): boolean =>
  a.geometry === b.geometry &&
  a.position === b.position &&
  a.posed === b.posed &&
  a.generated === b.generated &&
  areAlike(a.parts, b.parts, isSamePart);

/** The matrices, as the culler last took them. */
interface SeenMatrices {
  readonly attribute: InstancedBufferAttribute;
  readonly version: number;
  readonly revision: number;
  readonly watched?: WatchedBuffer;
}

/** Programs free it once three.js has sent it. */
const arrayOf = ({ array }: InstancedBufferAttribute): Float32Array<ArrayBuffer> | undefined =>
  array?.length ? (array as Float32Array<ArrayBuffer>) : undefined;

function lengthOf(matrices: InstancedBufferAttribute): number {
  const array = arrayOf(matrices);
  return array ? Math.floor(array.length / 16) : matrices.count;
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
  readonly #lods = new ShapeLods(this.host.generated);
  readonly #poses =
    'isSkinnedMesh' in this.mesh
      ? new PosedBounds(this.mesh as Object3D as SkinnedMesh, this.uploads)
      : undefined;
  #last?: { levels: readonly Drawn[]; state: MeshState };
  /** As it was followed. A hook may give the mesh others once it has been drawn. */
  #levels: readonly Drawn[] = [];
  #matrices = this.mesh.instanceMatrix;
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
    const { range } = this.placed!;
    const { instanceMatrix, matrixWorld, count } = this.mesh;
    if (level?.geometry !== geometry || level.position !== geometry.attributes.position) return -1;
    if (instanceMatrix !== this.#matrices || lengthOf(instanceMatrix) !== range.length) return -1;
    // A hook may move it for one draw, and then back.
    if (!range.hasParent(matrixWorld.elements) || !range.showsFirst(count)) return -1;
    return level.parts.findIndex((own) => isSamePart(own, part!));
  }

  stampIfFollowed(): unknown[] | undefined {
    const { instanceMatrix: now, matrixWorld, count } = this.mesh;
    const { attribute, version, revision } = this.#seen!;
    const { range } = this.placed!;
    const isSeen = revision === UNSEEN || revision === this.uploads.revisionOf(now);
    const isSame = attribute === now && version === now.version && this.uploads.hasArray(now);
    const isInPlace = range.hasParent(matrixWorld.elements) && range.showsFirst(count);
    return isSeen && isSame && isInPlace ? [now, version, count] : undefined;
  }

  override destroy(): void {
    super.destroy();
    this.#standIns.destroy();
    this.#lods.release();
  }

  protected describe(options: MeshCullOptions, frame: number): MeshState | Refusal {
    const { matrixWorld } = this.mesh;
    const length = lengthOf(this.mesh.instanceMatrix);
    if (length === 0) return NO_INSTANCES;
    const levels: Drawn[] = [];
    const traits: Traits[] = [];
    for (const { geometry, material } of this.#looks(options)) {
      if (geometry.indirect) return INDIRECT;
      if (geometry.morphAttributes.position) return MORPHED;
      const materials = materialsOf(material);
      for (const one of materials) traits.push(traitsOf(one, this.host.library));
      const hasWireframe = this.needsWireframe(materials);
      const parts = partsOf(geometry, material, hasWireframe);
      const generated = this.#lods.follow(options, () => {
        const isPlain = !this.#poses && !hasWireframe && materials.every(isOrderFree);
        const own = isPlain && trianglesOf(geometry, this.uploads);
        return own ? { ...own, parts } : undefined;
      });
      const { position } = geometry.attributes;
      const posed = this.#poses?.of(geometry, frame);
      levels.push({ geometry, position, parts, posed, generated });
    }
    const last = this.#last;
    const isSame =
      last?.state.length === length &&
      last.state.parent === matrixWorld.elements &&
      areAlike(last.levels, levels, isSameDrawn) &&
      areAlike(last.state.traits!, traits, Object.is);
    if (isSame) return last.state;
    this.#last = { levels, state: this.#stateOf(levels, traits) };
    return this.#last.state;
  }

  protected followMatrices({ range, textures }: Placed): void {
    const { uploads } = this;
    const attribute = this.#matrices;
    const seen = this.#seen!;
    if (lengthOf(attribute) !== range.length) return;

    const matrices = arrayOf(attribute);
    // A few matrices may be drawn from a uniform, which follows the array with no version.
    const buffer = uploads.bufferOf(attribute);
    const isSameBuffer = buffer !== undefined && buffer === seen.watched?.buffer;
    const watched = isSameBuffer ? seen.watched : uploads.watchOf(attribute);
    const revision = watched?.revision ?? 0;
    if (isSameBuffer && revision === seen.revision && !range.isMisplaced) return;
    this.#seen = { attribute, version: attribute.version, revision, watched };

    const few = isSameBuffer ? uploads.onlySince(attribute, seen.revision)?.few : undefined;
    if (few && range.canMoveSome)
      return range.moveSome(few.matrices, few.indices, indicesFrom(0, few.indices.length));
    // A new buffer takes the array as it is then, with no `needsUpdate`. That is no sign that they will move.
    const isUnedited = attribute === seen.attribute && attribute.version === seen.version;
    const isRefilled = isUnedited && !isSameBuffer && uploads.isNew(attribute);
    if (isRefilled && matrices && range.canMoveSome)
      return range.moveSome(matrices, indicesFrom(0, range.length));
    const texture = textures.of(attribute, MATRIX_BYTES);
    const extent = few && !range.isMisplaced ? 'few' : 'all';
    // The range began with the array, and an older buffer seldom differs from that.
    if (texture) range.moveAll(texture, seen.revision === UNSEEN ? 'none' : extent, matrices);
    else this.moveFromCpu(matrices!, true);
  }

  #looks({ lods }: MeshCullOptions): Look[] {
    const { mesh } = this;
    return (
      lods?.map(({ geometry, material = mesh.material }) => ({ geometry, material })) ?? [mesh]
    );
  }

  #stateOf(levels: readonly Drawn[], traits: readonly Traits[]): MeshState {
    return {
      layout: PULLED_LAYOUT,
      length: lengthOf(this.mesh.instanceMatrix),
      parent: this.mesh.matrixWorld.elements,
      shapes: [levels.flatMap((level) => shapeWith(this.#levelOf(level), level.generated))],
      padding: 0,
      traits,
      matrices: () => arrayOf(this.mesh.instanceMatrix),
      follow: (placement) => this.#follow(placement, levels),
    };
  }

  #levelOf({ geometry, position, parts, posed }: Drawn): Level {
    const measure = (): Box3 | DrawnVertices | undefined => {
      if (isEmpty(geometry)) return NO_BOUNDS;
      return this.#poses ? posed : position && this.host.vertexBounds.of(position);
    };
    return { parts, measure, stated: () => statedBounds(geometry) };
  }

  #follow(placement: Placement, levels: readonly Drawn[]): void {
    const { instanceMatrix: attribute, matrixWorld, count } = this.mesh;
    this.#levels = levels;
    this.#matrices = attribute;
    placement.range.setParent(matrixWorld.elements);
    placement.range.showFirst(count);
    if (this.take(placement))
      this.#seen = { attribute, version: attribute.version, revision: UNSEEN };
  }
}
