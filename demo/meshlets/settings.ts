export const RANGES = { rings: [1, 100] } as const;

/** Everything that the panel sets. Each key is also a URL parameter. */
export type Settings = { rings: number } & Record<
  'cone' | 'occlusion' | 'sort' | 'freeze' | 'dropped',
  boolean
>;

export function defaultSettings(isSoftware: boolean): Settings {
  return {
    rings: isSoftware ? 3 : 50,
    cone: true,
    occlusion: true,
    sort: true,
    freeze: false,
    dropped: true,
  };
}
