export const CHOICES = { controls: ['orbit', 'walk'] } as const;
export const RANGES = { tiles: [1, 32], blocks: [1, 12] } as const;

/** Each key is also a URL parameter. */
export interface Settings {
  /** Along each side of the town. */
  blocks: number;
  /** Copies of the model along each side of a square. */
  tiles: number;
  controls: (typeof CHOICES.controls)[number];
  culling: boolean;
  occlusion: boolean;
  lods: boolean;
  shadows: boolean;
}

export function defaultSettings(isSoftware: boolean): Settings {
  return {
    blocks: isSoftware ? 2 : 7,
    tiles: 1,
    controls: 'orbit',
    culling: true,
    occlusion: true,
    lods: false,
    shadows: !isSoftware,
  };
}
