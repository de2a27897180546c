import type { Layout } from './worlds.js';

/** A form of the town, which is timed both in Node and in Chromium. */
export interface Row {
  readonly title: string;
  readonly layout: Layout;
  /** The target, against plain three.js. */
  readonly speedup: number;
}

export const ROWS: readonly Row[] = [
  { title: 'town from inside', layout: {}, speedup: 4 },
  { title: 'town with a shadow map', layout: { hasShadow: true }, speedup: 12 },
  { title: 'town in a static BundleGroup', layout: { isStatic: true }, speedup: 20 },
  { title: 'town with 1% moving', layout: { movingShare: 0.01 }, speedup: 3 },
];
