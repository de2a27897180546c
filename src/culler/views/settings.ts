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
} from '../../packing/validate.js';
import type { ViewFilters, ViewOptions } from '../types.js';

export const FILTER_NAMES = ['layers', 'maxDistance', 'minPixels', 'lodScale', 'margin'];
const OPTION_NAMES = [
  ...FILTER_NAMES,
  'output',
  'cameraRelative',
  'maxVisible',
  'lodFrom',
  'hysteresis',
  'ignoreNearPlane',
  'occlusion',
];
const NO_FILTERS: Required<ViewFilters> = {
  layers: MAX_LAYERS,
  maxDistance: Infinity,
  minPixels: 0,
  lodScale: 1,
  margin: 0,
};

/** A view's options, checked and with their defaults. */
export type ViewSettings = Required<Omit<ViewOptions, 'lodFrom'>>;

function checkAmount(name: string, value: number): void {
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

export function readSettings(options: ViewOptions): ViewSettings {
  checkObject('options', options, OPTION_NAMES);
  const {
    output = 'ids',
    cameraRelative = false,
    maxVisible = Infinity,
    hysteresis = 0,
    ignoreNearPlane = false,
    occlusion = false,
  } = options;
  checkChoice('options.output', output, ['ids', 'matrices']);
  for (const [name, flag] of Object.entries({ cameraRelative, ignoreNearPlane, occlusion }))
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
  return {
    ...readFilters('options', options, NO_FILTERS),
    output,
    cameraRelative,
    maxVisible,
    hysteresis,
    ignoreNearPlane,
    occlusion,
  };
}
