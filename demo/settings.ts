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
    pointZ: 0,
  };
}

/** The settings in the URL, with a complaint for each value that had to be passed over. */
export function readSettings(
  defaults: Settings,
  maxCount: number,
): { settings: Settings; complaints: string[] } {
  const parameters = new URLSearchParams(location.search);
  const choices: Partial<Record<string, readonly string[]>> = CHOICES;
  const ranges: Partial<Record<string, readonly [number, number]>> = {
    ...RANGES,
    count: [RANGES.count[0], maxCount],
  };
  const settings = { ...defaults };
  const complaints: string[] = [];
  for (const key of Object.keys(defaults)) {
    const text = parameters.get(key);
    if (text === null) continue;
    const range = ranges[key];
    const allowed = choices[key] ?? ['0', '1'];
    if (range) {
      const value = Math.round(Number(text));
      if (text !== '' && value >= range[0] && value <= range[1])
        Object.assign(settings, { [key]: value });
      else complaints.push(`Ignored ${key}=${text}: use a number from ${range[0]} to ${range[1]}.`);
    } else if (allowed.includes(text)) {
      Object.assign(settings, { [key]: key in CHOICES ? text : text === '1' });
    } else {
      complaints.push(`Ignored ${key}=${text}: use one of ${allowed.join(', ')}.`);
    }
  }
  return { settings, complaints };
}

/** Puts one setting in the URL, so that a link shows the same thing. */
export function saveSetting(settings: Settings, key: keyof Settings): void {
  const url = new URL(location.href);
  const value = settings[key];
  url.searchParams.set(key, String(typeof value === 'boolean' ? Number(value) : value));
  history.replaceState(null, '', url);
}
