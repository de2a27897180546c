import { CullError } from '../../errors.js';
import { readRecords, type Records } from '../../gpu/buffer-arguments.js';
import {
  badArgument,
  checkChoice,
  checkInteger,
  checkObject,
  checkThreshold,
  describe,
  isCoordinate,
  MAX_LAYERS,
  MIN_LAYERS,
} from '../../validate/arguments.js';
import type { ViewFilters, ViewOptions } from '../types.js';

export const FILTER_NAMES = ['layers', 'maxDistance', 'minPixels', 'lodScale', 'margin'];
export const OPTION_NAMES = [
  ...FILTER_NAMES,
  'output',
  'cameraRelative',
  'maxVisible',
  'lodFrom',
  'hysteresis',
  'ignoreNearPlane',
  'occlusion',
  'sort',
  'gather',
  'packed',
  'coneCulling',
];
/** No vertex buffer may have longer records. */
const MAX_GATHER_STRIDE = 2048;
const NO_FILTERS: Required<ViewFilters> = {
  layers: MAX_LAYERS,
  maxDistance: Infinity,
  minPixels: 0,
  lodScale: 1,
  margin: 0,
};

/** A view's options, checked and with their defaults. */
export interface ViewSettings extends Required<Omit<ViewOptions, 'lodFrom' | 'sort' | 'gather'>> {
  readonly sort: ViewOptions['sort'];
  /** Each with as many records as its buffer holds. */
  readonly gather: readonly Records[];
}

export function checkAmount(name: string, value: number): void {
  if (!(isCoordinate(value) && value >= 0))
    throw badArgument(`${name} is ${describe(value)}; use a finite number of 0 or more`);
}

export function readFilters(
  name: string,
  given: ViewFilters,
  defaults: Required<ViewFilters>,
): Required<ViewFilters> {
  const {
    layers = defaults.layers,
    maxDistance = defaults.maxDistance,
    minPixels = defaults.minPixels,
  } = given;
  checkInteger(`${name}.layers`, layers, MIN_LAYERS, MAX_LAYERS);
  checkThreshold(`${name}.maxDistance`, maxDistance);
  checkThreshold(`${name}.minPixels`, minPixels);
  const { lodScale = defaults.lodScale, margin = defaults.margin } = given;
  checkAmount(`${name}.lodScale`, lodScale);
  checkAmount(`${name}.margin`, margin);
  return { layers, maxDistance, minPixels, lodScale, margin };
}

type Gather = NonNullable<ViewOptions['gather']>;

function readGather(gather: Gather): Records[] {
  if (!Array.isArray(gather))
    throw badArgument(`options.gather is ${describe(gather)}; pass an array of { buffer, stride }`);
  return Array.from(gather, (given: Gather[number], index) => {
    const name = `options.gather[${index}]`;
    checkObject(name, given, ['buffer', 'stride', 'offset']);
    checkInteger(`${name}.stride`, given.stride, 4, MAX_GATHER_STRIDE);
    const records = readRecords(name, given, { size: given.stride, alignment: 4, count: 1 });
    const { buffer, offset, stride } = records;
    return { ...records, count: Math.floor((buffer.size - offset) / stride) };
  });
}

function checkCombination(device: GPUDevice, options: ViewOptions): void {
  if (options.packed && !device.features.has('indirect-first-instance')) {
    throw new CullError(
      'unsupported',
      "options.packed needs the 'indirect-first-instance' feature; add it to the device's requiredFeatures",
    );
  }
  if (options.output !== 'meshlets') {
    if (options.coneCulling)
      throw badArgument("options.coneCulling is a test of meshlets; add output: 'meshlets'");
    return;
  }
  if (!Number.isFinite(options.maxVisible))
    throw badArgument("output: 'meshlets' needs options.maxVisible: how many a draw has room for");
  if (options.sort) throw badArgument('options.sort orders instances, not meshlets; leave it out');
  if (options.gather?.length)
    throw badArgument('options.gather does not apply to meshlets; read your data by their ids');
}

export function readSettings(device: GPUDevice, options: ViewOptions): ViewSettings {
  checkObject('options', options, OPTION_NAMES);
  const {
    output = 'ids',
    cameraRelative = false,
    maxVisible = Infinity,
    hysteresis = 0,
    ignoreNearPlane = false,
    occlusion = false,
    packed = false,
    coneCulling = false,
    sort,
    gather = [],
  } = options;
  checkChoice('options.output', output, ['ids', 'matrices', 'meshlets']);
  if (sort !== undefined)
    checkChoice('options.sort', sort, ['back-to-front', 'front-to-back', 'id']);
  const flags = { cameraRelative, ignoreNearPlane, occlusion, packed, coneCulling };
  for (const [name, flag] of Object.entries(flags))
    checkChoice(`options.${name}`, flag, [true, false]);
  if (maxVisible !== Infinity) checkInteger('options.maxVisible', maxVisible, 1, Infinity);
  if (typeof hysteresis !== 'number' || !(hysteresis >= 0 && hysteresis < 1)) {
    throw badArgument(
      `options.hysteresis is ${describe(hysteresis)}; use a fraction from 0 to under 1, such as 0.1`,
    );
  }
  if (hysteresis > 0 && options.lodFrom)
    throw badArgument('options.hysteresis has no effect with lodFrom; set it on that view');
  if (cameraRelative && output !== 'matrices')
    throw badArgument("options.cameraRelative changes matrices; add output: 'matrices'");
  checkCombination(device, options);
  return {
    ...readFilters('options', options, NO_FILTERS),
    ...flags,
    output,
    maxVisible,
    hysteresis,
    sort,
    gather: readGather(gather),
  };
}
