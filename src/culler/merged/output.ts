import type { Allocation, Allocator } from '../../gpu/allocation.js';
import { STORAGE_USAGE, Usage, whole } from '../../gpu/buffers.js';
import type { Recording } from '../../gpu/recording.js';
import { ARGS_BYTES } from '../scene/layout.js';
import type { Draw } from '../types.js';
import { SeparateArgs } from '../views/separate-args.js';
import type { ViewState } from '../views/view-state.js';
import { isWebKit } from '../views/webkit.js';
import type { DrawSlot, MergeLayout } from './layout.js';
import { type MergeSources, recordMerge } from './passes.js';

/** As in copy-indices.wgsl. */
const DRAW_BYTES = 44;
const GROWTH = 1.125;
/** A buffer is replaced when it is over twice as large as it need be, and by more than this. */
const IDLE_BYTES = 2 ** 16;

/** What the merged draws of a view are made of. It is replaced whenever those change. */
interface Buffers {
  readonly slots: readonly DrawSlot[];
  readonly outputs: readonly GPUBuffer[];
  readonly args: GPUBuffer;
}

/** The draws of one phase, with those of the merged meshes in place of their empty ones. */
class PhaseDraws {
  readonly separateArgs?: SeparateArgs;
  readonly #argsOffset: number;
  #known?: { listed: readonly Draw[]; buffers: Buffers; draws: readonly Draw[] };

  constructor({ allocation }: ViewState, argsOffset: number) {
    this.#argsOffset = argsOffset;
    if (isWebKit()) this.separateArgs = new SeparateArgs(allocation);
  }

  of(listed: readonly Draw[], buffers: Buffers): readonly Draw[] {
    if (this.#known?.listed === listed && this.#known.buffers === buffers) return this.#known.draws;
    const firsts = new Map(listed.toReversed().map((draw) => [draw.mesh, draw]));
    const own = buffers.slots.flatMap(({ mesh, part, output }, index): Draw[] => {
      const offset = index * DRAW_BYTES + this.#argsOffset;
      const args = { buffer: buffers.args, offset, size: ARGS_BYTES };
      const first = firsts.get(mesh);
      return first ? [{ ...first, part, args, indices: whole(buffers.outputs[output]) }] : [];
    });
    const merged = new Set(own.map(({ mesh }) => mesh));
    const draws = listed
      .filter(({ mesh }) => !merged.has(mesh))
      .concat(this.separateArgs?.lay(own) ?? own)
      .sort((a, b) => a.mesh - b.mesh);
    this.#known = { listed, buffers, draws: Object.freeze(draws) };
    return draws;
  }
}

const areSameSlots = (a: readonly DrawSlot[], b: readonly DrawSlot[]): boolean =>
  a.length === b.length &&
  a.every(({ mesh, output }, index) => mesh === b[index].mesh && output === b[index].output);

const allOf = (buffers?: Buffers): GPUBuffer[] =>
  buffers ? [...buffers.outputs, buffers.args] : [];

/** The index buffers of one view. */
export class MergedOutput {
  allocation: Allocation;
  readonly #state: ViewState;
  readonly #allocator: Allocator;
  readonly #early: PhaseDraws;
  readonly #late: PhaseDraws;
  #layout?: MergeLayout;
  #buffers?: Buffers;
  /** As of the latest cull. */
  #culled?: { readonly buffers: Buffers; readonly sources: MergeSources };
  #holdsLateDraws = false;

  constructor(state: ViewState, allocator: Allocator) {
    this.allocation = allocator.allocate();
    this.#state = state;
    this.#allocator = allocator;
    this.#early = new PhaseDraws(state, 0);
    this.#late = new PhaseDraws(state, ARGS_BYTES);
  }

  get draws(): readonly Draw[] {
    return this.#early.of(this.#state.buffers.list.draws, this.#buffers!);
  }

