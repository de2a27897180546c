import type { Draw } from '../../index.js';
import { BufferWrites } from '../core/buffer-writes.js';
import type { DepthTarget, Pass } from '../core/engine.js';
import { FrameLoop } from '../core/frame-loop.js';
import { type GeneratedLods, ShapeLods } from '../core/generated-lods.js';
import type { Settings } from '../core/options.js';
import type { Patches } from '../core/patches.js';
import type { AcceptedDraw, Submission } from '../core/submission.js';
import type { GatheredCall, GatheredEngine, GatheredTypes } from './engine.js';
import { GatheredSource } from './gathered-source.js';
import { VertexCopier } from './vertex-copier.js';

/** A run of an engine's draws that it makes twice: what was visible last time, and then what has appeared. */
export class TwoPhaseRun<Types extends GatheredTypes, Item> {
  readonly depth: DepthTarget;
  /** The engine's items that must be drawn again, each with its draw in the early phase. */
  readonly occluded = new Map<Item, AcceptedDraw<Types>>();
  isLate = false;

  constructor(depth: DepthTarget) {
    this.depth = depth;
  }
}

/** One of the engine's draws, as its hooks see it. */
export interface EngineDraw<Types extends GatheredTypes, Item> {
  readonly mesh: Types['mesh'];
  readonly instanceCount: number;
  /** What the engine renders to make this draw again. */
  readonly item: Item;
  /** Gives nothing if it cannot be culled. */
  readonly describe: () => GatheredCall | undefined;
  /** Makes it with the arguments and the gathered records of `draw`, and with the user's LOD or the draw's own indices if it has either. */
  redirect(call: GatheredCall, draw: Draw, lod: Types['lod'] | undefined): void;
}

const destroyerOf = (target: WeakRef<{ destroy(): void }>) => (): void => target.deref()?.destroy();

/** The way to draw of an engine that records many passes and then submits them together. */
export class GatheredDraws<Types extends GatheredTypes> {
  readonly loop: FrameLoop<Types>;
  readonly #engine: GatheredEngine<Types>;
  readonly #writes: BufferWrites;
  /** From the first instanced draw after a submit, until the next. */
  #submission?: Submission<Types>;

  constructor(
    engine: GatheredEngine<Types>,
    settings: Settings<Types['mesh'], Types['lod']>,
    patches: Patches,
  ) {
    const writes = new BufferWrites(engine.device, patches);
    // What is recorded already may write instances.
    engine.flush();
    const copier = new VertexCopier(engine.device);
    const createSource = (mesh: Types['mesh'], generated: GeneratedLods): GatheredSource<Types> =>
      new GatheredSource(mesh, engine, writes, copier, new ShapeLods(generated));
    patches.onUndo(() => copier.destroy());
    this.loop = new FrameLoop({ ...engine, createSource }, settings, patches);
    this.#engine = engine;
    this.#writes = writes;
    // A promise that may never settle must not keep the scene alive.
    void engine.device.lost.then(destroyerOf(new WeakRef(this.loop)));
  }

  /** Says whether it has seen to the draw. With `run`, the caller promises to call `drawLatePhase`. */
  draw<Item>(draw: EngineDraw<Types, Item>, run?: TwoPhaseRun<Types, Item>): boolean {
    const submission = this.#submission ?? this.#begin();
    if (run?.isLate) {
      const early = run.occluded.get(draw.item);
      if (early) this.#redirect(draw, early, submission.lateDraws(early));
      return true;
    }
    this.loop.meet(draw.mesh, draw.instanceCount);
    const accepted = this.loop.guard(() => this.loop.accept(submission, draw.mesh, draw.describe));
    const listed = accepted && submission.list(accepted, run?.depth);
    if (!listed) return false;
    if (listed.isOccluded) run!.occluded.set(draw.item, accepted);
    this.#redirect(draw, accepted, listed.draws);
    return true;
  }

  /** `interrupt` has the engine submit what it has recorded, and `redraw` has it render those items again. */
  drawLatePhase<Item>(
    run: TwoPhaseRun<Types, Item>,
    interrupt: () => void,
    redraw: (items: Item[]) => void,
  ): void {
    const submission = this.#submission;
    if (!submission?.awaitsLatePhase) return;
    // So no other cull, which may move instances, comes between the two phases on the GPU.
    interrupt();
    const { device } = this.#engine;
    const encoder = device.createCommandEncoder({ label: 'webgpu-cull' });
    this.loop.cullLate(submission, encoder);
    device.queue.submit([encoder.finish()]);
    run.isLate = true;
    redraw([...run.occluded.keys()]);
  }

  /** Wraps the engine's own submit. */
  submit(proceed: () => void): void {
    const submission = this.#submission;
    submission?.cull();
    // Late draws are yet to come, from views that must stay where they are.
    const isOver = submission?.awaitsLatePhase === false;
    if (isOver) this.#submission = undefined;
    try {
      proceed();
    } finally {
      this.#writes.forgetUnsubmitted();
      if (isOver) this.loop.end();
    }
  }

  /** Wraps the engine's own compute passes. Those that may write vertex buffers must run before the next cull. */
  compute(proceed: () => void, buffersOf: () => readonly GPUBuffer[]): void {
    this.#writes.exceptCompute(proceed);
    const drawn =
      this.loop.guard(buffersOf)?.filter(({ usage }) => usage & GPUBufferUsage.VERTEX) ?? [];
    if (drawn.length > 0) this.#engine.flush();
    for (const buffer of drawn) this.#writes.watch(buffer).noteWrite(0, buffer.size);
  }

  /** Has other writes run too, or the engine must draw what they touch. Call it while no pass is open. */
  flushWrites(): void {
    if (this.#writes.hasUnsubmitted) this.#engine.flush();
  }

  /** Call it after the frame's last submit. */
  endFrame(mainPassOf: () => Pass | undefined): void {
    this.loop.endFrame(this.loop.guard(mainPassOf));
  }

  #begin(): Submission<Types> {
    this.#submission = this.loop.begin();
    this.loop.scan();
    return this.#submission;
  }

  #redirect<Item>(
    engineDraw: EngineDraw<Types, Item>,
    { proxy, call }: AcceptedDraw<Types>,
    draws: readonly Draw[],
  ): void {
    for (const draw of draws) engineDraw.redirect(call, draw, proxy.options.lods?.[draw.lod]);
  }
}
