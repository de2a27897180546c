// Ordinary meshes that share a geometry and a material, as a loaded glTF has them, drawn as the instances of one.

import { diffuseColor, emissive, normalView, output } from 'three/tsl';
import {
  type BufferGeometry,
  InstancedMesh,
  type Material,
  type Mesh,
  Object3D,
  type Scene,
  type WebGPURenderer,
} from 'three/webgpu';
import { isAffine } from '../core/matrices.js';
import { isStandard } from './drawing-pipeline.js';
import { RENDER_HOOKS } from './lod-stand-ins.js';
import { ignoresObject, isOrderFree, movesVertices } from './materials.js';

/** Instancing takes one of the eight vertex buffers. */
const MAX_ATTRIBUTES = 7;

/** Outputs that are the same for an instance as for an object. */
const SURFACE_OUTPUTS: readonly unknown[] = [output, diffuseColor, emissive, normalView];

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
  return volume > 0 && RENDER_HOOKS.every((hook) => mesh[hook] === Object3D.prototype[hook]);
}

function canInstance(geometry: BufferGeometry, material: Material): boolean {
  const attributes = Object.values(geometry.attributes);
  const isInstanced =
    'isInstancedBufferGeometry' in geometry ||
    attributes.some((one) => 'isInstancedBufferAttribute' in one);
  if (isInstanced || attributes.length > MAX_ATTRIBUTES) return false;
  return isOrderFree(material) && !movesVertices(material) && ignoresObject(material);
}

const flagsOf = ({ layers, castShadow, receiveShadow }: Mesh): number =>
  (layers.mask >>> 0) * 4 + Number(castShadow) * 2 + Number(receiveShadow);

class Kind {
  readonly flags: number;
  members: Mesh[] = [];
  /** It is in no scene. */
  mesh?: InstancedMesh;
  isDrawn = false;

  constructor(flags: number) {
    this.flags = flags;
  }

  /** Copies the members' matrices, and has three.js upload those that differ. */
  fill(): InstancedMesh {
    const { members } = this;
    const [{ geometry, material, layers, castShadow, receiveShadow, name }] = members;
    if (!this.mesh || this.mesh.instanceMatrix.count < members.length) {
      const room = Math.ceil(members.length * (this.mesh ? 1.5 : 1));
      this.mesh?.dispose();
      this.mesh = Object.assign(new InstancedMesh(geometry, material, room), {
        castShadow,
        receiveShadow,
        name,
      });
      this.mesh.layers.mask = layers.mask;
    }
    const { instanceMatrix } = this.mesh;
    const { array, updateRanges } = instanceMatrix;
    let changed = 0;
    members.forEach(({ matrixWorld: { elements } }, index) => {
      let same = 0;
      while (same < 15 && array[16 * index + same] === Math.fround(elements[same])) same++;
      if (same === 15) return;
      array.set(elements, 16 * index);
      changed++;
      // Ranges wait while the mesh is off screen, so their number needs a bound.
      if (updateRanges.length < 256) instanceMatrix.addUpdateRange(16 * index, 16);
      else Object.assign(updateRanges[0], { start: 0, count: array.length });
    });
    if (changed > 0) instanceMatrix.needsUpdate = true;
    this.mesh.count = members.length;
    return this.mesh;
  }
}

/** Those of one scene. They are gathered afresh for each frame. */
export class LookAlikes {
  readonly #kinds = new Map<Material, Map<BufferGeometry, Kind[]>>();
  readonly #found = new WeakMap<Object3D, { kind: Kind; round: number }>();
  #round = 0;

  begin(): void {
    this.#round++;
    for (const kind of this.#all()) {
      kind.members.length = 0;
      kind.isDrawn = false;
    }
  }

  add(mesh: Mesh): void {
    if (!isPlain(mesh)) return;
    const kind = this.#kindOf(mesh);
    kind.members.push(mesh);
    const found = this.#found.get(mesh);
    if (found) {
      found.kind = kind;
      found.round = this.#round;
    } else this.#found.set(mesh, { kind, round: this.#round });
  }

  /** Gives a mesh for each kind that has enough members, and forgets the kinds that have none. */
  end(least: number): InstancedMesh[] {
    const meshes: InstancedMesh[] = [];
    for (const [material, byGeometry] of this.#kinds) {
      for (const [geometry, kinds] of byGeometry) {
        for (const kind of kinds) {
          kind.isDrawn =
            kind.members.length >= Math.max(least, 2) && canInstance(geometry, material);
          if (kind.isDrawn) meshes.push(kind.fill());
        }
        if (kinds.some(({ members }) => members.length > 0)) continue;
        for (const { mesh } of kinds) mesh?.dispose();
        byGeometry.delete(geometry);
      }
      if (byGeometry.size === 0) this.#kinds.delete(material);
    }
    return meshes;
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
