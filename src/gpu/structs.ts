import type { Vec3 } from '../math/types.js';
import type { KernelSource } from './wgsl-module.js';

type FieldValue = number | boolean | ArrayLike<number> | Vec3;
export type StructValues = Readonly<Record<string, FieldValue>>;

/** Writes values in the layout reflected from a WGSL struct, so that it is stated only there. */
export class Struct {
  readonly size: number;
  readonly #fields: KernelSource['structs'][string]['fields'];

  constructor(source: KernelSource, name: string) {
    this.size = source.structs[name].size;
    this.#fields = source.structs[name].fields;
  }

  /** The index of a field's first word. */
  word(field: string): number {
    return this.#fields[field].offset / 4;
  }

  /** An array of the struct. Nested structs are given as flat floats; missing fields are zero. */
  pack(items: readonly StructValues[]): Uint32Array {
    const words = new Uint32Array((this.size / 4) * items.length);
    const floats = new Float32Array(words.buffer);
    items.forEach((item, index) => {
      for (const name in item) {
        const { offset, type } = this.#fields[name];
        const target = type === 'u32' || type === 'i32' ? words : floats;
        const at = (index * this.size + offset) / 4;
        const value = item[name];
        if (typeof value !== 'object') target[at] = Number(value);
        else if ('length' in value) target.set(value, at);
        else [target[at], target[at + 1], target[at + 2]] = [value.x, value.y, value.z];
      }
    });
    return words;
  }
}
