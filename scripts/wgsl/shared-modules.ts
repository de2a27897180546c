// Virtual modules for what several shaders share. They are named by their content, so an edit leaves
// none stale: a shader that is not loaded again keeps the old ones, which still fit together.

import { createHash } from 'node:crypto';

const PREFIX = '\0wgsl/';

/** One export of a shared module. */
export interface SharedValue {
  readonly id: string;
  readonly name: string;
}

const modules = new Map<string, string>();

/** Makes a module with an export for each value, so that a bundler can drop those that are unused. */
export function share(label: string, values: readonly unknown[]): SharedValue[] {
  const code = values
    .map((value, index) => `export const ${label}_${index} = ${JSON.stringify(value)};`)
    .join('\n');
  const hash = createHash('sha256').update(code).digest('hex').slice(0, 8);
  const id = `${PREFIX}${label}-${hash}`;
  modules.set(id, code);
  return values.map((_, index) => ({ id, name: `${label}_${index}` }));
}

export const sharedCode = (id: string): string | undefined => modules.get(id);

/** A file's name for it, or nothing for any other module. */
export function sharedName(id: string): string | undefined {
  return id.startsWith(PREFIX) ? id.slice(PREFIX.length) : undefined;
}

/** The code that imports the values, and an expression for an array of them. */
export function importing(values: readonly SharedValue[]): { imports: string[]; array: string } {
  const ids = [...new Set(values.map(({ id }) => id))];
  const namesOf = (some: readonly SharedValue[]): string => some.map(({ name }) => name).join(', ');
  return {
    imports: ids.map((id) => {
      const own = values.filter((value) => value.id === id);
      return `import { ${namesOf(own)} } from ${JSON.stringify(id)};`;
    }),
    array: `[${namesOf(values)}]`,
  };
}
