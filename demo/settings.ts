export const CHOICES = {
  scene: ['city', 'field'],
  culling: ['none', 'cpu', 'gpu'],
  color: ['lit', 'class', 'lod', 'phase', 'distance'],
  controls: ['orbit', 'fly'],
} as const;

export const RANGES = {
  count: [1000, 4_000_000],
  fov: [20, 120],
  far: [100, 10_000],
  pointX: [-20_000, 20_000],
  pointY: [0, 1000],
  pointZ: [-20_000, 20_000],
} as const;

/** Everything that the panel sets. Each key is also a URL parameter. */
export type Settings = {
  -readonly [K in keyof typeof CHOICES]: (typeof CHOICES)[K][number];
} & Record<keyof typeof RANGES, number> &
  Record<'occlusion' | 'lod' | 'freeze' | 'inset' | 'traffic', boolean>;

export function defaultSettings(isSoftware: boolean): Settings {
  return {
    scene: 'city',
    count: isSoftware ? 2000 : 500_000,
    culling: 'gpu',
    occlusion: true,
    lod: true,
    color: 'lit',
    fov: 55,
    far: isSoftware ? 900 : 2500,
    freeze: false,
    inset: true,
    controls: 'orbit',
    traffic: true,
    pointX: 0,
    pointY: 0,
    pointZ: 0,
  };
}
