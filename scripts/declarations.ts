import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Node } from 'typescript/ast';
import { API, SymbolFlags, type Symbol as Named } from 'typescript/sync';
import manifest from '../package.json' with { type: 'json' };

/** An export of an entry point, or a member of one. */
export interface Declared {
  readonly entry: string;
  /** Such as `vec3.add` or `Culler.cull`. */
  readonly name: string;
  /** As written, without comments or a body. */
  readonly text: string;
  /** The same, with the type arguments of a generic base filled in. */
  readonly signature: string;
  /** Its doc comment, or '' if it has none. */
  readonly doc: string;
}

/** Everything that the built declarations in `directory` let a user name, as the compiler sees it. */
export function readDeclarations(directory: string): Declared[] {
  const api = new API({ cwd: directory });
  try {
    const entries = Object.entries(manifest.exports).map(([subpath, { types }]) => ({
      entry: manifest.name + subpath.slice(1),
      file: resolve(directory, types),
    }));
    const program = api.createProgram(
      entries.map(({ file }) => file),
      { types: [] },
    );
    const dist = realpathSync(resolve(directory, 'dist')).replaceAll('\\', '/').toLowerCase();
    const { checker } = program.getProject();
    const ownNodes = (symbol: Named): Node[] =>
      symbol.declarations
        .filter(({ path }) => path.toLowerCase().startsWith(dist))
        .map((handle) => handle.resolve()!);

    const exportsOf = (file: string): readonly Named[] =>
      checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)!)!);
    const exportedNames = new Set(
      entries.flatMap(({ file }) => exportsOf(file)).map(({ name }) => name),
    );

    /** Its own, and those of bases that have no entry of their own. */
    function membersOf(symbol: Named): Named[] {
      const own = [...symbol.getMembers().values()];
      if (!(symbol.flags & SymbolFlags.Interface)) return own;
      const inherited = checker
        .getPropertiesOfType(checker.getDeclaredTypeOfSymbol(symbol))
        .filter((one) => {
          const base = ownNodes(one)[0]?.parent as { name?: { text: string } } | undefined;
          return base?.name && !exportedNames.has(base.name.text);
        });
      return [...own, ...inherited];
    }

    function filledIn(text: string, member: Named): string {
      const owner = ownNodes(member)[0].parent as { typeParameters?: readonly unknown[] };
      if (!owner.typeParameters) return text;
      const type = checker.typeToString(checker.getTypeOfSymbol(member)!);
      return member.flags & SymbolFlags.Method
        ? `${member.name}${type.replace(') =>', '):')};`
        : text.replace(/: .*/, `: ${type.replace(' | undefined', '')};`);
    }

    function visit(entry: string, prefix: string, exported: Named): Declared[] {
      const isAlias = exported.flags & SymbolFlags.Alias;
      const symbol = isAlias ? checker.getAliasedSymbol(exported) : exported;
      const name = prefix + exported.name;
      if (symbol.flags & SymbolFlags.ValueModule) {
        // The compiler gives no comment for `export * as`.
        const [, comment = ''] =
          /\/\*\*(.*?)\*\//s.exec(ownNodes(exported)[0].parent.getFullText()) ?? [];
        const doc = comment.replaceAll(/^\s*\* ?/gm, '').trim();
        return [
          { entry, name, text: 'namespace', signature: 'namespace', doc },
          ...checker.getExportsOfModule(symbol).flatMap((one) => visit(entry, `${name}.`, one)),
        ];
      }
      const nodes = ownNodes(symbol);
      if (nodes.length === 0 || exported.name.includes('#')) return [];
      const hasMembers = symbol.flags & (SymbolFlags.Class | SymbolFlags.Interface);
      const members = hasMembers ? membersOf(symbol) : [];
      const statics = hasMembers ? [...symbol.getExports().values()] : [];
      const textOf = (some: Node[]): string =>
        some
          .map((node) => node.getText().replace(/\/\*\*.*?\*\//gs, ''))
          .map((code) => (hasMembers ? code.split('{')[0] : code))
          .join(' ')
          .replace(/export (declare )?/g, '')
          .replace(/import\(.*?\)\./g, '')
          .replace(/\s+/g, ' ')
          .trim();
      // A method's overloads have a line each, so that a new one changes no line.
      const texts =
        symbol.flags & SymbolFlags.Method ? nodes.map((node) => textOf([node])) : [textOf(nodes)];
      const doc = checker.getDocumentationCommentOfSymbol(symbol);
      return [
        ...texts.map((text) => ({ entry, name, text, signature: filledIn(text, symbol), doc })),
        ...[...statics, ...members].flatMap((one) => visit(entry, `${name}.`, one)),
      ];
    }

    return entries.flatMap(({ entry, file }) =>
      exportsOf(file)
        .flatMap((symbol) => visit(entry, '', symbol))
        .sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name)),
    );
  } finally {
    api.close();
  }
}
