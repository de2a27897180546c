// Where a pooled vertex has its attributes. Each keeps its format, so the GPU decodes it as it would have.

export const NUMBER_ARRAYS = [
  Float32Array,
  Uint32Array,
  Int32Array,
  Uint16Array,
  Int16Array,
  Uint8Array,
  Int8Array,
] as const;

export type NumberArrayType = (typeof NUMBER_ARRAYS)[number];
export type NumberArray = InstanceType<NumberArrayType>;

export interface AttributeFormat {
  readonly name: string;
  readonly type: NumberArrayType;
  readonly size: number;
  readonly isNormalized: boolean;
}

/** An attribute's numbers on the CPU. `offset` and `stride` count those. */
export interface AttributeSource {
  readonly array: ArrayLike<number>;
  readonly offset: number;
  readonly stride: number;
}

export const layoutKeyOf = (formats: readonly AttributeFormat[]): string =>
  formats
    .map(
      ({ name, type, size, isNormalized }) =>
        `${name.length} ${name} ${type.name} ${size} ${isNormalized}`,
    )
    .join();

/** A vertex begins with its owner, as a float, so that it needs no vertex buffer of its own. */
export class VertexLayout {
  readonly attributes: readonly (AttributeFormat & { readonly byteOffset: number })[];
  readonly stride: number;

  constructor(formats: readonly AttributeFormat[]) {
    let end = 4;
    this.attributes = formats.map((format) => {
      const byteOffset = end;
      end += 4 * Math.ceil((format.size * format.type.BYTES_PER_ELEMENT) / 4);
      return { ...format, byteOffset };
    });
    this.stride = end;
  }

  /** Writes these vertices side by side, from byte `start`. `sources` has one for each attribute. */
  pack(
    sources: readonly AttributeSource[],
    vertices: Uint32Array,
    first: number,
    end: number,
    owner: number,
    memory: ArrayBuffer,
    start: number,
  ): void {
    const floats = viewOf(memory, Float32Array);
    for (let at = 0; at < end - first; at++) floats[(start + at * this.stride) / 4] = owner;
    for (let index = 0; index < sources.length; index++) {
      const { type, size, byteOffset } = this.attributes[index];
      const { array, offset, stride } = sources[index];
      const target = viewOf(memory, type);
      const step = this.stride / type.BYTES_PER_ELEMENT;
      let to = (start + byteOffset) / type.BYTES_PER_ELEMENT;
      for (let at = first; at < end; at++, to += step) {
        const from = offset + vertices[at] * stride;
        for (let part = 0; part < size; part++) target[to + part] = array[from + part];
      }
    }
  }
}

const views = new WeakMap<ArrayBuffer, Map<NumberArrayType, NumberArray>>();

/** Making one for each geometry would cost more than copying a small one. */
export function viewOf(memory: ArrayBuffer, type: NumberArrayType): NumberArray {
  if (!views.has(memory))
    views.set(memory, new Map(NUMBER_ARRAYS.map((one) => [one, new one(memory)])));
  return views.get(memory)!.get(type)!;
}
