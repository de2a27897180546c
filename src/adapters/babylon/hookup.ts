import type { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import type { Scene } from '@babylonjs/core/scene.js';
import type { Patches } from '../core/patches.js';
import type { GatheredDraws } from '../gather/gathered-draws.js';
import type { EngineInsides } from './internals.js';
import type { Babylon } from './meshes.js';
import type { Passes } from './passes.js';

/** What the hooks of one scene work with. */
export interface Hookup {
  readonly scene: Scene;
  readonly engine: WebGPUEngine;
  /** The same object as `engine`. */
  readonly insides: EngineInsides;
  readonly passes: Passes;
  readonly draws: GatheredDraws<Babylon>;
  readonly patches: Patches;
}
