// Minifies shaders together. Each becomes a list of pieces, and a piece is all the declarations that
// the same shaders reach. So a bundle holds each declaration once, and none that it cannot reach.

import type { WgslModule } from '../../src/gpu/wgsl-module.js';
import { type Declaration, declarationsOf, DIRECTIVES, reachedFrom } from './declarations.js';
import { type Renaming, renamingOf } from './short-names.js';
import { print } from './tokens.js';

export interface Piece<File> {
  readonly text: string;
  readonly users: readonly File[];
}

/** A file with an entry point, its own or an included one. */
interface Shader<File = WgslModule> {
  readonly file: File;
  readonly includes: ReadonlySet<WgslModule>;
  readonly reached: readonly Declaration[];
}

interface Group<File> {
  readonly users: readonly Shader<File>[];
  readonly declarations: Declaration[];
}

/** A shader's text is the pieces that it uses, joined in this order. Pass the includes too. */
export function minify<File extends WgslModule>(files: readonly File[]): Piece<File>[] {
  const shaders = withLiteralsInlined(shadersAmong(files));
  const shipped = shaders.map(({ reached }) => reached);
  const renaming = renamingOf(shipped, keptNames(shaders));
  return Array.from(groupByUsers(shaders), ({ users, declarations }) => ({
    text: declarations.map((declaration) => renamed(declaration, renaming)).join(''),
    users: users.map(({ file }) => file),
  }));
}

function shadersAmong<File extends WgslModule>(files: readonly File[]): Shader<File>[] {
  const parsed = new Map<WgslModule, Declaration[]>(files.map((file) => [file, parse(file)]));
  return files.flatMap((file) => {
    const includes = includesOf(file);
    const all = [...includes, file].flatMap((one) => parsed.get(one)!);
    if (!all.some(({ isEntryPoint }) => isEntryPoint)) return [];
    const roots = all.filter(({ isEntryPoint, name }) => isEntryPoint || name === undefined);
    const reached = reachedFrom(roots, all);
    return { file, includes, reached: all.filter((declaration) => reached.has(declaration)) };
  });
}

/** A constant that is only a number, under a name that nothing else has, becomes that number. */
function withLiteralsInlined<File>(shaders: readonly Shader<File>[]): Shader<File>[] {
  const all = [...new Set(shaders.flatMap(({ reached }) => reached))];
  const literals = new Map<string | undefined, string>();
  for (const { kind, name, tokens } of all) {
    const isLiteral = kind === 'const' && tokens.length === 5 && /^\d/.test(tokens[3].text);
    const isAlone = isLiteral && all.filter((other) => other.name === name).length === 1;
    if (isAlone) literals.set(name, tokens[3].text);
  }
  const inlined = new Map(
    all.map((declaration) => {
      const tokens = declaration.tokens.map((token) =>
        token.role === 'global'
          ? { ...token, text: literals.get(token.text) ?? token.text }
          : token,
      );
      return [declaration, { ...declaration, tokens }];
    }),
  );
  return shaders.map((shader) => ({
    ...shader,
    reached: shader.reached.flatMap((one) => (literals.has(one.name) ? [] : inlined.get(one)!)),
  }));
}

function parse({ name, source }: WgslModule): Declaration[] {
  try {
    return declarationsOf(source);
  } catch (cause) {
    throw new Error(`Cannot minify ${name}.wgsl: ${(cause as Error).message}`, { cause });
  }
}

function includesOf({ imports }: WgslModule): Set<WgslModule> {
  return new Set(imports.flatMap((file) => [...includesOf(file), file]));
}

/** What JavaScript names, and the built-ins, which another shader may have hidden. */
function keptNames(shaders: readonly Shader[]): Set<string> {
  const kept = new Set<string>();
  for (const { file, reached } of shaders) {
    for (const { kind, name, isEntryPoint } of reached) {
      if (isEntryPoint || kind === 'override') kept.add(name!);
    }
    // An included file may leave names for its includers to declare.
    if (shaders.some(({ includes }) => includes.has(file))) continue;
    const declared = new Set(reached.map(({ name }) => name));
    for (const { globals } of reached) {
      for (const name of globals) if (!declared.has(name)) kept.add(name);
    }
  }
  return kept;
}

function groupByUsers<File>(shaders: readonly Shader<File>[]): Iterable<Group<File>> {
  const usersOf = new Map<Declaration, Shader<File>[]>();
  for (const shader of shaders) {
    for (const one of shader.reached) usersOf.set(one, [...(usersOf.get(one) ?? []), shader]);
  }

  // Only directives have a place that they must keep, at the start.
  const isDirective = ({ kind }: Declaration): number => Number(DIRECTIVES.includes(kind));
  const ordered = [...usersOf].sort(([a], [b]) => isDirective(b) - isDirective(a));
  const groups = new Map<string, Group<File>>();
  for (const [declaration, users] of ordered) {
    const key = [isDirective(declaration), ...users.map((user) => shaders.indexOf(user))].join();
    if (!groups.has(key)) groups.set(key, { users, declarations: [] });
    groups.get(key)!.declarations.push(declaration);
  }
  return groups.values();
}

function renamed({ tokens }: Declaration, renaming: Renaming): string {
  return print(
    tokens.map(({ text, isSpaced, role }) => ({
      text: renaming[role].get(text) ?? text,
      isSpaced,
    })),
  );
}
