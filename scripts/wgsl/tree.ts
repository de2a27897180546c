// The shaders under one `shaders` folder are minified together, for the code in the `src` beside it.

import { existsSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { filesUnder, readWgslFolder, type WgslFile } from './files.js';
import { minify, type Piece } from './minify.js';
import type { StructUse } from './pack.js';
import { share, type SharedValue } from './shared-modules.js';

interface SharedPiece extends SharedValue {
  readonly users: readonly WgslFile[];
}

/** Reads the folder on first use. Make another when a file changes. */
export class ShaderTree {
  readonly #folder: string;
  #pieces?: SharedPiece[];
  #words?: Set<string>;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** The pieces that join to a file's minified text. A file with no entry point has none. */
  piecesOf(path: string): SharedValue[] {
    this.#pieces ??= sharePieces(this.#folder);
    return this.#pieces.filter(({ users }) => users.some((user) => user.path === path));
  }

  /** A layout is reached in a statement that has both its name and `structs`. */
  useOf(name: string): StructUse {
    const sources = posix.join(this.#folder, '../src');
    if (!existsSync(sources)) return 'whole';
    this.#words ??= new Set(
      filesUnder(sources, '.ts')
        .flatMap((path) => readFileSync(path, 'utf8').split(';'))
        .filter((statement) => /\bstructs\b/.test(statement))
        .flatMap((statement) => statement.match(/\w+(\.size\b)?/g) ?? []),
    );
    if (this.#words.has(name)) return 'whole';
    return this.#words.has(`${name}.size`) ? 'size' : 'none';
  }
}

/** The nearest `shaders` folder above a file, or else its own. */
export function treeFolderOf(path: string): string {
  return /^.*\/shaders(?=\/)/.exec(path)?.[0] ?? posix.dirname(path);
}

/**
 * WGSL compresses best with no JavaScript between its pieces. So they are in one module, and each is in
 * an array, since a minifier moves a bare string to where it is used. Those of the bounds service have a module of their own, which a bundler can load later.
 */
function sharePieces(folder: string): SharedPiece[] {
  const pieces = minify(readWgslFolder(folder));
  const labelOf = ({ users }: Piece<WgslFile>): string =>
    users.every(({ path }) => path.startsWith(`${folder}/queries/`)) ? 'queries' : 'wgsl';
  const shared = new Map<Piece<WgslFile>, SharedValue>();
  for (const label of new Set(pieces.map(labelOf))) {
    const own = pieces.filter((piece) => labelOf(piece) === label);
    const texts = own.map(({ text }) => [text]);
    share(label, texts).forEach((value, index) => shared.set(own[index], value));
  }
  return pieces.map((piece) => ({ ...shared.get(piece)!, users: piece.users }));
}
