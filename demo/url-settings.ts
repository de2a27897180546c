const THOUSANDS_SEPARATOR = /(?<=\d)[,_ ](?=\d{3}(?!\d))/g;

/** "2,500" becomes "2500". */
export const withoutSeparators = (text: string): string => text.replaceAll(THOUSANDS_SEPARATOR, '');

/** What a page's settings may be. One that is in neither table is a switch. */
export interface Allowed {
  readonly choices?: Partial<Record<string, readonly string[]>>;
  readonly ranges: Partial<Record<string, readonly [number, number]>>;
}

/** The settings in the URL, with a complaint for each value that had to be passed over. */
export function readSettings<Settings extends object>(
  defaults: Settings,
  { choices = {}, ranges }: Allowed,
): { settings: Settings; complaints: string[] } {
  const parameters = new URLSearchParams(location.search);
  const settings = { ...defaults };
  const complaints: string[] = [];
  for (const key of Object.keys(defaults)) {
    const text = parameters.get(key);
    if (text === null) continue;
    const range = ranges[key];
    const allowed = choices[key] ?? ['0', '1'];
    if (range) {
      const value = Math.round(Number(withoutSeparators(text)));
      if (text.trim() !== '' && value >= range[0] && value <= range[1])
        Object.assign(settings, { [key]: value });
      else complaints.push(`Ignored ${key}=${text}: use a number from ${range[0]} to ${range[1]}.`);
    } else if (allowed.includes(text)) {
      Object.assign(settings, { [key]: key in choices ? text : text === '1' });
    } else {
      complaints.push(`Ignored ${key}=${text}: use one of ${allowed.join(', ')}.`);
    }
  }
  return { settings, complaints };
}

/** Puts these in the URL, and takes out those that are undefined. */
export function saveParameters(parameters: Record<string, string | undefined>): void {
  const url = new URL(location.href);
  for (const [key, text] of Object.entries(parameters)) {
    if (text === (url.searchParams.get(key) ?? undefined)) continue;
    if (text === undefined) url.searchParams.delete(key);
    else url.searchParams.set(key, text);
  }
  if (url.href !== location.href) history.replaceState(null, '', url);
}

/** Puts one setting in the URL, so that a link shows the same thing. */
export function saveSetting<Settings>(settings: Settings, key: keyof Settings & string): void {
  const value = settings[key];
  saveParameters({ [key]: String(typeof value === 'boolean' ? Number(value) : value) });
}
