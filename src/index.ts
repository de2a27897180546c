export * from './math/index.js';
export { CullError, type CullErrorCode } from './errors.js';
export type { RequestOptions, SchedulerCounters } from './gpu/readback/types.js';
export type { BoxLayout } from './validate/boxes.js';
export { createBoundsService } from './queries/index.js';
export type * from './queries/types.js';
export { createCuller, createCullerSync } from './culler/index.js';
export type * from './culler/types.js';
