// A pipeline's automatic layout holds exactly the variables that WGSL calls "statically accessed",
// and one too many or too few fails validation. That depends on name resolution alone, so it is
// worked out here from tokens and scopes.

import { WgslScanner } from 'wgsl_reflect/wgsl_reflect.module.js';

/** Gives the module-scope names that a function of `code` mentions, directly or through calls. */
export function staticUses(code: string): (functionName: string) => Set<string> {
  const tokens = new WgslScanner(code).scanTokens().map(({ lexeme }) => lexeme);
  const direct = new Map<string, Set<string>>();
  tokens.forEach((token, index) => {
    if (token === 'fn') direct.set(tokens[index + 1], freeNames(tokens, index));
  });
  return (functionName) => {
    const reached = new Set([functionName]);
    // A Set's iterator also visits what is added on the way.
    for (const name of reached) direct.get(name)?.forEach((used) => reached.add(used));
    return reached;
  };
}

interface Scope {
  readonly names: Set<string>;
  /** A function's parameters and a `for` header end with the block that follows them. */
  readonly isHeader: boolean;
}

/** The tokens of the function at `start` that no parameter or local declares. */
function freeNames(tokens: readonly string[], start: number): Set<string> {
  const body = tokens.indexOf('{', start);
  const parameters = tokens.slice(start, body).filter((_, i) => tokens[start + i + 1] === ':');
  const scopes: Scope[] = [{ names: new Set(parameters), isHeader: true }];
  const free = new Set<string>();
  // A local is not in scope until its statement ends: `let boxes = boxes[0];` reads the outer one.
  let declared: string | undefined;

  for (let i = body; i < tokens.length && scopes.length > 0; i++) {
    const token = tokens[i];
    if (token === '{' || token === 'for') {
      scopes.push({ names: new Set(), isHeader: token === 'for' });
    } else if (token === '}') {
      scopes.pop();
      if (scopes.at(-1)?.isHeader) scopes.pop();
    } else if (token === 'let' || token === 'var' || token === 'const') {
      if (tokens[i + 1] === '<') i = tokens.indexOf('>', i);
      declared = tokens[++i];
    } else if (token === ';') {
      if (declared) scopes.at(-1)!.names.add(declared);
      declared = undefined;
    } else if (tokens[i - 1] !== '.' && !scopes.some(({ names }) => names.has(token))) {
      free.add(token);
    }
  }
  return free;
}
