export * from './math/index.js';
export { CullError, type CullErrorCode } from './errors.js';
export type { RequestOptions, SchedulerCounters } from './gpu/scheduler-types.js';
export type { BoxLayout } from './packing/boxes.js';
export { createBoundsService } from './service/index.js';
export type * from './service/types.js';
export { createCuller, createCullerSync } from './culler/index.js';
export type * from './culler/types.js';
