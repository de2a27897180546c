// Finds where a shader's text changes its variables. `names` is a list of alternatives for a pattern.

/** Each statement that assigns to one of them or to a part of one, from its name on and with no spaces. */
export function writesTo(names: string, code: string): string[] {
  const part = String.raw`\s*(?:\.\s*\w+|\[[^;]*?\])`;
  const operator = String.raw`[\s)]*(?:[-+*/%]?=(?!=)|\+\+|--)`;
  const write = new RegExp(String.raw`(?<![\w.])(?:${names})\b(?:${part})*${operator}[^;]*`, 'g');
  return code.match(write)?.map((statement) => statement.replace(/\s/g, '')) ?? [];
}

/** Whether it takes the address of one, through which anything may write. */
export const pointsTo = (names: string, code: string): boolean =>
  new RegExp(String.raw`(?<!&)&[\s(]*(?:${names})\b`).test(code);
