import type { FieldValue, StructLayout } from './wgsl-module.js';

/** The values that a `Struct` takes. */
export type ValuesOf<Of> = Of extends Struct<infer Values> ? Values : never;

/** Writes values in the layout reflected from a WGSL struct, so that it is stated only there. */
export class Struct<Values extends Readonly<Record<string, FieldValue>>> {
  readonly size: number;
  readonly #layout: StructLayout;
  readonly #fields: readonly { name: string; word: number; isFloat: boolean }[];

  constructor(layout: StructLayout) {
    this.#layout = layout;
    this.size = this.#layout.size;
    this.#fields = Object.entries(this.#layout.fields).map(([field, { offset, type }]) => ({
      name: field,
      word: offset / 4,
      isFloat: type !== 'u32' && type !== 'i32',
    }));
  }

  /** The index of a field's first word. */
  word(field: keyof Values & string): number {
    return this.#layout.fields[field].offset / 4;
  }

  /** Writes one struct through two views of the same memory. Nested structs are flat floats. */
  write(words: Uint32Array, floats: Float32Array, first: number, values: Values): void {
    for (const { name, word, isFloat } of this.#fields) {
      const target = isFloat ? floats : words;
      const at = first + word;
      const value: FieldValue = values[name];
      if (typeof value !== 'object') target[at] = Number(value);
      else if ('length' in value) for (let i = 0; i < value.length; i++) target[at + i] = value[i];
      else {
        target[at] = value.x;
        target[at + 1] = value.y;
        target[at + 2] = value.z;
      }
    }
  }

  /** An array of the struct. */
  pack(items: readonly Values[]): Uint32Array {
    const words = new Uint32Array((this.size / 4) * items.length);
    const floats = new Float32Array(words.buffer);
    items.forEach((item, index) => this.write(words, floats, (index * this.size) / 4, item));
    return words;
  }
}
