import { createBuffer, type Range, writeBytes } from '../gpu/buffers.js';
import type { Recording } from '../gpu/recording.js';
import { MATRIX_NUMBERS } from '../packing/matrices.js';
import { type Chunk, Journal } from '../primitives/journal.js';
import type { Slots } from './slots.js';

/** The arguments of `Slots.load`. A later change of `meshIds` is in a journal too. */
interface LoadedIds {
  readonly meshIds: Uint16Array;
  readonly count: number;
  readonly base: number;
}

/** What `setInstances` was given, in the forms that the GPU holds. */
interface Load {
  readonly ids: LoadedIds;
  readonly layers?: Uint32Array;
  readonly lows?: Float32Array;
  matrices?: Range;
}

/** The ids that a set of edits has touched, by what changed. */
export type Touched = Readonly<Record<'moved' | 'relocated' | 'relayered', readonly Chunk[]>>;

function asFloats(matrices: ArrayLike<number>): Float32Array {
  return matrices instanceof Float32Array ? matrices : new Float32Array(matrices);
}

/** What narrowing each translation to f32 loses. */
function lowsOf(matrices: ArrayLike<number>): Float32Array {
  const lows = new Float32Array((matrices.length / MATRIX_NUMBERS) * 3);
  if (matrices instanceof Float32Array) return lows;
  for (let to = 0, from = 12; to < lows.length; from += MATRIX_NUMBERS - 3) {
    for (let axis = 0; axis < 3; axis++, from++)
      lows[to++] = matrices[from] - Math.fround(matrices[from]);
  }
  return lows;
}

/** The directory holds layers with the first one inverted, so that zero is the default. */
function storedLayers(layers: ArrayLike<number>): Uint32Array {
  const stored = new Uint32Array(layers);
  for (let i = 0; i < stored.length; i++) stored[i] ^= 1;
  return stored;
}

/** Edits on their way to the GPU. They are uploaded at once, and applied at the next cull. */
export class Edits {
  readonly #device: GPUDevice;
  readonly #guard: (action: () => void) => void;
  readonly matrices: Journal;
  readonly #lows: Journal;
  readonly #places: Journal;
  readonly #layers: Journal;
  /** Ids that were removed, even if they have been added again. The records mean nothing. */
  readonly removed: Journal;
  readonly journals: readonly Journal[];
  #load?: Load;
  /** Holds loaded matrices, and is kept while loads keep coming. */
  #staging?: { readonly buffer: GPUBuffer; used: boolean };

  constructor(device: GPUDevice, capacity: number, guard: (action: () => void) => void) {
    this.#device = device;
    this.#guard = guard;
    this.journals = [MATRIX_NUMBERS, 3, 2, 1, 1].map(
      (words) => new Journal(device, capacity, words, guard),
    );
    [this.matrices, this.#lows, this.#places, this.#layers, this.removed] = this.journals;
  }

  get hasLoad(): boolean {
    return this.#load !== undefined;
  }

  get isEmpty(): boolean {
    return !this.#load && this.journals.every((journal) => journal.length === 0);
  }

  /** Replaces all that waits. With `target`, which nobody else reads, the matrices go straight there. */
  load(
    ids: LoadedIds,
    layers: ArrayLike<number> | undefined,
    uploaded: { matrices: ArrayLike<number>; precise: boolean; target?: GPUBuffer } | undefined,
  ): void {
    this.clear();
    const lows = uploaded?.precise ? lowsOf(uploaded.matrices) : undefined;
    const load: Load = (this.#load = { ids, lows, layers: layers && storedLayers(layers) });
    if (!uploaded) return;
    const floats = asFloats(uploaded.matrices);
    this.#guard(() => {
      const size = floats.byteLength;
      const buffer = uploaded.target ?? this.#stagingFor(size);
      if (!uploaded.target) load.matrices = { buffer, offset: 0, size };
      writeBytes(this.#device, buffer, 0, floats);
    });
  }

  move(ids: ArrayLike<number>, matrices: ArrayLike<number>, precise: boolean): void {
    this.matrices.append(ids, asFloats(matrices));
    if (precise) this.#lows.append(ids, lowsOf(matrices));
  }

  /** Takes an entry and a place for each id. */
  relocate(ids: ArrayLike<number>, values: Uint32Array): void {
    this.#places.append(ids, values);
  }

  /** Without `layers`, the ids get the default. */
  relayer(ids: ArrayLike<number>, layers?: ArrayLike<number>): void {
    this.#layers.append(ids, layers ? storedLayers(layers) : new Uint32Array(ids.length));
  }

  /** Writes everything that goes by id. Submit it, and then call `clear`. */
  record(recording: Recording, slots: Slots, matrices: Range | undefined): Touched {
    const { directory, translationLows } = slots;
    const load = this.#load;
    if (load) {
      slots.load(recording, load.ids.meshIds, load.ids.count, load.ids.base);
      this.#replace(recording, directory.layers, load.layers);
      if (translationLows) this.#replace(recording, translationLows, load.lows);
      if (load.matrices) recording.copy(load.matrices, matrices!.buffer, 0);
    }
    const moved = matrices ? this.matrices.scatter(recording, matrices) : [];
    if (translationLows) this.#lows.scatter(recording, translationLows);
    const relayered = this.#layers.scatter(recording, directory.layers);
    const relocated = this.#places.seal();
    slots.relocate(recording, relocated);
    return { moved, relocated, relayered };
  }

  clear(): void {
    this.#load = undefined;
    for (const journal of this.journals) journal.clear();
  }

  /** Frees what a burst of edits has left. */
  trim(): void {
    for (const journal of this.journals) journal.trim();
    if (this.#staging?.used) this.#staging.used = false;
    else this.#freeStaging();
  }

  destroy(): void {
    this.clear();
    for (const journal of this.journals) journal.destroy();
    this.#freeStaging();
  }

  #stagingFor(size: number): GPUBuffer {
    if (this.#staging && this.#staging.buffer.size < size) this.#freeStaging();
    const buffer = this.#staging?.buffer ?? createBuffer(this.#device, 'loaded matrices', size);
    this.#staging = { buffer, used: true };
    return buffer;
  }

  #freeStaging(): void {
    this.#staging?.buffer.destroy();
    this.#staging = undefined;
  }

  /** Writes the start of an array, and clears the rest. */
  #replace(
    recording: Recording,
    { buffer, offset, size }: Range,
    head: ArrayBufferView | undefined,
  ): void {
    const written = head?.byteLength ?? 0;
    if (head) writeBytes(this.#device, buffer, offset, head);
    if (written < size) recording.clear({ buffer, offset: offset + written, size: size - written });
  }
}
