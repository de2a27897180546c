import type { BufferAttribute } from 'three/webgpu';

/** The version at which each attribute's update ranges were last used up. Meshes may share one. */
const rangesClearedAt = new WeakMap<BufferAttribute, number>();

/** Finds which items of an attribute have changed, however the user changed them. */
export class TrackedAttribute {
  readonly attribute: BufferAttribute;
  /** The items as they were when last collected. */
  readonly words: Uint32Array;
  readonly #live: Uint32Array;
  #marked: number[] = [];
  #version: number;

  constructor(attribute: BufferAttribute) {
    const { buffer, byteOffset, length } = attribute.array;
    this.attribute = attribute;
    this.#live = new Uint32Array(buffer, byteOffset, length);
    this.words = this.#live.slice();
    this.#version = attribute.version;
  }

  mark(index: number): void {
    // A mesh that is edited but never drawn must not grow without end.
    if (this.#marked.length < this.attribute.count) this.#marked.push(index);
    else this.#version = -1;
  }

  /** The indices that differ from last time. `needsUpdate` has all compared, or its update ranges. */
  collect(): number[] {
    const { attribute } = this;
    const { itemSize, updateRanges } = attribute;
    const changed = this.#marked.filter((index) => this.#take(index));
    this.#marked = [];
    if (this.#version === attribute.version) return changed;
    const missedNone = this.#version >= (rangesClearedAt.get(attribute) ?? 0);
    const ranges =
      updateRanges.length > 0 && missedNone
        ? updateRanges
        : [{ start: 0, count: this.words.length }];
    for (const { start, count } of ranges) {
      const end = Math.min(Math.ceil((start + count) / itemSize), attribute.count);
      for (let index = Math.floor(start / itemSize); index < end; index++)
        if (this.#take(index)) changed.push(index);
    }
    attribute.clearUpdateRanges();
    rangesClearedAt.set(attribute, attribute.version);
    this.#version = attribute.version;
    return changed;
  }

  #take(index: number): boolean {
    const { words } = this;
    const live = this.#live;
    const { itemSize } = this.attribute;
    let changed = false;
    for (let at = index * itemSize, end = at + itemSize; at < end; at++) {
      if (words[at] === live[at]) continue;
      words[at] = live[at];
      changed = true;
    }
    return changed;
  }
}