  get lateDraws(): readonly Draw[] | undefined {
    const listed = this.#state.lateList?.draws;
    const buffers = this.#holdsLateDraws ? this.#culled!.buffers : this.#buffers!;
    return listed && this.#late.of(listed, buffers);
  }

  /** On WebKit, this makes the buffers of their arguments. */
  layOut(): (readonly Draw[] | undefined)[] {
    return [this.draws, this.lateDraws];
  }

  /** An edit between the phases must leave the late draws as their cull had them. */
  beforeEdit(): void {
    if (!this.#state.early || !this.#culled) return;
    this.#holdsLateDraws = true;
    this.#state.follow('followMeshes', []);
  }

  /** Makes room for a layout. It waits until the draws are asked for, so that many edits cost one growth. */
  follow(layout: MergeLayout): void {
    if (layout === this.#layout || this.#state.destroyed) return;
    const old = this.#buffers;
    const { slots } = layout;
    const outputs = layout.outputLengths.map((length, index) =>
      this.#fit(
        old?.outputs[index],
        'merged indices',
        4 * length,
        4 * layout.outputLength,
        Usage.INDEX,
      ),
    );
    const args = this.#fit(
      old?.args,
      'merged arguments',
      slots.length * DRAW_BYTES,
      Infinity,
      Usage.INDIRECT,
    );
    const next = { slots, outputs, args };
    const dropped = allOf(old).filter((buffer) => !allOf(next).includes(buffer));
    this.#layout = layout;
    const isSame = dropped.length === 0 && old?.outputs.length === outputs.length;
    if (isSame && areSameSlots(old.slots, slots)) return;
    this.#buffers = next;
    if (old) this.#state.drawsVersion++;
    const inUse = allOf(this.#culled?.buffers);
    for (const buffer of dropped) if (!inUse.includes(buffer)) this.allocation.drop(buffer);
  }

  /** Makes all its buffers again, if one has found no memory. */
  retry(layout: MergeLayout): void {
    if (!this.allocation.failure) return;
    this.allocation.release();
    this.allocation = this.#allocator.allocate();
    this.#layout = undefined;
    this.#buffers = undefined;
    this.#culled = undefined;
    this.#holdsLateDraws = false;
    this.#state.drawsVersion++;
    this.follow(layout);
  }

  recordEarly(recording: Recording, sources: MergeSources): void {
    const buffers = this.#buffers!;
    if (this.#culled?.buffers !== buffers)
      for (const buffer of allOf(this.#culled?.buffers))
        if (!allOf(buffers).includes(buffer)) recording.retire(this.allocation.disown(buffer));
    this.#culled = { buffers, sources };
    this.#holdsLateDraws = false;
    this.#record(recording, false);
    this.#copyArgs(recording, [this.#early, this.#late]);
  }

  recordLate(recording: Recording): void {
    this.#record(recording, true);
    this.#copyArgs(recording, [this.#late]);
  }

  #copyArgs(recording: Recording, phases: readonly PhaseDraws[]): void {
    if (!this.#early.separateArgs) return;
    this.layOut();
    for (const { separateArgs } of phases) separateArgs!.record(recording);
  }

  #record(recording: Recording, isLate: boolean): void {
    if (!this.#culled?.buffers.slots.length) return;
    const { buffers, sources } = this.#culled;
    const { sizes, list, lateList } = this.#state.culled;
    const { outputs, args } = buffers;
    recordMerge(recording, sources, {
      list: isLate ? lateList! : list,
      sizes,
      outputs,
      args,
      isLate,
    });
  }

  #fit(
    old: GPUBuffer | undefined,
    label: string,
    bytes: number,
    most: number,
    usage: number,
  ): GPUBuffer {
    if (old && old.size >= bytes && old.size <= 2 * bytes + IDLE_BYTES) return old;
    const grown = old && old.size < bytes ? 4 * Math.floor((old.size * GROWTH) / 4) : 0;
    const size = Math.min(Math.max(bytes, grown), most);
    return this.allocation.create(label, size, STORAGE_USAGE | usage);
  }
}
