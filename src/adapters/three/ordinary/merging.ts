// All that only merged meshes need. Merging starts between frames anyway, so this is loaded then, and a bundler makes
// it a chunk that the first frame does not wait for. Outside it, import these only as types.

export { DrawOrder } from './draw-order.js';
export { FrozenBundle } from './frozen-bundle.js';
export { Listing } from './listing.js';
export { MatrixUpdate } from './matrix-update.js';
export { MergedRender } from './merged-render.js';
export { buildForOwners } from './owner-nodes.js';
export { readMergedStats } from './stats.js';
export { Upkeep } from './upkeep.js';
