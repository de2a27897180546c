import type { Allocation } from '../../gpu/allocation.js';
import type { Records } from '../../gpu/buffer-arguments.js';
import { createBuffer, type BufferSlice, whole, writeBytes } from '../../gpu/buffers.js';
import { Recording } from '../../gpu/recording.js';
import type { UploadArena } from '../../gpu/upload-arena.js';
import { BOX_NUMBERS } from '../../validate/boxes.js';
import { MATRIX_NUMBERS } from '../../validate/matrices.js';
import { type Chunk, ScatterUpload } from '../../gpu/primitives/scatter-upload.js';
import type { InstanceBuffers } from './buffers.js';

/** What `setInstances` was given, in the forms that the GPU holds. */
interface Load {
  readonly layers?: Uint32Array;
  readonly bounds?: Float32Array;
  readonly lows?: Float32Array;
  matrices?: BufferSlice;
}

/** The ids that a set of edits has touched, by what changed. */
export type EditedIds = Readonly<
  Record<'moved' | 'vacated' | 'relocated' | 'relayered' | 'rebounded', readonly Chunk[]>
>;

/** Loads that come further apart than this many culls make their buffer anew. */
const STAGING_CULLS = 8;
/** Edits that pile up with no cull are folded once they pass both this and twice the capacity. */
const LEAST_BACKLOG = 65536;

/** Fresh memory would cost a call more than its upload. */
const ZEROS = new Uint32Array(65536);

function zeros(length: number): Uint32Array {
  return length <= ZEROS.length ? ZEROS.subarray(0, length) : new Uint32Array(length);
}

/** Six zeros stand for the mesh's bounds, so a box of zeros gets a -0. */
function storedBounds(bounds: ArrayLike<number>): Float32Array {
  const stored = new Float32Array(bounds);
  for (let at = 0; at < stored.length; at += BOX_NUMBERS) if (stored[at] === 0) stored[at] = -0;
  return stored;
}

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
export class StagedEdits {
  readonly #owner: Allocation;
  readonly #matrices: ScatterUpload;
  readonly #lows: ScatterUpload;
  /** Removals that came before any other change of place. They need no sifting from those. */
  readonly #vacated: ScatterUpload;
  readonly #places: ScatterUpload;
  readonly #layers: ScatterUpload;
  readonly #bounds: ScatterUpload;
  /** Ids that were removed, even if they have been added again. The records mean nothing. */
  readonly removed: ScatterUpload;
  readonly #uploads: ScatterUpload[] = [];
  /** Some id has a new place but no new matrix, which would have brought it a box. */
  placesNeedBoxes = false;
  #load?: Load;
  /** Holds loaded matrices, and is kept while loads keep coming. */
  #staging?: { readonly buffer: GPUBuffer; idleCulls: number };

  /** A failed write spoils `owner`. */
  constructor(owner: Allocation, capacity: number) {
    const upload = (words: number): ScatterUpload => {
      const made = new ScatterUpload(owner, capacity, words);
      this.#uploads.push(made);
      return made;
    };
    this.#owner = owner;
    this.#matrices = upload(MATRIX_NUMBERS);
    this.#lows = upload(3);
    this.#vacated = upload(2);
    this.#places = upload(2);
    this.#layers = upload(1);
    this.#bounds = upload(BOX_NUMBERS);
    this.removed = upload(1);
  }

  get isEmpty(): boolean {
    return !this.#load && this.#uploads.every((upload) => upload.length === 0);
  }

  reserve(capacity: number): void {
    for (const upload of this.#uploads) upload.reserve(capacity);
  }

  /** Replaces all that waits. With `target`, which nobody else reads, the matrices go straight there. */
  load(
    { layers, bounds }: { layers?: ArrayLike<number>; bounds?: ArrayLike<number> },
    uploaded: { matrices: ArrayLike<number>; precise: boolean; target?: GPUBuffer } | undefined,
  ): void {
    this.clear();
    const lows = uploaded?.precise ? lowsOf(uploaded.matrices) : undefined;
    const load: Load = {
      lows,
      layers: layers && storedLayers(layers),
      bounds: bounds && storedBounds(bounds),
    };
    this.#load = load;
    if (!uploaded) return;
    const floats = asFloats(uploaded.matrices);
    this.#owner.guard(() => {
      const size = floats.byteLength;
      const buffer = uploaded.target ?? this.#stagingFor(size);
      if (!uploaded.target) load.matrices = { buffer, offset: 0, size };
      writeBytes(this.#owner.device, buffer, 0, floats);
    });
  }

