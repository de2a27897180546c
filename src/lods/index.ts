export { autoLods } from './auto-lods.js';
export type {
  AutoLods,
  AutoLodsOptions,
  ChainLod,
  LodAttribute,
  LodChain,
  LodGeometry,
  LodProgress,
  LodRange,
} from './types.js';
