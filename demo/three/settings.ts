export const MODES = {
  stock: {
    label: 'three.js alone',
    difference: 'Every tree is drawn at full detail, for the camera and again for the shadow.',
  },
  culled: {
    label: 'cullScene',
    difference:
      'The same picture, but the camera and the shadow each draw only the trees that they can see.',
  },
  lods: {
    label: 'With LODs',
    difference: 'The same trees as with cullScene, but distant ones have fewer triangles.',
  },
} as const;

export type Mode = keyof typeof MODES;

export const CHOICES = { mode: Object.keys(MODES) as Mode[] };
export const RANGES = { count: [1, 1_000_000] } as const;

/** Each key is also a URL parameter. */
export interface Settings {
  mode: Mode;
  count: number;
}

export function defaultSettings(isSoftware: boolean): Settings {
  return { mode: 'lods', count: isSoftware ? 2000 : 200_000 };
}
