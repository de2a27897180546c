import type { CullError } from '../errors.js';
import type { Allocation } from '../gpu/allocation.js';
import type { Records } from '../gpu/buffer-arguments.js';
import { whole, writeBytes } from '../gpu/buffers.js';
import { captureErrors } from '../gpu/failures.js';
import { Recording } from '../gpu/recording.js';
import { Replaceable } from '../gpu/replaceable.js';
import { Transients } from '../gpu/transients.js';
import { InstanceBuffers, MeshBuffers } from './buffers.js';
import { Edits } from './edits.js';
import type { Sizes } from './layout.js';

/** Edits that pile up with no cull are folded once they pass both this and twice the capacity. */
const LEAST_BACKLOG = 65536;
/** Bounds a loop that grows the scene, and then edits and culls without ever yielding. */
const MAX_KEPT_EDITS = 64;

/** Where a culler's buffers come from, and where they go when larger ones have replaced them. */
export interface Memory {
  readonly device: GPUDevice;
  /** For what is never replaced. */
  readonly allocation: Allocation;
  allocate(): Allocation;
  readonly retire: (allocation: Allocation) => void;
}

/**
 * The scene's buffers, and the edits on their way to them. Until larger buffers are known to have
 * found memory, the edits that they are given are kept, so that the old ones can take over again.
 */
export class Storage {
  readonly transients: Transients;
  edits: Edits;
  readonly #memory: Memory;
  readonly #instances: Replaceable<InstanceBuffers>;
  readonly #meshes: Replaceable<MeshBuffers>;
  #kept: Edits[] = [];
  /** The buffers lack the kept edits. */
  #isBehind = false;
  #hasLostEdits = false;

  constructor(memory: Memory, { capacity, meshRoom }: Sizes) {
    const instances = new InstanceBuffers(memory.allocate(), capacity);
    const meshes = new MeshBuffers(memory.device, memory.allocate(), meshRoom, instances);
    this.transients = new Transients(memory.device);
    this.#memory = memory;
    this.#instances = new Replaceable(instances, memory.retire);
    this.#meshes = new Replaceable(meshes, memory.retire);
    this.edits = this.#newEdits();
  }

  get instances(): InstanceBuffers {
    return this.#instances.current;
  }

  get meshes(): MeshBuffers {
    return this.#meshes.current;
  }

  get failure(): CullError | undefined {
    return this.instances.allocation.failure ?? this.meshes.allocation.failure;
  }

  /** The ids' entries and slots were lost with larger buffers, and must be made again. */
  get isBehind(): boolean {
    return this.#isBehind;
  }

  /** Whether what is written straight to the buffers is safe there. */
  get isConfirmed(): boolean {
    return !this.#meshes.isUnconfirmed;
  }

  /** Makes the buffers that these sizes need, and returns what puts them to use. */
  prepare({ capacity, meshRoom }: Sizes, allocate: () => Allocation): () => void {
    const old = this.instances;
    if (capacity === old.capacity && meshRoom === this.meshes.room) return () => {};
    const instances = capacity === old.capacity ? old : new InstanceBuffers(allocate(), capacity);
    instances.match(old);
    const meshes = new MeshBuffers(this.#memory.device, allocate(), meshRoom, instances);
    return () => {
      this.#meshes.replace(meshes);
      if (instances === old) return;
      this.#instances.replace(instances);
      this.edits.reserve(capacity);
      this.submit((recording) => instances.copyFrom(recording, old));
    };
  }

  confirm(): void {
    this.#instances.confirm();
    this.#meshes.confirm();
    this.#hasLostEdits = false;
    if (!this.#isBehind) this.dropKept();
  }

  revert(): void {
    const { instances, failure } = this;
    this.#instances.revert();
    this.#meshes.revert();
    this.instances.match(instances);
    this.#isBehind = this.#kept.length > 0;
    if (this.#hasLostEdits) this.#memory.allocation.writeFailure ??= failure;
  }

  /** All instances are being replaced. */
  dropKept(): void {
    for (const edits of this.#kept.splice(0)) edits.destroy();
    this.#isBehind = false;
  }

  /** Writes the edits that go by id. Submit it, and then call `finishEdits`. */
  recordEdits(recording: Recording, matrices: Records | undefined): ReturnType<Edits['record']> {
    for (const edits of this.#isBehind ? this.#kept : [])
      edits.record(recording, this.instances, matrices);
    return this.edits.record(recording, this.instances, matrices);
  }

  finishEdits(): void {
    this.#isBehind = false;
    if (this.isConfirmed) {
      this.dropKept();
      this.edits.clear();
      return;
    }
    this.#kept.push(this.edits);
    this.edits = this.#newEdits();
    if (this.#kept.length <= MAX_KEPT_EDITS) return;
    this.#hasLostEdits = true;
    this.#kept.shift()!.destroy();
  }

  /** Puts the waiting matrices in their buffer now. They stay in the journal. */
  showMatrices({ buffer }: Records): void {
    const journal = this.edits.matrices;
    if (journal.length > 0) this.submit((recording) => journal.scatter(recording, whole(buffer)));
  }

  boundBacklog(): void {
    for (const journal of this.edits.journals) {
      if (journal.length > Math.max(2 * this.instances.capacity, LEAST_BACKLOG))
        this.#memory.allocation.guard(() => this.#run((recording) => journal.fold(recording)));
    }
  }

  write(buffer: GPUBuffer, offset: number, data: ArrayBufferView): void {
    writeBytes(this.#memory.device, buffer, offset, data);
  }

  /** A failure goes with buffers that are not yet confirmed, and is otherwise the whole culler's. */
  submit(record: (recording: Recording) => unknown): void {
    (this.isConfirmed ? this.#memory : this.meshes).allocation.guard(() => this.#run(record));
  }

  /** For work whose failure loses nothing that counts. */
  attempt(record: (recording: Recording) => unknown): void {
    void captureErrors(this.#memory.device, () => this.#run(record));
  }

  destroy(): void {
    this.dropKept();
    this.edits.destroy();
    this.transients.clear();
  }

  #run(record: (recording: Recording) => unknown): void {
    const recording = new Recording(this.transients);
    record(recording);
    recording.submit();
  }

  #newEdits(): Edits {
    const { device, allocation } = this.#memory;
    return new Edits(device, this.instances.capacity, (action) => allocation.guard(action));
  }
}
