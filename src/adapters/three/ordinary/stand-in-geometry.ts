import {
  BufferGeometry,
  ExternalTexture,
  FloatType,
  InstancedBufferAttribute,
  InterleavedBuffer,
  InterleavedBufferAttribute,
  NearestFilter,
  Sphere,
} from 'three/webgpu';
import type { AttributeFormat, NumberArrayType, VertexLayout } from '../../merge/vertex-layout.js';

export const OWNER_OF_VERTEX = 'culledVertexOwner';
export const OWNER_OF_INSTANCE = 'culledInstanceOwner';
const OWNER: AttributeFormat & { byteOffset: number } = {
  name: OWNER_OF_VERTEX,
  type: Float32Array,
  size: 1,
  isNormalized: false,
  byteOffset: 0,
};

/** One blank triangle, from which three.js learns a layout. A draw binds the pool in place of its buffers. */
export class StandInGeometry extends BufferGeometry {
  /** What three.js takes for the ids of a view. */
  readonly instances = new InstancedBufferAttribute(new Uint32Array(1), 1);
  /** What it takes for the pool: one for each type of number. */
  readonly streams = new Map<NumberArrayType, InterleavedBuffer>();
  #owners?: ExternalTexture;

  constructor({ attributes, stride }: VertexLayout) {
    super();
    for (const { name, type, size, isNormalized, byteOffset } of [OWNER, ...attributes]) {
      const length = stride / type.BYTES_PER_ELEMENT;
      const stream = this.streams.get(type) ?? new InterleavedBuffer(new type(3 * length), length);
      const offset = byteOffset / type.BYTES_PER_ELEMENT;
      this.streams.set(type, stream);
      this.setAttribute(name, new InterleavedBufferAttribute(stream, size, offset, isNormalized));
    }
    this.setAttribute(OWNER_OF_INSTANCE, this.instances);
    this.boundingSphere = new Sphere();
  }

  get owners(): ExternalTexture {
    return this.#owners!;
  }

  useOwners(texture: GPUTexture): void {
    if (this.#owners?.sourceTexture === texture) return;
    this.#owners?.dispose();
    const { width, height } = texture;
    const filters = { minFilter: NearestFilter, magFilter: NearestFilter };
    this.#owners = Object.assign(new ExternalTexture(texture), filters, {
      type: FloatType,
      image: { width, height },
    });
    // three.js binds afresh only for an object that has changed.
    this.instances.needsUpdate = true;
  }

  override dispose(): void {
    this.#owners?.dispose();
    super.dispose();
  }
}
