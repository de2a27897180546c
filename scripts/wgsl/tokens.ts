/** A name, a number, or one character of punctuation. */
export interface Token {
  readonly text: string;
  /** Whether a space or a comment came before it. */
  readonly isSpaced: boolean;
}

const NAME = String.raw`[_\p{XID_Start}]\p{XID_Continue}*`;
const HEX = String.raw`0[xX][\da-fA-F.]+(?:[pP][+-]?\d+)?[a-z]?`;
const DECIMAL = String.raw`(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?[a-z]?`;
const LEXEME = new RegExp(String.raw`\s+|//.*|/\*|${NAME}|${HEX}|${DECIMAL}|.`, 'uy');
const WHOLE_NAME = new RegExp(`^${NAME}$`, 'u');
const WORD = /\p{XID_Continue}/u;
/** Pairs of characters that mean something else when they touch. */
const FUSING = /^(?:[-+*/%&|^<>=!]=|--|\+\+|&&|\|\||<<|>>|->|\/[/*]|\*\/)$/;

export const isName = (text: string): boolean => WHOLE_NAME.test(text);

/** Operators stay in single characters, so nothing has to decide whether `>>` closes two templates. */
export function tokenize(code: string): Token[] {
  const tokens: Token[] = [];
  let isSpaced = true;
  for (let at = 0; at < code.length;) {
    LEXEME.lastIndex = at;
    const [text] = LEXEME.exec(code)!;
    const isBlank = /^(?:\s|\/[/*])/.test(text);
    if (!isBlank) tokens.push({ text, isSpaced });
    isSpaced = isBlank;
    at = text === '/*' ? blockCommentEnd(code, at) : at + text.length;
  }
  return tokens;
}

/** WGSL's block comments nest. */
function blockCommentEnd(code: string, start: number): number {
  let depth = 0;
  for (const { 0: mark, index } of code.slice(start).matchAll(/\/\*|\*\//g)) {
    depth += mark === '/*' ? 1 : -1;
    if (depth === 0) return start + index + 2;
  }
  throw new Error('a block comment is not closed');
}

/** The tokens as text, with only the spaces and commas that it needs. */
export function print(tokens: readonly Token[]): string {
  let code = '';
  let previous = '';
  for (const { text, isSpaced } of tokens) {
    const areWords = WORD.test(previous) && WORD.test(text);
    if (isSpaced && (areWords || FUSING.test(previous + text))) code += ' ';
    if (previous === ',' && (text === ')' || text === '}')) code = code.slice(0, -1);
    code += text;
    previous = text;
  }
  return code;
}
