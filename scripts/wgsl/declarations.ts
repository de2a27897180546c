// Splits WGSL into its module-scope declarations, and says what each name in them refers to.
// That depends on scopes alone, so no types are worked out.

import { isName, type Token, tokenize } from './tokens.js';

/** `global` is any name that its function does not declare, so keywords and built-ins too. */
export type Role = 'global' | 'local' | 'member' | 'fixed';

export interface ResolvedToken extends Token {
  readonly role: Role;
}

export interface Declaration {
  /** Its keyword, such as `fn`. */
  readonly kind: string;
  /** Directives and assertions have none. */
  readonly name: string | undefined;
  readonly isEntryPoint: boolean;
  readonly tokens: readonly ResolvedToken[];
  /** Its tokens that are `global`. */
  readonly globals: ReadonlySet<string>;
}

interface Scope {
  readonly names: Set<string>;
  /** A function's parameters and a `for` header end with the block that follows them. */
  readonly isHeader: boolean;
}

export const DIRECTIVES = ['enable', 'requires', 'diagnostic'];
const NAMED = ['fn', 'struct', 'var', 'const', 'override', 'alias'];
const KINDS = [...NAMED, ...DIRECTIVES, 'const_assert'];
const STAGES = ['compute', 'vertex', 'fragment'];
/** Their arguments are words of their own, whatever is in scope. */
const LITERAL_ATTRIBUTES = ['builtin', 'interpolate', 'diagnostic'];

export function declarationsOf(code: string): Declaration[] {
  const declarations: Declaration[] = [];
  let pending: Token[] = [];
  let depth = 0;
  for (const token of tokenize(code)) {
    pending.push(token);
    if (token.text === '{') depth++;
    if (token.text === '}') depth--;
    if (depth > 0 || (token.text !== '}' && token.text !== ';')) continue;
    // A semicolon may stand alone.
    if (pending.length > 1) declarations.push(declarationOf(pending));
    pending = [];
  }
  if (pending.length > 0) throw new Error('the last declaration does not end');
  return declarations;
}

/** The declarations that `roots` mention, directly or through others, and the roots themselves. */
export function reachedFrom(
  roots: readonly Declaration[],
  among: readonly Declaration[],
): Set<Declaration> {
  const byName = new Map(among.map((declaration) => [declaration.name, declaration]));
  const reached = new Set(roots);
  // A Set's iterator also visits what is added on the way.
  for (const { globals } of reached) {
    for (const name of globals) if (byName.has(name)) reached.add(byName.get(name)!);
  }
  return reached;
}

function declarationOf(tokens: readonly Token[]): Declaration {
  const texts = tokens.map(({ text }) => text);
  const keyword = texts.findIndex((text, at) => KINDS.includes(text) && texts[at - 1] !== '@');
  if (keyword < 0) throw new Error(`${texts[0]} starts no declaration`);
  const kind = texts[keyword];
  const roles = rolesOf(texts, kind);
  return {
    kind,
    name: NAMED.includes(kind) ? texts[nameAfter(texts, keyword)] : undefined,
    isEntryPoint: texts.some((text, at) => texts[at - 1] === '@' && STAGES.includes(text)),
    tokens: tokens.map(({ text, isSpaced }, at) => ({ text, isSpaced, role: roles[at] })),
    globals: new Set(texts.filter((_, at) => roles[at] === 'global')),
  };
}

/** Skips the address space of a `var`. */
function nameAfter(texts: readonly string[], keyword: number): number {
  return (texts[keyword + 1] === '<' ? texts.indexOf('>', keyword) : keyword) + 1;
}

function rolesOf(texts: readonly string[], kind: string): Role[] {
  let fixedUntil = DIRECTIVES.includes(kind) ? texts.length : 0;
  const roles = texts.map((text, at): Role => {
    const isAttribute = texts[at - 1] === '@';
    if (isAttribute && LITERAL_ATTRIBUTES.includes(text)) fixedUntil = texts.indexOf(')', at);
    if (isAttribute || at < fixedUntil || !isName(text)) return 'fixed';
    const isMember = texts[at - 1] === '.' || (kind === 'struct' && texts[at + 1] === ':');
    return isMember ? 'member' : 'global';
  });
  if (kind === 'fn') markLocals(texts, roles);
  return roles;
}

function markLocals(texts: readonly string[], roles: Role[]): void {
  const body = texts.indexOf('{');
  const scopes: Scope[] = [{ names: new Set(), isHeader: true }];
  for (let at = 0; at < body; at++) {
    if (texts[at + 1] !== ':') continue;
    scopes[0].names.add(texts[at]);
    roles[at] = 'local';
  }

  // A local is not in scope until its statement ends: `let boxes = boxes[0];` reads the outer one.
  let declared: string | undefined;
  for (let at = body; at < texts.length; at++) {
    const text = texts[at];
    if (text === '{' || text === 'for') {
      scopes.push({ names: new Set(), isHeader: text === 'for' });
    } else if (text === '}') {
      scopes.pop();
      if (scopes.at(-1)?.isHeader) scopes.pop();
    } else if (text === 'let' || text === 'var' || text === 'const') {
      at = nameAfter(texts, at);
      declared = texts[at];
      roles[at] = 'local';
    } else if (text === ';') {
      if (declared) scopes.at(-1)!.names.add(declared);
      declared = undefined;
    } else if (roles[at] === 'global' && scopes.some(({ names }) => names.has(text))) {
      roles[at] = 'local';
    }
  }
}
