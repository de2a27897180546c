const DECLARATION = /var<(?:storage|workgroup|private)[^>]*> (\w+): array<.*?(?:, ([^<>]+))?>;/g;

function closingBracket(code: string, from: number): number {
  let at = from;
  for (let depth = 1; depth > 0; at++) depth += Number(code[at] === '[') - Number(code[at] === ']');
  return at - 1;
}

/** For `meteredDevice`: counts each index that is past the end of a module's array. */
export function countingStrays(source: string): string {
  let code = source.replace(/\/\/.*/g, '');
  for (const [, name, fixed] of code.matchAll(DECLARATION)) {
    const length = fixed ? `u32(${fixed})` : `arrayLength(&${name})`;
    const uses = [...code.matchAll(new RegExp(`(?<![\\w.])${name}\\[`, 'g'))];
    for (const { index } of uses.reverse()) {
      const signature = /^fn .*/m.exec(code.slice(code.lastIndexOf('\nfn ', index)))![0];
      if (new RegExp(`\\b${name}:`).test(signature)) continue;
      const from = index + name.length + 1;
      const to = closingBracket(code, from);
      const checked = `checked_index(u32(${code.slice(from, to)}), ${length})`;
      code = code.slice(0, from) + checked + code.slice(to);
    }
  }
  return `${code}
fn checked_index(index: u32, count: u32) -> u32 {
  if index >= count {
    atomicAdd(&meter, 1u);
  }
  return index;
}`;
}
