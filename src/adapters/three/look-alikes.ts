// Ordinary meshes that share a geometry and a material, as a loaded glTF has them, drawn as the instances of one.

// A named import would fail to link beside a version that has renamed one of these.
import * as TSL from 'three/tsl';
import {
  type BufferGeometry,
  type InstancedMesh,
  type Material,
  type Mesh,
  type Object3D,
  type Scene,
  Vector3,
  type WebGPURenderer,
} from 'three/webgpu';
import { isAffine } from '../core/matrices.js';
import { type Attribute, measure, uploadedOf } from './bounds.js';
import { isStandard } from './drawing-pipeline.js';
import { hasHooks } from './lod-stand-ins.js';
import { Kind } from './look-alike-kind.js';
import {
  ignoresObject,
  isListedLast,
  isOrderFree,
  type Library,
  materialsOf,
  movesVertices,
} from './materials.js';

/** Instancing takes one of the eight vertex buffers. */
const MAX_ATTRIBUTES = 7;
const FLATNESS = 1e-6;

const flatness = new WeakMap<Attribute, { version: number; isFlat: boolean }>();

/** Outputs that are the same for an instance as for an object. */
const SURFACE_OUTPUTS: readonly unknown[] = [
  TSL.output,
  TSL.diffuseColor,
  TSL.emissive,
  TSL.normalView,
];

/** Whether a render runs code beyond the materials' own, which may tell one object from another. */
export function asksForObjects(renderer: WebGPURenderer, scene: Scene): boolean {
  if (scene.overrideMaterial || scene.fogNode || scene.environmentNode) return true;
  if (renderer.getRenderObjectFunction() || renderer.highPrecision) return true;
  // Another may draw some of them itself, and they would show twice.
  if (!isStandard(renderer.drawingPipeline)) return true;
  const outputs = Object.values(renderer.getMRT()?.outputNodes ?? {});
  const context = Object.values((renderer.contextNode.value ?? {}) as object);
  return context.some(Boolean) || !outputs.every((node) => SURFACE_OUTPUTS.includes(node));
}

/** Whether the mesh is no more than a matrix. One that mirrors would need the other winding. */
function isPlain(mesh: Mesh): boolean {
  const { material, renderOrder, matrixWorld, count } = mesh;
  const m = matrixWorld.elements;
  if (count !== 1 || renderOrder !== 0 || Array.isArray(material) || mesh.morphTargetInfluences)
    return false;
  if ('isSkinnedMesh' in mesh || mesh.occlusionTest || !isAffine(m)) return false;
  const volume =
    m[0] * (m[5] * m[10] - m[6] * m[9]) +
    m[1] * (m[6] * m[8] - m[4] * m[10]) +
    m[2] * (m[4] * m[9] - m[5] * m[8]);
  return volume > 0 && !hasHooks(mesh);
}

function canInstance(geometry: BufferGeometry, material: Material, library: Library): boolean {
  const attributes = Object.values(geometry.attributes);
  const isInstanced =
    'isInstancedBufferGeometry' in geometry ||
    attributes.some((one) => 'isInstancedBufferAttribute' in one);
  if (isInstanced || attributes.length > MAX_ATTRIBUTES) return false;
  return (
    isOrderFree(material) &&
    !movesVertices(material, library) &&
    ignoresObject(material) &&
    !isFlat(geometry)
  );
}

const flagsOf = ({ layers, castShadow, receiveShadow }: Mesh): number =>
  (layers.mask >>> 0) * 4 + Number(castShadow) * 2 + Number(receiveShadow);

/** In one plane, as decals are, only three.js's own order tells which is on top. */
function isFlat(geometry: BufferGeometry): boolean {
  const { position } = geometry.attributes;
  if (!position?.array?.length) return true;
  const { version } = uploadedOf(position);
  if (flatness.get(position)?.version !== version) {
    const sizes = measure(position, 0, position.count).getSize(new Vector3()).toArray();
    flatness.set(position, { version, isFlat: Math.min(...sizes) < FLATNESS * Math.max(...sizes) });
  }
  return flatness.get(position)!.isFlat;
}

/** Whether three.js draws it among the look-alikes, by depth, and it shows which came first. */
const needsOrder = (material: Material): boolean =>
  !isListedLast(material) && !isOrderFree(material);

/** Where an object is drawn among the opaque ones with no `renderOrder`: at its depth, or before or after all. */
type DrawOrder = number;

interface Found {
  kind: Kind;
  round: number;
  /** Where three.js would have drawn it. */
  order: DrawOrder;
}

