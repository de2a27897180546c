import placeModule from '../../../shaders/adapters/pull/place-from-texture.wgsl';
import type { StoreLayout } from '../core/instance-store.js';

/** A draw that pulls takes only ids from its view, so meshes with any data by instance can share a culler. */
export const PULLED_LAYOUT: StoreLayout = {
  key: 'ids',
  maxInstances: Infinity,
  instanceBytes: 320,
  usesLastRow: false,
  placing: { module: placeModule },
};
