/** The colours that the shaders and the legend share. */
export const PALETTE = {
  inside: '#4fd68f',
  intersecting: '#ffc23d',
  outside: '#66708a',
  hidden: '#b0609f',
  lod0: '#ff7a5c',
  lod1: '#ffd95a',
  lod2: '#4fb8f0',
  early: '#62aef5',
  late: '#ff5240',
  // No blend of these, nor of them and the fog, is near `hidden`.
  near: '#fff6a8',
  middle: '#7fd42a',
  far: '#00897b',
} as const;

/** The distance from the point at which the colour reaches `far`. */
export const DISTANCE_RANGE = 400;
