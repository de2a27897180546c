import type { CullError } from '../../errors.js';
import type { BoxSource } from './kernels/box-source.js';
import { badArgument } from '../../validate/arguments.js';
import type { ServiceContext } from './context.js';
import { GpuStore } from './store.js';
import {
  type LiveScene,
  liveScenes,
  type SceneReader,
  type WorldBoxes,
} from '../../culler/live-scene.js';

/** Driven instances seldom jump far, so they count as having moved once in this many queries. */
const DRIVEN_QUERIES = 32;

function sourceOf(boxes: WorldBoxes, layers: number): BoxSource {
  const { buffer, stride, count, lows, directory, firstSlot, firstLayers, hasLayers } = boxes;
  const filters = hasLayers || (layers & 1) === 0;
  return {
    buffer,
    offset: 0,
    stride,
    count,
    layout: 'center-extents',
    round: false,
    anchors: lows,
    live: { directory, firstSlot, firstLayers, layers: filters ? layers : undefined },
  };
}

/** A culler's world boxes, read where they are. Only the tree is the set's own. */
export class LiveStore extends GpuStore implements SceneReader {
  readonly #context: ServiceContext;
  readonly #scene: LiveScene;
  readonly #layers: number;
  #sceneVersion = -1;
  #queries = 0;

  constructor(context: ServiceContext, culler: object, layers: number) {
    const scene = liveScenes.get(culler)!;
    const boxes = scene.boxes();
    if (scene.device !== context.device)
      throw badArgument("culler is on another device; create the service on the culler's");
    super(context, boxes.count, false, sourceOf(boxes, layers), { isLive: true });
    this.#context = context;
    this.#scene = scene;
    this.#layers = layers;
    scene.readers.add(this);
  }

  override get count(): number {
    return this.#scene.capacity();
  }

  /** Applies the culler's edits, ahead of a query. */
  sync(): void {
    this.#scene.update();
    const boxes = this.#scene.boxes();
    if (this.#sceneVersion !== boxes.version) this.follow(sourceOf(boxes, this.#layers));
    this.#sceneVersion = boxes.version;

    this.readDriven = boxes.readDriven;
    this.tree.readDriven = boxes.readDriven;
    if (!boxes.readDriven) return;
    this.#queries++;
    if (this.#queries % DRIVEN_QUERIES === 0) this.tree.noteChange(boxes.drivenCount);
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

  override destroy(options?: { isDropped: boolean }): void {
    if (this.#scene.readers.delete(this)) this.#context.scheduler.flush();
    super.destroy(options);
  }
}
