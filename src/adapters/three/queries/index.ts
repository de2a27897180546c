// It is loaded by the first query, so that other programs never download it or the bounds service.

export { raycast } from './raycast.js';
export { select } from './select.js';
