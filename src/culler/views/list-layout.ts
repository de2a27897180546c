import { CullError } from '../../errors.js';
import { alignUp, maxRangeBytes } from '../../gpu/buffers.js';
import { MATRIX_BYTES } from '../../validate/matrices.js';
import { ARGS_WORDS, type Sizes } from '../scene/layout.js';
import { ROOM_STEP, roomTotalFor } from './rooms.js';
import type { ViewSettings } from './settings.js';

/** How a view's output is laid out: see bins.wgsl and output.wgsl. */
export interface ListLayout {
  /** Each mesh has a room in each LOD. Otherwise all LODs are in one run. */
  readonly hasRooms: boolean;
  readonly hasMeshlets: boolean;
  readonly runCount: number;
  /** The entries of one run. */
  readonly runLength: number;
  /** Of an id, or of a meshlet's pair. */
  readonly entryBytes: number;
  /** Not zero where every mesh, or every batch, has a room of that length. */
  readonly roomStep: number;
  readonly binCount: number;
  readonly binWords: number;
  /** The size of a record in each further output: the matrices, then what is gathered. */
  readonly strides: readonly number[];
}

const hasRooms = ({ packed, output }: ViewSettings): boolean => !packed && output !== 'meshlets';

/** How many rooms of `maxVisible` a run needs, and the most entries that can ever be listed. */
function demandOf(device: GPUDevice, sizes: Sizes, settings: ViewSettings): [number, number] {
  if (settings.output === 'meshlets') return [settings.packed ? 1 : sizes.batchCount, Infinity];
  if (settings.packed) return [1, alignUp(Math.max(sizes.capacity, 1), ROOM_STEP)];
  return [sizes.meshRoom, roomTotalFor(device, sizes)];
}

/** It holds for any instances, however they are shared among the meshes. */
export function listLayoutOf(device: GPUDevice, sizes: Sizes, settings: ViewSettings): ListLayout {
  const { output, packed, gather } = settings;
  const [rooms, most] = demandOf(device, sizes, settings);
  const room = alignUp(settings.maxVisible, ROOM_STEP);
  const runLength = Math.min(most, rooms * room);
  const runCount = hasRooms(settings) ? sizes.lodCount : 1;
  const hasMeshlets = output === 'meshlets';
  const entryBytes = hasMeshlets ? 8 : 4;
  const strides = gather.map(({ stride }) => stride);
  if (output === 'matrices') strides.unshift(MATRIX_BYTES);

  const limit = Math.floor(
    Math.min(
      maxRangeBytes(device) / entryBytes / runCount,
      ...strides.map((stride) => device.limits.maxBufferSize / stride),
    ),
  );
  if (runLength > limit) {
    const fitting = Math.floor(limit / rooms / ROOM_STEP) * ROOM_STEP;
    const orBatches =
      hasMeshlets && rooms > 1 ? `, or use fewer than these ${rooms} batches, numbered from 0` : '';
    const remedy =
      fitting > 0
        ? `set maxVisible to ${fitting} or less${orBatches}`
        : `use several cullers of at most ${Math.floor(limit / ROOM_STEP)} meshes, and set maxVisible to ${ROOM_STEP}`;
    throw new CullError(
      'limit-exceeded',
      `the view needs room for ${runLength} ${output}${hasRooms(settings) ? ' in each LOD' : ''}, and this device allows ${limit}; ${remedy}`,
    );
  }
  const meshBins = sizes.meshRoom * sizes.lodCount;
  return {
    hasRooms: hasRooms(settings),
    hasMeshlets,
    runCount,
    runLength,
    entryBytes,
    roomStep: !packed && runLength < most ? room : 0,
    binCount: hasMeshlets ? sizes.batchCount : meshBins + Number(packed),
    binWords: hasRooms(settings) ? ARGS_WORDS : 2,
    strides,
  };
}
