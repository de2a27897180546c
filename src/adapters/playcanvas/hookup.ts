import type { AppBase } from 'playcanvas';
import type { Patches } from '../core/patches.js';
import type { GatheredDraws } from '../gather/gathered-draws.js';
import type { Inside } from './internals.js';
import type { PlayCanvas } from './meshes.js';

/** What the hooks of one application work with. */
export interface Hookup {
  readonly app: AppBase;
  readonly device: Inside<'Device'>;
  readonly renderer: Inside<'Renderer'>;
  readonly draws: GatheredDraws<PlayCanvas>;
  readonly patches: Patches;
}
