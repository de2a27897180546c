import { attribute as attributeNode } from 'three/tsl';
import {
  Box3,
  type BufferAttribute,
  BufferGeometry,
  IndirectStorageBufferAttribute,
  InstancedBufferAttribute,
  type InstancedMesh,
  type Material,
  Mesh,
  type Node,
} from 'three/webgpu';
import { badArgument } from '../packing/validate.js';
import { drawAsInstanced } from './internals.js';

const ID_NAME = 'culledInstanceId';

/** The instance's index in its `CulledMesh`. Use it in place of `instanceIndex`, which counts the visible. */
export const instanceId: Node<'uint'> = /* @__PURE__ */ attributeNode<'uint'>(ID_NAME, 'uint');

type AnyAttribute = BufferGeometry['attributes'][string];

function isPerInstance(attribute: AnyAttribute): boolean {
  return (
    'isInstancedBufferAttribute' in attribute ||
    ('data' in attribute && 'isInstancedInterleavedBuffer' in attribute.data)
  );
}

export function checkPerInstance(
  name: string,
  attribute: AnyAttribute,
): asserts attribute is InstancedBufferAttribute {
  const plain =
    attribute instanceof InstancedBufferAttribute &&
    !('isStorageInstancedBufferAttribute' in attribute);
  if (!plain || attribute.array.BYTES_PER_ELEMENT !== 4 || attribute.meshPerAttribute !== 1) {
    throw badArgument(
      `${name} cannot follow culled instances; use a plain InstancedBufferAttribute of 32-bit numbers, one item an instance`,
    );
  }
}

/** Refuses what could not be drawn. An error in the middle of a render is harder to trace. */
export function checkGeometry({ attributes, morphAttributes }: BufferGeometry): void {
  const [morphed] = Object.keys(morphAttributes);
  if (morphed) {
    throw badArgument(
      `the geometry has morph targets for '${morphed}', which cannot follow culled instances; remove them, and morph in a positionNode with instanceId`,
    );
  }
  for (const [name, attribute] of Object.entries(attributes))
    if (isPerInstance(attribute)) checkPerInstance(`the attribute '${name}'`, attribute);
}

/** Stands where three.js expects an attribute. Each draw puts a buffer of ours behind it. */
function standIn(like: BufferAttribute): InstancedBufferAttribute {
  return new InstancedBufferAttribute(
    like.array.slice(0, like.itemSize),
    like.itemSize,
    like.normalized,
  );
}

/** The mesh that three.js really draws for one LOD. It shares the user's vertex data and material. */
export class Level extends Mesh<BufferGeometry, Material | Material[]> {
  readonly lod: number;
  readonly matrices = new InstancedBufferAttribute(new Float32Array(16), 16);
  readonly ids = new InstancedBufferAttribute(new Uint32Array(1), 1);
  readonly args = new IndirectStorageBufferAttribute(new Uint32Array(5), 1);
  /** For each of the user's per-instance attributes, the one that is drawn. */
  standIns = new Map<BufferAttribute, InstancedBufferAttribute>();
  instanceColor: InstancedBufferAttribute | null = null;
  /** Empty, so that measuring the scene counts the instances once. */
  readonly boundingBox = new Box3();
  #source?: BufferGeometry;

  constructor(lod: number) {
    super();
    this.lod = lod;
    this.name = `webgpu-cull LOD ${lod}`;
    this.frustumCulled = this.matrixAutoUpdate = this.matrixWorldAutoUpdate = false;
    drawAsInstanced(this, this.matrices);
  }

  /** Takes on whatever the user may have changed since the last render. */
  follow(owner: InstancedMesh, geometry: BufferGeometry, material: Material | Material[]): void {
    const { matrixWorld, layers, castShadow, receiveShadow, renderOrder, userData } = owner;
    Object.assign(this, {
      material,
      matrixWorld,
      layers,
      castShadow,
      receiveShadow,
      renderOrder,
      userData,
    });
    const previous = this.standIns;
    this.standIns = new Map();
    const standInFor = (name: string, attribute: AnyAttribute): InstancedBufferAttribute => {
      checkPerInstance(name, attribute);
      const made = previous.get(attribute) ?? standIn(attribute);
      this.standIns.set(attribute, made);
      return made;
    };

    const hadColor = this.instanceColor !== null;
    this.instanceColor = owner.instanceColor && standInFor('instanceColor', owner.instanceColor);
    // A new geometry makes three.js build the shader again, which it must for colours that come late.
    if (geometry !== this.#source || hadColor !== (this.instanceColor !== null))
      this.#renewGeometry(geometry);
    if (geometry.boundingSphere === null) geometry.computeBoundingSphere();
    const { index, groups, drawRange, boundingSphere } = geometry;
    const attributes: BufferGeometry['attributes'] = { [ID_NAME]: this.ids };
    for (const [name, attribute] of Object.entries(geometry.attributes)) {
      attributes[name] = isPerInstance(attribute)
        ? standInFor(`the attribute '${name}'`, attribute)
        : attribute;
    }
    if (this.instanceColor) attributes.culledInstanceColor = this.instanceColor;
    Object.assign(this.geometry, {
      attributes,
      index,
      groups,
      drawRange,
      boundingSphere,
    });
  }

  /** Hits belong to the `CulledMesh`. */
  override raycast(): void {}

  #renewGeometry(source: BufferGeometry): void {
    checkGeometry(source);
    this.#source = source;
    const geometry = (this.geometry = new BufferGeometry().setIndirect(this.args));
    // three.js frees vertex data through the geometry that it drew, which is ours.
    source.addEventListener('dispose', () => geometry.dispose());
  }
}
