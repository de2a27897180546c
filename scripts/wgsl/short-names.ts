// Chooses short names for many shaders at once, so that text which they share stays the same.

import type { Declaration, Role } from './declarations.js';

export type Renaming = Readonly<Record<Role, ReadonlyMap<string, string>>>;

// By how common they are in minified JavaScript, with which they are compressed.
const LOWER = 'etnriaoslcudfpmhgvbxywkjqz';
const UPPER = LOWER.toUpperCase();
/** Without types, these cannot be told from the members of vectors and of built-in results. */
const BUILT_IN_MEMBER = /^(?:[xyzw]{1,4}|[rgba]{1,4}|fract|whole|exp|old_value|exchanged)$/;

// No keyword or reserved word has either form. They differ, so that a local never hides a global.
const lowerName = (index: number): string => LOWER[index % 26] + (Math.floor(index / 26) || '');
const upperName = (index: number): string =>
  UPPER[index % 26] + (index < 26 ? '' : lowerName(Math.floor(index / 26) - 1));

/** Each shader is the declarations that it ships. The `kept` globals keep their names. */
export function renamingOf(
  shaders: readonly (readonly Declaration[])[],
  kept: ReadonlySet<string>,
): Renaming {
  const all = [...new Set(shaders.flat())];
  const structs = all.filter(({ kind }) => kind === 'struct');
  const globals = shaders.map((shader) => shader.flatMap(({ name }) => name ?? []));
  const locals = all.map((declaration) => namesIn(declaration, 'local'));
  const members = structs.map((struct) => namesIn(struct, 'member'));
  const uses = new Map<string, number>();
  for (const { text } of all.flatMap(({ tokens }) => tokens))
    uses.set(text, (uses.get(text) ?? 0) + 1);
  const isKept = (name: string): boolean => kept.has(name);
  return {
    global: shorten(globals, uses, upperName, isKept),
    local: shorten(locals, uses, lowerName, isKept, () => false),
    member: shorten(members, uses, lowerName, (name) => BUILT_IN_MEMBER.test(name)),
    fixed: new Map(),
  };
}

function namesIn({ tokens }: Declaration, role: Role): string[] {
  return tokens.filter((token) => token.role === role).map(({ text }) => text);
}

/** Names that never meet in a group may get the same short one. The most used choose first. */
function shorten(
  groups: readonly (readonly string[])[],
  uses: ReadonlyMap<string, number>,
  nameAt: (index: number) => string,
  isTaken: (name: string) => boolean,
  isKept = isTaken,
): Map<string, string> {
  const groupsOf = new Map<string, Set<string>[]>();
  for (const group of groups) {
    const given = new Set<string>();
    for (const name of new Set(group)) groupsOf.set(name, [...(groupsOf.get(name) ?? []), given]);
  }

  const shortNames = new Map<string, string>();
  for (const [name, own] of [...groupsOf].sort(([a], [b]) => uses.get(b)! - uses.get(a)!)) {
    if (isKept(name)) continue;
    const isFree = (short: string): boolean =>
      !isTaken(short) && !own.some((given) => given.has(short));
    let index = 0;
    while (!isFree(nameAt(index))) index++;
    for (const given of own) given.add(nameAt(index));
    shortNames.set(name, nameAt(index));
  }
  return shortNames;
}
