import type { CullError } from '../../errors.js';
import type { Allocation } from '../../gpu/allocation.js';
import type { Records } from '../../gpu/buffer-arguments.js';
import { captureErrors } from '../../gpu/failures.js';
import { Recording } from '../../gpu/recording.js';
import { Replaceable } from '../../gpu/replaceable.js';
import { Transients } from '../../gpu/transients.js';
import { InstanceBuffers, MeshBuffers } from './buffers.js';
import { Edits, type Touched } from './edits.js';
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
  /** The buffers lack the kept edits, and the ids' entries and slots must be made again. */
  #isBehind = false;
  #hasLostEdits = false;
  /** Whether buffers that are not confirmed have been changed. */
  #hasApplied = false;
  /** The submits of kept edits that the device has yet to accept. */
  #unchecked = new Set<object>();
  #stall?: CullError;
  /** Earlier tables of these instances' meshes, which an unsubmitted cull may have. */
  #outgrown: MeshBuffers[] = [];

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

  get isBehind(): boolean {
    return this.#isBehind;
  }

  /** Why the kept edits could not be applied, until they have been. */
  get stall(): CullError | undefined {
    return this.#stall;
  }

  /** Whether what is written straight to the buffers is safe there. */
  get isConfirmed(): boolean {
    return !this.#meshes.isUnconfirmed;
  }

  /** Every copy of where the meshes' slots are. */
  meshSlotBuffers(): GPUBuffer[] {
    this.#outgrown = this.#outgrown.filter(
      ({ allocation }) => allocation.bytes > 0 && !allocation.failure,
    );
    return [this.meshes, ...this.#outgrown].map(({ resources }) => resources.mesh_slots.buffer);
  }

  /** Makes the buffers that these sizes need, and returns what puts them to use. */
  prepare({ capacity, meshRoom }: Sizes, allocate: () => Allocation): () => void {
    const old = this.instances;
    if (capacity === old.capacity && meshRoom === this.meshes.room) return () => {};
    const instances = capacity === old.capacity ? old : new InstanceBuffers(allocate(), capacity);
    instances.match(old);
    const meshes = new MeshBuffers(this.#memory.device, allocate(), meshRoom, instances);
    return () => {
      this.#outgrown = instances === old ? [...this.#outgrown, this.meshes] : [];
      this.#meshes.replace(meshes);
      if (instances === old) return;
      this.#instances.replace(instances);
      this.edits.reserve(capacity);
      this.attempt((recording) => instances.copyFrom(recording, old));
    };
  }

  confirm(): void {
    this.#instances.confirm();
    this.#meshes.confirm();
    this.#hasApplied = false;
    this.#dropIfSafe();
  }

  revert(): void {
    const { instances, failure } = this;
    this.#instances.revert();
    this.#meshes.revert();
    this.instances.match(instances);
    this.#outgrown = this.#outgrown.filter((meshes) => meshes !== this.meshes);
    this.#unchecked.clear();
    if (this.#hasApplied) this.#fallBehind(failure);
    this.#stall = undefined;
  }

  /** All instances are being replaced. */
  dropKept(): void {
    for (const edits of this.#kept.splice(0)) edits.destroy();
    this.#hasLostEdits = false;
  }

  /** Submits the edits that go by id, and then what `record` makes of them. `last` still has them. */
  applyEdits(
    matrices: Records | undefined,
    record: (recording: Recording, touched: Touched) => void,
    last: () => void,
  ): void {
    const { edits, instances } = this;
    const submit = (): void =>
      this.#run((recording) => {
        for (const kept of this.#isBehind ? this.#kept : [])
          kept.record(recording, instances, matrices);
        record(recording, edits.record(recording, instances, matrices));
      });
    if (this.#isSafe) {
      this.#memory.allocation.guard(submit);
      last();
      return edits.clear();
    }

    const check = captureErrors(this.#memory.device, submit);
    this.#unchecked.add(check);
    void check.then((error) => {
      if (!this.#unchecked.delete(check)) return;
      if (error) {
        this.#unchecked.clear();
        this.#fallBehind(error);
      }
      this.#stall = error;
      this.#dropIfSafe();
    });
    last();
    this.#isBehind = false;
    this.#hasApplied = !this.isConfirmed;
    if (edits.isEmpty) return;
    this.#kept.push(edits);
    this.edits = this.#newEdits();
    if (this.#kept.length <= MAX_KEPT_EDITS) return;
    this.#hasLostEdits = true;
    this.#kept.shift()!.destroy();
  }

  /** Puts the waiting matrices in their buffer now. They go on waiting too. */
  showMatrices(matrices: Records): void {
    if (!this.edits.isEmpty)
      this.attempt((recording) => this.edits.recordMatrices(recording, matrices));
  }

  boundBacklog(): void {
    for (const journal of this.edits.journals) {
      if (journal.length > Math.max(2 * this.instances.capacity, LEAST_BACKLOG))
        this.#memory.allocation.guard(() => this.#run((recording) => journal.fold(recording)));
    }
  }

  /** For work whose failure loses nothing that counts. */
  attempt(record: (recording: Recording) => unknown): void {
    void captureErrors(this.#memory.device, () => this.#run(record)).then(
      (error) => error && this.transients.clear(),
    );
  }

  destroy(): void {
    this.dropKept();
    this.edits.destroy();
    this.transients.clear();
  }

  get #isSafe(): boolean {
    return this.isConfirmed && !this.#isBehind && this.#unchecked.size === 0;
  }

  #dropIfSafe(): void {
    if (this.#isSafe) this.dropKept();
  }

  #fallBehind(error: CullError | undefined): void {
    this.#isBehind = true;
    // One of these may be what failed.
    this.transients.clear();
    if (this.#hasLostEdits) this.#memory.allocation.writeFailure ??= error;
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
