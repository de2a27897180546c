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
import type { Level, MeshState, Traits } from '../core/engine.js';
import { FEW_MOVED, indicesFrom } from '../core/instance-range.js';
import type { Placement } from '../core/instance-store.js';
import { MATRIX_BYTES } from '../core/matrices.js';
import { areAlike, isSamePart } from '../core/shapes.js';
import type { DrawnVertices } from '../core/vertices.js';
import { PULLED_LAYOUT } from '../pull/store-layout.js';
import { PosedBounds, statedBounds } from './bounds.js';
import type { RenderItem } from './drawing-pipeline.js';
import { LodStandIns, type Look } from './lod-stand-ins.js';
import { materialsOf, traitsOf } from './materials.js';
import type { MeshCullOptions } from './options.js';
import { isEmpty, partsOf } from './parts.js';
import { type Placed, PulledSource } from './pulled-source.js';
import type { ThreeCall } from './types.js';
import { type Ranges, UNSEEN } from './uploads.js';

const NO_BOUNDS = /* @__PURE__ */ new Box3();

/** What one LOD draws. */
interface Drawn {
  readonly geometry: BufferGeometry;
  readonly parts: readonly Part[];
  /** Of a skinned mesh. A pose is dear to measure, and stays as it is through a render. */
  readonly posed?: Box3;
}

const isSameDrawn = (a: Drawn, b: Drawn): boolean =>
  a.geometry === b.geometry && a.posed === b.posed && areAlike(a.parts, b.parts, isSamePart);

/** The matrices, as the culler last took them. */
interface SeenMatrices {
  readonly attribute: InstancedBufferAttribute;
  readonly version: number;
  readonly revision: number;
  readonly watched?: WatchedBuffer;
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
  readonly #poses =
    'isSkinnedMesh' in this.mesh
      ? new PosedBounds(this.mesh as Object3D as SkinnedMesh, this.uploads)
      : undefined;
  #last?: { levels: readonly Drawn[]; state: MeshState };
  /** As it was followed. */
  #levels: readonly Drawn[] = [];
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
    const { matrixWorld, count } = this.mesh;
    if (level?.geometry !== geometry || this.#length !== range.length) return -1;
    // A hook may move it for one draw, and then back.
    if (!range.hasParent(matrixWorld.elements) || !range.showsFirst(count)) return -1;
    return level.parts.findIndex((own) => isSamePart(own, part!));
  }

  override destroy(): void {
    super.destroy();
    this.#standIns.destroy();
  }

  protected describe(options: MeshCullOptions, frame: number): MeshState | string {
    const { matrixWorld } = this.mesh;
    const length = this.#length;
    if (length === 0) return 'it has no instances';
    const levels: Drawn[] = [];
    const traits: Traits[] = [];
    for (const { geometry, material } of this.#looks(options)) {
      if (geometry.indirect) return 'its geometry is drawn indirectly';
      if (geometry.morphAttributes.position) return 'its geometry has morph targets';
      const materials = materialsOf(material);
      for (const one of materials) traits.push(traitsOf(one, this.host.library));
      const parts = partsOf(geometry, material, this.needsWireframe(materials));
      levels.push({ geometry, parts, posed: this.#poses?.of(geometry, frame) });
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
    const attribute = this.mesh.instanceMatrix;
    const seen = this.#seen!;
    if (this.#length !== range.length) return;

    const matrices = this.#array;
    // A few matrices may be drawn from a uniform, which follows the array with no version.
    const buffer = uploads.bufferOf(attribute);
    const isSameBuffer = buffer !== undefined && buffer === seen.watched?.buffer;
    const watched = isSameBuffer ? seen.watched : uploads.watchOf(attribute);
    const revision = watched?.revision ?? 0;
    if (isSameBuffer && revision === seen.revision && !range.isMisplaced) return;
    this.#seen = { attribute, version: attribute.version, revision, watched };

    const ranges = isSameBuffer ? uploads.rangesSince(attribute, seen.revision) : undefined;
    // A new buffer takes the array as it is then, with no `needsUpdate`. That is no sign that they will move.
    const isRefilled =
      attribute === seen.attribute &&
      attribute.version === seen.version &&
      !isSameBuffer &&
      uploads.isNew(attribute);
    const few = ranges && indicesIn(ranges, range.length);
    if (matrices && range.canMoveSome && (few || isRefilled))
      return range.moveSome(matrices, few ?? indicesFrom(0, range.length));
    const texture = textures.of(attribute, MATRIX_BYTES);
    const extent = few && !range.isMisplaced ? 'few' : 'all';
    // The range began with the array, and an older buffer seldom differs from that.
    if (texture) range.moveAll(texture, seen.revision === UNSEEN ? 'none' : extent, matrices);
    else this.moveFromCpu(matrices!, true);
  }

  /** Programs free it once three.js has sent it. */
  get #array(): Float32Array<ArrayBuffer> | undefined {
    const { array } = this.mesh.instanceMatrix;
    return array?.length ? (array as Float32Array<ArrayBuffer>) : undefined;
  }

  get #length(): number {
    const array = this.#array;
    return array ? Math.floor(array.length / 16) : this.mesh.instanceMatrix.count;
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
      length: this.#length,
      parent: this.mesh.matrixWorld.elements,
      shapes: [levels.map((level) => this.#levelOf(level))],
      padding: 0,
      traits,
      matrices: () => this.#array,
      follow: (placement) => this.#follow(placement, levels),
    };
  }

  #levelOf({ geometry, parts, posed }: Drawn): Level {
    const measure = (): Box3 | DrawnVertices | undefined => {
      if (isEmpty(geometry)) return NO_BOUNDS;
      return this.#poses ? posed : this.host.vertexBounds.of(geometry);
    };
    return { parts, measure, stated: () => statedBounds(geometry) };
  }

  #follow(placement: Placement, levels: readonly Drawn[]): void {
    const { instanceMatrix: attribute, matrixWorld, count } = this.mesh;
    this.#levels = levels;
    placement.range.setParent(matrixWorld.elements);
    placement.range.showFirst(count);
    if (this.take(placement))
      this.#seen = { attribute, version: attribute.version, revision: UNSEEN };
  }
}
