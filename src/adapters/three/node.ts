// The entry point under Node, where it can also be imported beside a three.js that has no `three/webgpu`.

import { CullError } from '../../index.js';
import { startCulling } from '../core/scene-culling.js';
import type * as Adapter from './index.js';
import { internals } from './internals.js';
import { drawnObjectsOf } from './scan.js';
import type { SceneQueries } from './query-types.js';
import type { Three } from './types.js';

const LACKED = 'three/webgpu that this adapter can import';

const adapter = await import('./index.js').catch(() => undefined);

const cullNothing: typeof Adapter.cullScene = (renderer, scene, options = {}) =>
  startCulling<Three, SceneQueries>(
    {
      renderer,
      scene,
      name: 'renderer',
      lods: { fields: ['geometry', 'material'], check() {} },
      internals,
      hasEnded: () => false,
      checkMesh() {},
      checkCamera() {},
      checkOptions() {},
      meshes: () => drawnObjectsOf(scene),
      attach() {
        throw internals.missing(LACKED);
      },
      moreMembers: () => ({ raycast: async () => refuse(), select: async () => refuse() }),
      watch: () => () => {},
    },
    options,
  );

function refuse(): never {
  throw new CullError('unsupported', `this three.js has no ${LACKED}; update it`);
}

export const cullScene = adapter?.cullScene ?? cullNothing;
export const occlusionPass = adapter?.occlusionPass ?? refuse;