/** Those of one scene. They are gathered afresh for each frame. */
export class LookAlikes {
  /** Some object runs the user's code as it is drawn, which may move those that come after it. */
  hasHooks = false;
  readonly #library: Library;
  readonly #kinds = new Map<Material, Map<BufferGeometry, Kind[]>>();
  readonly #found = new WeakMap<Object3D, Found>();
  readonly #drawn = new Map<Object3D, Kind>();
  /** What else this frame draws. */
  readonly #others: Mesh[] = [];
  readonly #movedByHooks = new WeakSet<Mesh>();
  #firstHook: DrawOrder = Infinity;
  #round = 0;

  constructor(library: Library) {
    this.#library = library;
  }

  begin(): void {
    this.#round++;
    this.#firstHook = Infinity;
    this.#drawn.clear();
    for (const kind of this.#all()) {
      kind.members.length = 0;
      kind.isDrawn = false;
    }
  }

  /** Takes each object that the scene draws. */
  add(mesh: Mesh, isCandidate: boolean): void {
    if (!isCandidate || !isPlain(mesh) || this.#movedByHooks.has(mesh)) {
      this.#others.push(mesh);
      return;
    }
    const kind = this.#kindOf(mesh);
    kind.members.push(mesh);
    const found = this.#found.get(mesh);
    if (found) {
      found.kind = kind;
      found.round = this.#round;
    } else this.#found.set(mesh, { kind, round: this.#round, order: 0 });
  }

  /** Gives a mesh for each kind that has enough members, and forgets the kinds that have none. */
  end(least: number): InstancedMesh[] {
    const others = this.#others.splice(0);
    const fit: Kind[] = [];
    for (const [material, byGeometry] of this.#kinds) {
      for (const [geometry, kinds] of byGeometry) {
        for (const kind of kinds) {
          const isMany = kind.members.length >= Math.max(least, 2);
          if (isMany && canInstance(geometry, material, this.#library)) fit.push(kind);
        }
        if (kinds.some(({ members }) => members.length > 0)) continue;
        for (const { mesh } of kinds) mesh?.dispose();
        byGeometry.delete(geometry);
      }
      if (byGeometry.size === 0) this.#kinds.delete(material);
    }
    const isFree = fit.length > 0 && !this.#isOrderSeen(others);
    this.hasHooks = isFree && others.some(hasHooks);
    for (const kind of isFree ? fit : []) {
      kind.isDrawn = true;
      this.#drawn.set(kind.fill(), kind);
    }
    return [...this.#drawn.keys()] as InstancedMesh[];
  }

  noteListed(object: Object3D, material: Material, groupOrder: number, z: number): void {
    if (!this.hasHooks) return;
    const rank = isListedLast(material) ? 1 : groupOrder || object.renderOrder;
    const order = rank === 0 ? z : rank * Infinity;
    const found = this.#found.get(object);
    if (found?.round === this.#round) found.order = order;
    else if (hasHooks(object)) this.#firstHook = Math.min(this.#firstHook, order);
  }

  /** Takes on the moves of those members that three.js would draw after a hook. */
  beforeDraw(object: Object3D): void {
    const kind = this.hasHooks ? this.#drawn.get(object) : undefined;
    for (const index of kind?.moved() ?? []) {
      const member = kind!.members[index];
      this.#movedByHooks.add(member);
      if (this.#found.get(member)!.order >= this.#firstHook) kind!.take(index);
    }
  }

  /** With several hooks, only three.js's own order tells where a member shows, so it draws those from now on. */
  afterDraws(): void {
    for (const kind of this.hasHooks ? this.#drawn.values() : [])
      for (const index of kind.moved()) this.#movedByHooks.add(kind.members[index]);
  }

  /** The mesh that draws this one in the present frame. */
  meshFor(object: Object3D): InstancedMesh | undefined {
    const found = this.#found.get(object);
    return found?.round === this.#round && found.kind.isDrawn ? found.kind.mesh : undefined;
  }

  destroy(): void {
    this.begin();
    this.end(Infinity);
  }

  #isOrderSeen(others: readonly Mesh[]): boolean {
    const isAmongThem = ({ renderOrder, material }: Mesh): boolean =>
      renderOrder === 0 && materialsOf(material).some(needsOrder);
    return [...this.#kinds.keys()].some(needsOrder) || others.some(isAmongThem);
  }

  #kindOf(mesh: Mesh): Kind {
    const material = mesh.material as Material;
    if (!this.#kinds.has(material)) this.#kinds.set(material, new Map());
    const byGeometry = this.#kinds.get(material)!;
    if (!byGeometry.has(mesh.geometry)) byGeometry.set(mesh.geometry, []);
    const kinds = byGeometry.get(mesh.geometry)!;
    const flags = flagsOf(mesh);
    const known = kinds.find((kind) => kind.flags === flags);
    if (known) return known;
    kinds.push(new Kind(flags));
    return kinds.at(-1)!;
  }

  *#all(): Generator<Kind> {
    for (const byGeometry of this.#kinds.values())
      for (const kinds of byGeometry.values()) yield* kinds;
  }
}
