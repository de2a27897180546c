// What the snippet gets for 'webgpu-cull/three'. It keeps its culling to itself, and the test must see it.
import * as adapter from '../../../../src/adapters/three/index.js';

export const cullings = [];

export function cullScene(...args) {
  cullings.push(adapter.cullScene(...args));
  return cullings.at(-1);
}
