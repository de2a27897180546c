import source from '../../../../shaders/queries/classify.wgsl?kernel';
import type { Records } from '../../../gpu/buffer-arguments.js';
import { bindable, BINDING_ALIGNMENT, type BufferSlice, whole } from '../../../gpu/buffers.js';
import type { Recording, Resources } from '../../../gpu/recording.js';
import { shaderOf } from '../../../gpu/shader.js';
import { ANCHOR_BYTES, BOX_BYTES, numbersOf, type ShapeLayout } from '../../../validate/boxes.js';
import { windowLength } from '../../../gpu/windows.js';

/** Boxes on the GPU, as every kernel reads them. */
export interface BoxSource extends Records {
  readonly layout: ShapeLayout;
  /** The shapes are spheres, however they are laid out. */
  readonly round: boolean;
  /** Three floats a box, to which its corners are relative. */
  readonly anchors?: GPUBuffer;
  /** For a culler's boxes, which lie in its slots: how to find an id's, and the layers that count. */
  readonly live?: {
    readonly directory: BufferSlice;
    readonly firstSlot: number;
    readonly firstLayers: number;
    readonly layers?: number;
    readonly bySlot?: boolean;
  };
}

/** A run of boxes that fits one binding and one dispatch. */
export interface BoxWindow {
  readonly first: number;
  readonly count: number;
  readonly resources: Resources<'window' | 'box_words' | 'box_quads' | 'anchors' | 'directory'> &
    typeof PLAIN_BOXES;
}

const { structs } = shaderOf(source);

const FORMS = { 'min-max': 0, 'center-extents': 1, anchored: 2, 'center-radius': 3 };

/** The constants of f32 boxes that were uploaded, whose pipelines are compiled ahead. */
export const PLAIN_BOXES = {
  FORM: FORMS['min-max'],
  ROUND: false,
  PACKED: true,
  LIVE: 0,
  LAYERED: false,
};

function sourceConstants({
  layout,
  round,
  anchors,
  offset,
  stride,
  live,
}: BoxSource): typeof PLAIN_BOXES {
  const packed =
    offset % BINDING_ALIGNMENT === 0 && stride === BOX_BYTES && layout !== 'center-radius';
  return {
    FORM: FORMS[anchors ? 'anchored' : layout],
    ROUND: round,
    PACKED: packed && (!live || !!live.bySlot),
    LIVE: live ? (live.bySlot ? 2 : 1) : 0,
    LAYERED: live?.layers !== undefined,
  };
}

function boxWindow(
  recording: Recording,
  boxes: BoxSource,
  first: number,
  count: number,
): BoxWindow {
  const { buffer, stride, live } = boxes;
  const size = (count - 1) * stride + numbersOf(boxes.layout) * 4;
  const isById = live && !live.bySlot;
  const own = { buffer, offset: boxes.offset + first * stride, size };
  const { binding, firstWord } = bindable(isById ? whole(buffer) : own);
  const window = recording.params(structs.BoxWindow, {
    count,
    first,
    first_word: firstWord,
    stride_words: stride / 4,
    first_slot: live?.firstSlot ?? 0,
    first_layers: live?.firstLayers ?? 0,
    layers: live?.layers ?? 0,
  });
  // A variable that a constant switches off still has to be bound to something.
  const anchors =
    boxes.anchors && (isById ? whole(boxes.anchors) : anchorRange(boxes.anchors, first, count));
  // A binding must hold one element, even if no quad is read from it.
  const quads = size >= 4 * BOX_BYTES ? binding : { ...window, offset: 0, size: 4 * BOX_BYTES };
  const resources = {
    window,
    box_words: binding,
    box_quads: quads,
    anchors: anchors ?? binding,
    directory: live?.directory ?? binding,
  };
  return { first, count, resources: Object.assign(resources, sourceConstants(boxes)) };
}

/** A culler's boxes in the order of their slots, for kernels that can go by that. Others stay as they are. */
export function inStoredOrder(boxes: BoxSource): BoxSource {
  if (!boxes.live) return boxes;
  return {
    ...boxes,
    count: boxes.buffer.size / boxes.stride,
    live: { ...boxes.live, bySlot: true },
  };
}

export function anchorRange(buffer: GPUBuffer, first: number, count: number): BufferSlice {
  return { buffer, offset: first * ANCHOR_BYTES, size: count * ANCHOR_BYTES };
}

/** Splits a set over the limits. `otherStride` is that of the widest array bound beside it. */
export function* boxWindows(
  recording: Recording,
  boxes: BoxSource,
  otherStride = 0,
): Generator<BoxWindow> {
  const length = windowLength(recording.device, Math.max(boxes.stride, otherStride));
  for (let first = 0; first < boxes.count; first += length) {
    yield boxWindow(recording, boxes, first, Math.min(length, boxes.count - first));
  }
}

/** Some boxes of a packed array that starts at `start`. */
export function boxRange(
  start: Omit<BufferSlice, 'size'>,
  first: number,
  count: number,
): BufferSlice {
  return {
    buffer: start.buffer,
    offset: start.offset + first * BOX_BYTES,
    size: count * BOX_BYTES,
  };
}