  move(ids: ArrayLike<number>, matrices: ArrayLike<number>, precise: boolean): void {
    this.#matrices.append(ids, asFloats(matrices));
    if (precise) this.#lows.append(ids, lowsOf(matrices));
  }

  /** Takes an entry and a place for each id. */
  relocate(ids: ArrayLike<number>, values: Uint32Array): void {
    this.#places.append(ids, values);
  }

  /** Without `layers`, the ids get the default. */
  relayer(ids: ArrayLike<number>, layers?: ArrayLike<number>): void {
    this.#layers.append(ids, layers ? storedLayers(layers) : zeros(ids.length));
  }

  /** Without `bounds`, the ids get their meshes'. */
  rebound(ids: ArrayLike<number>, bounds?: ArrayLike<number>): void {
    this.#bounds.append(ids, bounds ? storedBounds(bounds) : zeros(BOX_NUMBERS * ids.length));
  }

  remove(ids: ArrayLike<number>, { isRemembered }: { isRemembered: boolean }): void {
    (this.#places.length > 0 ? this.#places : this.#vacated).append(ids, zeros(2 * ids.length));
    if (isRemembered) this.removed.append(ids, zeros(ids.length));
  }

  /** Writes all but the entries and places. Submit it, and then call `clear`. */
  scatter(recording: Recording, buffers: InstanceBuffers, own: Records | undefined): EditedIds {
    const { directory, bounds } = buffers;
    const load = this.#load;
    if (load) {
      this.#replace(recording, directory.layers, load.layers);
      if (bounds) this.#replace(recording, bounds, load.bounds);
    }
    this.scatterLows(recording, buffers);
    return {
      moved: own ? this.scatterMatrices(recording, own) : [],
      relayered: this.#layers.scatter(recording, directory.layers),
      rebounded: bounds ? this.#bounds.scatter(recording, bounds) : [],
      vacated: this.#vacated.seal(),
      relocated: this.#places.seal(),
    };
  }

  scatterLows(recording: Recording, { translationLows }: InstanceBuffers): void {
    if (!translationLows) return;
    if (this.#load) this.#replace(recording, translationLows, this.#load.lows);
    this.#lows.scatter(recording, translationLows);
  }

  scatterMatrices(recording: Recording, { buffer }: Records): readonly Chunk[] {
    const loaded = this.#load?.matrices;
    if (loaded) recording.copy({ ...loaded, size: Math.min(loaded.size, buffer.size) }, buffer, 0);
    return this.#matrices.scatter(recording, whole(buffer));
  }

  clear(): void {
    this.#load = undefined;
    this.placesNeedBoxes = false;
    for (const upload of this.#uploads) upload.clear();
  }

  boundBacklog(arena: UploadArena, capacity: number): void {
    for (const upload of this.#uploads) {
      if (upload.length <= Math.max(2 * capacity, LEAST_BACKLOG)) continue;
      this.#owner.guard(() => {
        const recording = new Recording(arena);
        upload.fold(recording);
        recording.submit();
      });
    }
  }

  /** Counts a cull. Loaded matrices are as large as the scene, so they do not wait for `trim`. */
  age(): void {
    if (!this.#staging) return;
    this.#staging.idleCulls++;
    if (this.#staging.idleCulls > STAGING_CULLS) this.#freeStaging();
  }

  /** Frees what a burst of edits has left. */
  trim(): void {
    for (const upload of this.#uploads) upload.trim();
  }

  destroy(): void {
    this.clear();
    for (const upload of this.#uploads) upload.destroy();
    this.#freeStaging();
  }

  #stagingFor(size: number): GPUBuffer {
    if (this.#staging && this.#staging.buffer.size < size) this.#freeStaging();
    const buffer =
      this.#staging?.buffer ?? createBuffer(this.#owner.device, 'loaded matrices', size);
    this.#staging = { buffer, idleCulls: 0 };
    return buffer;
  }

  #freeStaging(): void {
    this.#staging?.buffer.destroy();
    this.#staging = undefined;
  }

  /** Writes the start of an array, and clears the rest. */
  #replace(
    recording: Recording,
    { buffer, offset, size }: BufferSlice,
    head: Uint32Array | Float32Array | undefined,
  ): void {
    // It is longer only if the buffers could not grow for it.
    const written = Math.min(head?.byteLength ?? 0, size);
    if (head) writeBytes(this.#owner.device, buffer, offset, head.subarray(0, written / 4));
    if (written < size) recording.clear({ buffer, offset: offset + written, size: size - written });
  }
}
