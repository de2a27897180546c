// Turns the declarations and their doc comments into the pages of docs/api.

import type { Declared } from './declarations.js';

const ROOT = 'webgpu-cull';
const MATH = 'webgpu-cull/math';

/** Functions and classes come first, as a reader starts from them. */
const SECTIONS: readonly [title: string, pattern: RegExp][] = [
  ['Functions', /^function /],
  ['Classes', /^class /],
  ['Namespaces', /^namespace$/],
  ['Values', /^(?!(function|class|namespace|interface|type)\b)/],
  ['Types', /^(interface|type) /],
];

const oneLine = (doc: string): string => doc.replaceAll(/\s*\n\s*/g, ' ');

/** A method's overloads share one item. */
function memberItems(members: Declared[]): string {
  const items = members.map(({ name, signature, doc }, at) => {
    const code = signature.replace(/^(readonly|function) /, '').replace(/;$/, '');
    const lead = members[at - 1]?.name === name ? '  <br>' : '- ';
    return `${lead}\`${code}\`${members[at + 1]?.name === name ? '' : `\n  <br>${oneLine(doc)}`}`;
  });
  return items.join('\n');
}

/** `isPublic` tells the bases that have an entry. The members of the others are listed as its own. */
function describe(own: Declared, members: Declared[], isPublic: (name: string) => boolean): string {
  const signature = own.signature
    .replace(/^(interface \w+) extends (\w+).*/, (whole, head: string, base: string) =>
      isPublic(base) ? whole : head,
    )
    .replaceAll('; function ', ';\nfunction ');
  const isBare = /^(namespace|interface \w+|\w+: string)$/.test(signature);
  return [
    `### \`${own.name}\``,
    !isBare && `\`\`\`js\n${signature}\n\`\`\``,
    own.doc,
    memberItems(members),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function pageOf(entry: string, all: readonly Declared[]): string {
  const inMath = new Set(all.filter((one) => one.entry === MATH).map(({ name }) => name));
  const declared = all.filter(
    (one) => one.entry === entry && !(entry === ROOT && inMath.has(one.name)),
  );
  const isPublic = (name: string): boolean => all.some((one) => one.name === name);
  const sections = SECTIONS.flatMap(([title, pattern]) => {
    const entries = declared
      .filter(({ name, signature }) => !name.includes('.') && pattern.test(signature))
      .map((own) =>
        describe(
          own,
          declared.filter(({ name }) => name.startsWith(`${own.name}.`)),
          isPublic,
        ),
      );
    return entries.length > 0 ? [`## ${title}`, ...entries] : [];
  });
  const lead = entry === ROOT ? [`It also exports all of [\`${MATH}\`](math.md).`] : [];
  const notice = '<!-- Generated from the doc comments by `npm run reference`. -->';
  return `${[notice, `# \`${entry}\``, ...lead, ...sections].join('\n\n')}\n`;
}

/** The text of a page for each entry point, by its file name. */
export function referencePages(declared: readonly Declared[]): Record<string, string> {
  const entries = [...new Set(declared.map(({ entry }) => entry))];
  return Object.fromEntries(
    entries.map((entry) => [`${entry.split('/')[1] ?? 'core'}.md`, pageOf(entry, declared)]),
  );
}
