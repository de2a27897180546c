// The shaders under one `shaders` folder are minified together, for the code in the `src` beside it.

import { existsSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { filesUnder, readWgsl, type WgslFile } from './files.js';
import { minify, type Piece } from './minify.js';
import { share, type SharedValue } from './shared-modules.js';

/** Reads the folder on first use. Make another when a file changes. */
export class ShaderTree {
  readonly #folder: string;
  #pieces?: Map<Piece<WgslFile>, SharedValue>;
  #words?: Set<string>;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** The strings that join to a file's minified text. A file with no entry point has none. */
  piecesOf(path: string): SharedValue[] {
    this.#pieces ??= sharePieces(this.#folder);
    return [...this.#pieces]
      .filter(([{ users }]) => users.some((user) => user.path === path))
      .map(([, value]) => value);
  }

  /** Whether a statement has both the name and `structs`, through which a layout is reached. */
  namesStruct(name: string): boolean {
    const sources = posix.join(this.#folder, '../src');
    if (!existsSync(sources)) return true;
    this.#words ??= new Set(
      filesUnder(sources, '.ts')
        .flatMap((path) => readFileSync(path, 'utf8').split(';'))
        .filter((statement) => /\bstructs\b/.test(statement))
        .flatMap((statement) => statement.split(/\W+/)),
    );
    return this.#words.has(name);
  }
}

/** The nearest `shaders` folder above a file, or else its own. */
export function treeFolderOf(path: string): string {
  return /^.*\/shaders(?=\/)/.exec(path)?.[0] ?? posix.dirname(path);
}

/**
 * WGSL compresses best when no JavaScript lies between its pieces, but a bundler never splits a module
 * among chunks. So there is one for each folder, with the pieces that only its shaders use.
 */
function sharePieces(root: string): Map<Piece<WgslFile>, SharedValue> {
  const files = new Map<string, WgslFile>();
  for (const path of filesUnder(root, '.wgsl')) readWgsl(path, files);
  const pieces = minify([...files.values()]);
  const folders = pieces.map(({ users }) => commonFolder(users));
  const values = new Map<Piece<WgslFile>, SharedValue>();
  for (const folder of new Set(folders)) {
    const own = pieces.filter((_, index) => folders[index] === folder);
    const label = posix.join('text', posix.relative(root, folder)).replaceAll('/', '-');
    const texts = own.map(({ text }) => text);
    share(label, texts).forEach((value, index) => values.set(own[index], value));
  }
  return new Map(pieces.map((piece) => [piece, values.get(piece)!]));
}

function commonFolder(files: readonly WgslFile[]): string {
  const [first, ...others] = files.map(({ path }) => posix.dirname(path).split('/'));
  const end = first.findIndex((part, depth) => others.some((other) => other[depth] !== part));
  return (end < 0 ? first : first.slice(0, end)).join('/');
}
