import type { Allocation } from '../../gpu/allocation.js';
import { STORAGE_USAGE, Usage } from '../../gpu/buffers.js';
import type { BufferCopy, Recording } from '../../gpu/recording.js';
import { ARGS_BYTES } from '../scene/layout.js';
import type { Draw } from '../types.js';

const NAME = 'arguments of a draw';
/** With no padding, so that a caller can tell that a draw has the buffer to itself. */
const DESCRIPTOR = {
  label: `webgpu-cull ${NAME}`,
  size: ARGS_BYTES,
  usage: STORAGE_USAGE | Usage.INDIRECT,
};

const keyOf = ({ mesh, lod, part, batch }: Draw): string =>
  mesh < 0 ? `${batch}` : `${mesh} ${lod} ${part}`;

/**
 * A buffer for each draw's arguments. WebKit checks an indirect draw in one scratch slot of its buffer,
 * so two draws from one buffer race in a pass, and can hang the GPU (WebKit bug 321876).
 */
export class SeparateArgs {
  readonly #allocation: Allocation;
  /** A draw keeps its buffer while other meshes come and go. */
  readonly #buffers = new Map<string, GPUBuffer>();
  /** The keys of draws that have gone, whose buffers a recorded pass may still read. */
  #gone = new Set<string>();
  #copies: BufferCopy[] = [];

  constructor(allocation: Allocation) {
    this.#allocation = allocation;
  }

  /** The same draws, each with its arguments in its own buffer. */
  lay(draws: readonly Draw[]): Draw[] {
    const keys = draws.map(keyOf);
    const added = keys.filter((key) => !this.#buffers.has(key));
    const { device } = this.#allocation;
    const make = (): GPUBuffer => device.createBuffer(DESCRIPTOR);
    const made = this.#allocation.createMany(added.length, NAME, ARGS_BYTES, make);
    added.forEach((key, index) => this.#buffers.set(key, made[index]));
    this.#gone = new Set(this.#buffers.keys());
    for (const key of keys) this.#gone.delete(key);

    const targets = keys.map((key) => this.#buffers.get(key)!);
    this.#copies = draws.map(({ args }, index) => ({ source: args, target: targets[index] }));
    return draws.map((draw, index) => ({
      ...draw,
      args: { buffer: targets[index], offset: 0, size: ARGS_BYTES },
    }));
  }

  /** Fills the buffers from those that the cull writes. */
  record(recording: Recording): void {
    for (const key of this.#gone) {
      recording.retire(this.#allocation.disown(this.#buffers.get(key)!));
      this.#buffers.delete(key);
    }
    this.#gone.clear();
    recording.copyAtEnd(this.#copies);
  }
}
