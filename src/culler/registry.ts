import type { Shared } from './shared.js';

/** The inside of each culler, for the service. It is apart so that neither bundles the other. */
export const cullers = new WeakMap<object, Shared>();
