// The entry point under Node, where it can also be imported beside a three.js that has no `three/webgpu`.

import { CullError } from '../../index.js';
import { startCulling } from '../core/scene-culling.js';
import type * as Adapter from './index.js';
import { internals } from './internals.js';
import { drawnObjectsOf } from './scan.js';
import type { Three } from './types.js';

const LACKED = 'three/webgpu that this adapter can import';

const adapter = await import('./index.js').catch(() => undefined);

const cullNothing: typeof Adapter.cullScene = (renderer, scene, options = {}) =>
  startCulling<Three>(
    {
      renderer,
      scene,
      name: 'renderer',
      lods: { fields: ['geometry', 'material'], check() {} },
      internals,
      hasEnded: () => false,
      checkMesh() {},
      checkOptions() {},
      meshes: () => drawnObjectsOf(scene),
      attach() {
        throw internals.missing(LACKED);
      },
      watch: () => () => {},
    },
    options,
  );

function refusePass(): never {
  throw new CullError('unsupported', `this three.js has no ${LACKED}; update it`);
}

export const cullScene = adapter?.cullScene ?? cullNothing;
export const occlusionPass = adapter?.occlusionPass ?? refusePass;
