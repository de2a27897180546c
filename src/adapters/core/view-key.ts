import type { MeshOptions } from './options.js';
import type { Shape } from './shapes.js';

/** What a view decides for all that it lists. Meshes that agree on it share a culler and its views. */
export interface ViewKey {
  readonly hysteresis: number;
  readonly minPixels: number;
  readonly sort: boolean;
  /** What chooses LODs, if there are any. */
  readonly measure: 'none' | 'distance' | 'size';
  /** Keeps a wide margin from loosening the tests of other meshes. */
  readonly hasMargin: boolean;
}

function measureOf({ lods }: MeshOptions, shapes: readonly Shape[]): ViewKey['measure'] {
  if (lods?.[0].minPixels !== undefined || shapes.some(([{ indices }]) => indices)) return 'size';
  return lods?.[0].maxDistance !== undefined ? 'distance' : 'none';
}

export function viewKeyOf(options: MeshOptions, shapes: readonly Shape[] = []): ViewKey {
  const { hysteresis = 0, minPixels = 0, sort = false, margin } = options;
  const measure = measureOf(options, shapes);
  return {
    hysteresis: measure === 'none' ? 0 : hysteresis,
    minPixels,
    sort,
    measure,
    hasMargin: Boolean(margin),
  };
}

export const storeKeyOf = (layout: { readonly key: string }, viewKey: ViewKey): string =>
  [layout.key, ...Object.values(viewKey)].join();
