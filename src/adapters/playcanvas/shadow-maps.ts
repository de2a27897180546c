// A directional light draws its map for each camera. A spot light draws one for all, so that lacks casters only while there is one.

import type { Camera } from 'playcanvas';
import { type LookUp, lookUpOf } from '../core/receivers.js';
import type { Hookup } from './hookup.js';
import { type Inside, internals } from './internals.js';

const UPDATE = { none: 0, thisFrame: 1, realtime: 2 };
const OMNI = 1;
/** The types of shadow with a percentage-closer filter. The others also read what is behind a receiver, or very far from it. */
const PCF_TYPES = [0, 4, 5, 7, 8, 9];
/** The widest is 5 texels across. */
const PCF_TEXELS = 3;

type Light = Inside<'Light'>;

const isDrawnAfresh = ({ shadowUpdateMode, shadowUpdateOverrides }: Light): boolean =>
  shadowUpdateMode === UPDATE.realtime &&
  (shadowUpdateOverrides ?? []).every((mode) => mode === UPDATE.realtime);

export class ShadowMaps {
  readonly #hookup: Hookup;
  /** Since the frame began. */
  readonly #trimmed = new Set<Light>();

  constructor(hookup: Hookup) {
    this.#hookup = hookup;
    const handle = hookup.app.on('prerender', () => this.#completeKeptMaps());
    hookup.patches.onUndo(() => {
      handle.off();
      this.#completeKeptMaps();
    });
  }

  /** For a map that is being drawn for this camera, or else for all. Gives nothing if it must have all casters. */
  claim(given: unknown, camera: Camera | null): LookUp | undefined {
    const { app, draws } = this.#hookup;
    if (!draws.loop.options.occlusion || app.xr?.active) return undefined;
    const light = internals.open('Light', given);
    const { cameras } = internals.open('Composition', app.scene.layers);
    const served = cameras.filter(
      (one) => !camera || internals.open('CameraComponent', one).camera === camera,
    );
    if (served.length !== 1 || served[0].calculateProjection || served[0].calculateTransform)
      return undefined;
    if (light.type === OMNI || !PCF_TYPES.includes(light.shadowType) || !isDrawnAfresh(light))
      return undefined;
    this.#trimmed.add(light);
    return lookUpOf(PCF_TEXELS, Math.abs(light.normalOffsetBias));
  }

  /** A map that is to be kept from now on is drawn once more. */
  #completeKeptMaps(): void {
    for (const light of this.#trimmed) {
      if (light.shadowUpdateMode === UPDATE.none) light.shadowUpdateMode = UPDATE.thisFrame;
      const overrides = light.shadowUpdateOverrides ?? [];
      overrides.forEach((mode, at) => (overrides[at] = Math.max(mode, UPDATE.thisFrame)));
    }
    this.#trimmed.clear();
  }
}
