import { CullError } from '../../errors.js';
import { alignUp, maxBindingBytes } from '../../gpu/buffers.js';
import { MATRIX_BYTES } from '../../validate/matrices.js';
import { ARGS_WORDS, type SceneSizes } from '../scene/layout.js';
import { RANGE_STEP, rangeTotalFor } from './output-ranges.js';
import type { ViewSettings } from './settings.js';

/** How a view's output is laid out: see bins.wgsl and output.wgsl. */
export interface ListLayout {
  /** Each mesh has a range in each LOD. Otherwise all LODs are in one run. */
  readonly hasRanges: boolean;
  readonly hasMeshlets: boolean;
  readonly runCount: number;
  /** The entries of one run. */
  readonly runLength: number;
  /** Of an id, or of a meshlet's pair. */
  readonly entryBytes: number;
  /** Not zero where every mesh, or every batch, has a range of that length. */
  readonly rangeStep: number;
  readonly binCount: number;
  readonly binWords: number;
  /** The size of a record in each further output: the matrices, then what is gathered. */
  readonly strides: readonly number[];
}

const hasRanges = ({ packed, output }: ViewSettings): boolean => !packed && output !== 'meshlets';

export const binWordsOf = (settings: ViewSettings): number =>
  hasRanges(settings) ? ARGS_WORDS : 2;

/** How many ranges of `maxVisible` a run needs, and the most entries that can ever be listed. */
function demandOf(device: GPUDevice, sizes: SceneSizes, settings: ViewSettings): [number, number] {
  if (settings.output === 'meshlets') return [settings.packed ? 1 : sizes.batchCount, Infinity];
  if (settings.packed) return [1, alignUp(Math.max(sizes.capacity, 1), RANGE_STEP)];
  return [sizes.meshCapacity, rangeTotalFor(device, sizes)];
}

/** It holds for any instances, however they are shared among the meshes. */
export function listLayoutOf(
  device: GPUDevice,
  sizes: SceneSizes,
  settings: ViewSettings,
): ListLayout {
  const { output, packed, gather } = settings;
  const [ranges, most] = demandOf(device, sizes, settings);
  const each = alignUp(settings.maxVisible, RANGE_STEP);
  const runLength = Math.min(most, ranges * each);
  const runCount = hasRanges(settings) ? sizes.lodCount : 1;
  const hasMeshlets = output === 'meshlets';
  const entryBytes = hasMeshlets ? 8 : 4;
  const strides = gather.map(({ stride }) => stride);
  if (output === 'matrices') strides.unshift(MATRIX_BYTES);

  const limit = Math.floor(
    Math.min(
      maxBindingBytes(device) / entryBytes / runCount,
      ...strides.map((stride) => device.limits.maxBufferSize / stride),
    ),
  );
  if (runLength > limit) {
    const fitting = Math.floor(limit / ranges / RANGE_STEP) * RANGE_STEP;
    const orBatches =
      hasMeshlets && ranges > 1
        ? `, or use fewer than these ${ranges} batches, numbered from 0`
        : '';
    const remedy =
      fitting > 0
        ? `set maxVisible to ${fitting} or less${orBatches}`
        : `use several cullers of at most ${Math.floor(limit / RANGE_STEP)} meshes, and set maxVisible to ${RANGE_STEP}`;
    throw new CullError(
      'limit-exceeded',
      `the view needs room for ${runLength} ${output}${hasRanges(settings) ? ' in each LOD' : ''}, and this device allows ${limit}; ${remedy}`,
    );
  }
  const meshBins = sizes.meshCapacity * sizes.lodCount;
  return {
    hasRanges: hasRanges(settings),
    hasMeshlets,
    runCount,
    runLength,
    entryBytes,
    rangeStep: !packed && runLength < most ? each : 0,
    binCount: hasMeshlets ? sizes.batchCount : meshBins + Number(packed),
    binWords: binWordsOf(settings),
    strides,
  };
}
