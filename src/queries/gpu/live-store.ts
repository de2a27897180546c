import { cullers } from '../../culler/registry.js';
import type { Shared } from '../../culler/shared.js';
import type { CullError } from '../../errors.js';
import type { BoxSource } from './kernels/box-source.js';
import { badArgument } from '../../validate/arguments.js';
import { SLOT_BOX_BYTES } from '../../culler/scene/layout.js';
import type { SceneReader } from '../../culler/scene/scene.js';
import type { Context } from './context.js';
import { GpuStore } from './store.js';

/** Driven instances seldom jump far, so they count as having moved once in this many queries. */
const DRIVEN_QUERIES = 32;

function sourceOf({ scene }: Shared, layers: number): BoxSource {
  const { instances, resources, precise } = scene.slots;
  return {
    buffer: resources.slot_boxes.buffer,
    offset: 0,
    stride: SLOT_BOX_BYTES,
    count: instances.capacity,
    layout: 'center-extents',
    round: false,
    anchors: precise ? resources.lows.buffer : undefined,
    live: {
      directory: resources.directory,
      firstSlot: instances.directory.slots.offset / 4,
      firstLayers: instances.directory.layers.offset / 4,
      layers: scene.hasLayers || (layers & 1) === 0 ? layers : undefined,
    },
  };
}

/** A culler's world boxes, read where they are. Only the tree is the set's own. */
export class LiveStore extends GpuStore implements SceneReader {
  readonly #context: Context;
  readonly #culler: Shared;
  readonly #layers: number;
  #sceneVersion = -1;
  #queries = 0;

  constructor(context: Context, culler: object, layers: number) {
    const shared = cullers.get(culler)!;
    if (shared.destroyed) throw shared.destroyed;
    if (shared.device !== context.device)
      throw badArgument("culler is on another device; create the service on the culler's");
    super(context, shared.scene.slots.instances.capacity, false, sourceOf(shared, layers), {
      isLive: true,
    });
    this.#context = context;
    this.#culler = shared;
    this.#layers = layers;
    shared.scene.readers.add(this);
  }

  override get count(): number {
    return this.#culler.scene.sizes.capacity;
  }

  /** Applies the culler's edits, ahead of a query. */
  sync(): void {
    const { scene } = this.#culler;
    this.#culler.checkSound();
    scene.applyEdits();
    if (this.#sceneVersion !== scene.version) this.follow(sourceOf(this.#culler, this.#layers));
    this.#sceneVersion = scene.version;

    this.tree.readDriven = this.readDriven = scene.drivenReader();
    if (this.readDriven && ++this.#queries % DRIVEN_QUERIES === 0)
      this.tree.noteChange(scene.drivenCount);
  }

  override checkWritable(name: string): void {
    throw badArgument(`${name} holds a culler's instances; change those with its updateInstances`);
  }

  /** The queries made so far must not see the change. */
  beforeChange(boxes: number): void {
    this.tree.noteChange(boxes);
    this.#context.scheduler.flush();
  }

  beforeDestroy(error: CullError): void {
    // What writes to other sets goes ahead.
    this.#context.scheduler.flushWrites();
    this.allocation.writeFailure = error;
  }

  override destroy(): void {
    if (this.#culler.scene.readers.delete(this)) this.#context.scheduler.flush();
    super.destroy();
  }
}
